"""What is drawn as clickable answers a quick click, a click that slips, and a tap."""

from urllib.parse import parse_qsl

import pytest

from tests.browser.charts import go_to, settle

# A picture, some blocks of it, and what a click on their second row sets
CLICKABLE = [
    ({"page": "inside", "part": "cell", "key": 0}, [1, 4], "key", "1"),
    ({"page": "inside", "part": "heads", "head": 1}, [0, 1], "head", "2"),
    ({"page": "inside", "part": "feed_forward", "query": 0}, [1], "query", "1"),
    ({"page": "inside", "part": "drift", "query": 0}, [0], "query", "1"),
]


def quickly(page, x, y):
    page.mouse.click(x, y)


def slipping(page, x, y):
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 2, y + 1)
    page.mouse.up()


def tapping(page, x, y):
    page.touchscreen.tap(x, y)


@pytest.fixture(params=[quickly, slipping, tapping], ids=lambda way: way.__name__)
def press(request, new_page, address):
    """Opens a view, presses a place in what `selector` finds, and returns the view that follows."""
    if request.param is tapping:
        page = new_page(has_touch=True)
        page.goto(address)
        page.wait_for_selector(".hs-stage > *")
    else:
        page = request.getfixturevalue("kept_page")

    def go(view, selector, index=0, across=0.5, down=0.5):
        go_to(page, **view)
        settle(page)
        before = page.evaluate("location.search")
        box = page.locator(selector).nth(index).bounding_box()
        request.param(page, box["x"] + box["width"] * across, box["y"] + box["height"] * down)
        page.wait_for_function("before => location.search !== before", arg=before)
        return dict(parse_qsl(page.evaluate("location.search.slice(1)")))

    return go


def test_a_bar_and_the_space_beside_it_choose_their_token(press, opening):
    view, candidates = {"page": "decoding", "query": 2}, opening.predictions[2].candidates
    on_the_bar = press(view, ".x3y3 .bars .point path", 0)
    beside_it = press(view, ".x3y3 > .nsewdrag", down=0.3)
    chosen = [int(each["prefix"].split(",")[-1]) for each in (on_the_bar, beside_it)]
    assert chosen == [token.id for token, _ in candidates[:2]]


def test_a_row_of_any_block_is_chosen(press):
    for view, blocks, field, value in CLICKABLE:
        for block in blocks:  # each has 7 or 8 rows
            assert press(view, ".nsewdrag", block, down=0.2)[field] == value


def test_the_explorer_answers_in_every_part(press):
    view = {"layer": 1, "head": 1}
    assert press(view, ".nsewdrag", across=0.2, down=0.2)["key"] == "1"
    long = view | {"text": "나는 오늘 학교에 갔다. " * 4}  # which a drag would zoom into
    assert press(long, ".nsewdrag")["page"] == "inside"
    assert press(view, ".ytick", 2)["query"] == "2"
    assert press(view, ".hs-bands [data-query]", 3)["query"] == "3"
    view |= {"measure": "norm"}  # which opens the detail
    assert press(view, ".hs-lines [data-query]", 3)["query"] == "3"
    assert press(view, ".hs-lines [data-head]", 4)["head"] == "5"
    assert press(view, "[data-head='2/3']")["layer"] == "2"
    assert press(view, ".hs-block", 1)["kind"] == "encoder"


@pytest.mark.kept_page
def test_a_double_click_undoes_a_zoom_to_this_pictures_own_range(page, visit):
    visit(page="positions", picture="formula", length=8)
    go_to(page, page="positions", picture="formula", length=50)
    settle(page)
    box = page.locator(".nsewdrag").bounding_box()
    rows = "document.querySelector('.hs-plot').layout.yaxis.range[0]"
    page.mouse.move(box["x"] + 50, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 150, box["y"] + 150, steps=3)
    page.mouse.up()
    page.wait_for_function(f"{rows} < 40")
    page.mouse.dblclick(box["x"] + 50, box["y"] + 50)
    page.wait_for_function(f"{rows} === 49.5")
