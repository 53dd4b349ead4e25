import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from headscope.viz.text.examples import examples_for
from tests.browser.charts import choose, show_detail

MARKUP = "<b>굵게</b> </s> ![x](y.png) $a$ &amp; 😀"


def test_empty_and_overlong_text_get_a_message_and_lose_nothing(page, visit, type_sentence):
    visit()
    type_sentence("  ")
    expect(page.locator(".hs-refusal")).to_contain_text("Type a sentence")
    for text in ("오늘 " * 300, "가" * 350_000):
        type_sentence(text)
        expect(page.locator(".hs-refusal")).to_contain_text("limit of 256 tokens")
        expect(page.get_by_role("textbox", name="Sentence", exact=True)).to_have_value(text)
    type_sentence("비가 온다.")
    expect(page.locator(".hs-plot")).to_contain_text("온다")


@pytest.mark.parametrize(
    ("query", "box"), [({}, "Sentence"), ({"step": 1}, "Type another sentence")]
)
def test_enter_in_the_middle_of_a_syllable_loses_nothing(page, visit, query, box):
    visit(**query)
    page.get_by_role("textbox", name=box, exact=True).fill("비가 온")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "다", "selectionStart": 1, "selectionEnd": 1})
    # What a Korean input method sends: its own key press, the finished syllable, then Enter.
    own_press = {"type": "rawKeyDown", "key": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", own_press)
    keyboard.send("Input.insertText", {"text": "다"})
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(re.escape(urlencode({"text": "비가 온다"})) + "(&|$)"))


@pytest.mark.kept_page
def test_a_prompt_keeps_its_lines(page, visit):
    visit(text="Roses are red,\nViolets are blue,\n")
    box = page.get_by_role("textbox", name="Sentence", exact=True)
    high = box.bounding_box()["height"]
    for key in ("Control+End", "a", "Shift+Enter", "b", "Enter"):
        box.press(key)
    typed = "Roses are red,\nViolets are blue,\na\nb"
    expect(page).to_have_url(re.compile(re.escape(urlencode({"text": typed})) + "(&|$)"))
    expect(box).to_have_value(typed)
    box.fill("One line")
    box.press("Enter")
    button = page.get_by_role("button", name="Translate", exact=True)
    assert (
        high > box.bounding_box()["height"] == pytest.approx(button.bounding_box()["height"], 0.01)
    )


@pytest.mark.kept_page
def test_beneath_a_draft_the_result_names_its_own_sentence(page, visit):
    visit(text="I am tired.")
    box = page.get_by_role("textbox", name="Sentence", exact=True)
    named = page.locator(".hs-sentence")
    expect(named).to_be_hidden()
    box.fill("We swim.")
    choose(page, "Model: auto")
    page.locator(".hs-model", has_text=re.compile("^ko-en")).get_by_role("button").click()
    expect(page.locator(".hs-result > .hs-about")).to_contain_text("ko-en")
    expect(named).to_be_visible()
    expect(named).to_have_text("I am tired.")
    box.press("Enter")
    expect(named).to_have_text("We swim.")
    expect(named).to_be_hidden()


def test_markup_stays_text_everywhere(page, visit):
    visit(text="<b>x</b> </s> 가😀", target=MARKUP, words=1)
    expect(page.locator(".hs-translation")).to_have_text(MARKUP)
    expect(page.locator(".hs-note")).to_contain_text("does not know 😀")
    keys = page.locator(".hs-plot .xtick").all_text_contents()
    for tick, typed in zip(keys, ["<b>x</b>", "</s>", "가😀", "[end]"], strict=True):
        assert tick.startswith(typed)
    assert "unknown" in keys[2]
    expect(page.locator(".hs-plot .ytick").nth(4)).to_have_text("$a$ → &amp")
    expect(page.locator(".hs-lines")).to_contain_text("<b>x</b>")
    page.get_by_role("button", name="Less detail").click()
    expect(page.locator(".hs-bands")).to_contain_text("/s>")
    expect(page.get_by_test_id("stMain").locator("img, s")).to_have_count(0)

    visit(text="가<", page="positions")
    expect(page.locator("g.y2tick").nth(1)).to_have_text(re.compile(r"^\s*<\s+1$"))


@pytest.mark.kept_page
def test_a_target_of_ones_own_replaces_the_translation(page, visit, type_sentence, opening):
    visit()
    show_detail(page)
    type_sentence("He had lunch.", "Your own translation")
    expect(page.locator(".hs-plot")).to_contain_text("had → lunch")
    type_sentence("", "Your own translation")
    expect(page.locator(".hs-translation")).to_have_text(opening.translation)


@pytest.mark.kept_page
def test_the_script_picks_the_model_and_a_mismatch_gets_a_note(page, visit):
    visit(text="I am tired.")
    expect(page.locator(".hs-about")).to_contain_text("en-de")
    expect(page.locator(".hs-note")).to_have_count(0)
    visit(text="I am tired.", model="ko-en")
    expect(page.locator(".hs-note")).to_contain_text("no Hangul")
    visit(text="Я устал.")
    expect(page.locator(".hs-note")).to_contain_text("does not look like English")


def test_a_mangled_link_opens_what_it_can_and_no_folder(page, visit):
    visit(kind="encoder", layer=99, head=2, query=500, model="..", width="x")
    expect(page.locator(".hs-note")).to_contain_text("width, layer, query")
    expect(page.locator(".hs-note")).to_contain_text("The model .. is not open")
    expect(page.locator(".hs-main h3")).to_contain_text("head 2")


def test_back_returns_to_the_previous_sentence(page, visit, type_sentence, opening):
    visit()
    type_sentence("비가 온다.")
    expect(page.locator(".hs-plot")).to_contain_text("온다")
    page.go_back()
    expect(page.locator(".hs-translation")).to_have_text(opening.translation)


@pytest.mark.kept_page
def test_every_example_opens_at_its_own_picture(page, visit):
    visit()
    for index, view in enumerate(examples_for("auto", None, "en").values()):
        page.get_by_role("textbox", name="Sentence", exact=True).fill("an unsent draft")
        page.get_by_role("button", name="Examples").click()
        page.get_by_role("menuitem").nth(index).click()
        expect(page.get_by_role("textbox", name="Sentence", exact=True)).to_have_value(view.text)
        expect(page.locator(f".hs-tab-{view.kind}")).to_have_attribute("aria-pressed", "true")
        if view.layer:
            expect(page.locator(".hs-main h3")).to_contain_text(f"Layer {view.layer}")
        expect(page.locator(".hs-note")).to_have_text(["Replaced: “an unsent draft”"])
