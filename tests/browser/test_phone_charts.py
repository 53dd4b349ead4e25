"""Charts in a lecture's steps, on a phone."""

import pytest
from playwright.sync_api import expect

from tests.browser.charts import go_to, settle
from tests.browser.test_legibility import FAULTS

pytestmark = pytest.mark.kept_page
PHONE = {"width": 390, "height": 750}
# The texts in the outlined column: those that the table was given, and those drawn.
COLUMN = """plot => {
  const [given, drawn] = [plot.data[0], plot.data.find(trace => trace.mode === "text")];
  const column = plot.layout.shapes[0].x0 + 0.5;
  return [given.text.map(row => row[column]), drawn.text.filter((_, at) => drawn.x[at] === column)];
}"""


@pytest.fixture
def open_step(page, own_lecture):
    def go(view, reveal="false"):
        own_lecture(f"reveal = {reveal}\ncontrols = []\nview = {{ plain = true, {view} }}")
        page.set_viewport_size(PHONE)
        go_to(page, lecture="own", step=1)
        settle(page)

    return go


def bottom(locator):
    box = locator.bounding_box()
    return box["y"] + box["height"]


@pytest.mark.parametrize("part", ["projections", "cell"])
def test_each_stage_ends_the_chart_and_comes_into_sight(page, open_step, part):
    open_step(f"page = 'inside', part = '{part}'", reveal="true")
    chart, more = page.locator(".hs-chart"), page.get_by_role("button", name="Show more")
    while more.count():
        more.click()
        settle(page)
        newest = bottom(page.locator(".hs-plot .hm").last)
        assert 0 < bottom(chart) - newest < 30
        assert 0 < newest < page.locator(".hs-presenter").bounding_box()["y"]
    assert chart.bounding_box()["height"] < 1.5 * PHONE["height"]
    assert page.evaluate(FAULTS) == []


def test_a_later_run_takes_no_room_and_both_keep_their_largest_weights(page, open_step):
    open_step("page = 'experiments', experiment = 'scaling', other_scaling = true", reveal="true")
    assert page.locator(".hs-later").first.bounding_box()["height"] == 0
    page.keyboard.press("PageDown")
    for plot in page.locator(".hs-column .hs-plot").all():
        largest = plot.evaluate("plot => Math.max(...plot.data[0].z.flatMap(row => [...row]))")
        texts = plot.locator(".textpoint").all_text_contents()
        written = [float(text) for text in texts if text.strip()]
        assert max(written) == pytest.approx(largest, abs=0.005)


def test_a_table_of_words_keeps_its_outlined_column(page, open_step):
    open_step("page = 'decoding', decoding = 'lens', query = 5")
    plot = page.locator(".hs-plot")
    given, drawn = plot.evaluate(COLUMN)
    assert drawn == given
    assert page.evaluate(FAULTS) == []


def test_the_padding_keeps_its_words_and_its_weights(page, open_step):
    open_step("page = 'learning', learning = 'padding'")
    expect(page.locator(".hs-plot .subplot.xy")).to_contain_text("[pad]")
    expect(page.locator(".hs-plot .subplot.x2y2")).to_contain_text(".0")
    assert page.evaluate(FAULTS) == []


def test_an_illustration_grows_by_a_part_which_comes_into_sight(page, open_step):
    open_step("page = 'inside', part = 'arrows'", reveal="true")
    chart, more = page.locator(".hs-chart"), page.get_by_role("button", name="Show more")
    for _ in range(3):
        more.click()
        settle(page)
    assert chart.bounding_box()["height"] > PHONE["height"]
    assert bottom(chart) < page.locator(".hs-presenter").bounding_box()["y"] + 1
