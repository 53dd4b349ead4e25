"""The tokens whose embeddings point most nearly the same way as a given one's."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from headscope.model.config import Side
from headscope.model.text_model import TextModel
from headscope.model.tokens.tokenizer import AnyTokenizer, Token, Tokens

Neighbours = list[list[tuple[Token, float]]]  # for each token, the nearest first, with its cosine
_LOOKED_AT = 40


def embedding_of(loaded: TextModel, side: Side) -> Tensor:
    return (loaded.model.embedding if side == "encoder" else loaded.model.target_embedding).weight


def tokenizer_of(loaded: TextModel, side: Side) -> AnyTokenizer:
    return loaded.source_tokenizer if side == "encoder" else loaded.target_tokenizer


@torch.inference_mode()
def nearest_words(
    loaded: TextModel,
    side: Side,
    tokens: Tokens,
    count: int = 3,
    among: Sequence[int] | None = None,  # ids; by default, the whole vocabulary
    whole_words: bool = False,  # in the vocabulary, only letters that can begin a word
) -> Neighbours:
    """Other spellings of the same word, as with a capital or no space, would fill every list."""
    table, tokenizer = embedding_of(loaded, side), tokenizer_of(loaded, side)
    ids, lengths = [token.id for token in tokens], table.norm(dim=1).clamp(min=1e-30)
    cosines = table[ids] @ table.T / lengths / lengths[ids, None]
    if among is not None:
        is_allowed = torch.isin(torch.arange(len(table)), torch.tensor(among))
        cosines[:, ~is_allowed] = -math.inf
    best = cosines.topk(min(_LOOKED_AT, len(table if among is None else among)))
    found: Neighbours = []
    for token, numbers, values in zip(
        tokens, best.indices.tolist(), best.values.tolist(), strict=True
    ):
        words: dict[str, tuple[Token, float]] = {}
        for other, cosine in zip(map(tokenizer.token, numbers), values, strict=True):
            is_other = other.id != token.id and other.text.casefold() != token.text.casefold()
            if whole_words and among is None and not (other.starts_word and other.text.isalpha()):
                continue
            if is_other and other.role == "text" and other.text and not other.part:
                words.setdefault(other.text.casefold(), (other, cosine))
        found.append([*words.values()][:count])
    return found
