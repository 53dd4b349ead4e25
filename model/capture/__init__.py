"""A Trace of any PyTorch model's attention, from watching one run."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from headscope.model.capture.evaluation import evaluating
from headscope.model.capture.image import patch_names, patches_of, pixels_of
from headscope.model.capture.layers import by_kind
from headscope.model.capture.watcher import Watcher, tensors_in
from headscope.model.config import Kind
from headscope.model.errors import InputError
from headscope.model.from_attention import Pieces, from_attention
from headscope.model.notes import Note
from headscope.model.trace import Floats, Trace


def capture(
    model: Callable[..., Any],
    inputs: Any,
    tokens: Pieces = None,
    *,
    source_tokens: Pieces = None,
    target_tokens: Pieces = None,
    attention_mask: Any = None,
    decoder_attention_mask: Any = None,
    item: int | None = None,
    image: Any = None,
) -> Trace:
    """Runs `model` once, without dropout, and leaves it as it was.

    `inputs` is its one argument, a tuple of arguments, or a mapping such as a tokenizer returns.
    `image` is the picture that a vision Transformer reads: a Pillow image, a file or an array.
    The rest is as in `from_attention`. The masks only say what to leave out of the Trace.
    """
    if not callable(model):
        raise InputError(
            f"a model or a function is needed, and this is a {type(model).__name__}; "
            "for weights that you already have, use headscope.from_attention"
        )
    if tokens is not None and (source_tokens is not None or target_tokens is not None):
        raise InputError("give either tokens, or source_tokens and target_tokens")
    pixels = None if image is None else pixels_of(image, item)
    arguments = inputs if isinstance(inputs, tuple) else (inputs,)
    named: dict[str, Any] = {}
    if isinstance(inputs, Mapping):
        arguments, named = (), {**inputs}

    watcher = Watcher(tensors_in([arguments, named]))
    with evaluating(model), watcher:
        model(*arguments, **named)

    has_two_sides = source_tokens is not None and target_tokens is not None
    weights, notes = by_kind(watcher, _count(tokens), has_two_sides, has_image=pixels is not None)
    if "cross" in weights and tokens is not None:
        raise InputError(
            "this model has attention between two sequences; "
            "give source_tokens= and target_tokens= in place of tokens="
        )
    if "cross" not in weights:
        if has_two_sides:
            raise InputError("this model has attention within one sequence only; give tokens=")
        given = (tokens, source_tokens, target_tokens)
        source_tokens = next((each for each in given if each is not None), None)

    patches = None
    if pixels is not None:
        patches, remarks = patches_of(pixels, watcher, weights, item)
        notes += remarks
        length = weights["encoder"].shape[-1]
        if source_tokens is None:
            source_tokens = patch_names(patches, length)
        attention_mask = np.ones(length)  # every patch keeps its place
    if attention_mask is None:
        attention_mask = _own_mask(named, "attention_mask", weights, "encoder")
    if decoder_attention_mask is None and "encoder" in weights:
        decoder_attention_mask = _own_mask(named, "decoder_attention_mask", weights, "decoder")

    sides: dict[str, Any] = {"attentions": weights.get("encoder"), "tokens": source_tokens}
    if "cross" in weights:
        sides = {"source_tokens": source_tokens, "target_tokens": target_tokens}
        sides |= {str(kind): each for kind, each in weights.items()}
    trace = from_attention(
        **sides,
        attention_mask=attention_mask,
        decoder_attention_mask=decoder_attention_mask,
        axes="layer batch head query key",
        item=item,
    )
    *about_padding, read = trace.notes
    found = Note("found", read.facts)
    return replace(trace, notes=(*notes, *about_padding, found), patches=patches)


def _count(tokens: Pieces) -> int | None:
    if tokens is None:
        return None
    if not isinstance(tokens, list | tuple) or not tokens:
        return 0  # from_attention reads or refuses any other form
    return len(tokens[0] if isinstance(tokens[0], list | tuple) else tokens)


def _own_mask(named: dict[str, Any], name: str, weights: dict[Kind, Floats], kind: Kind) -> Any:
    """The mask among the inputs, if it is over these positions. One over audio is not."""
    if kind not in weights:
        return None
    _, batch, _, queries, _ = weights[kind].shape
    mask: Any = named.get(name)
    fits = getattr(mask, "shape", None) == (batch, queries) and ((mask == 0) | (mask == 1)).all()
    return mask if fits else None
