from dataclasses import replace

import numpy as np
import pytest

from headscope.viz.pages import heads
from headscope.viz.pages.pictures import PICTURES
from headscope.viz.panels import Button, Table
from headscope.viz.view import PARTS_OUT, PICTURE_FIELDS
from tests.tiny import TEXT

EVERY_PICTURE = [{"page": "attention", "measure": "norm"}] + [
    {"page": each.page, PICTURE_FIELDS[each.page]: each.name}
    for each in PICTURES
    if each.name and each.page != "learning"  # it reads no sentence, and would train
]
EVERY_CHANGE = {
    "off": ["encoder.1.1", "cross"],
    "no_encoder_positions": True,
    "no_decoder_positions": True,
    "no_mask": True,
    "other_scaling": True,
    "shuffle": 1,
    "untrained": 1,
}


def assert_every_picture_is_drawn(show, **fields):
    for picture in EVERY_PICTURE:
        show(**picture, **fields).assert_drawable(least_bytes=2000)


def test_every_picture_of_every_design(show, each_design):
    assert_every_picture_is_drawn(
        show, model=each_design.name, target="Ja.", text="Hi.", kind="decoder", side="target"
    )


@pytest.mark.parametrize(
    "fields",
    [
        {"text": "😀", "language": "ko"},
        {"text": "7", "target": "가", "kind": "encoder", "head": "mean", "second": "비"},
        {"text": "비가 온다", "target": "Rain.", **EVERY_CHANGE},
        {"text": "비가 온다", "prefix": [0]},  # the end token at once
        {"text": "비가 온다", "target": "Rain.", **dict.fromkeys(PARTS_OUT, True)},
    ],
    ids=["emoji", "digit", "every change", "no output", "no parts"],
)
def test_every_picture_of_odd_runs(show_tiny, fields):
    assert_every_picture_is_drawn(show_tiny, **fields)


def test_a_decoding_step_shows_only_what_has_been_written(show_tiny, trace):
    shown = show_tiny(page="decoding", layer=2, head=4, query=2)
    own = trace.weights("decoder")[1, 3, :3, :3]
    np.testing.assert_allclose(shown.cells("own"), np.where(np.tri(3), own, np.nan), atol=1e-6)
    [source], [candidates] = shown.traces("source"), shown.traces("next")
    np.testing.assert_allclose(source.x, trace.weights("cross")[1, 3, 2], atol=1e-6)
    tokens, shares = zip(*trace.predictions[2].candidates, strict=True)
    np.testing.assert_allclose(candidates.x, shares, atol=1e-6)
    chosen = show_tiny(**shown.traces("choose")[0].meta["opens"][1])
    assert chosen.trace.predicted_tokens[:3] == (*trace.predicted_tokens[:2], tokens[1])


def test_the_losses_are_those_of_the_given_target(show_tiny, tiny):
    shown = show_tiny(page="decoding", decoding="training", target="He had bread.")
    trace = tiny.run(TEXT, "He had bread.")
    expected = [-np.log(prediction.probability) for prediction in trace.predictions]
    np.testing.assert_allclose(shown.traces("loss")[0].x, expected, atol=1e-4)


@pytest.mark.parametrize(
    ("is_full_size", "step", "on_request"),
    [(False, None, False), (True, None, True), (True, 1, False)],
)
def test_a_full_size_models_importance_waits_for_a_click_outside_lectures(
    monkeypatch, show_tiny, is_full_size, step, on_request
):
    monkeypatch.setattr(heads, "is_full_size", lambda _: is_full_size)
    scene, complete = show_tiny(page="heads", step=step).scene, {"command": "complete"}
    whole = heads.table(scene)
    monkeypatch.setattr(scene.runner, "importance", None)
    first = heads.table(replace(scene, sketch=True))
    buttons = [each.changes for each in first.controls if isinstance(each, Button)]
    assert (buttons, first.picture.asks) == (([complete], None) if on_request else ([], complete))
    assert (first.picture.columns == whole.picture.columns[:-1]) == on_request
    assert ("Importance" in first.caption) != on_request
    assert not any(isinstance(each, Button) for each in whole.controls)


def test_the_table_names_the_tokens_that_importance_is_summed_over(show, tiny_gpt):
    shown = show(model=tiny_gpt.name, text="The dog", target="ate the bread", page="heads")
    assert "(ate · the · bread)" in heads.table(shown.scene).caption


def test_a_rows_importance_is_what_switching_that_head_off_costs(show_tiny, trace):
    [table] = show_tiny(page="heads").find(Table)
    row, opens = max(zip(table.rows, table.opens, strict=True), key=lambda each: each[0][-1][1])
    without = show_tiny(off=["{kind}.{layer}.{head}".format(**opens)], target=trace.translation)
    fall = trace.log_probability - without.trace.log_probability
    assert row[-1][1] == pytest.approx(fall, abs=1e-3)
