"""Inside a layer, decoding, experiments and the table of heads."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from headscope.model.analysis.flow import norm_weighted, rollout
from headscope.model.interventions import Interventions
from headscope.viz.view import OPENING_SENTENCE
from tests.browser.charts import choose, click_at, drawn, explored, open_page


@pytest.mark.kept_page
def test_a_cell_opens_its_arithmetic_and_the_place_carries_over(page, visit, opening):
    visit(layer=2, head=3)
    weights = opening.weights("cross")[1, 2]
    click_at(page, page.locator(".nsewdrag"), 3.5 / weights.shape[1], 2.5 / len(weights))
    expect(page.locator(".hs-formulas")).to_contain_text(f"={weights[2, 3]:.2f}")
    np.testing.assert_allclose(drawn(page, "weights")[:, 0], weights[2], atol=1e-6)

    for part, title in (("Joining the heads", "What each"), ("Add and normalise", "Normalised")):
        choose(page, part)
        expect(page.locator(".hs-plot")).to_contain_text(title)
    open_page(page, "Decoding")
    expect(page.get_by_text("Step 3 of")).to_be_visible()
    np.testing.assert_allclose(drawn(page, "source", "x"), weights[2], atol=1e-6)


@pytest.mark.kept_page
def test_long_row_labels_have_room(page, visit):
    visit(page="inside", part="cell", text="아버지께서는 도서관에서 책을 읽으셨습니다")
    labels = page.locator(".hs-chart .y2tick text")
    expect(labels.get_by_text("도서관에서")).to_be_visible()
    spare = min(label.bounding_box()["x"] for label in labels.all())
    assert 0 <= spare - page.locator(".hs-plot").bounding_box()["x"] < 60


@pytest.mark.kept_page
def test_the_whiteboard_follows_what_is_typed(page, visit):
    visit(page="inside", part="whiteboard")
    page.get_by_label("Q 1, 1").fill("-3.5")
    page.keyboard.press("Enter")
    expect(page.locator(".hs-plot")).to_contain_text("−7.00")
    expect(page).to_have_url(re.compile("numbers=-3.5"))


@pytest.mark.kept_page
def test_decoding_plays_to_its_end_and_continues_from_another_token(page, visit, opening):
    count = len(opening.predictions)
    visit(page="decoding", query=count - 3)
    choose(page, "Play")
    expect(page.locator(".hs-caption")).to_contain_text("The end token")
    choose(page, "Previous token")
    expect(page.locator(".hs-controls")).to_contain_text(f"Step {count - 1} of")

    click_at(page, page.locator(".nsewdrag").last, down=0.3)  # the second of five bars
    other = opening.predictions[-2].candidates[1][0]
    expect(page.locator(".hs-chip-next")).to_contain_text(
        "[end]" if other.is_special else other.text
    )
    choose(page, "Undo")
    expect(page.locator(".hs-marker")).to_have_count(0)
    choose(page, "Beam search")
    expect(page.locator(".hs-chart")).to_contain_text("Greedy")


def test_a_head_goes_off_everywhere_until_one_click_undoes_it(page, visit, ko_en, opening):
    visit(page="experiments", layer=4, head=1)
    choose(page, "Switch off layer 1, head 2")
    expect(page.locator(".hs-marker")).to_contain_text("1 of the heads off")
    changed = ko_en.run(OPENING_SENTENCE, None, Interventions(frozenset({("cross", 0, 1)})))
    for chart, trace in enumerate((opening, changed)):
        expected = trace.weights("cross")[3, 0]
        np.testing.assert_allclose(drawn(page, "weights", chart=chart), expected, atol=1e-5)

    open_page(page, "Attention")
    expect(page.locator(".hs-off")).to_have_attribute("data-head", "1/2")
    page.reload()
    choose(page, "Undo")
    expect(page.locator(".hs-marker, .hs-off")).to_have_count(0)


@pytest.mark.kept_page
def test_each_experiment_starts_when_opened_and_has_an_example(page, visit):
    visit(page="experiments")
    for name, marker in {
        "No positions": "no encoder positions",
        "Shuffle the tokens": "no encoder positions, source shuffled",
        "No mask": "no causal mask",
        "Scaling": "no division by √dₖ",
        "Untrained": "untrained parameters (seed 1)",
    }.items():
        choose(page, name)
        expect(page.locator(".hs-marker p")).to_have_text(f"Changed: {marker}")
    choose(page, "Two sentences")
    expect(page.get_by_label("A second sentence")).to_be_visible()
    choose(page, "Show me an example")
    expect(page.locator(".hs-column .hs-heading")).to_have_text(["The dog chased the cat."] * 2)


@pytest.mark.kept_page
def test_the_table_sorts_and_a_row_opens_its_head(page, visit):
    visit(page="heads")
    page.wait_for_selector(".hs-table[aria-busy=false]")
    page.get_by_role("button", name="Entropy").click()
    entropies = [*map(float, page.locator("tbody td:nth-last-child(2)").all_text_contents())]
    assert len(entropies) == 96
    assert entropies == sorted(entropies, reverse=True)
    kind, layer, head, *_ = page.locator("tbody tr").first.locator("td").all_text_contents()
    page.locator("tbody button").first.press("Enter")
    expect(page.locator(".hs-main h3 span")).to_have_text(f"Layer {layer}, head {head}")
    expect(page.locator(".hs-tab[aria-pressed=true]")).to_have_text(kind)


def test_the_table_comes_first_and_importance_follows(page, visit, ko_en):
    text = "형이 공원에서 자전거를 탔다"
    page.add_init_script(
        """addEventListener("hs-placed", ({target}) => {
            window.first ??= target.querySelector("tbody td:last-child").textContent;
        }, true)"""
    )
    visit(page="heads", text=text, layer=99)
    page.wait_for_selector(".hs-table[aria-busy=false]")
    assert page.evaluate("window.first") == "…"
    expect(page.locator(".hs-note")).to_contain_text("layer")  # the second drawing keeps it

    kind, layer, head, *_, fall = page.locator("tbody tr").first.locator("td").all_text_contents()
    kind = {"Encoder self-attention": "encoder", "Masked decoder attention": "decoder"}.get(
        kind, "cross"
    )
    whole = ko_en.run(text)
    off = Interventions(frozenset({(kind, int(layer) - 1, int(head) - 1)}))
    without = ko_en.run(text, whole.translation, off)
    assert float(fall) == pytest.approx(whole.log_probability - without.log_probability, abs=1e-3)


@pytest.mark.kept_page
def test_the_explorer_offers_norms_and_rollout(page, visit, ko_en, opening):
    visit(kind="encoder", layer=3, head=2)
    choose(page, "More detail")
    for label, says, expected in (
        ("Norm-weighted", "size of each", norm_weighted(opening, "encoder")[2, 1]),
        ("Rollout (encoder)", "all the layers", rollout(opening)[2]),
    ):
        page.get_by_label("What the colours show").select_option(label=label)
        expect(page.locator(".hs-caption")).to_contain_text(says)
        np.testing.assert_allclose(explored(page), expected, atol=1e-4)
