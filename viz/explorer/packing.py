"""Every head of a run as one block of bytes, so that the browser never has to ask for more.

Layout: a 32-bit length, that many bytes of JSON (`Header` in data.js), then the weights as 16-bit
shares of 65535. Numbers are little-endian.
"""

import json
from dataclasses import asdict
from typing import Any

import numpy as np

from model.trace import KINDS, Floats, Kind, Tokens, Trace
from model.words import Spans, merge_weights, token_spans, word_spans
from viz import palette
from viz.labels import labels
from viz.runs import Run
from viz.text import Strings
from viz.view import View


def pack(run: Run, view: View, say: Strings) -> bytes:
    grids: dict[str, dict[str, Any]] = {"tokens": {}, "words": {}}
    blocks: list[bytes] = []
    for unit, by_kind in grids.items():
        for kind in KINDS:
            grid, weights = _grid(run.trace, kind, unit == "words", say)
            by_kind[kind] = grid | {"offset": sum(map(len, blocks)) // 2}
            blocks.append(np.rint(weights.clip(0, 1) * 65535).astype("<u2").tobytes())

    layer, head = _best_head(run.alignment)
    header = {
        "grids": grids,
        "selection": _selection(run, view),
        "best": {"layer": layer, "head": head, "score": float(run.alignment.max())},
        "text": say.table["explorer"],
        "mapText": say.table["map"],
        "helpText": say.table["help"],
        "roleColours": palette.ROLES,
        "weightColours": palette.WEIGHTS,
    }
    encoded = json.dumps(header, ensure_ascii=False).encode()
    return b"".join([len(encoded).to_bytes(4, "little"), encoded, *blocks])


def out_of_range(run: Run, view: View) -> list[str]:
    """The names of the View's fields that ask for something that this run lacks."""
    records = run.trace.attention(view.kind)
    asked = {
        "layer": (view.layer or 1) > len(records),
        "head": isinstance(view.head, int) and view.head > len(records[0].weights),
        "query": (view.query or 0) >= len(_query_spans(run.trace, view.kind, view.words)),
    }
    return [name for name, beyond in asked.items() if beyond]


def _best_head(alignment: Floats) -> tuple[int, int]:
    layer, head = np.unravel_index(alignment.argmax(), alignment.shape)
    return int(layer) + 1, int(head) + 1


def _selection(run: Run, view: View) -> dict[str, object]:
    layer = view.layer or min(_best_head(run.alignment)[0], len(run.trace.attention(view.kind)))
    best_in_layer = int(run.alignment[min(layer, len(run.alignment)) - 1].argmax()) + 1
    head = best_in_layer if view.head == "best" else view.head
    return {
        "kind": view.kind,
        "layer": layer,
        "head": head,
        "query": view.query,
        "words": view.words,
    }


def _query_spans(trace: Trace, kind: Kind, words: bool) -> Spans:
    # Encoder-decoder rows go by the word predicted, which is the one that they align. The others
    # go by the word read, like their keys, which keeps the mask a triangle.
    tokens = trace.predicted_tokens if kind == "cross" else trace.attention(kind)[0].query_tokens
    return word_spans(tokens) if words else token_spans(tokens)


def _grid(trace: Trace, kind: Kind, words: bool, say: Strings) -> tuple[dict[str, Any], Floats]:
    record = trace.attention(kind)[0]
    split = word_spans if words else token_spans
    rows, columns = _query_spans(trace, kind, words), split(record.key_tokens)
    weights = trace.weights(kind)
    if words:
        weights = merge_weights(weights, rows, columns)

    def at_each_position(tokens: Tokens) -> list[dict[str, Any]]:
        spans = split(tokens)
        named = zip(labels(tokens, spans, say), spans, strict=True)
        return [asdict(label) for label, span in named for _ in span]

    read, keys = at_each_position(record.query_tokens), at_each_position(record.key_tokens)
    predicted = None if kind == "encoder" else at_each_position(trace.predicted_tokens)
    mask = record.mask
    return {
        "layers": weights.shape[0],
        "heads": weights.shape[1],
        "queries": [read[row.start] for row in rows],
        "predicted": predicted and [predicted[row[-1]] for row in rows],
        "keys": [keys[column.start] for column in columns],
        "visibleKeys": [
            sum(mask is None or not mask[row[-1], column.start] for column in columns)
            for row in rows
        ],
    }, weights
