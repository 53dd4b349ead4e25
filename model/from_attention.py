"""A Trace from attention weights that some other program computed."""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from headscope.model.config import Kind
from headscope.model.errors import InputError
from headscope.model.tokens.bytewise import byte_level, labelled, with_byte_fallback
from headscope.model.tokens.tokenizer import WORD_START, Token, Tokens
from headscope.model.trace import Floats, Trace

_ROUNDING = 0.02  # what bfloat16 can add to a row's sum
_SPECIAL = re.compile(r"\[(CLS|SEP|PAD)\]|</?(s|pad|bos|eos|sos|cls|sep)>|<\|.+\|>", re.IGNORECASE)
_WHOLE_WORD = re.compile(r"\[(MASK|UNK)\]|<(mask|unk)>")
_EAGER = 'load the model with attn_implementation="eager", and call it with output_attentions=True'

Pieces = Sequence[str] | None


def from_attention(
    attentions: Any = None,
    tokens: Pieces = None,
    *,
    encoder: Any = None,
    decoder: Any = None,
    cross: Any = None,
    source_tokens: Pieces = None,
    target_tokens: Pieces = None,
) -> Trace:
    """From one stack's `attentions` and `tokens`, or from any of an encoder-decoder's three kinds.

    Each is (query, key), (head, query, key) or (layer, head, query, key), with or without a batch
    of one, in tensors, arrays or lists. Without tokens, the positions are numbered.
    """
    named: dict[Kind, Any] = {"encoder": encoder, "decoder": decoder, "cross": cross}
    weights = {kind: _weights(each, kind) for kind, each in named.items() if each is not None}
    if weights and (attentions is not None or tokens is not None):
        raise InputError(
            "give either attentions and tokens, or encoder, decoder and cross with source_tokens "
            "and target_tokens"
        )
    if not weights:
        own = _weights(attentions, "attentions")
        if own.shape[2] != own.shape[3]:
            raise InputError(
                f"attentions has {own.shape[2]} queries and {own.shape[3]} keys; between two "
                "sentences, use cross=, source_tokens= and target_tokens=; within one, run the "
                "whole text in one pass, with no cache"
            )
        read = _tokens(tokens, "tokens", [own.shape[3]])
        is_masked = not np.triu(own, k=1).any() and np.tril(own, k=-1).any()
        return Trace.from_weights({"decoder" if is_masked else "encoder": own}, read, read)
    sides = {"encoder": ("source", "source"), "decoder": ("target", "target")}
    sides["cross"] = ("target", "source")
    sizes = [pair for k, x in weights.items() for pair in zip(sides[k], x.shape[2:], strict=True)]
    source, target = (
        _tokens(pieces, f"{side}_tokens", [size for each, size in sizes if each == side])
        for side, pieces in (("source", source_tokens), ("target", target_tokens))
    )
    return Trace.from_weights(weights, source, target)


def _weights(given: Any, name: str) -> Floats:
    """(layer, head, query, key)"""
    if given is None or (isinstance(given, list | tuple) and all(x is None for x in given)):
        raise InputError(f"{name} is {'None' if given is None else 'empty'}; {_EAGER}")
    if hasattr(given, "keys"):
        raise InputError(
            f"{name} is a model's whole output; pass its .attentions, or its .encoder_attentions, "
            ".decoder_attentions and .cross_attentions as encoder=, decoder= and cross="
        )
    try:
        array = np.asarray(_numbers(given), dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{name} is not numbers of one shape; pass layers with equally many heads, from one "
            "forward pass over the whole text (generate gives a shape for each step)"
        ) from error
    if array.ndim == 5:
        is_batch_first = len(array) == 1 and not isinstance(given, list | tuple)
        if not is_batch_first and array.shape[1] > 1:
            raise InputError(
                f"{name} holds a batch of {array.shape[1]} sentences; choose one, as in "
                f"[layer[0] for layer in {name}]"
            )
        array = array[0] if is_batch_first else array[:, 0]
    if not 2 <= array.ndim <= 4 or not array.size:
        raise InputError(
            f"{name} has the shape {array.shape}; pass (query, key), (head, query, key) or "
            "(layer, head, query, key)"
        )
    _check_rows(array, name)
    return array.reshape((1,) * (4 - array.ndim) + array.shape)


def _numbers(given: Any) -> Any:
    if hasattr(given, "detach"):  # a torch tensor, which numpy can read only like this
        return given.detach().cpu().float().numpy()
    return [*map(_numbers, given)] if isinstance(given, list | tuple) else given


def _check_rows(weights: Floats, name: str) -> None:
    """A row may fall short of 1, since a head can be switched off and columns can be cut away."""
    if np.isnan(weights).any():
        raise InputError(
            f"{name} contains NaN; a softmax gives that if a row is wholly masked or a score "
            "overflows, so leave each query one key, subtract each row's largest score, "
            "or use float32"
        )
    least, most, largest_sum = weights.min(), weights.max(), weights.sum(-1).max()
    if least >= 0 and largest_sum <= 1 + _ROUNDING:
        return
    if least >= 0 and np.allclose(weights.sum(-2), 1, atol=_ROUNDING):
        raise InputError(
            f"in {name} the columns sum to 1, and the rows should; take the softmax over the last "
            "axis, or swap the last two"
        )
    cure = "which looks like scores; take the softmax over the last axis"
    if least < 0:
        raise InputError(f"{name} has values from {least:.3g} to {most:.3g}, {cure}")
    raise InputError(
        f"{name} has a row that sums to {largest_sum:.3g}, {cure}; "
        "if these are weights, call model.eval() to stop dropout"
    )


def _tokens(given: Pieces, name: str, sizes: list[int]) -> Tokens:
    """`sizes` has the length of each axis that they label."""
    if not sizes:
        return ()
    if isinstance(given, str):
        raise InputError(f"{name} is one string; pass a list with a string for each position")
    pieces = [*map(str, range(sizes[0]))] if given is None else [*given]
    cure = "use tokenizer.convert_ids_to_tokens(input_ids[0])"
    if not all(isinstance(piece, str) for piece in pieces):
        raise InputError(f"{name} must be a list of strings; {cure}")
    if wrong := [size for size in sizes if size != len(pieces)]:
        raise InputError(
            f"there are {len(pieces)} {name}, and the weights have {wrong[0]} positions; {cure}, "
            "which includes special tokens such as [CLS]"
        )
    ids = [*map(pieces.index, pieces)]  # so that a repeated token is known as such
    tokens = labelled(ids, _spellings(pieces))
    return tuple(
        Token(token.id, piece, "marker") if _SPECIAL.fullmatch(piece) else token
        for token, piece in zip(tokens, pieces, strict=True)
    )


def _spellings(pieces: list[str]) -> list[bytes]:
    """What each adds to the text, by whichever sign its tokenizer has for a space."""
    pieces = [piece.encode(errors="replace").decode() for piece in pieces]
    whole = "".join(pieces)
    spaced = [b" " if _WHOLE_WORD.fullmatch(piece) else b"" for piece in pieces]
    is_bytewise = "Ġ" in whole or "Ċ" in whole
    with suppress(UnicodeDecodeError):  # one word has no space, but its bytes still spell it
        is_bytewise |= b"".join(map(byte_level, pieces)).decode() != whole
    if is_bytewise or WORD_START in whole or any(piece.startswith(" ") for piece in pieces):
        spell = byte_level if is_bytewise else with_byte_fallback
        return [space + spell(piece) for space, piece in zip(spaced, pieces, strict=True)]
    return [(x[2:] if x.startswith("##") and x[2:] else f" {x}").encode() for x in pieces]
