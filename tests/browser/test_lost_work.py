"""What is typed or clicked is applied once and in order: on a slow line, and across a restart."""

import json
import re
import tomllib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from headscope.viz.lessons import lesson
from tests.browser.charts import as_lecturer, choose, download, open_page
from tests.browser.conftest import free_port
from tests.browser.test_lecture import expect_titles, upload
from tests.released.formats import in_format_3

RELEASED = Path(__file__).parents[1] / "released"
LATE_REPLIES = """window.WebSocket = class extends WebSocket {
    constructor(...options) {
        super(...options);
        this.addEventListener("message", (event) => {
            if (!event.isTrusted) return;
            event.stopImmediatePropagation();
            const deliver = () => this.dispatchEvent(new MessageEvent("message", event));
            if (window.held) held.push(deliver);
            else setTimeout(deliver, 400);
        });
    }
}"""
STEPS = b"format = 1\n" + b"".join(b"[[step]]\ntitle = '%c'\n" % letter for letter in b"ABCD")


@pytest.fixture
def page(new_page):
    page = new_page()
    page.add_init_script(LATE_REPLIES)
    return page


@pytest.fixture
def own_steps(page, visit):
    visit(page="lecture")
    upload(page, STEPS)
    expect_titles(page, *"ABCD")


def settled(page):
    """The address, once every ask has been answered."""
    page.wait_for_selector(".hs-stage[aria-busy=false]")
    return {name: values[0] for name, values in parse_qs(urlsplit(page.url).query).items()}


def test_tabbing_through_the_whiteboard_keeps_every_number(page, visit):
    visit(page="inside", part="whiteboard")
    page.get_by_label("Q 1, 1").focus()
    page.keyboard.press("Control+a")
    numbers = [str(number) for number in range(11, 29)]
    for number in numbers:
        page.keyboard.type(number, delay=60)
        page.keyboard.press("Tab")
    assert settled(page)["numbers"].split(",") == numbers
    assert [box.input_value() for box in page.get_by_role("spinbutton").all()] == numbers


def test_every_quick_click_counts(page, visit):
    visit(page="experiments", layer=1, head=1)
    for head in (1, 2, 3, 4, 2):
        choose(page, f"Switch off layer 2, head {head}")
    choose(page, "Heads off")  # the tab that is open already
    assert settled(page)["off"] == "cross.2.1,cross.2.3,cross.2.4"
    open_page(page, "Decoding")
    for _ in range(3):
        choose(page, "Next token")
    assert settled(page)["query"] == "3"


def test_typing_on_outlasts_the_reply_and_a_page_click_comes_after_it(page, visit, type_sentence):
    visit()
    type_sentence("비가 온다")
    open_page(page, "Decoding")
    box = page.get_by_role("textbox", name="Sentence", exact=True)
    box.fill("눈이")
    assert settled(page) == {"text": "비가 온다", "page": "decoding", "layer": "4", "head": "5"}
    expect(box).to_have_value("눈이")


def test_back_takes_one_press_and_reaches_a_focused_slider(page, visit):
    visit(text="비가 온다")
    visit(page="positions", picture="formula", layer=99, base=10000)  # which the app rewrites
    page.get_by_role("slider").first.press("ArrowRight")
    assert settled(page)["length"] == "51"
    page.go_back()
    expect(page.locator(".hs-slider").first).to_contain_text(": 50")
    page.go_back()
    expect(page.locator(".hs-plot")).to_contain_text("온다")


def test_the_last_typing_reaches_a_download_and_outlasts_a_reload(page, own_steps):
    notes = page.get_by_role("textbox", name="Note")
    notes.first.fill("first")
    with page.expect_download() as waiting:
        page.get_by_text("Download as a file").evaluate("button => button.click()")
    assert waiting.value.suggested_filename == "lecture.toml"
    assert tomllib.loads(waiting.value.path().read_text())["step"][0]["note"] == "first"
    expect(page.locator(".hs-stage > .hs-caption")).not_to_contain_text("only in this browser")
    choose(page, "Move step 3 down")  # so that a step's place no longer tells which it is
    expect_titles(page, *"ABDC")
    notes.last.fill("last")
    page.reload()
    expect(notes.last).to_have_value("last")
    expect(page.locator(".hs-stage > .hs-caption")).to_contain_text("only in this browser")


