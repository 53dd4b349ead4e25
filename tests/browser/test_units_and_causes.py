import re

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.kept_page


def click_word(page, text):
    page.locator(".hs-surface .hs-opens", has_text=text).first.click()


def test_the_numbers_open_at_the_token_whose_units_are_shown(page, visit):
    visit(page="inside", part="units")
    page.get_by_role("button", name="Numbers").click()
    expect(page).to_have_url(re.compile("kind=encoder&layer=2&query=3.*part=feed_forward"))
    page.get_by_role("button", name="Numbers").click()
    click_word(page, "먹었다")
    expect(page.locator(".hs-surface")).to_contain_text("먹을")
    page.get_by_role("button", name="Decoder", exact=True).click()
    expect(page.locator(".hs-surface")).to_contain_text("pushes the model to write")


def test_a_click_picks_a_word_of_the_answer_and_the_example_picks_its_own(page, visit):
    visit(page="decoding", decoding="cause", kind="encoder", query=0)
    click_word(page, "today")
    expect(page.get_by_text("Hiding “오늘” hurts most")).to_be_visible()
    page.get_by_role("button", name="Example where the two differ").click()
    expect(page.get_by_text("looks most at “여자가”")).to_be_visible()
