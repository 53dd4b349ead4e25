"""Finding padding where no mask names it. A `real` array is True at the real tokens."""

import re

import numpy as np

from headscope.model.from_attention.pieces import SPECIAL
from headscope.model.trace import Floats

_PAD = re.compile(r"\[pad\]|<pad>|<blank>|<\|(\w*_)?pad(ding|_\w*)?\|>", re.IGNORECASE)


def real_by_pieces(pieces: list[str], is_target: bool) -> Floats:
    real = [at for at, piece in enumerate(pieces) if not _PAD.fullmatch(piece)]
    if not real:
        return np.ones(len(pieces), dtype=bool)
    # The decoders of T5 and Marian begin with <pad> as their start token.
    has_start = is_target or (real[0] == 1 and pieces[0] == "<pad>")
    return _between(0 if has_start else real[0], real[-1] + 1, len(pieces))


def real_by_weights(weights: Floats, pieces: list[str] | None, is_cross: bool) -> Floats:
    """Padding is at the ends, and no real token gives it any weight in any head.

    A hand-written matrix has zeros too, so what is left must look like the work of a softmax.
    """
    keys = weights.shape[-1]
    everything = np.ones(keys, dtype=bool)
    is_used = np.zeros(weights.shape[-2:], dtype=bool)
    is_looked_at = np.zeros(keys, dtype=bool)
    for layer in weights:
        is_positive = layer > 0
        is_used |= is_positive.any(0)
        # A pad's own row may be wholly masked. It is then even, or empty, and says nothing.
        is_uneven = (is_positive & (layer < layer.max(-1, keepdims=True))).any(-1)
        is_looked_at |= is_positive[is_uneven].any(0)
    if not is_looked_at.any():
        return everything
    start, stop = np.flatnonzero(is_looked_at)[[0, -1]] + (0, 1)
    real = _between(start, stop, keys)
    rows = is_used if is_cross else is_used[real]
    inside = rows[:, real]
    if is_cross:
        is_softmax = inside.all()
    else:
        is_softmax = inside.diagonal().all() and inside.diagonal(-1).all()
        # Behind a causal mask, no earlier row gives weight to the last tokens in any case.
        if not np.triu(inside, k=1).any() and is_used[stop:, stop:].any():
            real[stop:] = True
    if not is_softmax or rows[:, ~real].any():
        return everything
    is_one_matrix = weights.shape[:2] == (1, 1)
    if is_one_matrix and pieces and len(pieces) == keys:
        has_words = any(not SPECIAL.fullmatch(pieces[at]) for at in np.flatnonzero(~real))
        return everything if has_words else real
    return real


def has_further_keys(weights: Floats) -> bool:
    """Than queries, not counting the empty places at the end of a cache.

    A pad's wholly masked row is even over those too, but the last row is never that of such a pad.
    """
    reaches_further = np.asarray(weights[..., weights.shape[-2] :].any(-1))
    if not reaches_further.any():
        return False
    is_uneven = np.ptp(weights, axis=-1) > 0
    return bool((reaches_further & is_uneven).any() or reaches_further[..., -1].any())


def _between(start: int, stop: int, length: int) -> Floats:
    positions = np.arange(length)
    return (start <= positions) & (positions < stop)