@pytest.mark.parametrize("pause", [0, 600], ids=["before the reply", "after it"])
def test_a_double_click_removes_one_step(page, own_steps, pause):
    box = page.get_by_label("Remove step 1").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + 5)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        page.wait_for_timeout(pause)
    settled(page)
    expect_titles(page, *"BCD")


def test_an_ask_finds_its_step_after_others_have_moved(page, own_steps):
    choose(page, "Remove step 1")
    choose(page, "Remove step 3")
    page.get_by_role("textbox", name="Title", exact=True).last.fill("E")
    choose(page, "Move step 4 up")
    settled(page)
    expect_titles(page, "E", "B")
    for _ in range(3):
        choose(page, "Undo")
    settled(page)
    expect_titles(page, *"BCD")


def test_a_double_click_adds_one_step_and_the_list_opens_on_it(page, visit):
    visit()
    as_lecturer(page, "Add to lecture")
    page.get_by_role("button", name="Add this view").dblclick()
    open_page(page, "Lecture")
    expect_titles(page, "Attention")
    choose(page, "The Transformer")
    with page.expect_download() as waiting:
        choose(page, "Download as a file")
    assert waiting.value.suggested_filename == "transformer-en.toml"


def test_notes_typed_in_two_tabs_both_survive(page, own_steps, new_page):
    other = new_page()
    other.goto(page.url)
    expect_titles(other, *"ABCD")
    page.evaluate("window.held = []")
    page.get_by_role("textbox", name="Note").first.fill("from the slow tab")
    page.wait_for_function("held.length")
    other.get_by_role("textbox", name="Note").nth(1).fill("from the quick tab")
    other.wait_for_function("localStorage['headscope.lecture'].includes('quick')")
    page.evaluate("held.forEach((deliver) => deliver()); window.held = null")
    expect(other.get_by_role("textbox", name="Note").first).to_have_value("from the slow tab")
    steps = tomllib.loads(other.evaluate("localStorage['headscope.lecture']"))["step"]
    assert [step["note"] for step in steps[:2]] == ["from the slow tab", "from the quick tab"]


def test_two_tabs_that_leave_before_their_replies_lose_nothing(page, own_steps, new_page):
    address, other = page.url, new_page()
    other.add_init_script(LATE_REPLIES)
    other.goto(address)
    expect_titles(other, *"ABCD")
    for at, tab in enumerate((page, other)):
        tab.evaluate("window.held = []")
        tab.get_by_role("textbox", name="Title", exact=True).nth(at).fill(f"tab {at}")
        tab.goto("about:blank")
    page.goto(address)
    expect_titles(page, "tab 0", "tab 1", "C", "D")


def test_opening_a_file_can_be_undone_after_a_reload(page, own_steps):
    upload(page, b"format = 1\n[[step]]\ntitle = 'Other'")
    expect_titles(page, "Other")
    page.reload()
    choose(page, "Undo")
    expect_titles(page, *"ABCD")


def test_an_overlong_note_stays_in_its_box_marked_as_not_saved(page, own_steps):
    note = page.get_by_role("textbox", name="Note").first
    note.fill("x" * 2001)
    expect(page.locator(".hs-note")).to_contain_text("longer than 2000")
    choose(page, "Move step 1 down")
    expect_titles(page, *"BACD")
    expect(page.locator("textarea:invalid")).to_have_value("x" * 2001)
    expect(page.locator("textarea:invalid")).to_have_attribute("title", re.compile("Not saved"))


def test_a_lecture_that_release_0_1_stored_opens_whole(page, visit):
    stored = (RELEASED / "files/lesson.ko.toml").read_text("utf-8")
    visit()
    page.evaluate("text => localStorage.setItem('headscope.lecture', text)", stored)
    visit(page="lecture", lecture="own")
    assert tomllib.loads(download(page, "Download as a file").decode()) == in_format_3(stored)


