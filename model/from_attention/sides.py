"""Fitting the source's and the target's tokens to the weights, and cutting their padding away."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from headscope.model.config import Kind
from headscope.model.errors import InputError
from headscope.model.from_attention.padding import has_further_keys, real_by_pieces, real_by_weights
from headscope.model.from_attention.pieces import FROM_IDS, SPECIAL
from headscope.model.notes import Note
from headscope.model.trace import Floats

Side = Literal["source", "target"]
Weights = dict[Kind, Floats]  # each (layer, head, query, key)
SIDES: dict[Kind, tuple[Side, Side]] = {  # of the queries, and of the keys
    "encoder": ("source", "source"),
    "decoder": ("target", "target"),
    "cross": ("target", "source"),
}
_MOST_SPECIAL = 4  # tokens that a tokenizer adds to a text
_NOTICEABLE = 0.005  # of a row


@dataclass(frozen=True)
class Sentence:
    """What was said of one side, with the parameters' names for messages."""

    name: str
    pieces: list[str] | None
    mask_name: str
    mask: Floats | None  # True at each real token
    is_generated: bool


def fitted(
    weights: Weights, names: dict[Kind, str], sentences: dict[Side, Sentence]
) -> tuple[Weights, dict[Side, Sentence]]:
    """With one length for each side, less any columns of zeros beyond it."""
    weights = {k: x if k == "cross" else _square(x, names[k]) for k, x in weights.items()}
    if "cross" in weights:
        weights["cross"] = _fitted_cross(weights, sentences)
    lengths = _lengths(weights)
    return weights, {side: _fitted(each, lengths[side]) for side, each in sentences.items()}


def _lengths(weights: Weights) -> dict[Side, int]:
    return {SIDES[k][axis]: x.shape[2 + axis] for k, x in weights.items() for axis in (0, 1)}


def _square(weights: Floats, name: str) -> Floats:
    queries, keys = weights.shape[2:]
    if queries <= keys and not has_further_keys(weights):
        return weights[..., :queries]
    cure = "between two sentences, use cross=, source_tokens= and target_tokens="
    if queries < keys:
        cure += "; within one, run the whole text in one pass, with no cache"
    raise InputError(f"{name} has {queries} queries and {keys} keys; {cure}")


def _fitted_cross(weights: Weights, sentences: dict[Side, Sentence]) -> Floats:
    cross = weights["cross"]
    queries, keys = cross.shape[2:]
    source, target = (len(sentences[side].pieces or ()) for side in ("source", "target"))
    if queries != keys and (source, target) == (queries, keys):
        raise InputError(
            f"cross has {queries} rows for the target and {keys} columns for the source, and the "
            "tokens are the other way round; swap source_tokens and target_tokens"
        )
    if "encoder" in weights and not cross[..., weights["encoder"].shape[3] :].any():
        cross = cross[..., : weights["encoder"].shape[3]]
    own: list[tuple[Kind, int, str]] = [
        ("encoder", cross.shape[3], "keys"),
        ("decoder", queries, "queries"),
    ]
    for kind, size, axis in own:
        if kind in weights and weights[kind].shape[3] != size:
            raise InputError(
                f"{kind} has {weights[kind].shape[3]} positions, and cross has {size} {axis}; "
                "take both from the same run, and check which is the encoder and which the decoder"
            )
    return cross


def _fitted(sentence: Sentence, length: int) -> Sentence:
    pieces, mask = sentence.pieces, sentence.mask
    if sentence.is_generated:
        # The last token was written and never read. The prompt's mask does not cover the rest.
        if pieces and all(map(SPECIAL.fullmatch, pieces[length + 1 :])):
            pieces = pieces[:length]
        if mask is not None:
            mask = np.append(mask, np.ones(length, dtype=bool))[:length]
    if mask is not None and len(mask) != length:
        if len(mask) < length or mask[length:].any():
            raise InputError(
                f"{sentence.mask_name} has {len(mask)} positions, and the weights have {length}; "
                "pass the mask that the model was given for that sentence"
            )
        mask = mask[:length]
    return replace(sentence, pieces=pieces, mask=mask)


def without_padding(
    weights: Weights, sentences: dict[Side, Sentence]
) -> tuple[Weights, dict[Side, list[str]], list[Note]]:
    """With the pieces that are left, and what a reader should know of the cut."""
    real, pieces, notes = {}, {}, []
    for side, sentence in sentences.items():
        as_keys = [kind for kind in weights if SIDES[kind][1] == side]
        kind = min(as_keys, key=lambda each: each == "cross", default=None)
        real[side] = _real(sentence, side, _lengths(weights)[side], kind, weights)
        pieces[side] = _real_pieces(sentence, real[side])
        if sentence.mask is None and not real[side].all():
            facts = {"count": int((~real[side]).sum()), "mask": sentence.mask_name}
            notes.append(Note("padding", facts))
    cut, lost = {}, 0.0
    for kind, each in weights.items():
        rows, columns = (real[side] for side in SIDES[kind])
        cut[kind] = each
        if not (rows.all() and columns.all()):
            cut[kind] = each[:, :, rows][..., columns]
            lost = max(lost, each[:, :, rows][..., ~columns].sum(-1).max())
    if lost > _NOTICEABLE:
        notes.append(Note("unmasked", {"share": float(lost)}))
    return cut, pieces, notes


def _real(
    sentence: Sentence, side: Side, length: int, kind: Kind | None, weights: Weights
) -> Floats:
    """True at each real token. `kind` has this side as its keys."""
    mask, pieces = sentence.mask, sentence.pieces
    if mask is not None:
        if not mask.any() or (kind and not mask.all() and _is_reversed(mask, kind, weights)):
            raise InputError(
                f"{sentence.mask_name} keeps only padding; it must be 1 for a token and 0 for "
                "padding, so pass torch's key_padding_mask as ~key_padding_mask"
            )
        return mask
    real = np.ones(length, dtype=bool)
    if kind:
        real = real_by_weights(weights[kind], pieces, is_cross=kind == "cross")
    if pieces and len(pieces) == length:
        real &= real_by_pieces(pieces, is_target=side == "target")
    elif pieces and kind and not weights[kind][..., len(pieces) :].any():
        real &= np.arange(length) < len(pieces)
    return real


def _is_reversed(mask: Floats, kind: Kind, weights: Weights) -> bool:
    each = weights[kind]
    if not each[..., mask].any():
        return True
    return bool((real_by_weights(each, None, is_cross=kind == "cross") == ~mask).all())


def _real_pieces(sentence: Sentence, real: Floats) -> list[str]:
    """The tokens may have been given with their padding, or without."""
    pieces, count = sentence.pieces, int(real.sum())
    if pieces is None:
        return [*map(str, range(count))]
    if len(pieces) == len(real):
        return [piece for piece, is_real in zip(pieces, real, strict=True) if is_real]
    if len(pieces) == count:
        return pieces
    if sentence.is_generated:
        cure = "pass the tokens of the whole sequence that generate returned, with its prompt"
    elif len(pieces) > len(real):
        cure = "pass only the tokens that the model read, after any truncation"
    elif 0 < count - len(pieces) <= _MOST_SPECIAL:
        cure = f"{FROM_IDS}, which includes special tokens such as [CLS]"
    else:
        cure = f"give one for each position, or leave {sentence.name} out to have them numbered"
    padded = f", of which {count} are not padding" if count < len(real) else ""
    raise InputError(
        f"there are {len(pieces)} {sentence.name}, and the weights have {len(real)} positions"
        f"{padded}; {cure}"
    )
