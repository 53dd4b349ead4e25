"""The app and a live page: laid out alike, and keeping the open head alike."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from headscope.model.analysis.openings import link_scores
from tests.browser.charts import choose, go_to, settle

PIZZA = "철수는 오늘 피자를 먹었다"
# Beneath the top bar: each part's classes and words, and each plot's cells. Only the app has
# badges, the pictures that Python draws, and so more tabs.
LAYOUT = """() => [...document.querySelectorAll(
    ".hs-result > *, .hs-noted > *, .hs-controls > :not(.hs-choice), .hs-formulas > *, "
    + ".hs-caption, .hs-column > p, .hs-aside .hs-grid, .hs-chips > *, .hs-explorer h3 > span")]
    .map(each => [each.className, each.textContent])"""


@pytest.fixture
def live(new_page, live_lecture):
    page = new_page()
    page.goto(f"{live_lecture.as_uri()}?{urlencode({'text': PIZZA})}")
    page.wait_for_selector(".hs-stage[aria-busy=false]")
    return page


@pytest.mark.kept_page
def test_a_view_is_laid_out_alike(page, live):
    place = {"text": "고양이가 우유를 마신다", "model": "ko-en", "layer": 2, "head": 3}
    for view in (
        {"kind": "decoder", "words": 1},
        {"page": "experiments", "off": "cross.2.3"},
        {"page": "experiments", "off": "cross.2.3", "target": "I like cats."},
        {"page": "experiments", "experiment": "mask", "no_mask": 1},
        {"page": "experiments", "experiment": "positions", "no_encoder_positions": 1},
        {"page": "inside", "query": 1, "key": 2},
        {"page": "positions", "picture": "sum"},
    ):
        for each in (page, live):
            go_to(each, **place, **view)
        shown = page.evaluate(LAYOUT)
        if view.get("experiment") == "positions":  # its example needs en-de
            shown.remove(["hs-button", "Show me an example"])
        assert len(shown) > 3
        assert live.evaluate(LAYOUT) == shown, view


@pytest.mark.kept_page
@pytest.mark.parametrize("host", ["page", "live"])
def test_one_click_brings_back_what_an_example_replaced(request, host):
    page = request.getfixturevalue(host)
    go_to(page, page="experiments", text="비가 온다", off="cross.2.3")
    box, address = page.get_by_role("textbox", name="Sentence", exact=True), page.url
    choose(page, "Show me an example")
    expect(page.locator(".hs-note")).to_contain_text("Replaced: “비가 온다”")
    expect(box).to_have_value(PIZZA)
    choose(page, "Bring back")
    expect(box).to_have_value("비가 온다")
    expect(page).to_have_url(address)
    expect(page.locator(".hs-note")).to_have_count(0)


def best_of(trace, kind):
    scores = link_scores(trace, kind)
    layer, head = divmod(scores.argmax(), scores.shape[1])
    return f"Layer {layer + 1}, head {head + 1}"


@pytest.mark.kept_page
@pytest.mark.parametrize("host", ["page", "live"])
def test_a_typed_sentence_keeps_the_open_head(request, host, ko_en):
    page = request.getfixturevalue(host)
    title = page.locator(".hs-explorer h3 > span")
    first = ko_en.run(PIZZA)
    others = map(ko_en.run, ["비가 온다", "나는 학생이다", "할머니는 빵과 우유를 샀다"])
    second = next(x for x in others if best_of(x, "encoder") != best_of(first, "encoder"))

    def enter(trace):
        page.get_by_role("textbox", name="Sentence", exact=True).fill(trace.call.text)
        page.keyboard.press("Enter")
        expect(page.locator(".hs-translation")).to_have_text(trace.translation)
        settle(page)

    go_to(page, text=PIZZA, kind="encoder")
    expect(title).to_have_text(best_of(first, "encoder"))
    enter(second)
    expect(title).to_have_text(best_of(first, "encoder"))
    assert "head=" in page.url  # so that the link opens the same picture

    choose(page, "Masked decoder attention")  # no head has been picked
    expect(title).to_have_text(best_of(second, "decoder"))
    page.get_by_role("button", name="Layer 1, head 8").click()
    enter(first)
    choose(page, "Encoder self-attention")
    expect(title).to_have_text("Layer 1, head 8")
    choose(page, "Best head for this sentence")
    expect(title).to_have_text(best_of(first, "encoder"))
