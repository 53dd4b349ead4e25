"""Some words of a sentence, each among its nearest words, as points on a plane."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import torch

from headscope.model.ablation.neighbours import embedding_of, nearest_words
from headscope.model.analysis.projection import directions, distances, on_a_plane
from headscope.model.config import Side
from headscope.model.text_model import TextModel
from headscope.model.tokens.tokenizer import Token, Tokens
from headscope.model.trace import Floats

_GROUPS, _NEIGHBOURS = 4, 3
_LEAST_COSINE = 0.3  # the nearest of many words is often this near by chance
_MOST_TRIED = 7  # of the sentence's words
_LEAST_GAP = 0.25  # between two groups, as a share of the picture's width


@dataclass(frozen=True)
class WordMap:
    groups: list[Tokens]  # each is a word, and then its nearest words
    points: Floats  # (word, 2), in the order of the groups
    variance_kept: float


@torch.inference_mode()
def word_map(
    loaded: TextModel, side: Side, words: Tokens, spare: Tokens, among: Sequence[int] | None
) -> WordMap:
    """Of as many of the `words` as a plane can keep apart, earlier ones first; then `spare` ones.

    Neighbours come from the ids `among`, or else from the whole vocabulary. The projection is not
    told the groups: one that was could make any words look alike.
    """
    table = embedding_of(loaded, side)
    tried = (*words, *spare)
    nearest = nearest_words(loaded, side, tried, _NEIGHBOURS, among, whole_words=True)
    groups = [
        (word, *(other for other, cosine in near if cosine >= _LEAST_COSINE))
        for word, near in zip(tried, nearest, strict=True)
    ]
    own = sorted(groups[: len(words)], key=len, reverse=True)
    own = [group for group in own if len(group) > 1] or own[:1]  # a word alone shows little
    others = groups[len(words) :]

    def drawn(chosen: Sequence[Tokens]) -> WordMap:
        ids = [token.id for group in chosen for token in group]
        return WordMap([*chosen], *on_a_plane(directions(table[ids].float().numpy())))

    candidates = (drawn(chosen) for chosen in _choices(own[:_MOST_TRIED], others))
    return next(filter(_keeps_groups_apart, candidates))


def _choices(own: list[Tokens], spare: list[Tokens]) -> Iterator[tuple[Tokens, ...]]:
    """Groups that share no word, the most wanted first. The last choices have a single group."""
    for size in range(_GROUPS, 0, -1):
        for count in range(min(size, len(own)), 0 if own else -1, -1):
            for first in combinations(own, count):
                for rest in combinations(spare, size - count):
                    words = [_word(token) for group in (*first, *rest) for token in group]
                    if len({*words}) == len(words):
                        yield (*first, *rest)


def _word(token: Token) -> str:
    return token.text.casefold()


def _keeps_groups_apart(drawn: WordMap) -> bool:
    """A plane can put unrelated words on one spot, which would read as a likeness."""
    owners = np.repeat(np.arange(len(drawn.groups)), [*map(len, drawn.groups)])
    between = distances(drawn.points)
    return bool((between[owners[:, None] != owners] >= _LEAST_GAP * between.max()).all())
