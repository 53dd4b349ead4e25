"""A lesson's steps as a hall and a phone show them."""

import re

import pytest
from playwright.sync_api import expect

from headscope.viz.lessons import lesson, steps_of
from tests.browser.charts import go_to, settle, show_detail
from tests.browser.test_legibility import FAULTS
from tests.browser.test_tasks import LESSONS, open_models, wait_for_the_picture
from tests.terms import untaught, uses

# Sub- and superscripts apart.
SMALL_TEXT = """() => {
  const stage = document.querySelector(".hs-stage");
  const [walker, small] = [document.createTreeWalker(stage, NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) {
    const { data, parentElement: parent } = walker.currentNode;
    const isLeftOut = parent.closest("math, canvas, option, .hs-saver, [style*='70%']");
    const scale = parent.closest(".hs-map") ? parent.getScreenCTM().a : 1;
    const size = parseFloat(getComputedStyle(parent).fontSize) * scale;
    const isRead = /\\w|[가-힣]/.test(data) && !isLeftOut && parent.checkVisibility();
    if (isRead && size < 24) small.push(data);
  }
  return stage.scrollHeight > stage.clientHeight + 1 ? ["it scrolls"] : small;
}"""
TOO_WIDE = """() => [...document.querySelectorAll(".hs-stage, .hs-stage :not(svg *)")]
  .filter(each => /auto|scroll/.test(getComputedStyle(each).overflowX))
  .filter(each => each.scrollWidth > each.clientWidth + 1)
  .map(each => `scrolls sideways: ${each.className}`)"""
PICTURES_WORDS = """() => [...document.querySelectorAll(".hs-stage :is(text, h3, th, .hs-heading)")]
  .filter(each => each.checkVisibility())
  .map(each => each.textContent)
  .join(" ")"""
SCREENS = {"hall": (1920, 1080, SMALL_TEXT), "phone": (390, 750, TOO_WIDE)}
DRAWN = ".hs-plot .hm"


def number_of(name):
    whose, key = name.split(".")
    return {"lecture": whose, "step": [*steps_of(whose, "en")].index(key) + 1}


@LESSONS
@pytest.mark.parametrize("screen", SCREENS)
def test_every_step_can_be_read(page, visit, open_from_hub, name, language, screen):
    width, height, its_own_faults = SCREENS[screen]
    page.set_viewport_size({"width": width, "height": height})
    page.emulate_media(reduced_motion="reduce")
    open_models(lecture := lesson(language, name), open_from_hub)
    faults = {}
    visit(lecture=name, step=len(lecture.steps), language=language)
    waiting = untaught(language)
    for number, step in reversed([*lecture.numbered()]):  # going back, a picture comes whole
        expect(page.locator(".hs-title")).to_have_text(step.title, timeout=60_000)
        wait_for_the_picture(page)
        words = page.evaluate(PICTURES_WORDS)
        early = [f"untaught: {x}" for x in waiting[name, number] if uses(words, x)]
        if found := page.evaluate(its_own_faults) + page.evaluate(FAULTS) + early:
            faults[step.title] = found
        page.keyboard.press("Shift+PageUp")
    assert faults == {}


@pytest.mark.parametrize("width", [390, 1024, 1366])
def test_the_bar_stays_on_screen_after_a_typed_sentence(page, visit, width):
    page.set_viewport_size({"width": width, "height": 768})
    visit(lecture="transformer", step=4)
    page.locator(".hs-presenter input").fill("He reads a big book.")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Back to the lecture's sentences")).to_be_visible()
    assert page.locator(".hs-presenter").evaluate("bar => bar.scrollWidth - bar.clientWidth") <= 1


def test_the_clicker_reveals_a_picture_and_only_then_turns_the_step(page, own_lecture):
    views = (
        "page = 'inside', part = 'projections', kind = 'encoder'",
        "page = 'inside', part = 'cell', kind = 'encoder'",
        "page = 'experiments', experiment = 'order', kind = 'encoder', shuffle = 1",
    )
    own_lecture(*(f"reveal = true\ncontrols = []\nview = {{ plain = true, {x} }}" for x in views))
    go_to(page, lecture="own", step=1)
    expect(page.locator(DRAWN)).to_have_count(1)
    expect(page.locator(".hs-caption")).to_be_hidden()
    expect(page.locator(".hs-controls > *")).to_have_count(0)
    for count in (3, 5, 7):
        page.keyboard.press("PageDown")
        expect(page.locator(DRAWN)).to_have_count(count)
    expect(page.locator(".hs-caption")).to_be_visible()

    page.keyboard.press("p")
    expect(page.locator(".hs-slide")).to_be_hidden()
    assert page.locator(".hs-chart").bounding_box()["height"] > 730
    page.keyboard.press("p")
    page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile("step=2"))
    expect(page.locator(DRAWN)).to_have_count(2)
    page.keyboard.press("PageUp")
    expect(page.locator(DRAWN)).to_have_count(7)

    go_to(page, lecture="own", step=3)
    second = page.locator(".hs-column").last
    expect(second).to_be_hidden()
    page.keyboard.press("ArrowRight")
    expect(second).to_be_visible()


def test_the_sentence_is_carried_through_figure_one(page, visit):
    visit(page="overview")
    heading = page.locator(".hs-column > .hs-heading")
    expect(heading).to_have_text("8 tokens")
    for _ in range(4):
        page.keyboard.press("PageDown")
    expect(page.locator(".hs-column > .hs-label")).to_have_text(
        "Encoder · Layer 1 · Self-attention"
    )
    expect(heading).to_have_text("8 tokens × 192 numbers")
    expect(page).to_have_url(re.compile("block=4"))
    settle(page)
    assert page.evaluate(FAULTS) == []
    page.locator(".hs-plot").get_by_text("Feed-forward").last.click(force=True)
    expect(page).to_have_url(re.compile("kind=decoder.*part=units"))

    go_to(page, **number_of("transformer.figure"))
    expect(page.locator(".hs-drawn")).to_contain_text("The text is cut into tokens")
    for _ in range(10):  # its stages, and then its task
        page.keyboard.press("PageDown")
    expect(page.locator(".hs-title")).to_have_text(lesson("en", "transformer").steps[1].title)


def test_typed_glosses_are_drawn_and_kept_in_the_link(page, visit):
    visit(text="지하철을 놓쳐서 수업에 늦었어요")
    labels = page.locator(".hs-heatmap")
    expect(labels).to_contain_text("/not/")
    show_detail(page)
    page.get_by_text("How to read this").click()
    expect(page.locator(".hs-help")).to_contain_text("rest on [end]")
    page.get_by_label("Your own glosses").fill("놓쳐서=<b>missed")
    page.get_by_label("Romanize Hangul").click()
    expect(labels).not_to_contain_text("/reul/")
    expect(page).to_have_url(re.compile("glosses=.*romanize=0"))
    page.reload()
    expect(labels).to_contain_text("<b>missed")
