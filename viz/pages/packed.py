"""A Trace for the pictures that the browser draws: `PackedTrace` in web/base/packed.js."""

from collections.abc import Collection, Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from headscope.model.analysis.flow import value_lengths
from headscope.model.analysis.words import word_spans
from headscope.model.config import Kind
from headscope.model.tokens.tokenizer import Tokens, detokenize
from headscope.model.trace import AttentionTrace, Floats, LayerTrace, Trace
from headscope.viz.figures import palette
from headscope.viz.figures.explorer import second_part
from headscope.viz.pages import equations
from headscope.viz.pages.controls import Drawing
from headscope.viz.pages.scene import Scene, head_name
from headscope.viz.panels import Drawn
from headscope.viz.text import Strings
from headscope.viz.text.labels import answer_of, labels, rival_labels, visible
from headscope.viz.text.notes import notes_on
from headscope.viz.view import rules

_CELL = ("weights", "queries", "keys", "values", "bias", "output")
_ALL_LAYERS_UP_TO = 300_000  # bytes; beyond them, another layer is asked of the server
_FEWEST_POSITIONS = 64
_SECTIONS = "explorer kind map side inside inside_tabs stage_name decoding positions figure".split()
_CORNER = np.s_[:12, :24]  # as in journey.js

Arrays = dict[Kind, Collection[str]]


def drawn(name: str, scene: Scene) -> Drawing:
    """With only what that picture reads."""
    view, arrays = scene.view, Arrays()
    if name == "cell":
        arrays = {view.kind: _CELL}
    elif name == "steps":
        scene = scene.after({"no_mask": False})  # while writing, there is no future to see
        scene = scene.after({"kind": "cross"}) if view.kind == "encoder" else scene
        cache = () if scene.trace.encoder else ("keys", "values")
        arrays = {kind: ("weights", *cache) for kind in scene.trace.kinds if kind != "encoder"}
    is_small = bytes_of(scene.trace, arrays) <= _ALL_LAYERS_UP_TO
    layer, has_candidates = None if is_small else scene.layer, name in ("steps", "map")
    run = _run(scene, arrays, layer, [scene.say.language], has_candidates)
    run |= _flow(scene.trace) if name == "map" else {}
    run |= {"best": scene.best_heads([scene.view.kind] if arrays else [])}
    run |= _inputs(scene.trace) if view.page == "positions" else {}
    text = {section: scene.say.table[section] for section in _SECTIONS}
    return Drawing(Drawn(name, view.model_dump(), run, text, rules(), palette.EVERY))


def whole_run(scene: Scene, languages: Iterable[str]) -> dict[str, Any]:
    """For an exported page, which draws any of the browser's pictures from it."""
    trace = scene.trace
    run = _run(scene, dict.fromkeys(trace.kinds, (*_CELL, "lengths")), None, languages, True)
    return run | {"best": scene.best_heads(trace.kinds)} | _inputs(trace) | _flow(trace)


def bytes_of(trace: Trace, arrays: Arrays | None = None) -> int:
    """Of those arrays in every layer; by default, of a whole Run's."""
    wanted = dict.fromkeys(trace.kinds, _CELL) if arrays is None else arrays
    records = ((each, names) for kind, names in wanted.items() for each in trace.attention(kind))
    return sum(4 * np.size(getattr(each, name)) for each, names in records for name in names)


