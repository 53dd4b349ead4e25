"""Subword tokens gathered into words."""

import re
import unicodedata
from itertools import pairwise

import numpy as np

from headscope.model.tokens.tokenizer import Token, Tokens
from headscope.model.trace import Floats

Spans = list[range]  # consecutive runs of positions that cover a sentence
_CLOSING_MARKS = set(".,?!;:")
# Thai, Lao, Tibetan, Myanmar, Khmer, and Chinese and Japanese with their punctuation.
UNSPACED = re.compile(
    "[\u0e00-\u109f\u1780-\u17ff\u3001-\u312f\u31f0-\u31ff\u3400-\u9fff\uf900-\ufaff"
    "\uff01-\uff0f\uff1a-\uff1f\uff61-\uff9f\U00020000-\U0003ffff]"
)


def token_spans(tokens: Tokens) -> Spans:
    return [range(position, position + 1) for position in range(len(tokens))]


def word_spans(tokens: Tokens) -> Spans:
    """The start token, the end token and the punctuation that closes a word each stand alone."""
    ends_one = [True, *(token.is_special or "\n" in token.spelling for token in tokens)]
    boundaries = [
        ends_one[position] or token.starts_word or token.is_special
        for position, token in enumerate(tokens)
    ] + [True]
    for position, (before, token) in enumerate(pairwise(tokens), start=1):
        if stays_apart(before, token) or before.in_template != token.in_template:
            boundaries[position] = True
    for position in reversed(range(len(tokens))):
        if boundaries[position + 1] and set(tokens[position].piece) <= _CLOSING_MARKS:
            boundaries[position] = True
    starts = [position for position, boundary in enumerate(boundaries) if boundary]
    return [range(start, stop) for start, stop in pairwise(starts)]


def with_template_joined(tokens: Tokens, spans: Spans) -> Spans:
    """Each stretch of a chat template as one. The first token stays apart: weight rests on it."""
    joined: Spans = []
    for span in spans:
        if span.start > 1 and tokens[span.start - 1].in_template and tokens[span.start].in_template:
            joined[-1] = range(joined[-1].start, span.stop)
        else:
            joined.append(span)
    return joined


def stays_apart(before: Token, token: Token) -> bool:
    """Where a script has no spaces, nothing says which tokens make a word."""
    last, first = before.text[-1:], token.text[:1]
    if not last or not first:
        return False
    continues_character = token.part != "" and not token.part.startswith("1/")
    if continues_character or unicodedata.category(first).startswith("M"):
        return False
    return UNSPACED.search(last + first) is not None


def merge_weights(weights: Floats, query_spans: Spans, key_spans: Spans) -> Floats:
    """Sum over a key word's tokens and average over a query word's, so rows still sum to 1."""
    by_key = np.add.reduceat(weights, [span.start for span in key_spans], axis=-1)
    totals = np.add.reduceat(by_key, [span.start for span in query_spans], axis=-2)
    sizes = np.array([[len(span)] for span in query_spans], dtype=np.float32)
    return (totals / sizes).astype(np.float32)
