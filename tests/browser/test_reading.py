"""A lesson as one article, and a step's words one at a time."""

import re

import pytest
from playwright.sync_api import expect

from headscope.viz.lessons import lesson
from tests.browser.charts import choose, go_to, settle

pytestmark = pytest.mark.kept_page
STEPS = lesson("en", "attention").steps
TOP = "section => section.getBoundingClientRect().top"


def first_with(field):
    return next((n, step) for n, step in enumerate(STEPS, start=1) if getattr(step, field))


@pytest.mark.parametrize("width", [1366, 390])
def test_the_picture_follows_the_scrolling_and_an_exercise_answers(page, visit, width):
    page.set_viewport_size({"width": width, "height": 768})
    visit(page="lecture", lecture="attention")
    choose(page, "Read")
    sections = page.locator(".hs-article > section")
    expect(sections).to_have_count(len(STEPS))
    visited = page.evaluate("history.length")

    number, step = first_with("choices")
    section = sections.nth(number - 1)
    section.evaluate("section => section.scrollIntoView()")
    expect(page).to_have_url(re.compile(rf"step={number}\b"))
    expect(section.locator(".hs-live > *")).not_to_have_count(0)
    settle(page)
    assert section.evaluate(TOP) == pytest.approx(0, abs=2)
    assert page.evaluate("history.length") == visited
    for option, choice in zip(section.locator(".hs-option").all(), step.choices, strict=True):
        verdict = option.get_by_text("Right." if choice.right else "No.").first
        expect(verdict).to_be_hidden()
        option.locator("summary").click()
        expect(verdict).to_be_visible()

    choose(page, "Slides")
    expect(page.locator(".hs-reading")).to_have_count(0)
    expect(page.locator(".hs-title")).to_have_text(step.title)


def test_a_lesson_shows_the_formula_that_it_explains_and_not_the_pictures(page, visit):
    visit(lecture="transformer", step=3, read=1)
    expect(page.locator(".hs-live .hs-surface")).to_be_visible()
    expect(page.locator("section[aria-current] .hs-formula")).to_contain_text("10000")
    choose(page, "Slides")
    expect(page.locator(".hs-formula")).to_have_count(1)
    expect(page.locator(".hs-formula")).to_be_hidden()  # until its turn


def test_home_and_end_belong_to_a_slider_that_has_the_focus(page, own_lecture):
    step = "title = 'Sandbox'\nview = { page = 'positions', picture = 'formula' }"
    own_lecture(step, step)
    go_to(page, lecture="own", step=1)
    page.get_by_role("slider").first.press("End")
    expect(page).to_have_url(re.compile("length=256"))
    expect(page).to_have_url(re.compile("step=1"))


def test_next_says_what_it_brings_and_a_ready_made_sentence_keeps_the_task(page, visit):
    number, step = first_with("sentences")
    visit(lecture="attention", step=number)
    note, task = page.locator(".hs-slide .hs-prose"), page.locator(".hs-slide .hs-label")
    expect(note).to_be_visible()
    expect(task).to_be_hidden()
    while not task.is_visible():
        page.get_by_role("button", name=re.compile("(Show more|The formula|Try it) ▶")).click()
    expect(note).to_be_hidden()
    choose(page, step.sentences[-1].text)
    expect(page.locator(".hs-result")).to_contain_text(step.sentences[-1].text)
    expect(task).to_be_visible()


def test_on_a_phone_a_step_opens_at_its_title_and_fits_the_width(page, own_lecture):
    views = ("page = 'inside', part = 'projections'", "page = 'inside', part = 'cell'")
    own_lecture(*(f"title = 'Wide'\nreveal = true\nview = {{ {view} }}" for view in views))
    page.set_viewport_size({"width": 390, "height": 700})
    go_to(page, lecture="own", step=1)
    settle(page)
    assert page.locator(".hs-plot").bounding_box()["width"] <= 390
    more = page.get_by_role("button", name="Show more")
    while more.count():
        more.click()
    expect(page.locator(".hs-title")).not_to_be_in_viewport()  # the last stage is, instead
    choose(page, "Next ▶")
    expect(page).to_have_url(re.compile("step=2"))
    expect(page.locator(".hs-title")).to_be_in_viewport()
