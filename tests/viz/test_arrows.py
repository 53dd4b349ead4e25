"""The geometry of the arrows and the clocks, against the Trace."""

import re

import numpy as np
import pytest

from tests.shown import Illustration

ARROWS = {"page": "inside", "part": "arrows"}
PIXEL = 0.25  # what rounding a path's points can add up to


def tips(shown, name):
    return np.array([mark.points[0] for mark in shown.marks(name)])


@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
def test_a_keys_place_across_is_its_fit_and_the_result_is_the_weighted_mean(
    show, each_design, kind
):
    fields = {"text": "The cat sleeps.", "target": "Die Katze schläft.", "kind": kind}
    shown = show(model=each_design.name, layer=2, head=3, query=2, **fields, **ARROWS)
    record = shown.trace.attention(kind)[1]
    count = 3 if kind == "decoder" else record.keys.shape[1]
    q, weights = record.queries[2, 2], record.weights[2, 2, :count]
    [query] = shown.marks("query")
    tip, tail = query.points[0], query.points[3:5].mean(0)
    assert tip[1] == pytest.approx(tail[1], abs=PIXEL)
    pixels = (tip[0] - tail[0]) / np.linalg.norm(q)
    fits = record.keys[2, :count] @ q / np.linalg.norm(q)
    np.testing.assert_allclose(tips(shown, "key")[:, 0] - tail[0], fits * pixels, atol=2 * PIXEL)

    np.testing.assert_allclose(tips(shown, "result")[0], weights @ tips(shown, "value"), atol=0.01)
    bars = [bar for bar in shown.marks("weight") if bar.facts["token"] >= 0]
    ratios = [bar.attributes["width"] / weights[bar.facts["token"]] for bar in bars]
    np.testing.assert_allclose(ratios, ratios[0], rtol=1e-4)


def test_each_stage_adds_its_part_and_moves_nothing(show_tiny):
    stages = [show_tiny(stage=stage, **ARROWS) for stage in range(5)]
    for stage, name in enumerate(["query", "key", "weight", "value", "result"]):
        assert [bool(each.marks(name)) for each in stages] == [at >= stage for at in range(5)]
        assert stages[stage].marks(name) == stages[-1].marks(name)
    assert show_tiny(**ARROWS).marks() == stages[-1].marks()


def test_a_long_text_names_its_heaviest_keys_and_sums_the_rest(show_tiny):
    shown = show_tiny(text="비가 온다. " * 12, kind="encoder", layer=1, head=1, query=3, **ARROWS)
    weights = shown.trace.weights("encoder")[0, 0, 3]
    *named, rest = (bar.facts["token"] for bar in shown.marks("weight"))
    assert (rest, named) == (-1, sorted(np.argsort(-weights, kind="stable")[:10]))
    assert shown.marks("share")[-1].text == f"{1 - weights[named].sum():.1%}"


@pytest.mark.parametrize("masked", [False, True])
def test_the_whiteboards_result_is_where_its_table_puts_it(show_tiny, masked):
    numbers = np.random.default_rng(0).uniform(-2, 2, 18).round(1)
    shown = show_tiny(page="inside", part="whiteboard", numbers=[*numbers], masked=masked, row=2)
    q, k, _ = numbers.reshape(3, 3, 2)
    scores = np.exp(k @ q[1] / np.sqrt(2))[: 2 if masked else 3]
    weights = scores / scores.sum()
    np.testing.assert_allclose(shown.cells("weights")[1, : len(weights)], weights, atol=1e-5)
    np.testing.assert_allclose(tips(shown, "result")[0], weights @ tips(shown, "value"), atol=0.01)


@pytest.mark.parametrize("position", [0, 3])
def test_a_hands_tip_is_the_pair_of_numbers_that_the_model_added(show_tiny, position):
    shown = show_tiny(page="positions", stage=position)
    row, hands = shown.trace.encoder.positions[position], shown.marks("hand")
    assert len(hands) > 3
    for hand in hands:
        angle = np.radians(float(re.search(r"rotate\((.*)\)", hand.attributes["transform"])[1]))
        pair = row[2 * hand.facts["pair"] :][:2]
        np.testing.assert_allclose([np.sin(angle), np.cos(angle)], pair, atol=1e-3)


def test_the_fastest_clock_numbers_its_first_lap_too(show):
    shown = show(page="positions", stage=7)
    assert [mark.text for mark in shown.marks("numeral 0")] == [f"{at}" for at in range(8)]


def test_clocks_have_no_hands_when_no_position_is_added(show_tiny):
    shown = show_tiny(page="positions", no_encoder_positions=True)
    assert shown.marks("face")
    assert not shown.marks("hand")


def test_a_picture_and_its_numbers_share_a_tab(show_tiny):
    for part, other in (("arrows", "cell"), ("cell", "arrows")):
        row = next(x for x in show_tiny(page="inside", part=part).panels if x.style == "controls")
        tabs, switch = row.children
        assert [tab.label for tab in tabs.children if tab.pressed] == ["Query, key, value"]
        assert (switch.pressed, switch.changes["part"]) == (part == "cell", other)
    assert not list(show_tiny(page="inside", part="cell").find(Illustration))
