"""Where the focus goes, and which keys reach what."""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.browser.charts import go_to, settle, show_detail
from tests.browser.test_lecture import expect_titles

pytestmark = pytest.mark.kept_page
FOCUSED = ".hs-stage :focus"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.press("Enter")


def test_the_focus_stays_in_the_page_when_its_element_leaves(page, visit):
    visit(off="cross.2.3")
    page.locator(".hs-marker button").press("Enter")
    expect(page.locator(".hs-marker")).to_have_count(0)
    expect(page.locator(".hs-result")).to_be_focused()

    go_to(page, layer=1, head=1)
    page.locator(".hs-to-best").press("Enter")  # which is then hidden
    expect(page.locator(".hs-to-best")).to_be_hidden()
    expect(page.locator(FOCUSED)).to_be_visible()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile("page=inside"))
    expect(page.locator(".hs-result")).to_be_focused()

    press(page, "Model: auto")
    page.locator(".hs-model", has_text="bundled").get_by_role("button").first.press("Enter")
    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.get_by_role("button", name="Model: ")).to_be_focused()


def test_the_focus_follows_a_lecture_that_is_edited_presented_and_left(page, own_lecture):
    own_lecture("title = 'A'", "title = 'B'", "title = 'C'")
    press(page, "Remove step 2")
    expect_titles(page, "A", "C")
    expect(page.locator(".hs-row").last).to_be_focused()
    press(page, "Present")
    expect(page.locator(".hs-slide")).to_be_focused()
    press(page, "Leave")
    expect(page.locator(".hs-stage > .hs-controls")).to_be_focused()


def test_escape_closes_the_help_and_keeps_the_row_that_is_held(page, visit):
    visit(query=2)
    show_detail(page)
    page.get_by_text("How to read this").click()
    page.get_by_label("Your own glosses").press("Escape")
    expect(page.get_by_label("Your own glosses")).to_be_hidden()
    expect(page.get_by_text("How to read this")).to_be_focused()
    page.wait_for_selector(".hs-stage[aria-busy=false]")
    assert "query=2" in page.url


def test_an_enter_that_only_ends_a_syllable_leaves_the_box_open(page, visit):
    visit(step=1)
    box = page.get_by_role("textbox", name="Type another sentence")
    box.fill("비가 온")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "다", "selectionStart": 1, "selectionEnd": 1})
    enter = {"key": "Enter", "windowsVirtualKeyCode": 229}
    keyboard.send("Input.dispatchKeyEvent", enter | {"type": "rawKeyDown"})
    keyboard.send("Input.insertText", {"text": "다"})
    keyboard.send("Input.dispatchKeyEvent", enter | {"type": "keyUp", "windowsVirtualKeyCode": 13})
    expect(box).to_be_focused()
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(re.escape(urlencode({"text": "비가 온다"}))))
    expect(box).not_to_be_focused()
    expect(page.locator(FOCUSED)).to_be_visible()


def test_no_key_reaches_the_step_behind_a_dialog(page, own_lecture):
    own_lecture("view = { layer = 2, head = 2 }", "title = 'B'")
    go_to(page, lecture="own", step=1)
    address, dialog = page.url, page.get_by_role("dialog")
    for key in ("PageDown", "ArrowRight", "End", "Escape"):
        page.keyboard.press("?")
        page.keyboard.press("ArrowDown")
        expect(dialog).to_be_visible()
        page.keyboard.press(key)
        expect(dialog).to_have_count(0)
    page.wait_for_selector(".hs-stage[aria-busy=false]")
    assert page.url == address


def test_the_picture_alone_is_never_a_blank_screen(page, own_lecture):
    steps = {
        ".hs-words .hs-prose": "note = 'Only words'",
        ".hs-title": "title = 'Only a title'",
        ".hs-image img": "title = 'An image'\nimage = 'a.svg'",
        ".hs-table": "view = { text = '비', page = 'heads' }",
    }
    own_lecture(*steps.values())
    go_to(page, lecture="own", step=1)
    page.keyboard.press("b")
    for shown in steps:
        expect(page.locator(shown)).to_be_visible()
        expect(page.get_by_role("button", name="Leave")).to_be_hidden()
        page.keyboard.press("PageDown")
    expect(page.locator(".hs-slide")).to_be_hidden()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()


@pytest.mark.parametrize(("items", "picture"), [(7, True), (12, True), (24, False)])
def test_a_long_note_is_presented_whole(page, own_lecture, items, picture):
    page.set_viewport_size({"width": 1280, "height": 720})
    note = "".join(f"- Item {number}\n" for number in range(items))
    step = f"title = 'A'\nnote = '''{note}'''"
    own_lecture(f"{step}\nview = {{ layer = 1 }}" if picture else step)
    go_to(page, lecture="own", step=1)
    settle(page)
    for each in ("li >> nth=0", "li >> nth=-1", ".hs-presenter"):
        expect(page.locator(".hs-stage").locator(each)).to_be_in_viewport(ratio=0.99)
    if picture:
        options, heads = (
            page.locator(x).bounding_box() for x in (".hs-explorer nav", ".hs-thumbnails")
        )
        assert options["y"] + options["height"] <= heads["y"]
