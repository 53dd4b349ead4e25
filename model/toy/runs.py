"""The training runs, and what is recorded of each on its way."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import takewhile

import torch

from headscope.model.interventions import Interventions
from headscope.model.recording import read_only
from headscope.model.toy import training
from headscope.model.toy.language import (
    END,
    LENGTHS,
    SHORT,
    START,
    VOCABULARY,
    Pair,
    training_batches,
    unseen,
)
from headscope.model.toy.models import Model, Recurrent, ToyTransformer
from headscope.model.toy.training import padded, shifted_right
from headscope.model.trace import Floats

MODELS: dict[str, Callable[[int], Model]] = {
    "plain": ToyTransformer,
    "mask": partial(ToyTransformer, changes=Interventions(no_mask=True)),
    "positions": partial(ToyTransformer, changes=Interventions(no_encoder_positions=True)),
    "residual": partial(ToyTransformer, changes=Interventions(no_residual=True)),
    "recurrent": Recurrent,
}
_SEED = 1
_BETWEEN_FRAMES = 20  # steps
_PADDED_ROWS = 5


@dataclass(frozen=True)
class Frame:
    """The model after a step."""

    step: int
    written: dict[Pair, tuple[str, ...]]  # for every unseen sentence
    attention: dict[str, Floats]  # by kind, as the mean of the heads, given SHORT and its target

    def share_right(self, lengths: Sequence[int] = LENGTHS) -> float:
        pairs = [pair for pair in self.written if len(pair.source) in lengths]
        return sum(self.written[pair] == pair.target for pair in pairs) / len(pairs)


@dataclass(frozen=True)
class Padding:
    """The first batch's first sentences, and where the shortest one's tokens look on average."""

    sources: list[tuple[str, ...]]  # the shortest is last
    masked: Floats
    unmasked: Floats


class ToyTraining:
    """Trained a frame at a time. All runs of one seed meet the same batches."""

    def __init__(self, name: str, seed: int = _SEED) -> None:
        self.model = MODELS[name](seed)
        self.parameters = sum(each.numel() for each in self.model.parameters())
        self.losses: list[float] = []  # from step 0, whose learning rate is 0
        self.frames: list[Frame] = []
        self._optimiser = training.adam(self.model)
        self._batches = training_batches(training.BATCH_SIZE, seed)

    @property
    def share_done(self) -> float:
        return self.frames[-1].step / training.STEPS if self.frames else 0

    @torch.no_grad()
    def memory(self, pair: Pair) -> Floats:
        """All that the decoder is told of that source."""
        return read_only(self.model.encode(padded([pair.source])).memory[0])

    def advance(self) -> None:
        if self.share_done == 1:
            return
        last = min(len(self.frames) * _BETWEEN_FRAMES, training.STEPS)
        with torch.enable_grad():
            for step in range(len(self.losses), last + 1):
                batch = next(self._batches)
                self.losses.append(training.learn(self.model, self._optimiser, batch, step))
        written = dict(zip(unseen(), translate(self.model, unseen()), strict=True))
        self.frames.append(Frame(last, written, _attention(self.model)))


@torch.no_grad()
def translate(model: Model, pairs: Sequence[Pair]) -> list[tuple[str, ...]]:
    """Greedily, from the sources alone."""
    source = model.encode(padded(pair.source for pair in pairs))
    read = torch.full((len(pairs), 1), START)
    while read.size(1) <= max(LENGTHS) and not (read == END).any(1).all():
        logits = model.logits(read, source)[:, -1]
        logits[:, START] = -math.inf
        read = torch.cat([read, logits.argmax(1, keepdim=True)], dim=1)
    rows = (takewhile(lambda token: token != END, row) for row in read[:, 1:].tolist())
    return [tuple(VOCABULARY[token] for token in row) for row in rows]


@torch.no_grad()
def _attention(model: Model) -> dict[str, Floats]:
    if isinstance(model, Recurrent):
        return {}
    source, read = model.encode(padded([SHORT.source])), shifted_right(padded([SHORT.target]))
    [layer] = model.decode(read, source).layers
    records = {"decoder": layer.self_attention, "cross": layer.cross_attention}
    return {kind: read_only(each.weights[0].mean(0)) for kind, each in records.items() if each}


@cache
@torch.no_grad()
def padding() -> Padding:
    """In the encoder's self-attention, at step 0."""
    model, batch = ToyTransformer(_SEED).transformer, next(training_batches(_PADDED_ROWS, _SEED))
    sources = sorted((pair.source for pair in batch), key=len, reverse=True)
    ids, queries = padded(sources), len(sources[-1]) + 1
    runs = (model.encode(ids, mask) for mask in (model.padding_mask(ids), None))
    weights = (run.layers[0].self_attention.weights[-1, :, :queries] for run in runs)
    return Padding(sources, *(read_only(each.mean((0, 1))) for each in weights))
