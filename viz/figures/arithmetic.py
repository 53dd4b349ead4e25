"""Inside one attention: from a token's vector to the result of all heads."""

import math

import numpy as np
from plotly.graph_objects import Figure

from headscope.model.config import side_of
from headscope.model.trace import Floats
from headscope.viz.figures import palette
from headscope.viz.figures.board import (
    BARE,
    Block,
    Board,
    Extent,
    blanked,
    clicks,
    colour_limit,
    spread,
)
from headscope.viz.figures.place import Place
from headscope.viz.figures.writing import coloured, token_axis, with_values
from headscope.viz.text.labels import Label


def projections_figure(place: Place) -> Figure:
    record, say, board = place.record, place.say, Board()
    heads, _, d_k = record.queries.shape
    bands = spread(3, gap=0.09)[::-1]
    asking, answering = _stack_names(place)
    is_cross = place.kind == "cross"

    def inputs(y: Extent, vectors: Floats, names: list[Label], stack: str) -> Block:
        title = say("inside.input_vectors", stack=stack, rows=len(vectors), width=vectors.shape[1])
        block = board.block((0, 0.36), y, title).vectors("input", vectors)
        return block.axes(BARE, token_axis(names))

    read = inputs(bands[0] if is_cross else (0, 1), record.query_input, place.rows, asking)
    for y, role, matrix, vectors in zip(
        bands,
        ("query", "key", "value"),
        (record.w_q, record.w_k, record.w_v),
        (record.queries, record.keys, record.values),
        strict=True,
    ):
        board.pause()
        letter, is_query = role[0].upper(), role == "query"
        chosen, names = (place.query, place.rows) if is_query else (place.key, place.columns)
        if role == "key" and is_cross:
            read = inputs((0, y[1]), record.key_input, place.columns, answering)
        if role != "value":
            read.outline(palette.ROLES[role], rows=(chosen, chosen))
        own = place.head * matrix.shape[1] // (heads * d_k) * d_k  # heads may share W_K and W_V
        title = f"<b>W<sub>{letter}</sub></b>  {len(matrix)} × {d_k}"
        board.block((0.41, 0.52), y, title).vectors("w", matrix[:, own : own + d_k]).axes(
            BARE, BARE
        )
        board.write(0.385, sum(y) / 2, "<b>×</b>")
        steps = _bias(place, letter) + ("" if role == "value" else _later_steps(place))
        board.write(0.53, sum(y) / 2, f"{steps} <b>=</b>", xanchor="left")
        title = f"{coloured(letter, role)}  {len(names)} × {d_k}"
        result = board.block((0.81, 1), y, title).keep_beside().vectors(role, vectors[place.head])
        named = token_axis(names, keep=chosen)
        one = {"tickvals": [chosen], "ticktext": [named["ticktext"][chosen]]}
        result.axes(BARE, named | one)
        result.outline(palette.ROLES[role], rows=(chosen, chosen))
        result.y_axis["tick0"] = 0  # its only label
    return board.figure()


def heads_figure(place: Place, with_w_o: bool = True) -> Figure:
    record, query, say = place.record, place.query, place.say
    outputs, weights = record.head_outputs[:, query], record.weights[:, query]
    heads, d_k = outputs.shape
    names = [Label(say("inside.head", head=head + 1)) for head in range(heads)]
    opens = clicks([{"head": head + 1, "query": query} for head in range(heads)])
    mask = None if record.mask is None else np.tile(record.mask[query], (heads, 1))
    board, limit, colour = Board(), colour_limit(outputs), palette.ROLES["value"]

    edge = 0.38 if with_w_o else 0.66
    looks = board.block((0, edge), title=say("inside.each_looks"))
    shown = blanked(weights, mask)
    looks.weights("weights", weights, mask, **with_values(shown, most_columns=9), **opens)
    looks.axes(token_axis(place.columns, notes=False), token_axis(names))
    looks.outline(colour, rows=(place.head, place.head))
    board.pause()
    board.write(edge + 0.02, 0.5, "→")
    gathers = board.block((edge + 0.04, 0.59 if with_w_o else 1), title=say("inside.each_gathers"))
    gathers.vectors("heads", outputs, limit, **opens).axes(BARE, BARE)
    gathers.outline(colour, rows=(place.head, place.head))
    if not with_w_o:
        return board.figure()

    board.pause()
    x = (0.63, 1)
    joined = board.block(x, (0.9, 1), say("inside.concatenated", heads=heads))
    joined.vectors("concatenated", outputs.ravel(), limit).axes(BARE, BARE)
    own = (place.head * d_k, (place.head + 1) * d_k - 1)
    joined.outline(colour, columns=own)
    w_o = record.w_o
    every = math.ceil(max(w_o.shape) / 128)  # more than a screen can show would only be slow
    title = say("inside.w_o", rows=len(w_o), columns=w_o.shape[1], every=every)
    matrix = board.block(x, (0.22, 0.78), title).vectors("w_o", w_o[::every, ::every])
    matrix.axes(BARE, BARE).outline(colour, rows=(own[0] / every, own[1] / every))
    result = board.block(x, (0, 0.1), say("inside.after_w_o", bias=_bias(place, "O")))
    result.vectors("output", record.output[query]).axes(BARE, BARE)
    board.write(0.61, 0.95, "→")
    return board.figure()


def _stack_names(place: Place) -> tuple[str, str]:
    """Where the queries come from, and where the keys and values do."""
    asking = side_of(place.kind)
    answering = "decoder" if place.kind == "decoder" else "encoder"
    first, second = (coloured(place.say(f"map.{name}"), name) for name in (asking, answering))
    return first, second


def _later_steps(place: Place) -> str:
    """What is done to queries and keys after their projection."""
    steps = ", norm" if place.trace.config.design.query_key_norm else ""
    return steps if place.record.angles is None else f"{steps}, R"


def _bias(place: Place, letter: str) -> str:
    return f" + b<sub>{letter}</sub>" * place.trace.config.design.has_bias(letter)
