"""The numbers for the explorer: every head at once, so that it seldom has to ask for another."""

from typing import Any

import numpy as np

from headscope.model.analysis.flow import norm_weighted, rollout
from headscope.model.analysis.roles import first_token_share, role_shares
from headscope.model.config import Kind
from headscope.model.trace import Floats, Trace
from headscope.viz.pages.packed import Packed, labelled, packed_record
from headscope.viz.pages.scene import Scene, head_name

_MOST_AT_ONCE = 1_000_000  # weights of one kind
_ROLE_FROM = 0.5
_SINK_FROM = 0.4  # of all weight


def every_head(scene: Scene) -> Packed:
    view, trace = scene.view, scene.trace
    # Alignment takes more runs of the model, so it waits until it decides what is shown.
    is_asked_for = view.kind == "cross" and (view.layer is None or view.head == "best")
    kinds = [x for x in trace.kinds if x != "cross" or is_asked_for or scene.standalone]
    packed = labelled(scene)
    packed["best"], packed["large"] = scene.opening_heads(kinds), {}
    if view.measure == "weights" and not view.plain:
        packed["roles"] = roles(scene)
    packed["first_share"] = first_share(trace)
    for kind in trace.kinds:
        records = trace.attention(kind)
        if scene.standalone or len(records) * records[0].weights.size <= _MOST_AT_ONCE:
            packed["attention"][kind] = _all_layers(trace, kind, view.measure)
        else:
            opened = view.layer or packed["best"].get(kind, {}).get("layer", 1)
            packed["large"][kind] = _one_layer(trace, kind, view.measure, min(opened, len(records)))
            packed["attention"][kind] = [packed_record(each, ()) for each in records]
    return {"trace": packed}


def layer_weights(trace: Trace, kind: Kind, measure: str, layer: int) -> dict[str, object]:
    """For an explorer that is sent one layer at a time. `layer` counts from 0."""
    if measure == "weights":
        return packed_shares(trace.attention(kind)[layer].weights)
    return packed_shares(_measured(trace, kind, measure)[layer])


def first_share(trace: Trace) -> float | None:
    """Of all weight, if a model with one stack rests much of it on the first token."""
    share = first_token_share(trace, trace.kinds[0]) if len(trace.kinds) == 1 else 0
    return share if share >= _SINK_FROM else None


def roles(scene: Scene) -> dict[str, dict[str, object]]:
    """For each head that has one both here and over the fixed sentences, its strongest role."""
    request = scene.request
    if request.changes_the_model:
        return {}
    strongest: dict[str, dict[str, object]] = {}
    for kind, usually in scene.runner.usual_roles(request.model, request.task).items():
        here = role_shares([scene.trace], kind)
        found = [
            (min(here[role][layer, head], usual[layer, head]), role, layer, head)
            for role, usual in usually.items()
            if role in here
            for layer, head in np.argwhere(np.minimum(here[role], usual) >= _ROLE_FROM)
        ]
        for _, role, layer, head in sorted(found):
            shares = {"here": here[role][layer, head], "usually": usually[role][layer, head]}
            strongest[head_name((kind, layer, head))] = {"role": role, **shares}
    return strongest


def _all_layers(trace: Trace, kind: Kind, measure: str) -> list[dict[str, object]]:
    records = trace.attention(kind)
    if measure == "norm" and trace.has_vectors:  # which can magnify a weight that 16 bits lose
        return [packed_record(each, ("weights", "lengths")) for each in records]
    return [packed_record(each, ()) | {"weights": packed_shares(each.weights)} for each in records]


def _one_layer(trace: Trace, kind: Kind, measure: str, layer: int) -> dict[str, Any]:
    """`Large` in grids.js. A thumbnail's pixel has the largest weight that it covers."""
    weights = _measured(trace, kind, measure)
    layers, heads, queries, keys = weights.shape
    size = min(16 if layers * heads > 100 else 32, queries, keys)
    rows = np.arange(size) * queries // size
    # The first key keeps a column of its own.
    columns = np.append(0, 1 + np.arange(size - 1) * (keys - 1) // max(size - 1, 1))
    small = np.maximum.reduceat(np.maximum.reduceat(weights, rows, axis=2), columns, axis=3)
    return {
        "layers": [
            packed_shares(x) if n == layer else None for n, x in enumerate(weights, start=1)
        ],
        "thumbnails": [*map(packed_shares, small)],
        "rows": rows,
        "columns": columns,
    }


def _measured(trace: Trace, kind: Kind, measure: str) -> Floats:
    if measure == "norm":
        return norm_weighted(trace, kind)
    if measure == "rollout" and kind == trace.kinds[0]:
        return rollout(trace)[:, None]
    return trace.weights(kind)


def packed_shares(weights: Floats) -> dict[str, object]:
    """As little-endian 16-bit shares of 65535, which halves their size."""
    shares = np.rint(weights.clip(0, 1) * 65535).astype("<u2")
    return {"shape": weights.shape, "$shares": shares.tobytes()}
