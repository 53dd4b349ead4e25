"""A Trace for the browser: `PackedTrace` in web/base/packed.js.

A picture is sent only the parts that it reads.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from headscope.model.analysis.flow import value_lengths
from headscope.model.analysis.unsure import unsure_words
from headscope.model.analysis.words import with_template_joined, word_spans
from headscope.model.config import Kind
from headscope.model.tokens.tokenizer import Token, Tokens, detokenize
from headscope.model.trace import AttentionTrace, Floats, LayerTrace, StackTrace, Trace
from headscope.viz.pages import equations
from headscope.viz.pages.scene import Scene, head_name
from headscope.viz.text import Strings
from headscope.viz.text.labels import Label, answer_of, labels, rival_labels, visible
from headscope.viz.text.notes import notes_on
from headscope.viz.view import PARTS_OUT

_VECTORS = ("weights", "queries", "keys", "values", "bias", "output")
_ALL_LAYERS_UP_TO = 300_000  # bytes; beyond them, another layer is asked of the server
_FEWEST_POSITIONS = 64
_CORNER_ROWS, _CORNER_COLUMNS = 12, 24  # as in journey.js
_STRIP = 8  # the numbers of a vector that flow/run.js draws

Packed = dict[str, Any]
Arrays = Mapping[Kind, Collection[str]]  # names of an AttentionTrace's fields


def summary(scene: Scene) -> Packed:
    """What the lines above any picture need: the sentence, the answer and the notes."""
    trace, sampling = scene.trace, scene.request.sampling
    return {
        "model": trace.model,
        "config": asdict(trace.config),
        "typed": visible(detokenize(trace.typed)),
        "translation": answer_of(trace, scene.say) if trace.predictions else None,
        "target_given": trace.target_given,
        "unsure": [asdict(word) for word in unsure_words(trace)],
        "sampling": sampling and asdict(sampling),
        "forced": len(scene.request.forced),
        "off": [*map(head_name, trace.interventions.heads_off)],
        "parts_out": [name for name in PARTS_OUT if getattr(trace.interventions, name)],
        "attention": {kind: [None] * len(trace.attention(kind)) for kind in trace.kinds},
        "best": {},
        "wording": {scene.say.language: _notes(scene)},
    }


def labelled(scene: Scene) -> Packed:
    """The summary, with a label for every token and word."""
    packed, trace = summary(scene), scene.trace
    packed["wording"][scene.say.language]["names"] = _all_names(scene)
    return packed | {"prompt_length": trace.prompt_length, "second_part": _second_part(trace)}


def with_arrays(scene: Scene, arrays: Arrays, layer: int | None = None) -> Packed:
    """With those arrays of every layer; or, if they are large, of the one that is open."""
    trace, packed = scene.trace, labelled(scene)
    if bytes_of(trace, arrays) <= _ALL_LAYERS_UP_TO:
        layer = None
    elif layer is None:
        layer = scene.layer
    for kind, names in arrays.items():
        packed["attention"][kind] = [
            packed_record(record, names) if layer in (None, at) else None
            for at, record in enumerate(trace.attention(kind))
        ]
    return packed


def vectors(scene: Scene) -> Packed:
    """The queries, keys, values and weights of the open kind of attention."""
    packed = with_arrays(scene, {scene.view.kind: _VECTORS})
    return {"trace": packed | _opening(scene) | _formulas(scene.trace)}


def no_vectors(scene: Scene) -> Packed:
    return {"trace": labelled(scene) | _formulas(scene.trace)}


def positions(scene: Scene) -> Packed:
    return {"trace": labelled(scene) | _formulas(scene.trace) | _inputs(scene.trace)}


def blocks(scene: Scene) -> Packed:
    """A corner of what leaves each block of figure 1."""
    return {"trace": predicting(scene, labelled(scene)) | _flow(scene.trace, _CORNER_ROWS)}


def columns(scene: Scene) -> Packed:
    """Every kind's weights, and the first numbers of each token's vector all the way up."""
    trace = scene.trace
    packed = predicting(scene, labelled(scene)) | _streams(trace)
    has_every_layer = bytes_of(trace, dict.fromkeys(trace.kinds, ("weights",))) <= _ALL_LAYERS_UP_TO
    for kind in trace.kinds:
        records = trace.attention(kind)
        # As `layerOf` in flow/run.js.
        usual = len(records) if "cross" in trace.kinds else 1
        shown = min(scene.view.layer or usual, len(records))
        packed["attention"][kind] = [
            packed_record(record, ["weights"]) if has_every_layer or number == shown else None
            for number, record in enumerate(records, start=1)
        ]
    return {"trace": packed}


def size(scene: Scene) -> Packed:
    return {"trace": labelled(scene) | _size(scene)}


def writing(scene: Scene) -> Packed:
    """The decoder's weights, and the candidates at each step."""
    scene = scene.after({"no_mask": False})  # while writing, there is no future to see
    if scene.view.kind == "encoder":
        scene = scene.after({"kind": "cross"})
    cache = () if scene.trace.encoder else ("keys", "values")
    arrays: Arrays = {x: ("weights", *cache) for x in scene.trace.kinds if x != "encoder"}
    return {"trace": predicting(scene, with_arrays(scene, arrays)) | _opening(scene)}


