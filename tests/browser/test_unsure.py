"""The marks on unsure words, in the app, a live page and a notebook."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

import headscope
from headscope.model.analysis.unsure import unsure_words
from tests.browser.charts import go_to

TEXT = "경사 하강법은 미분 가능한 목적 함수를 최소화한다."


def expect_marks(root, trace, reach):
    words, marks = unsure_words(trace), root.locator(".hs-translation mark")
    expect(root.locator(".hs-translation")).to_have_text(trace.translation)
    expect(marks).to_have_text([word.text for word in words])
    expect(root.locator(".hs-meaning")).to_have_count(0)
    reach(marks.first)
    meaning = marks.first.get_attribute("aria-description")
    assert meaning.startswith(f"“{words[0].text}” may be wrong")
    assert f"{words[0].probability:.2f}" in meaning
    expect(root.locator(".hs-meaning")).to_have_text(meaning)


@pytest.mark.kept_page
def test_in_the_app_on_pointing_unless_the_model_is_changed(page, ko_en):
    go_to(page, text=TEXT)
    expect_marks(page, ko_en.run(TEXT), lambda mark: mark.hover())
    go_to(page, text=TEXT, off="cross.1.1")
    expect(page.locator(".hs-translation mark")).to_have_count(0)


def test_in_a_live_page_on_touch(new_page, live_lecture, ko_en):
    page = new_page(viewport={"width": 390, "height": 800}, has_touch=True)
    page.goto(f"{live_lecture.as_uri()}?{urlencode({'text': TEXT})}")
    expect_marks(page, ko_en.run(TEXT), lambda mark: mark.tap())


def test_in_a_notebook_by_keyboard(page, ko_en):
    trace = ko_en.run(TEXT)
    page.set_content(headscope.show(trace)._repr_html_())
    expect_marks(page.frame_locator("iframe"), trace, lambda mark: mark.focus())
