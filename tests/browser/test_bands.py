"""The first screen's bands and arcs, against the Trace."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browser.charts import choose, explored, settle, show_detail

pytestmark = pytest.mark.kept_page
LONG = "Tom said that the old man who lives near the river had bought a new red car last week."
# For each link: the two words that its ends are nearest to, and its width.
LINKS = """isCross => {
    const middles = role => [...document.querySelectorAll(`.hs-bands [data-${role}]`)]
        .map(word => [word.transform.baseVal[0].matrix, +word.dataset[role]]);
    const [queries, keys] = [middles("query"), middles(isCross ? "key" : "query")];
    const nearest = (words, {x, y}) => {
        const distances = words.map(([{e, f}]) => Math.hypot(e - x, f - y));
        return words[distances.indexOf(Math.min(...distances))][1];
    };
    return [...document.querySelectorAll(".hs-bands [data-link]")].map(band => [
        nearest(queries, band.getPointAtLength(0)),
        nearest(keys, band.getPointAtLength(band.getTotalLength())),
        +band.getAttribute("stroke-width"),
    ]);
}"""
# Clicks, and gives the bands' shapes straight after, and once they are at rest.
SHAPES = """async selector => {
    const surface = document.querySelector(".hs-bands svg");
    const shapes = () => [...surface.querySelectorAll("[data-link]")].map(x => x.getAttribute("d"));
    document.querySelector(selector).click();
    const first = shapes();
    while (surface.hasAttribute("data-moving")) await new Promise(requestAnimationFrame);
    return [first, shapes()];
}"""


@pytest.mark.parametrize("kind", ["cross", "encoder", "decoder"])
@pytest.mark.parametrize("text", ["The dog sleeps.", LONG], ids=["across", "upright"])
def test_each_link_joins_its_two_words_and_is_as_wide_as_its_weight(page, visit, en_de, text, kind):
    page.set_viewport_size({"width": 1366, "height": 900})  # for every word to have its label
    visit(text=text, kind=kind, layer=2, head=3)
    weights = en_de.run(text).weights(kind)[1, 2]
    queries, keys, widths = np.array(page.evaluate(LINKS, kind == "cross")).T
    drawn = np.zeros_like(weights)
    drawn[queries.astype(int), keys.astype(int)] = widths * weights.max() / widths.max()
    np.testing.assert_allclose(drawn[drawn > 0], weights[drawn > 0], atol=1e-3)
    assert weights[drawn == 0].max() < (0.031 if text != LONG else 0.06)
    if kind == "decoder":
        assert (keys <= queries).all()


def test_pointing_at_a_word_lights_its_row_and_the_other_way_round(page, visit):
    visit()
    lit = page.locator(".hs-bands [data-lit=query]")
    expect(lit).to_have_text("ate")
    before = page.locator(".hs-row-outline").bounding_box()
    page.locator(".hs-bands [data-key]", has_text="오늘").hover()
    expect(lit).to_have_text("today")
    after = page.locator(".hs-row-outline").bounding_box()
    assert after["y"] - before["y"] == pytest.approx(2 * before["height"], abs=1)
    page.mouse.move(before["x"] + 20, before["y"] + 1.5 * before["height"])
    expect(lit).to_have_text("pizza")
    expect(page.locator(".hs-bands [data-lit=key]").first).to_have_text("피자")


def test_the_text_alternative_names_each_strongest_link(page, visit, opening):
    visit()
    weight = opening.weights("cross")[3, 4, 2].max()
    expect(page.get_by_role("figure", name=f"ate → 먹었다 ({weight:.2f})")).to_be_visible()


@pytest.mark.parametrize("clicked", ["[data-head='2/3']", ".hs-tab-encoder"])
def test_bands_move_to_their_new_places_unless_stills_are_preferred(page, visit, clicked):
    visit()
    page.emulate_media(reduced_motion="no-preference")
    first, last = page.evaluate(SHAPES, clicked)
    page.emulate_media(reduced_motion="reduce")  # as the kept page always has it
    assert first != last
    page.wait_for_selector(".hs-stage[aria-busy=false]")
    visit()
    assert page.evaluate(SHAPES, clicked) == [last, last]


def test_a_word_keeps_its_mark_in_another_sentence(page, visit, type_sentence):
    visit()
    word = page.locator(".hs-bands [data-key]", has_text="피자").element_handle()
    type_sentence("피자를 철수는 오늘 먹었다")
    page.wait_for_function("word => word.dataset.key === '0'", arg=word)
    settle(page)
    assert word.is_visible()


def test_the_bands_stay_beside_the_heatmap_with_the_detail_and_in_a_lecture(page, visit):
    for view in ({"lecture": "attention", "step": 3}, {}):
        visit(**view)
        if not view:
            show_detail(page)
        expect(page.locator(".hs-bands [data-link]").first).to_be_in_viewport()
        expect(page.locator(".hs-plot")).to_be_in_viewport(ratio=1)


def test_more_detail_is_remembered_and_hides_nothing_that_is_in_force(page, visit, opening):
    visit(kind="encoder", layer=2, head=3, measure="norm")
    expect(page.get_by_label("What the colours show")).to_be_visible()
    choose(page, "Less detail")
    expect(page.locator(".hs-focus")).to_be_hidden()
    np.testing.assert_allclose(explored(page), opening.weights("encoder")[1, 2], atol=1e-4)
    choose(page, "More detail")
    visit(page="positions")
    visit()
    expect(page.locator(".hs-focus")).to_be_visible()


def test_tight_cells_leave_out_only_what_rounds_to_zero(page, visit):
    page.set_viewport_size({"width": 390, "height": 800})
    visit()
    values = [f"{weight:.2f}" for weight in explored(page).ravel()]
    assert "0.00" in values
    expect(page.locator(".hs-values")).to_have_text(" ".join(x for x in values if x != "0.00"))
