"""A Trace from attention weights that some other program computed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from headscope.model.config import Kind
from headscope.model.errors import InputError
from headscope.model.from_attention.arrays import Axes, Batch, check_rows, layers_of
from headscope.model.from_attention.pieces import pieces_of, tokens_of
from headscope.model.from_attention.sides import SIDES, Sentence, Side, fitted, without_padding
from headscope.model.from_attention.steps import is_steps, joined, refuse_beams
from headscope.model.notes import Note
from headscope.model.trace import Floats, Trace

Pieces = Sequence[str] | Sequence[Sequence[str]] | None
_KINDS: tuple[Kind, ...] = ("encoder", "decoder", "cross")


def from_attention(
    attentions: Any = None,
    tokens: Pieces = None,
    *,
    encoder: Any = None,
    decoder: Any = None,
    cross: Any = None,
    source_tokens: Pieces = None,
    target_tokens: Pieces = None,
    attention_mask: Any = None,
    decoder_attention_mask: Any = None,
    axes: Axes = None,
    item: int | None = None,
) -> Trace:
    """From one stack's `attentions` and `tokens`, or from any of an encoder-decoder's three kinds.

    Each is (query, key), (head, query, key) or (layer, head, query, key), with or without a batch,
    in tensors, arrays or lists; or else `axes` names them, as in "batch head query key".
    `item` picks from a batch. `attentions` may be the whole output of a transformers model or of
    its `generate`. A mask is 0 at padding. Without tokens, the positions are numbered.
    """
    output = attentions if isinstance(attentions, Mapping) else None
    named = dict(zip(_KINDS, (encoder, decoder, cross), strict=True))
    if type(output) is dict and not any("attentions" in str(name) for name in output):
        raise InputError("attentions is a dictionary; pass a list of its layers, in order")
    if output is not None and all(each is None for each in named.values()):
        named = {kind: output.get(f"{kind}_attentions") for kind in _KINDS}
        attentions = output.get("attentions")
        if attentions is not None:
            named = {}
    given = {kind: each for kind, each in named.items() if each is not None}
    if given and (attentions is not None or tokens is not None):
        raise InputError(
            "give either attentions and tokens, or encoder, decoder and cross with source_tokens "
            "and target_tokens"
        )

    is_one_stack = not given
    if is_one_stack:
        if source_tokens is not None or target_tokens is not None:
            raise InputError(
                "source_tokens and target_tokens go with encoder=, decoder= or cross=; "
                "for one stack's attentions, give tokens"
            )
        given, source_tokens = {"encoder": attentions}, tokens
    names: dict[Kind, str] = {kind: "attentions" if is_one_stack else kind for kind in given}
    weights, batch = _one_sentence(given, names, axes, item, output)

    generated = {SIDES[kind][0] for kind, each in given.items() if is_steps(each)}
    sides: list[tuple[Side, Pieces, Any, str]] = [
        ("source", source_tokens, attention_mask, "attention_mask"),
        ("target", target_tokens, decoder_attention_mask, "decoder_attention_mask"),
    ]
    if weights.keys() == {"decoder"} and decoder_attention_mask is None:
        sides = [("target", target_tokens, attention_mask, "attention_mask")]
    sentences = {}
    for side, pieces, mask, mask_name in sides:
        if any(side in SIDES[kind] for kind in weights):
            name = "tokens" if is_one_stack else f"{side}_tokens"
            sentences[side] = Sentence(
                name,
                pieces_of(pieces, name, batch),
                mask_name,
                batch.mask(mask, mask_name),
                side in generated,
            )
    return _trace(weights, names, sentences, is_one_stack)


def _one_sentence(
    given: dict[Kind, Any], names: dict[Kind, str], axes: Axes, item: int | None, output: Any
) -> tuple[dict[Kind, Floats], Batch]:
    """Each kind's (layer, head, query, key), and the batch that it was picked from."""
    steps = {kind: each for kind, each in given.items() if is_steps(each)}
    passes = {k: layers_of(x, names[k], axes, item) for k, x in given.items() if k not in steps}
    sizes = [x.shape[1] for x in passes.values()] + [len(x[0][0]) for x in steps.values()]
    beams = None if output is None else output.get("beam_indices")
    if steps and output is None:
        refuse_beams([*steps.values()])
    batch = Batch(max(sizes) if beams is None else len(beams), item)
    weights = {k: batch.pick(x.swapaxes(0, 1), names[k]) for k, x in passes.items()}
    for kind, each in steps.items():
        if beams is None:
            path = [batch.pick(range(len(each[0][0])), names[kind])] * len(each)
        else:  # a finished sentence's path goes on with -1
            path = [int(beam) for beam in batch.pick(beams, "beam_indices") if beam >= 0]
        weights[kind] = joined(each, path, names[kind], is_cross=kind == "cross")
    return weights, batch


def _trace(
    weights: dict[Kind, Floats],
    names: dict[Kind, str],
    sentences: dict[Side, Sentence],
    is_one_stack: bool,
) -> Trace:
    weights, sentences = fitted(weights, names, sentences)
    weights, pieces, notes = without_padding(weights, sentences)
    for kind, each in weights.items():
        check_rows(each, names[kind])
    source, target = tokens_of(pieces.get("source", [])), tokens_of(pieces.get("target", []))
    if is_one_stack:
        own, target = weights["encoder"], source
        if not np.triu(own, k=1).any() and np.tril(own, k=-1).any():
            weights = {"decoder": own}
    trace = Trace.from_weights(weights, source, target)
    shapes = [" × ".join(map(str, weights[kind].shape[:2])) for kind in trace.kinds]
    shape = shapes[0] if len({*shapes}) == 1 else ", ".join(shapes)
    return replace(trace, notes=(*notes, Note("read", {"shape": shape})))
