"""Words as points, whose data only Python can make."""

import pytest
from playwright.sync_api import expect

import headscope
from headscope.viz.export.page import live_page
from headscope.viz.lecture import Lecture, Step
from headscope.viz.pages.local_runner import LocalRunner
from headscope.viz.text import strings
from headscope.viz.view import View
from tests.browser.charts import choose
from tests.browser.test_legibility import faults_at_each
from tests.browser.test_notebook_output import put


@pytest.mark.kept_page
def test_a_control_that_needs_other_points_gets_them(page, visit):
    picture = page.locator(".hs-surface")
    visit(page="overview", overview="meaning")
    expect(picture).to_contain_text("내일 tomorrow")
    choose(page, "Target")
    expect(picture).not_to_contain_text("내일")

    visit(page="inside", part="senses")
    choose(page, "Edit this example")
    expect(picture).to_contain_text("Context changes “bank”")
    page.get_by_label("Token", exact=True).select_option(label="Token 7: river")
    expect(picture).to_contain_text("Context changes “river”")


def test_a_live_page_plays_its_recordings_and_offers_nothing_else(page, tmp_path):
    views = [View(page="overview", overview="meaning"), View(page="inside", part="senses")]
    lecture = Lecture(step=[Step(title="Points", view=view) for view in views])
    file = tmp_path / "a.html"
    file.write_bytes(live_page(lecture, LocalRunner(), strings("en")).as_file())
    page.goto(file.as_uri())
    expect(page.locator(".hs-surface")).to_contain_text("내일 tomorrow")
    expect(page.get_by_role("button", name="Target")).to_have_count(0)
    assert faults_at_each(page, [(390, 844), (1366, 768)]) == []
    page.keyboard.press("PageDown")
    expect(page.locator(".hs-surface")).to_contain_text("bank")
    assert faults_at_each(page, [(390, 844), (1366, 768)]) == []
    choose(page, "Previous stage")
    expect(page.locator(".hs-caption")).to_contain_text("After layer 3")
    expect(page.locator(".hs-drawn input")).to_have_count(0)


def test_a_notebook_plays_a_word_in_context(page, opening):
    output = headscope.show(
        opening, part="senses", others="나는 피자를 샀다", query=4, kind="encoder"
    )
    frame = put(page, output._repr_html_())
    frame.get_by_role("button", name="Previous stage").click()
    expect(frame.locator(".hs-caption")).to_contain_text("“피자” starts as one vector")
    expect(frame.locator(".hs-caption")).to_contain_text("After layer 3")