def whole(scene: Scene, languages: Iterable[str]) -> Packed:
    """For an exported page, which draws any of the browser's pictures from it."""
    trace = scene.trace
    packed: Packed = predicting(scene, labelled(scene)) | _inputs(trace) | _flow(trace)
    packed |= on_a_fixed_target(scene) | _size(scene)
    packed["best"] = scene.opening_heads(trace.kinds)
    for kind in trace.kinds:
        names = (*_VECTORS, "lengths")
        packed["attention"][kind] = [packed_record(x, names) for x in trace.attention(kind)]
    for language in languages:
        other = scene.in_language(language)
        words = {"names": _all_names(other), "candidates": _candidates(other)}
        packed["wording"][language] = _notes(other) | words
    return packed


def on_a_fixed_target(scene: Scene, is_fixed: bool = False) -> Packed:
    """What an experiment shows of a run that read a whole target, and did not write it."""
    trace = scene.trace
    packed: Packed = {}
    if is_fixed or trace.target_given or trace.interventions.no_mask:
        choices = tuple(each.candidates[0][0] for each in trace.answer)
        packed["first_choices"] = answer_of(trace, scene.say, choices)
    if trace.interventions.no_mask:
        packed["future_share"] = np.triu(trace.weights("decoder"), k=1).sum(-1).mean()
    return packed


def bytes_of(trace: Trace, arrays: Arrays | None = None) -> int:
    """Of those arrays in every layer; by default, of all that `whole` packs."""
    wanted = dict.fromkeys(trace.kinds, _VECTORS) if arrays is None else arrays
    records = ((each, names) for kind, names in wanted.items() for each in trace.attention(kind))
    return sum(4 * np.size(getattr(each, name)) for each, names in records for name in names)


def packed_record(record: AttentionTrace, names: Collection[str]) -> dict[str, object]:
    arrays = {n: value_lengths(record) if n == "lengths" else getattr(record, n) for n in names}
    known = {"scaled": record.scaled, "mask": record.mask is not None}
    return {**{name: _floats(array) for name, array in arrays.items()}, **known}


def _opening(scene: Scene) -> Packed:
    """Finding the opening head can take more runs, so it is left out when a head is named."""
    view = scene.view
    names_a_head = view.layer and isinstance(view.head, int)
    return {"best": {} if names_a_head else scene.opening_heads([view.kind])}


def _formulas(trace: Trace) -> Packed:
    return {"formulas": equations.for_the_browser(trace.config)}


def predicting(scene: Scene, packed: Packed) -> Packed:
    predictions = [
        {
            "token": {"id": each.token.id, "role": each.token.role},
            "log_probability": max(each.log_probability, -1e9),  # JSON has no infinity
            "candidates": [({"id": token.id}, share) for token, share in each.candidates],
            "chances": each.chances,
            "logits": [max(logit, -1e9) for logit in each.logits],
        }
        for each in scene.trace.predictions
    ]
    packed["wording"][scene.say.language]["candidates"] = _candidates(scene)
    return (
        packed | _formulas(scene.trace) | {"predictions": predictions, "blanks": scene.trace.blanks}
    )


