"""Controls do what they say, by mouse, keyboard and clicker."""

import re

import pytest
from playwright.sync_api import expect

from headscope.viz.lessons import lesson
from tests.browser.charts import choose, open_page, show_detail
from tests.browser.test_lost_work import settled


def expect_step(page, number):
    expect(page.locator(".hs-title")).to_have_text(lesson("en").steps[number - 1].title)


def press_until(page, key, number):
    """Past the stages and the tasks on the way."""
    for _ in range(20):
        page.keyboard.press(key)
        if settled(page)["step"] == str(number):
            break
    expect_step(page, number)


def test_a_clicker_that_sends_arrows_turns_the_steps(page, visit):
    visit(step=10)
    page.keyboard.press("Shift+ArrowRight")
    assert settled(page).keys() >= {"head", "layer"}
    press_until(page, "ArrowRight", 11)
    page.get_by_label("Step", exact=True).focus()
    press_until(page, "ArrowLeft", 6)
    page.get_by_label("Q 1, 1").fill("3")
    page.keyboard.press("ArrowLeft")  # the box's own, until Enter
    page.keyboard.press("Enter")
    expect_step(page, 6)
    press_until(page, "ArrowRight", 7)


def test_a_clickers_start_button_neither_reloads_nor_loses_the_place(page, visit):
    visit(step=4)
    expect_step(page, 4)
    page.evaluate(
        "window.unreloaded = true; document.fullscreenElement && document.exitFullscreen()"
    )
    page.keyboard.press("Escape")
    expect(page.locator(".hs-list")).to_be_visible()
    page.keyboard.press("F5")
    for key, is_full in (("F5", True), ("Escape", False), ("F5", True)):
        expect_step(page, 4)
        page.keyboard.press(key)
        page.wait_for_function("full => !!document.fullscreenElement === full", arg=is_full)
    expect_step(page, 4)
    assert page.evaluate("window.unreloaded")


@pytest.mark.kept_page
def test_an_open_head_has_a_switch_and_the_table_marks_it(page, visit):
    visit(layer=2, head=3)
    show_detail(page)
    choose(page, "Switch off")
    expect(page.locator(".hs-off")).to_have_attribute("data-head", "2/3")
    open_page(page, "Find a head")
    expect(page.locator("tbody tr", has_text="(off)")).to_have_text(
        re.compile(r"decoder attention23")
    )
    page.locator("tbody tr", has_text="(off)").click()
    choose(page, "Switch on")
    expect(page.locator(".hs-marker")).to_have_count(0)


def test_rows_stay_put_under_the_pointer(page, visit):
    visit(text="누나가 바다에서 수영을 했다")
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) {
            if (!new TextDecoder().decode(data).includes("complete")) return send.call(this, data);
            window.release = () => send.call(this, data);
        };
    }""")
    open_page(page, "Find a head")
    first = page.locator("tbody tr").first
    first.hover()
    page.evaluate("window.release()")
    page.wait_for_selector(".hs-table[aria-busy=false]")
    expect(first).to_have_attribute("data-row", "0")
    page.mouse.move(5, 5)
    expect(page.locator("th").last).to_have_attribute("aria-sort", "descending")
    expect(first).not_to_have_attribute("data-row", "0")


@pytest.mark.kept_page
def test_rollout_keeps_the_chosen_head(page, visit):
    visit(kind="encoder", layer=2, head=3, measure="rollout")
    expect(page.locator(".hs-thumbnails")).to_contain_text("Rollout")
    assert "head" not in page.locator(".hs-explorer > aside").inner_text().lower()
    page.keyboard.press("ArrowDown")
    page.get_by_label("What the colours show").select_option("weights")
    expect(page.locator(".hs-main h3 span")).to_have_text("Layer 3, head 3")


@pytest.mark.kept_page
def test_the_keyboard_lets_go_of_a_row_and_only_browses_a_menu_of_actions(page, visit):
    visit()
    page.keyboard.press("Shift+ArrowDown")
    assert "query" in settled(page)
    page.keyboard.press("Backspace")
    assert settled(page) == {}
    visit(page="positions", picture="waves")
    page.get_by_label("Add a dimension").press("ArrowDown")
    page.keyboard.press("Escape")
    choose(page, "Target")
    assert "dimensions" not in settled(page)


def test_each_kind_opens_at_the_head_that_its_link_opens(page, visit):
    visit(kind="encoder")
    for tab in ("Masked decoder attention", "Encoder-decoder attention", "Encoder self-attention"):
        choose(page, tab)
        settled(page)
        expect(page.locator(".hs-best")).to_have_count(int("-decoder" in tab))
        title, caption = (
            page.locator(each).text_content() for each in (".hs-main h3", ".hs-caption")
        )
        page.reload()
        expect(page.locator(".hs-main h3")).to_have_text(title)
        expect(page.locator(".hs-caption")).to_have_text(caption)


def test_one_click_takes_a_doubtful_sentence_to_the_stronger_model(page, visit, t5):
    visit(text="The ticket costs 34700 euros.")
    expect(page.locator(".hs-note")).to_contain_text("does not have 34700")
    choose(page, "Try t5-small")
    expect(page.locator(".hs-translation")).to_contain_text("34700")
    page.set_viewport_size({"width": 390, "height": 800})
    choose(page, "Examples")
    menu = page.get_by_role("menu").bounding_box()
    assert 0 <= menu["x"] < menu["x"] + menu["width"] <= 390
    page.get_by_role("menuitem", name="The Law").click()
    expect(page.locator(".hs-translation")).to_contain_text("Das Gesetz")
