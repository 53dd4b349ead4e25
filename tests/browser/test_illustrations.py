"""What every illustration shares: motion, the player, dragging and saving."""

from urllib.parse import parse_qs, urlsplit
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.charts import choose, download, drawn, open_page, settle

pytestmark = pytest.mark.kept_page
ARROWS = {"page": "inside", "part": "arrows"}
RESULT = "circle[fill='#d9600f']"
# The result's place in each frame, from a click until nothing moves.
WATCH = """async ([result, word]) => {
    const picture = document.querySelector(".hs-surface");
    const place = () => picture.querySelector(result).getAttribute("cx");
    const places = [place()];
    const asker = [...picture.querySelectorAll(".hs-opens")].find(x => x.firstChild.data === word);
    asker.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    places.push(place());
    while (picture.hasAttribute("data-moving")) {
        await new Promise(requestAnimationFrame);
        places.push(place());
    }
    return places;
}"""


def test_marks_move_to_where_a_still_would_have_them(page, visit):
    visit(**ARROWS, query=2)
    before, at_once = page.evaluate(WATCH, [RESULT, "pizza"])
    assert before != at_once
    visit(**ARROWS, query=2)
    page.emulate_media(reduced_motion="no-preference")
    places = page.evaluate(WATCH, [RESULT, "pizza"])
    page.emulate_media(reduced_motion="reduce")
    assert (places[1], places[-1]) == (before, at_once)
    steps = np.diff(np.array(places, float)) * np.sign(float(at_once) - float(before))
    assert (steps > -0.01).all()


def test_stages_are_stepped_by_a_clicker_and_played_by_space(page, visit):
    visit()
    open_page(page, "Inside a layer")
    expect(page.get_by_text("5 of 5")).to_be_visible()
    page.locator(".hs-caption").click()
    for key in ("PageUp", "ArrowLeft", "PageUp", "PageDown"):
        page.keyboard.press(key)
    expect(page.get_by_text("3 of 5")).to_be_visible()
    expect(page.locator(RESULT)).to_have_count(0)
    page.keyboard.press("Space")
    expect(page.locator(".hs-play")).to_have_text("Pause")
    page.keyboard.press("Space")
    expect(page.locator(".hs-play")).to_have_text("Play")
    choose(page, "Numbers")
    expect(page.locator(".hs-plot")).to_be_visible()


def test_the_whiteboards_numbers_follow_the_mouse_a_finger_and_keys(page, visit):
    visit(page="inside", part="whiteboard")

    def middle(name):
        box = page.get_by_role("button", name=f"{name} = ").bounding_box()
        return np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

    unit = middle("k₃")[0] - middle("k₂")[0]
    to = middle("k₂") + np.array([2, -1]) * unit
    page.mouse.move(*middle("k₂"))
    page.mouse.down()
    page.mouse.move(*to, steps=2)
    settle(page)
    assert drawn(page, "product")[0].tolist() == [2, 2, 1]  # before it is let go
    page.mouse.up()

    touch = page.context.new_cdp_session(page)
    start = middle("k₁")
    for kind, at in (("Start", start), ("Move", start + np.array([-1, 0]) * unit * 2.5)):
        point = {"x": at[0], "y": at[1]}
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": [point]})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    touch.detach()

    page.get_by_role("button", name="q₁ = ").focus()
    for _ in range(3):
        page.keyboard.press("ArrowUp")
    page.wait_for_url(lambda url: "numbers=1%2C0.3%2C" in url.replace(",", "%2C"))
    numbers = parse_qs(urlsplit(page.url).query)["numbers"][0].split(",")
    assert numbers[:2] + numbers[6:10] == ["1", "0.3", "-0.5", "0", "2", "2"]


def test_a_saved_illustration_has_the_words_on_screen(page, visit):
    visit(**ARROWS)
    page.locator(".hs-illustration").hover()
    saved = ElementTree.fromstring(download(page, "Save as SVG"))
    words = {each.text for each in saved.iter("{http://www.w3.org/2000/svg}text")}
    assert {"query, just before “ate”", "result", "-수 -su"} <= words


def test_figure_one_fills_a_phones_width(page, visit):
    visit(page="overview", overview="gpt")
    page.set_viewport_size({"width": 390, "height": 750})
    settle(page)
    drawn_part = "x => x.getBBox().width * x.getScreenCTM().a"
    assert 330 < page.locator(".hs-map svg").evaluate(drawn_part) < 390
