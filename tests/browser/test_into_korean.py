"""English goes into Korean: by itself in the Korean interface, and with one click in English."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from headscope.cli import main
from headscope.model.toy import training
from headscope.viz.lessons import steps_of
from headscope.viz.text.examples import examples_for
from tests.browser.charts import choose, explored, go_to
from tests.browser.test_reveal import number_of

BOX, RAIN = "The boy opened the box.", "비가 온다"


@pytest.fixture(scope="module")
def korean_lesson(tmp_path_factory):
    """As a live page. Its toys stop after 40 steps."""
    file = tmp_path_factory.mktemp("lesson") / "index.html"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "STEPS", 40)
        patch.setattr("headscope.viz.pages.toys._toys", {})
        flags = ["--lecture", "attention", "--live", "--language", "ko", "-o", str(file)]
        assert main(["export", *flags]) == 0
    return file


@pytest.fixture
def live(new_page, korean_lesson):
    page = new_page()
    page.goto(korean_lesson.as_uri())
    page.wait_for_selector(".hs-stage[aria-busy=false]")
    return page


def enter(page, text, label="문장"):
    box = page.get_by_role("textbox", name=label, exact=True)
    box.fill(text)
    box.press("Enter")


def expect_translation(page, model, text):
    expect(page.locator(".hs-translation")).to_have_text(model.run(text).translation)


@pytest.mark.kept_page
@pytest.mark.parametrize("host", ["page", "live"])
def test_typed_english_gives_korean_and_a_head_that_joins_the_words(request, host, en_ko, ko_en):
    page, trace = request.getfixturevalue(host), en_ko.run(BOX)
    go_to(page, language="ko", text="철수는 오늘 피자를 먹었다")
    enter(page, BOX)
    expect_translation(page, en_ko, BOX)
    expect(page).to_have_url(re.compile("model=en-ko"))
    expect(page.locator(".hs-result button")).to_have_count(0)  # German is not offered

    expect(page.locator(".hs-plot")).to_contain_text("상자")
    row = explored(page)[[token.text for token in trace.predicted_tokens].index("상자")]
    assert trace.source[np.argmax(row)].text == "box"
    assert row.max() > 0.5

    enter(page, RAIN)
    expect_translation(page, ko_en, RAIN)

    example = examples_for("auto", None, "ko")["verb_last"]
    choose(page, "예문")
    page.get_by_role("menuitem", name=example.text).click()
    expect_translation(page, en_ko, example.text)


@pytest.mark.kept_page
@pytest.mark.parametrize("host", ["page", "live"])
def test_a_sentence_is_carried_through_a_lesson_in_its_own_model(request, host, en_ko, ko_en):
    page = request.getfixturevalue(host)
    for text, model in ((BOX, en_ko), (RAIN, ko_en)):
        go_to(page, language="ko", **number_of("attention.cell"))
        enter(page, text, "다른 문장 입력")
        expect_translation(page, model, text)
        for title in ("√dₖ로 나눠야", "자기 자신도"):  # the first is a recording in a live page
            page.keyboard.press("Shift+PageDown")
            expect(page.locator(".hs-title")).to_contain_text(title)
        expect_translation(page, model, text)


@pytest.mark.kept_page
def test_in_english_korean_is_one_click_away(page, en_de, en_ko):
    go_to(page, language="en")
    enter(page, BOX, "Sentence")
    expect_translation(page, en_de, BOX)
    choose(page, "Into Korean")
    expect_translation(page, en_ko, BOX)
    choose(page, "Into German")
    expect_translation(page, en_de, BOX)

    choose(page, "Examples")
    page.get_by_role("menuitem", name="Into Korean").click()
    expect(page.locator(".hs-plot .ytick").filter(has_text="→ 피자")).to_contain_text("pizza")


@pytest.mark.kept_page
def test_in_korean_a_link_and_a_chosen_model_keep_their_meaning(page, en_de, en_ko):
    go_to(page, language="ko", text=BOX)
    expect_translation(page, en_de, BOX)
    go_to(page, language="ko", model="en-de", text="I am tired.")
    enter(page, BOX)
    expect_translation(page, en_de, BOX)
    choose(page, "한국어로")
    expect_translation(page, en_ko, BOX)


def test_a_korean_lessons_page_carries_two_models_and_records_the_german_steps(live):
    go_to(live, language="en", step=number_of("attention.self_attention")["step"])
    expect(live.locator(".hs-stage > .hs-note")).to_have_text(
        "A recording: en-de is not in this page."
    )
    go_to(live, language="en", text=RAIN)
    models = live.get_by_role("combobox", name="Model").locator("option")
    expect(models).to_have_text(["Model: auto", "Model: ko-en", "Model: en-ko"])
    # This sentence is also that of a recording, which has no such experiment.
    go_to(live, language="en", text=RAIN, no_mask=1)
    enter(live, steps_of("attention", "en")["self_attention"]["view"]["text"], "Sentence")
    expect(live).to_have_url(re.compile("model=en-ko"))
