"""A page that runs the model, as a student uses it. Python's own runs say what it must show."""

import re
import sys
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from headscope.cli import main
from headscope.model.analysis.flow import likeness_by_layer
from headscope.model.interventions import Interventions
from headscope.model.loading import load
from tests.browser.charts import (
    as_lecturer,
    choose,
    download,
    drawn,
    explored,
    go_to,
    open_page,
    settle,
    show_detail,
)

MARKUP = "</script><b>굵게</b> <!--"
TYPED = "개가 개를 보고 웃었다."
TEN_WORDS = "나는 어제 친구와 함께 도서관에서 재미있는 한국 영화를 오랫동안 보았습니다."
TOY = str(Path(__file__).parents[1] / "released/toy/stopped")
FAULTS = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8")


def expect_run(page, trace, kind, layer, head):
    expect(page.locator(".hs-translation")).to_have_text(trace.translation)
    expect(page.locator(".hs-main h3 span")).to_have_text(f"Layer {layer}, head {head}")
    page.wait_for_selector(".hs-stage[aria-busy=false]")
    expected = trace.weights(kind)[layer - 1, head - 1]
    np.testing.assert_allclose(np.nan_to_num(explored(page)), expected, atol=1e-3)


def test_from_a_static_host_it_runs_links_and_sentences_and_fetches_nothing(
    page, serving, live_lecture, ko_en, type_sentence
):
    requests, folder = [], live_lecture.parents[1]
    page.on("request", lambda request: requests.append(request.url))
    with serving(sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", folder) as host:
        address = f"{host}/week%203/"
        page.goto(f"{address}?text=비가 온다&kind=encoder&layer=2&head=3&colour=red")
    first = ko_en.run("비가 온다")
    expect_run(page, first, "encoder", 2, 3)
    expect(page.locator(".hs-note")).to_contain_text("out of range: colour")

    for text in ("하나", "둘", "나는 학교에 간다 " * 5, TYPED):  # faster than they are answered
        type_sentence(text)
    page.keyboard.press("Enter")
    expect_run(page, ko_en.run(TYPED), "encoder", 2, 3)
    choose(page, "Masked decoder attention")
    show_detail(page)
    type_sentence("The dog laughed.", "Your own translation")
    expect_run(page, ko_en.run(TYPED, "The dog laughed."), "decoder", 2, 3)
    expect(page.locator(".hs-note")).to_contain_text("This is your translation")
    expect(page).to_have_url(re.compile(rf"^{address}\?text=.*&target=The\+dog.*&kind=decoder"))
    page.go_back()
    expect_run(page, ko_en.run(TYPED), "decoder", 2, 3)
    expect(page.locator(".hs-entry-target")).to_have_value("")

    for text, refusal in {"가 " * 300: "limit of 256 tokens", " ": "Type a sentence"}.items():
        type_sentence(text)
        expect(page.locator(".hs-refusal")).to_contain_text(refusal)
        expect(page.locator(".hs-entry-text")).to_have_value(text)
    type_sentence(MARKUP, "Your own translation")
    type_sentence(f"<img src=x> {MARKUP}")
    expect(page.locator(".hs-translation")).to_have_text(MARKUP)
    page.get_by_text("한국어", exact=True).click()
    expect(page.locator(".hs-note")).to_contain_text("번역")
    expect(page.locator("html")).to_have_attribute("lang", "ko")
    expect(page.locator("main img, .hs-result b")).to_have_count(0)
    assert len([url for url in requests if not url.startswith(("data:", "blob:"))]) == 1


def test_a_part_is_taken_out_for_a_typed_sentence(page, live_lecture, ko_en):
    page.goto(f"{live_lecture.as_uri()}?text={TYPED}&page=experiments")
    choose(page, "Take a part out")
    trace = ko_en.run(TYPED, interventions=Interventions(no_residual=True))
    likeness = likeness_by_layer(trace.encoder, len(trace.source))[-1]
    expect(page.locator(".hs-caption")).to_contain_text(f"similarity of {likeness:.2f}")
    expect(page.get_by_text("All tokens become the same vector", exact=True)).to_be_visible()
    for part, switch in {"Normalisation": "no_norm", "Feed-forward": "no_feed_forward"}.items():
        choose(page, part)
        trace = ko_en.run(TYPED, interventions=Interventions(**{switch: True}))
        expect(page.locator(".hs-translation")).to_contain_text(trace.translation[:12])
        expect(page.get_by_text(f"Without {part.lower()}", exact=True)).to_be_visible()


def test_changes_are_run_and_undone(page, live_lecture, ko_en):
    def changed(**changes):
        return ko_en.run(TYPED, interventions=Interventions(**changes))

    page.goto(f"{live_lecture.as_uri()}?text={TYPED}&layer=3&head=3")
    plain = changed()
    show_detail(page)
    choose(page, "Switch off")
    expect(page.locator(".hs-marker")).to_contain_text("1 of the heads off")
    page.locator("[data-head='4/1']").click()
    expect_run(page, changed(heads_off=frozenset({("cross", 2, 2)})), "cross", 4, 1)
    choose(page, "Undo")
    expect(page.locator(".hs-marker")).to_have_count(0)
    expect_run(page, plain, "cross", 4, 1)

    for tab, switch in {"No positions": "no_encoder_positions", "No mask": "no_mask"}.items():
        open_page(page, "Experiments")
        choose(page, tab)
        expect(page.get_by_role("button", name=tab, exact=True, pressed=True)).to_be_visible()
        open_page(page, "Attention")
        choose(page, "Masked decoder attention")
        page.locator("[data-head='2/2']").click()
        expect_run(page, changed(**{switch: True}), "decoder", 2, 2)
    choose(page, "Undo")
    expect(page.locator(".hs-marker")).to_have_count(0)

    open_page(page, "Decoding")
    page.get_by_role("combobox", name="Continue from").select_option(index=2)
    other = ko_en.run(TYPED, forced=[plain.predictions[0].candidates[1][0].id])
    expect(page.locator(".hs-marker")).to_contain_text("chosen by you")
    expect(page.locator(".hs-translation")).to_have_text(other.translation)
    choose(page, "Next token")
    shares = [share for _, share in other.predictions[1].candidates]
    np.testing.assert_allclose(drawn(page, "next", "x"), shares, atol=1e-3)
    expect(page.get_by_role("button", name="Sample")).to_have_count(0)  # which needs Python
    choose(page, "Undo")
    expect(page.locator(".hs-translation")).to_have_text(plain.translation)


def test_a_lecture_carries_a_sentence_past_its_recordings(page, live_lecture, ko_en, type_sentence):
    title, heading = page.locator(".hs-title"), page.locator(".hs-heading")
    note = page.locator(".hs-stage > .hs-note")  # not those about the translation
    page.goto(f"{live_lecture.as_uri()}?step=4")
    expect(title).to_have_text("Larger")
    expect(page).to_have_url(re.compile(r"\?step=4$"))
    expect(note).to_contain_text(re.compile("A recording: .*t5.* is not in this page"))
    expect(page.get_by_role("button", name="Switch off")).to_have_count(0)

    type_sentence(TYPED, "Type another sentence")
    expect(note).to_contain_text("keeps its own sentence")
    expect(heading).to_contain_text("The cat sleeps.")
    page.keyboard.press("PageUp")
    expect(page.locator(".hs-translation")).to_have_text(ko_en.run(TYPED).translation)
    expect(note).to_have_count(0)
    page.keyboard.press("PageUp")
    expect(note).to_have_text("This step is a recording, so it keeps its own sentence.")
    expect(page.locator(".hs-controls :is(select, button)")).to_have_count(0)
    page.keyboard.press("PageUp")
    expect_run(page, ko_en.run(TYPED), "cross", 2, 3)
    expect(page.locator(".hs-title, .hs-prose")).to_have_text([MARKUP, "<img src=x>"])
    expect(page).to_have_title(MARKUP)

    choose(page, "한국어")
    expect(page.locator(".hs-tab-cross")).to_contain_text("인코더")
    expect(heading).to_have_text(TYPED)
    page.go_back()
    expect(page.locator(".hs-tab-cross")).to_contain_text("Encoder")
    # Its link is whole, though the step's token was let go, so this is the only note.
    expect(note).to_have_text(["The words of this step are about “철수는 오늘 피자를 먹었다”."])
    choose(page, "Back to the lecture's sentences")
    expect(heading).to_have_text("철수는 오늘 피자를 먹었다")
    choose(page, "Leave")
    choose(page, "Lecture")
    expect(title).to_have_text(MARKUP)
    go_to(page, step=9)
    expect(note).to_contain_text("no step 9")


def test_on_a_phone_the_heatmap_and_its_heads_share_the_screen(new_page, live_lecture, ko_en):
    page = new_page(viewport={"width": 390, "height": 700}, is_mobile=True, has_touch=True)
    page.goto(f"{live_lecture.as_uri()}?text={TEN_WORDS}&layer=1")
    trace = ko_en.run(TEN_WORDS)
    for kind in trace.kinds:
        page.locator(f".hs-tab-{kind}").tap()
        page.locator("[data-head='4/8']").tap()
        expect_run(page, trace, kind, 4, 8)
        settle(page)
        ticks = [page.locator(f".hs-plot .{axis}tick").count() for axis in "yx"]
        assert ticks == [*trace.weights(kind).shape[2:]]
        cells, top, heads = (
            page.locator(name).bounding_box()
            for name in (".nsewdrag", ".hs-main", ".hs-thumbnails")
        )
        assert cells["width"] > 260
        assert heads["y"] + heads["height"] - top["y"] < 700
        assert page.evaluate(FAULTS) == []
    for fields in [{"page": "decoding", "query": 5}, {"page": "positions"}]:
        go_to(page, text=TEN_WORDS, **fields)
        settle(page)
        assert page.locator(".hs-plot").bounding_box()["width"] <= 390
        assert page.evaluate("document.documentElement.scrollWidth") == 390


def test_a_lecturers_own_checkpoint_runs(page, tmp_path, type_sentence):
    file = tmp_path / "a.html"
    assert main(["export", "one two", "--model", TOY, "--live", "-o", str(file)]) == 0
    page.goto(f"{file.as_uri()}?layer=2&head=1")
    type_sentence("four two three")
    expect_run(page, load(TOY).run("four two three"), "cross", 2, 1)


def test_the_export_menu_gives_a_live_page(page, visit, tmp_path, ko_en, type_sentence):
    visit(layer=2, head=3)
    as_lecturer(page, "Export")
    (file := tmp_path / "a.html").write_bytes(download(page, "runs the model"))
    page.goto(file.as_uri())
    type_sentence(TYPED)
    expect_run(page, ko_en.run(TYPED), "cross", 2, 3)
