"""Section 5.1: sentence pairs of like length, batched by their number of tokens."""

import random
from collections import Counter
from dataclasses import dataclass

import torch
from torch import Tensor

from headscope.model.errors import InputError
from headscope.model.tokens.text import spelled_with
from headscope.model.tokens.tokenizer import END, START, UNKNOWN, Tokenizer
from headscope.model.training.pairs import Pair
from headscope.model.training.recipe import Recipe
from headscope.model.training.speech_level import in_wanted_level

Example = tuple[list[int], list[int], int]  # source, target, and the decoder's first input
_SEGMENTATIONS = 6
_MOST_LISTED = 20  # characters


@dataclass(frozen=True)
class Batch:
    source: Tensor  # (batch, position), filled up with the start token
    target: Tensor
    start: Tensor  # (batch, 1), what the decoder reads before the target


def make_batches(
    pairs: list[Pair], tokenizer: Tokenizer, recipe: Recipe, rng: random.Random
) -> list[Batch]:
    examples = _encode(pairs, tokenizer, recipe, rng)
    if not examples:
        reasons = unusable(pairs, tokenizer, recipe.data.max_tokens)
        raise InputError(f"no training pair is left: {counted(reasons)}")
    rng.shuffle(examples)
    # Coarse bins waste a little padding, but give each batch a mix of lengths to end on.
    examples.sort(key=lambda example: (len(example[1]) // 2, len(example[0])))

    groups: list[list[Example]] = [[]]
    longest = 0
    for example in examples:
        length = max(len(example[0]), len(example[1]))
        longest = max(longest, length)
        if groups[-1] and longest * (len(groups[-1]) + 1) > recipe.training.batch_tokens:
            groups.append([])
            longest = length
        groups[-1].append(example)
    rng.shuffle(groups)

    filler = tokenizer.vocabulary[START]
    return [_batch(group, filler) for group in groups]


def counted(reasons: Counter[str]) -> str:
    return "; ".join(f"{count:,} {reason}" for reason, count in reasons.items() if count)


def unusable(pairs: list[Pair], tokenizer: Tokenizer, max_tokens: int) -> Counter[str]:
    """How many of the pairs no batch will hold, by reason."""
    too_long = with_unknown = 0
    unknown: Counter[str] = Counter()
    for source, target in pairs:
        tokens = tokenizer.encode(spelled_with(tokenizer.vocabulary, target))
        if characters := "".join(token.piece for token in tokens if token.role == "unknown"):
            with_unknown += 1
            unknown.update(characters)
        elif max(len(tokenizer.sentencepiece.encode(source)) + 1, len(tokens)) > max_tokens:
            too_long += 1
    listed = " ".join(character for character, _ in unknown.most_common(_MOST_LISTED))
    if len(unknown) > _MOST_LISTED:
        listed += " …"
    return Counter(
        {
            f"over data.max_tokens = {max_tokens}": too_long,
            f"with target characters that the vocabulary lacks ({listed})": with_unknown,
        }
    )


def _encode(
    pairs: list[Pair], tokenizer: Tokenizer, recipe: Recipe, rng: random.Random
) -> list[Example]:
    pieces = tokenizer.sentencepiece
    end, unknown = tokenizer.vocabulary[END], tokenizer.vocabulary[UNKNOWN]
    examples = []
    for source_text, target_text in pairs:
        if rng.random() < recipe.augmentation.subword_sampling:
            # Chosen here, since SentencePiece's own sampling cannot be replayed on resuming.
            source = rng.choice(pieces.nbest_encode_as_ids(source_text, _SEGMENTATIONS))
        else:
            source = pieces.encode(source_text)
        target = pieces.encode(spelled_with(tokenizer.vocabulary, target_text))
        if max(len(source), len(target)) < recipe.data.max_tokens and unknown not in target:
            # A row in another speech level starts the decoder with a token that it never starts
            # with in use. The model learns the row's words, and keeps its endings apart.
            other_level = recipe.data.one_speech_level and not in_wanted_level(target_text)
            start = end if other_level else tokenizer.vocabulary[START]
            examples.append(([*source, end], [*target, end], start))
    return examples


def _batch(examples: list[Example], filler: int) -> Batch:
    return Batch(
        source=_pad([source for source, _, _ in examples], filler),
        target=_pad([target for _, target, _ in examples], filler),
        start=torch.tensor([[start] for _, _, start in examples]),
    )


def _pad(rows: list[list[int]], filler: int) -> Tensor:
    width = max(map(len, rows))
    return torch.tensor([row + [filler] * (width - len(row)) for row in rows])