def _second_part(trace: Trace) -> int:
    """Where a continuation, or the second sentence of a pair, begins; 0 if there is none."""
    if trace.config.purpose == "continue":
        return trace.prompt_length if trace.predictions else 0
    if trace.interventions.shuffle is not None:  # which mixes the two
        return 0
    markers = [
        at + 1 for at, token in enumerate(trace.source[:-1]) if token.role == "marker" and at
    ]
    return markers[0] if markers else 0


def _inputs(trace: Trace) -> Packed:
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


def _size(scene: Scene) -> Packed:
    return {"size": asdict(scene.runner.loaded(scene.request.model).size)}


def _streams(trace: Trace) -> Packed:
    def strips(stack: StackTrace) -> dict[str, object]:
        layers = [{"stream": [_floats(x[:, :_STRIP]) for x in y.stream]} for y in stack.layers]
        return {"layers": layers, "output": _floats(stack.output[:, :_STRIP])}

    return {"flow": {kind: strips(trace.stack(kind)) for kind in trace.kinds if kind != "cross"}}


def _flow(trace: Trace, rows: int | None = None) -> Packed:
    corner = np.s_[:rows, :_CORNER_COLUMNS]

    def corners(record: object, *names: str) -> dict[str, object] | None:
        arrays = ((name, getattr(record, name)) for name in names if record)
        return {name: None if x is None else _floats(x[corner]) for name, x in arrays} or None

    def of_layer(layer: LayerTrace) -> dict[str, object]:
        return {
            "self_attention": corners(layer.self_attention, "query_input", "output"),
            "cross_attention": corners(layer.cross_attention, "query_input", "output"),
            "feed_forward": corners(layer.feed_forward, "input", "output"),
            "stream": [_floats(x[corner]) for x in layer.stream],
        }

    stacks = {kind: trace.stack(kind) for kind in trace.kinds if kind != "cross"}
    flow = {
        side: {"layers": [*map(of_layer, stack.layers)]}
        | (corners(stack, "embeddings", "positions", "segments", "output") or {})
        for side, stack in stacks.items()
    }
    return {"flow": flow}


def _notes(scene: Scene) -> dict[str, object]:
    wording: dict[str, object] = {"model": scene.model, "changes": scene.changes, "notes": []}
    if not scene.trace.has_vectors:  # only weights were given, so there is no model to speak of
        return wording
    loaded = scene.runner.loaded(scene.request.model)
    notes = notes_on(loaded, scene.trace, scene.say, bool(scene.changes))
    may_offer = notes.stronger and not scene.standalone and scene.runner.may_choose(notes.stronger)
    if scene.chat_fault:
        cause = scene.say.refusal(scene.chat_fault)
        notes.sentences.insert(0, f"{scene.say('note.without_template')} {cause}")
    return wording | {"notes": notes.sentences, "stronger": notes.stronger if may_offer else None}


def _all_names(scene: Scene) -> dict[str, object]:
    trace = scene.trace
    rows = {
        "encoder": trace.source,
        "decoder": trace.decoder.tokens if trace.decoder else (),
        "predicted": trace.predicted_tokens,
    }
    return {name: _names(tokens, scene.say) for name, tokens in rows.items()}


def _candidates(scene: Scene) -> list[list[Label]]:
    trace, say = scene.trace, scene.say
    read = trace.decoder.tokens if trace.decoder else ()
    return [
        rival_labels(read[max(at - 8, 0) : at + 1], [token for token, _ in each.candidates], say)
        for at, each in enumerate(trace.predictions)
    ]


def _names(tokens: Tokens, say: Strings) -> dict[str, object]:
    spans = with_template_joined(tokens, word_spans(tokens))
    by_token, by_word = labels(tokens, say), labels(tokens, say, spans)
    return {
        "tokens": [*map(_packed_label, by_token, tokens)],
        "words": [*map(_packed_label, by_word, (tokens[span.start] for span in spans))],
        "spans": spans,
    }


def _packed_label(label: Label, first: Token) -> dict[str, object]:
    return vars(label) | {"in_template": True} if first.in_template else vars(label)


def _floats(array: Floats | None) -> dict[str, object] | None:
    return (
        None if array is None else {"shape": array.shape, "$floats": array.astype("<f4").tobytes()}
    )
