"""What a layer does around its attention, and what all the layers do to a token."""

import numpy as np
from plotly.graph_objects import Figure

from headscope.model.analysis.flow import drift
from headscope.model.trace import Floats, Trace
from headscope.viz.figures import palette
from headscope.viz.figures.board import BARE, Board, clicks, colour_bar, colour_limit
from headscope.viz.figures.place import Place
from headscope.viz.figures.writing import number, token_axis, with_values
from headscope.viz.text.labels import Label

SHOWN_UNITS = 48
_UNITS = ("hidden", "gate", "activated")


def token_stages(place: Place) -> list[tuple[str, Floats]]:
    """One token's vector at each step through the layer, with the step's name in the strings."""
    layer, query = place.stack.layers[place.layer], place.query
    fed, design, changes = layer.feed_forward, place.trace.config.design, place.trace.interventions
    gate = [] if fed.gate is None else [("gate", fed.gate)]
    own, cross = layer.self_attention, layer.cross_attention
    sublayers = [(own.query_input, [("self_attention", own.output)])]
    if cross:
        sublayers.append((cross.query_input, [("cross_attention", cross.output)]))
    inner = [("hidden", fed.hidden), *gate, ("activated", fed.activated), ("fed", fed.output)]
    sublayers.append((fed.input, inner[-1:] if changes.no_feed_forward else inner))

    stages = [("input", layer.stream[0])]
    for before, after, (read, steps) in zip(
        layer.stream, layer.stream[1:], sublayers, strict=False
    ):
        if design.pre_norm and not changes.no_norm:
            stages.append((f"{design.norm}_norm", read))
        stages += steps
        if not changes.no_residual:
            stages.append(("added", before + steps[-1][1]))
        if not design.pre_norm and not changes.no_norm:
            stages.append(("normalised", after))
    return [(name, vectors[query]) for name, vectors in stages]


def has_own_colours(trace: Trace) -> bool:
    """A sum that is never normalised can grow to thousands, so no one scale would do."""
    return trace.config.design.pre_norm or trace.interventions.no_norm


def rest_figure(place: Place, with_units: bool = True) -> Figure:
    say = place.say
    stages = [each for each in token_stages(place) if with_units or each[0] not in _UNITS]
    board = Board(margin={"l": 8, "r": 230, "t": 8, "b": 8})
    block = board.block()
    shared = 0 if has_own_colours(place.trace) else 3
    names = []
    for row, (name, vector) in enumerate(stages):
        if name in ("added", "fed", "cross_attention"):
            board.pause()
        width = len(vector)
        names.append(_step_name(place, name, width))
        strip = {"x0": 0.5 / width, "dx": 1 / width, "y": [row - 0.38, row + 0.38]}
        block.vectors(name, vector, shared, **strip, **_numbered(np.arange(width)[None]))
        if name in ("hidden", "activated"):
            remark = say("inside.positive", count=(vector > 0).sum())
        else:
            digits = 2 if vector.std() < 10 else 0
            mean, spread = (number(float(each), digits) for each in (vector.mean(), vector.std()))
            remark = say("inside.mean_and_spread", mean=mean, spread=spread)
        board.write(1, row, remark, yref="y", xanchor="left", xshift=8)
    rows = {"tickvals": [*range(len(names))], "ticktext": names, "range": [len(names) - 0.5, -0.5]}
    block.axes(BARE | {"range": [0, 1]}, rows)
    return board.figure()


def feed_forward_figure(place: Place) -> Figure:
    say, fed = place.say, place.stack.layers[place.layer].feed_forward
    width = fed.hidden.shape[1]
    # Few units fire for any one sentence, so the first ones would be nearly all blank.
    shown = np.sort(np.argsort(-fed.hidden.max(0))[:SHOWN_UNITS])
    across = BARE | {"title": {"text": say("inside.units", shown=len(shown), width=width)}}
    board, limit = Board(), colour_limit(fed.hidden[:, shown])
    opens = clicks([{"query": query} for query in range(len(fed.hidden))])
    numbered = _numbered(np.tile(shown, (len(fed.hidden), 1)))
    for x, name, units, rows in (
        ((0, 0.49), "hidden", fed.hidden, token_axis(place.rows)),
        ((0.51, 1), "activated", fed.activated, BARE),
    ):
        if name == "activated":
            board.pause()
        block = board.block(x, title=_step_name(place, name, width))
        bar = colour_bar(say("positions.value")) if name == "activated" else {}
        block.vectors(name, units[:, shown], limit, **opens, **bar, **numbered).axes(across, rows)
        block.outline(palette.ROLES["query"], rows=(place.query, place.query))
    return board.figure()


def drift_figure(place: Place) -> Figure:
    say, similarity = place.say, drift(place.stack)
    names = place.rows
    depths = [Label(say("inside.input")), *(Label(f"{n}") for n in range(1, similarity.shape[1]))]
    across = token_axis(depths, say("inside.after_layer"))
    opens = clicks([{"query": query} for query in range(len(names))])
    board = Board()
    table = board.block((0, 0.52), title=say("inside.own_similarity"))
    table.vectors("drift", similarity, 1, **with_values(similarity), **opens)
    table.axes(across, token_axis(names)).outline(palette.ROLES["query"], (place.query,) * 2)

    lines = board.block((0.6, 1), title=say("inside.drift_lines"))
    lines.axes(across, {"range": [min(0.0, float(similarity.min())) - 0.03, 1.03]})
    joined = np.pad(similarity, ((0, 0), (0, 1)), constant_values=np.nan)  # gaps part the lines
    x = np.tile(np.arange(joined.shape[1], dtype=np.float32), len(joined))
    faint = {"color": palette.FAINT, "width": 1}
    lines.add("scatter", x=x, y=joined.ravel(), mode="lines", line=faint, hoverinfo="skip")
    chosen = {"color": palette.ROLES["query"], "width": 4}
    lines.add("scatter", name="", y=similarity[place.query], mode="lines+markers", line=chosen)
    return board.figure()


def _step_name(place: Place, name: str, width: int) -> str:
    design = place.trace.config.design
    activation = place.say(f"activation.{design.activation}")
    if design.gated and name == "activated":
        activation = place.say("inside.times_gate", activation=activation)
    return place.say(f"step_name.{name}", width=width, activation=activation)


def _numbered(units: Floats) -> dict[str, object]:
    return {"customdata": units, "hovertemplate": "%{customdata}: <b>%{z:.3f}</b><extra></extra>"}