def _run(
    scene: Scene, arrays: Arrays, layer: int | None, languages: Iterable[str], has_candidates: bool
) -> dict[str, Any]:
    trace, sampling = scene.trace, scene.request.sampling
    attention = {
        kind: [
            _record(each, arrays[kind]) if kind in arrays and layer in (None, at) else None
            for at, each in enumerate(trace.attention(kind))
        ]
        for kind in trace.kinds
    }
    predictions = [
        {
            "token": {"id": each.token.id, "role": each.token.role},
            "log_probability": max(each.log_probability, -1e9),  # JSON has no infinity
            "candidates": [({"id": token.id}, share) for token, share in each.candidates],
            "chances": each.chances,
            "logits": [max(logit, -1e9) for logit in each.logits],
        }
        for each in trace.predictions
    ]
    return {
        "model": trace.model,
        "config": asdict(trace.config),
        "typed": visible(detokenize(trace.typed)),
        "translation": answer_of(trace, scene.say),
        "prompt_length": trace.prompt_length,
        "second_part": second_part(trace),
        "target_given": trace.target_given,
        "forced": len(scene.request.forced),
        "sampling": sampling and asdict(sampling),
        "off": [*map(head_name, trace.interventions.heads_off)],
        "attention": attention,
        "predictions": predictions,
        "inputs": {},
        "table": None,
        "formulas": equations.for_the_browser(trace.config),
        "wording": {each: _wording(scene.in_language(each), has_candidates) for each in languages},
    }


def _record(record: AttentionTrace, names: Collection[str]) -> dict[str, object]:
    arrays = {n: value_lengths(record) if n == "lengths" else getattr(record, n) for n in names}
    known = {"scaled": record.scaled, "mask": record.mask is not None}
    return {**{name: _floats(array) for name, array in arrays.items()}, **known}


def _inputs(trace: Trace) -> dict[str, object]:
    stacks = {kind: trace.stack(kind) for kind in trace.kinds if kind != "cross"}
    inputs = {
        side: {
            name: _floats(getattr(stack, name)) for name in ("embeddings", "positions", "segments")
        }
        for side, stack in stacks.items()
    }
    rows = max(_FEWEST_POSITIONS, *(len(stack.tokens) for stack in stacks.values()))
    is_learned = trace.config.design.positions == "learned"
    return {"inputs": inputs, "table": _floats(trace.position_table[:rows] if is_learned else None)}


def _flow(trace: Trace) -> dict[str, object]:
    def corners(record: object, *names: str) -> dict[str, object] | None:
        arrays = ((name, getattr(record, name)) for name in names if record)
        return {name: None if x is None else _floats(x[_CORNER]) for name, x in arrays} or None

    def of_layer(layer: LayerTrace) -> dict[str, object]:
        return {
            "self_attention": corners(layer.self_attention, "query_input", "output"),
            "cross_attention": corners(layer.cross_attention, "query_input", "output"),
            "feed_forward": corners(layer.feed_forward, "input", "output"),
            "stream": [_floats(x[_CORNER]) for x in layer.stream],
        }

    stacks = {kind: trace.stack(kind) for kind in trace.kinds if kind != "cross"}
    flow = {
        side: {"layers": [*map(of_layer, stack.layers)]}
        | (corners(stack, "embeddings", "positions", "segments", "output") or {})
        for side, stack in stacks.items()
    }
    return {"flow": flow}


def _wording(scene: Scene, has_candidates: bool) -> dict[str, object]:
    trace, say = scene.trace, scene.say
    read = trace.decoder.tokens if trace.decoder else ()
    rows = {"encoder": trace.source, "decoder": read, "predicted": trace.predicted_tokens}
    candidates = [
        rival_labels(read[max(at - 8, 0) : at + 1], [token for token, _ in each.candidates], say)
        for at, each in enumerate(trace.predictions if has_candidates else ())
    ]
    loaded = scene.runner.loaded(scene.request.model)
    return {
        "model": scene.model,
        "names": {name: _names(tokens, say) for name, tokens in rows.items()},
        "candidates": candidates,
        "notes": notes_on(loaded, trace, say, bool(scene.changes)).sentences,
    }


def _names(tokens: Tokens, say: Strings) -> dict[str, object]:
    spans = word_spans(tokens)
    return {"tokens": labels(tokens, say), "words": labels(tokens, say, spans), "spans": spans}


def _floats(array: Floats | None) -> dict[str, object] | None:
    return (
        None if array is None else {"shape": array.shape, "$floats": array.astype("<f4").tobytes()}
    )
