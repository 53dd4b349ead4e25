"""What someone sees who opens the app for the first time."""

import re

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


def test_the_attention_tab_leads_back_from_find_a_head(page, visit):
    visit(page="heads")
    expect(page.get_by_role("radio", name="Attention")).to_be_checked()
    open_page(page, "Attention")
    expect(page.locator(".hs-explorer")).to_be_visible()
