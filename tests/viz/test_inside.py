"""Each displayed stage, recomputed from the displayed stage before it."""

import numpy as np
import pytest
import torch

from headscope.viz.panels import Formula

TEXT = "The cat sleeps."


def close(shown, expected):
    expected = np.asarray(expected, dtype=float)
    tolerance = 1e-4 * max(1, np.nanmax(np.abs(expected)))
    np.testing.assert_allclose(np.squeeze(shown), np.squeeze(expected), atol=tolerance)


def through(module, rows):
    return module(torch.tensor(rows, dtype=torch.float32)).numpy()


def second_layer(model, kind):
    layer = (model.encoder if kind == "encoder" else model.decoder).layers[1]
    return layer, layer.cross_attention if kind == "cross" else layer.self_attention


@pytest.mark.parametrize("kind", ["encoder", "decoder", "cross"])
def test_one_cell_from_the_input_to_w_o(show, each_design, kind):
    place = {
        "model": each_design.name,
        "text": TEXT,
        "target": "He ate bread.",
        "kind": kind,
        "layer": 2,
        "head": 3,
        "query": 1,
    }
    is_t5, (_, attention) = bool(each_design.tasks), second_layer(each_design.model, kind)

    made = show(page="inside", part="projections", **place)
    asking, answering = (made.traces("input")[at].z for at in (0, -1))
    d_k = made.cells("query").shape[1]
    own = slice(2 * d_k, 3 * d_k)
    close(made.cells("query"), through(attention.w_q, asking)[:, own])
    close(made.cells("key"), through(attention.w_k, answering)[:, own])
    close(made.cells("value"), through(attention.w_v, answering)[:, own])

    cell = show(page="inside", part="cell", key=0, **place)
    close(cell.cells("query"), made.cells("query")[1])
    close(cell.cells("keys"), made.cells("key"))
    close(cell.cells("values"), made.cells("value"))
    scores = cell.cells("product")
    close(scores, cell.cells("keys") @ cell.cells("query").T)
    assert bool(cell.traces("scaled")) != is_t5
    assert bool(cell.traces("biased")) == (is_t5 and kind != "cross")
    if not is_t5:
        close(cell.cells("scaled"), scores / np.sqrt(d_k))
        scores = cell.cells("scaled")
    elif kind != "cross":
        side = "source" if kind == "encoder" else "target"
        bias = show(page="positions", side=side, **place).cells("bias")[1]
        seen = ~np.isnan(bias)
        close(cell.cells("biased")[seen, 0], (scores[:, 0] + bias)[seen])
        scores = cell.cells("biased")
    if kind == "decoder":
        close(cell.cells("masked"), np.where(np.arange(len(scores)) > 1, np.nan, scores[:, 0]))
        scores = cell.cells("masked")
    powers = np.nan_to_num(np.exp(scores - np.nanmax(scores)))
    close(cell.cells("weights"), powers / powers.sum())
    close(cell.cells("sum"), cell.cells("weights").T @ cell.cells("values"))
    close(cell.cells("concatenated")[0, own], cell.cells("sum"))
    close(cell.cells("output"), through(attention.w_o, cell.cells("concatenated")))

    general, *worked = (formula.latex for formula in cell.find(Formula))
    assert ("sqrt" in general) != is_t5
    assert worked[0].replace("−", "-").endswith(f"={cell.cells('product')[0, 0]:.2f}")
    assert worked[-1].endswith(f"={cell.cells('weights')[0, 0]:.2f}")

    joined = show(page="inside", part="heads", **place)
    close(joined.cells("heads").ravel(), joined.cells("concatenated"))
    close(joined.cells("output"), cell.cells("output"))


@pytest.mark.parametrize("kind", ["encoder", "decoder"])
def test_the_rest_of_the_layer(show, each_design, kind):
    place = {"model": each_design.name, "text": TEXT, "kind": kind, "query": 1, "page": "inside"}
    layer, _ = second_layer(each_design.model, kind)
    norms = [module.norm for name, module in layer.named_children() if name.startswith("around")]
    fed, stages = layer.feed_forward, show(part="rest", layer=2, **place).traces()
    last = {}
    for stage in stages:
        match stage.name:
            case "input":
                expected = show(part="rest", layer=1, **place).traces()[-1].z
                stream = read = stage.z
            case "self_attention" | "cross_attention":
                of = "cross" if stage.name == "cross_attention" else kind
                expected = show(part="cell", layer=2, **place | {"kind": of}).cells("output")
                result = stage.z
            case "rms_norm":
                expected, read = through(norms.pop(0), stream), stage.z
            case "added":
                expected, stream = stream + result, stage.z
            case "normalised":
                expected = through(norms.pop(0), stream)
                stream = read = stage.z
            case "hidden":
                expected = through(fed.w_1, read)
            case "gate":
                expected = through(fed.w_gate, read)
            case "activated" if "gate" in last:
                expected = through(torch.nn.GELU("tanh"), last["hidden"]) * last["gate"]
            case "activated":
                expected = last["hidden"].clip(min=0)
            case "fed":
                expected, result = through(fed.w_2, last["activated"]), stage.z
        close(stage.z, expected)
        last[stage.name] = stage.z
    assert norms == []
    units = show(part="feed_forward", layer=2, **place)
    for name in ("hidden", "activated"):
        close(units.cells(name)[1], last[name][0, units.traces(name)[0].customdata[1]])


def test_a_long_row_shows_its_strongest_keys_and_says_so(show_tiny):
    shown = show_tiny(text=f"{TEXT} " * 8, page="inside", kind="encoder", query=3, key=20)
    row, weights = shown.scene.place.weights[3], shown.cells("weights")[:, 0]
    assert {row[20], row.max()} <= set(weights)
    said = f"13 keys shown have {weights.sum():.2f} of the weight; the sums use all {len(row)} keys"
    assert said in shown.texts("caption")[0]


def test_the_whiteboard_equals_a_calculation_by_hand(show_tiny):
    shown = show_tiny(page="inside", part="whiteboard", masked=True)
    close(shown.cells("product"), [[2, 0, 1], [0, 2, 2], [2, 1, 2]])
    second = 1 / (1 + np.exp(-np.sqrt(2)))
    close(shown.cells("weights")[1], [1 - second, second, np.nan])
    close(shown.cells("output")[:2], [[1, 0], [1 - second, second]])
