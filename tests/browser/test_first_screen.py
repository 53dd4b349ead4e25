"""What someone sees who opens the app for the first time."""

import json
import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from headscope.viz.lessons import lesson
from headscope.viz.text import strings
from tests.browser.charts import choose, open_page

pytestmark = pytest.mark.kept_page
# Streamlit's own too, and those that only show under the pointer.
CONTROLS = """() => [...document.querySelectorAll(
    "button, input, select, textarea, summary, a[href], [role=button]"
)].filter(each => each.checkVisibility() && !each.closest(".hs-thumbnails"))
  .map(each => each.ariaLabel || (each.closest("label") ?? each).textContent)"""
OVERFLOW = """() => [...document.querySelectorAll(
    "html, [data-testid=stMain], .hs-stage, .hs-tabs"
)].map(each => Math.max(each.scrollHeight - each.clientHeight, each.scrollWidth - each.clientWidth))
"""


@pytest.mark.parametrize("language", ["en", "ko"])
def test_it_has_at_most_20_controls_and_needs_no_scrolling(page, visit, language):
    visit(language=language)
    say, controls = strings(language), page.evaluate(CONTROLS)
    assert len(controls) <= 20, controls
    named = ["page.positions", "app.start", "kind.encoder", "kind.decoder", "kind.cross"]
    assert {*map(say, named)} <= {*controls}
    expect(page.get_by_role("radio")).to_have_count(7)
    assert page.evaluate(OVERFLOW) == [0, 0, 0, 0]
    for part in (".hs-welcome", ".hs-bands", ".hs-plot", ".hs-thumbnails", ".hs-caption"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_start_here_opens_the_tour_and_leaving_it_comes_back(page, visit):
    visit(text="비가 온다")
    address = page.url
    choose(page, "Start here")
    expect(page.locator(".hs-title")).to_have_text(lesson("en", "tour").steps[0].title)
    expect(page).to_have_url(re.compile("lecture=tour&step=1"))
    assert page.evaluate("document.fullscreenElement") is None
    choose(page, "Leave")
    expect(page).to_have_url(address)


def test_a_clicker_goes_through_the_tour_which_leads_on_to_the_first_lesson(page, visit):
    visit(lecture="tour", step=3)
    expect(page.get_by_text("1 of 5")).to_be_visible()
    for _ in range(5):
        page.keyboard.press("PageDown")
    expect(page).to_have_url(re.compile("step=4"))
    page.keyboard.press("PageUp")
    expect(page.get_by_text("5 of 5")).to_be_visible()  # going back, a picture comes whole
    page.keyboard.press("End")
    page.get_by_role("button", name="Go on to the full lesson").click(timeout=60_000)
    expect(page).to_have_url(re.compile("lecture=attention&step=1.*read=1"))


def test_the_attention_tab_leads_back_from_find_a_head(page, visit):
    visit(page="heads")
    expect(page.get_by_role("radio", name="Attention")).to_be_checked()
    open_page(page, "Attention")
    expect(page.locator(".hs-explorer")).to_be_visible()


@pytest.mark.parametrize("language", ["en", "ko"])
def test_pointing_at_a_term_gives_its_meaning(page, visit, language):
    visit(language=language)
    say = strings(language)

    def label(selector, text):
        return page.locator(selector).filter(has_text=text).first

    for term, meaning in [
        (page.locator(".hs-tab-decoder"), say("glossary.kind_decoder")),
        (label(".hs-opener", say("app.auto")), say("glossary.model")),
        (label(".hs-bands text", "-수"), say("glossary.piece", token="-수")),
        (label(".hs-bands [data-key]", "["), say("glossary.own_token", token=say("token.end"))),
        (label(".hs-plot .ytick", "→ ate"), say("glossary.row", read="-su", predicted="ate")),
        (label(".hs-plot .annotation", "Query"), say("glossary.query")),
        (label(".hs-plot .annotation", "Key"), say("glossary.key")),
        (page.locator(".hs-plot .cbtitle"), say("glossary.weight")),
        (page.locator(".hs-main .hs-term"), say("glossary.head")),
        (label(".hs-main small", "★"), say("explorer.measure", score="").rstrip(".")),
        (label(".hs-thumbnails span", say("explorer.mean")), say("glossary.mean")),
    ]:
        box = term.bounding_box()
        page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator(".hs-meaning")).to_contain_text(meaning)
        expect(page.locator(".hs-meaning")).to_be_in_viewport(ratio=1)
    page.keyboard.press("Escape")
    expect(page.locator(".hs-meaning")).to_have_count(0)


def test_tab_reaches_the_terms_of_both_pictures(page, visit):
    visit()
    page.get_by_role("button", name="More detail").focus()
    read = ""
    for _ in range(6):
        page.keyboard.press("Tab")
        read += page.locator(".hs-meaning").text_content()
    names = ["help.tokens", "glossary.head", "glossary.query", "glossary.key", "glossary.weight"]
    assert [name for name in names if strings("en")(name) not in read] == []


def test_a_caption_explains_its_terms(page, visit):
    visit(page="overview", overview="tokens")
    term = page.locator(".hs-caption dfn", has_text="embedding")
    expect(term).to_have_attribute("aria-description", strings("en")("glossary.embedding"))


# For each parameter that "More detail" or the top bar could hide, its control.
NAMED = {
    "text": ".hs-entry-text",
    "target": ".hs-entry-target",
    "model": ".hs-opener:has(+ .hs-dialog)",
}
NAMED_IN_THE_EXPLORER = {
    "kind": ".hs-tab[aria-pressed=true]",
    "layer": "[data-head][aria-pressed=true]",
    "measure": ".hs-explorer nav select",
    "words": ".hs-explorer nav > label :checked",
    "skip_first": ".hs-explorer nav > label :checked",
    "glosses": ".hs-help summary",
    "off": ".hs-power",
}


def test_a_released_link_opens_with_the_controls_that_it_names_in_view(page, visit):
    released = json.loads((Path(__file__).parents[1] / "released/links.json").read_bytes())
    views = [dict(parse_qsl(each["link"])) for each in released if "/" not in each["link"]]
    views = [x for x in views if "page" not in x or x.get("experiment") == "heads"]
    views += [{"off": "cross.4.5"}, {"target": "I ate."}, {"page": "inside", "target": "I ate."}]
    for view in views:
        if page.locator(".hs-focus").is_visible():
            visit(page="lecture")  # which closes the detail that the last link opened
        visit(**view)
        controls = NAMED if "page" in view else NAMED | NAMED_IN_THE_EXPLORER
        for name in view.keys() & controls.keys():
            expect(page.locator(controls[name]), f"{name} of {view}").to_be_in_viewport()
        expect(page.locator(".hs-plot").first).to_be_in_viewport()
