import re
import tomllib

from playwright.sync_api import expect

from headscope.viz.lessons import lesson
from tests.browser.charts import as_lecturer, choose, download, open_page

MARKUP = '<img src=x onerror="alert(1)"> **굵게** </script>'
LABELS = "all => all.map(one => parseFloat(getComputedStyle(one).fontSize))"


def add_step(page, title, note=""):
    as_lecturer(page, "Add to lecture")
    page.get_by_role("textbox", name="Title").fill(title)
    page.get_by_role("textbox", name="Note").fill(note)
    choose(page, "Add this view")
    expect(page.get_by_role("textbox", name="Title")).to_have_count(0)


def expect_titles(page, *titles):
    boxes = page.locator(".hs-row .hs-entry-title")
    expect(boxes).to_have_count(len(titles))
    for box, title in zip(boxes.all(), titles, strict=True):
        expect(box).to_have_value(title)


def upload(page, data):
    file = {"name": "a.toml", "mimeType": "text/plain", "buffer": data}
    page.locator("input[type=file]").set_input_files(file)


def test_a_lecture_is_built_saved_reopened_and_presented_by_keyboard(page, visit):
    visit(layer=1, head=1)
    page.keyboard.press("ArrowRight")
    add_step(page, "First", MARKUP)
    open_page(page, "Decoding")
    expect(page.locator(".hs-chips")).to_be_visible()
    add_step(page, MARKUP)
    add_step(page, "Unwanted")

    visit(page="lecture", lecture="own")  # a new session, as after a reload
    expect_titles(page, "First", MARKUP, "Unwanted")
    choose(page, "Remove step 3")
    expect_titles(page, "First", MARKUP)
    choose(page, "Move step 2 up")
    expect_titles(page, MARKUP, "First")
    saved = download(page, "Download as a file")
    assert tomllib.loads(saved.decode())["step"][1]["view"]["head"] == 2

    choose(page, "Remove step 1")
    expect_titles(page, "First")
    upload(page, saved.replace(b"head = 2", b"head = -2"))
    expect(page.locator(".hs-note")).to_contain_text("Step 1: “view.head” cannot be -2")
    expect_titles(page, "First")
    upload(page, saved.decode().encode("utf-16"))
    expect_titles(page, MARKUP, "First")

    page.get_by_role("button", name="Present", exact=True).press("Enter")
    expect(page.locator(".hs-title")).to_have_text(MARKUP)
    page.wait_for_function("document.fullscreenElement !== null")
    page.get_by_label("Layer", exact=True).focus()  # a menu would take PageDown for itself
    page.keyboard.press("PageDown")
    expect(page.locator(".hs-prose")).to_have_text(MARKUP.replace("**", ""))
    expect(page.locator(".hs-stage img")).to_have_count(0)
    page.keyboard.press("Shift+ArrowRight")
    expect(page).to_have_url(re.compile("head=3"))
    page.reload()
    expect(page.locator(".hs-title")).to_have_text("First")
    expect(page.locator(".hs-main h3 span")).to_have_text("Layer 1, head 3")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("PageDown")
    for _ in range(2):
        page.keyboard.press("Escape")
    expect_titles(page, MARKUP, "First")


def test_an_edit_and_a_move_at_once_both_count_in_both_tabs(page, new_page, visit, address):
    visit(page="lecture")
    upload(
        page, b"format = 1\n[[step]]\ntitle = 'A'\n[[step]]\ntitle = 'B'\nview.page = 'overview'"
    )
    expect_titles(page, "A", "B")
    other = new_page()
    other.goto(f"{address}/?lecture=own&step=2")
    expect(other.locator(".hs-column .hs-chips")).to_be_visible()
    other.keyboard.press("Escape")

    page.locator(".hs-row .hs-entry-title").last.fill("C")
    page.get_by_label("Move step 2 up").evaluate("button => { button.focus(); button.click() }")
    for tab in (page, other):
        expect_titles(tab, "C", "A")
    choose(other, "Remove step 2")
    expect_titles(page, "C")
    choose(page, "Undo")  # the last change, whichever tab made it
    for tab in (page, other):
        expect_titles(tab, "C", "A")


def test_the_lesson_takes_a_sentence_from_the_audience_and_every_click(page, visit):
    steps = lesson("en").steps
    visit(step=1)
    page.keyboard.press("/")
    page.keyboard.insert_text("비가 온다")
    page.keyboard.press("Enter")
    expect(page.locator(".hs-result")).to_contain_text("비가 온다")
    page.keyboard.press("/")
    for _ in range(3):
        page.keyboard.press("Shift+PageDown")
    expect(page.locator(".hs-title")).to_have_text(steps[3].title)
    expect(page.locator(".hs-result")).to_contain_text("비가 온다")

    page.keyboard.press("Escape")
    page.keyboard.press("End")
    expect(page.locator(".hs-title")).to_have_text(steps[-1].title)
    [why] = (each.why for each in steps[-1].choices if each.right)
    expect(page.get_by_text(why)).to_be_hidden()
    page.keyboard.press("a")
    expect(page.get_by_text(why)).to_be_visible()


def test_labels_are_20_pixels_for_12_tokens_on_a_projector(page, visit, en_de):
    text = "I know that he ate an apple with her yesterday."
    assert len(en_de.read(text)) == 12
    page.set_viewport_size({"width": 1920, "height": 1080})
    for fields in ({"kind": "cross"}, {"page": "inside"}):
        visit(step=1, text=text, **fields)
        sizes = page.locator(".hs-plot text").evaluate_all(LABELS)
        assert len(sizes) > 20
        assert min(sizes) >= 20
        expect(page.locator(".hs-plot").get_by_text("yesterday").first).to_be_visible()


def test_the_browsers_language_decides_until_one_is_chosen(new_page, address):
    page = new_page(locale="ko-KR", viewport={"width": 390, "height": 800})
    page.goto(address)
    expect(page.locator(".hs-tab-cross")).to_contain_text("인코더")
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth") == 390
    page.get_by_text("English", exact=True).click()
    expect(page).to_have_url(re.compile("language=en"))
    page.reload()
    expect(page.locator(".hs-tab-cross")).to_have_text("Encoder-decoder attention")


def test_a_file_too_large_to_send_is_told_the_limit(page, visit):
    visit(page="lecture")
    upload(page, b"#" * 3_000_000)
    expect(page.locator(".hs-note")).to_contain_text("larger than the limit of 1 MB")
