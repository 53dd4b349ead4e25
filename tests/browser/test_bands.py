"""The first screen's bands and arcs, against the Trace."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.charts import choose, explored

pytestmark = pytest.mark.kept_page
LONG = "Tom said that the old man who lives near the river had bought a new red car last week."
# Each link's query, key and width, and whether its ends are nearest to those two words.
LINKS = """isCross => [...document.querySelectorAll(".hs-band")].map(band => {
    const nearest = (role, at) => {
        const { x, y } = band.getPointAtLength(at);
        const words = document.querySelectorAll(`.hs-bands [data-${role}] rect`);
        const distances = [...words].map(each => {
            const box = each.getBBox();
            return Math.hypot(box.x + box.width / 2 - x, box.y + box.height / 2 - y);
        });
        return distances.indexOf(Math.min(...distances));
    };
    const key = nearest(isCross ? "key" : "query", band.getTotalLength());
    return [nearest("query", 0), key, parseFloat(band.style.strokeWidth)];
})"""


@pytest.mark.parametrize("kind", ["cross", "encoder", "decoder"])
@pytest.mark.parametrize("text", ["The dog sleeps.", LONG], ids=["across", "upright"])
def test_each_link_joins_its_two_words_and_is_as_wide_as_its_weight(page, visit, en_de, text, kind):
    visit(text=text, kind=kind, layer=2, head=3)
    weights = en_de.run(text).weights(kind)[1, 2]
    queries, keys, widths = np.array(page.evaluate(LINKS, kind == "cross")).T
    drawn = np.zeros_like(weights)
    drawn[queries.astype(int), keys.astype(int)] = widths
    scale = widths.max() / weights.max()
    is_clear = abs(weights - 0.03) > 1e-3
    expected = np.where(weights >= 0.03, weights, 0)
    np.testing.assert_allclose((drawn / scale)[is_clear], expected[is_clear], atol=1e-3)


def test_pointing_at_a_word_lights_its_row_and_the_other_way_round(page, visit):
    visit()
    lit = page.locator(".hs-bands [data-query].hs-query")
    expect(lit).to_have_text("ate")
    before = page.locator(".hs-row-outline").bounding_box()
    page.locator(".hs-bands [data-key]", has_text="오늘").hover()
    expect(lit).to_have_text("today")
    after = page.locator(".hs-row-outline").bounding_box()
    assert after["y"] - before["y"] == pytest.approx(2 * before["height"], abs=1)
    page.mouse.move(before["x"] + 20, before["y"] + 1.5 * before["height"])
    expect(lit).to_have_text("pizza")
    expect(page.locator(".hs-bands .hs-key")).to_contain_text("피자")


def test_more_detail_is_remembered_and_hides_nothing_that_is_in_force(page, visit, opening):
    visit(kind="encoder", layer=2, head=3, measure="norm")
    expect(page.get_by_label("What the colours show")).to_be_visible()
    choose(page, "Less detail")
    expect(page.locator(".hs-bands")).to_be_visible()
    np.testing.assert_allclose(explored(page), opening.weights("encoder")[1, 2], atol=1e-4)
    choose(page, "More detail")
    visit(page="positions")
    visit()
    expect(page.locator(".hs-focus")).to_be_visible()