def test_a_lecture_that_release_0_2_stored_keeps_its_image_and_its_undo(new_page, address):
    stored = json.loads((RELEASED / "browser-storage.json").read_text("utf-8"))
    page = new_page(storage_state={"origins": [stored | {"origin": address}]})
    page.goto(f"{address}/?page=lecture&lecture=own")
    expect_titles(page, "Words", "Figure", "The verb moves", "Drift", "Exercise")
    file = (RELEASED / "files/format-2.toml").read_text("utf-8")
    saved = tomllib.loads(download(page, "Download as a file").decode())
    assert saved == tomllib.loads(file) | {"format": 3}
    choose(page, "Undo")
    expect_titles(page, "Words", "Figure", "The verb moves", "Exercise", "Drift")
    choose(page, "Present from step 2")
    expect(page.get_by_alt_text("Figure")).to_have_js_property("naturalWidth", 8)


def test_leaving_the_presenter_brings_back_ones_own_sentence(page, visit):
    own = {"text": "I am tired.", "model": "en-de", "page": "lecture", "lecture": "transformer"}
    visit(**own)
    choose(page, "Present from step 2")
    expect(page.locator(".hs-marker")).to_be_visible()
    page.reload()
    choose(page, "Leave")
    expect(page.locator(".hs-list")).to_be_visible()
    assert settled(page) == own


def test_nothing_is_lost_across_a_restart(new_page, headscope):
    port, steps = free_port(), lesson("en").steps
    typing, noting, presenting = new_page(locale="en-GB"), new_page(), new_page(locale="en-US")
    with headscope(port=port) as url:
        typing.goto(url)
        noting.goto(f"{url}/?page=lecture")
        upload(noting, STEPS)
        expect_titles(noting, *"ABCD")
        presenting.goto(f"{url}/?step=1")
        expect(presenting.locator(".hs-title")).to_have_text(steps[0].title)
        expect(typing.locator(".hs-translation")).to_be_visible()

    expect(presenting.locator(".hs-toast")).to_contain_text("server is not answering")
    presenting.wait_for_timeout(6000)  # by when Streamlit would have raised its own dialog
    expect(presenting.get_by_text("Connection error")).to_have_count(0)
    presenting.keyboard.press("Shift+PageDown")

    with headscope(port=port):
        for tab in (typing, noting):
            tab.wait_for_selector("[data-test-connection-state=CONNECTED]", timeout=90_000)
        box = typing.get_by_role("textbox", name="Sentence", exact=True)
        box.fill("비가 온다")
        box.press("Enter")
        noting.get_by_role("textbox", name="Note").first.fill("after the restart")
        assert b"after the restart" in download(noting, "Download as a file")
        expect(typing.locator(".hs-plot")).to_contain_text("온다")
        expect(presenting.locator(".hs-title")).to_have_text(steps[1].title, timeout=90_000)


def test_a_late_reply_takes_nothing_from_the_form_that_is_open(page, visit):
    visit()
    title = page.get_by_role("textbox", name="Title")
    for text in ("first", "second title"):
        as_lecturer(page, "Export")
        as_lecturer(page, "Add to lecture")
        title.press_sequentially(text, delay=60)
        title.press("Enter")
    page.get_by_role("textbox", name="Sentence", exact=True).fill("a draft")
    open_page(page, "Lecture")
    expect_titles(page, "first", "second title")
    open_page(page, "Attention")
    expect(page.get_by_role("textbox", name="Sentence", exact=True)).to_have_value("a draft")


def test_a_step_that_is_refused_gets_its_words_back(page, visit):
    visit(page="lecture")
    upload(page, b"format = 1\n" + b"[[step]]\n" * 100)
    expect(page.locator(".hs-row .hs-entry-title")).to_have_count(100)
    open_page(page, "Attention")
    as_lecturer(page, "Add to lecture")
    page.get_by_role("textbox", name="Note").fill("one too many")
    choose(page, "Add this view")
    expect(page.locator(".hs-note")).to_contain_text("at most 100 steps")
    as_lecturer(page, "Add to lecture")
    expect(page.get_by_role("textbox", name="Note")).to_have_value("one too many")
