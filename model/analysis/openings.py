"""Which head and which row to show before anybody has chosen."""

from collections.abc import Sequence

import numpy as np

from headscope.model.config import Kind
from headscope.model.trace import Floats, Trace


def link_scores(trace: Trace, kind: Kind) -> Floats:
    """(layer, head): the mean, over the words, of the largest weight on another word.

    A head that rests on itself, on punctuation, on the end token or, behind a mask, on the first
    token scores nothing.
    """
    record = trace.attention(kind)[0]
    rows, columns = ([t.is_word for t in each] for each in (record.query_tokens, record.key_tokens))
    links = np.outer(rows, columns)
    links[:, 0] &= record.mask is None
    if kind != "cross":
        np.fill_diagonal(links, False)
    totals = [(each.weights * links).max(-1).sum(-1) for each in trace.attention(kind)]
    scores: Floats = np.stack(totals) / max(sum(rows), 1)
    return scores


def opening_rows(
    weights: Floats, visible: Floats, row_is_word: Sequence[bool], key_is_word: Sequence[bool]
) -> Floats:
    """For each matrix of (..., query, key), the row with the strongest link between two words.

    `visible` counts each row's keys: a strong link says little where there was no choice.
    """
    strength = weights.max(-1) + np.array(key_is_word)[weights.argmax(-1)]
    rows: Floats = (strength + (visible > 2) + np.array(row_is_word)).argmax(-1)
    return rows
