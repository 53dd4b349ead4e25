"""What a feed-forward unit detects: the words of many sentences that fire it most."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from headscope.model.ablation.rescoring import affordable_rows
from headscope.model.analysis.units import Example, Unit
from headscope.model.attention import KVCache
from headscope.model.config import Side
from headscope.model.decoding import length_cap, next_token_logits, until_end
from headscope.model.errors import InputError
from headscope.model.text_model import TextModel, ids_of
from headscope.model.tokens.tokenizer import Tokens
from headscope.model.trace import Floats, StackTrace
from headscope.model.transformer import Transformer

KEPT = 5  # different words for each unit
_OPERATIONS = 4e9  # in one batch, which bounds both its time and its memory
_FEWEST_ROWS, _MOST_ROWS = 24, 100
_LONGER_TRANSLATION = 8  # tokens more than its source, after which one is cut


@dataclass(frozen=True, eq=False)
class UnitExamples:
    """A gated unit fires either way, so its negative side is kept too, after all the positive."""

    sentences: int = 0
    tokens: tuple[tuple[Tokens, int], ...] = ()  # every token read: its sentence and its position
    # For each layer, (rank, unit): the strongest activations, and their indices in `tokens`.
    strengths: list[Floats] = field(default_factory=list)
    indices: list[Floats] = field(default_factory=list)

    def of(self, unit: Unit) -> list[Example]:
        """The strongest first. There are fewer if fewer words fire the unit at all."""
        if not self.tokens:
            return []
        strengths, indices = self.strengths[unit.layer], self.indices[unit.layer]
        column, sign = unit.number, 1
        if unit.is_negative:
            column, sign = column + strengths.shape[1] // 2, -1
        return [
            Example(*self.tokens[int(index)], sign * float(strength))
            for strength, index in zip(strengths[:, column], indices[:, column], strict=True)
            if strength > 0
        ]


def batches_of_sentences(
    loaded: TextModel, texts: Sequence[str], task: str = ""
) -> list[list[Tokens]]:
    """Those of like length together, so that little is padding."""
    sentences = []
    for text in texts:
        with suppress(InputError):  # too long for a model with very few positions
            sentences.append(loaded.read(text, task))
    sentences.sort(key=len)
    tokens = max(map(len, sentences), default=1)
    size = min(max(affordable_rows(loaded.model, tokens, _OPERATIONS), _FEWEST_ROWS), _MOST_ROWS)
    return [sentences[first : first + size] for first in range(0, len(sentences), size)]


@torch.inference_mode()
def with_batch(
    found: UnitExamples, loaded: TextModel, side: Side, batch: list[Tokens]
) -> UnitExamples:
    """Runs more sentences, and keeps the best of the old examples and the new."""
    sentences, run = _run(loaded, side, batch)
    tokens = found.tokens + tuple((each, at) for each in sentences for at in range(len(each)))
    spellings = [sentence[at].text.casefold() for sentence, at in tokens]
    words = np.unique(spellings, return_inverse=True)[1].astype(np.int32)
    new = np.arange(len(found.tokens), len(tokens), dtype=np.int32)[:, None]
    is_token = ~_padded(sentences)[1]

    more = UnitExamples(found.sentences + len(batch), tokens)
    for layer, record in enumerate(run.layers):
        strengths = record.feed_forward.activated[is_token].numpy()  # (token, unit)
        if loaded.model.config.design.gated:
            strengths = np.hstack([strengths, -strengths])
        indices = np.broadcast_to(new, strengths.shape)
        if found.tokens:
            strengths = np.vstack([found.strengths[layer], strengths])
            indices = np.vstack([found.indices[layer], indices])
        best, rows = _strongest_words(strengths, words[indices])
        more.strengths.append(best)
        more.indices.append(np.take_along_axis(indices, rows, axis=0))
    return more


def _strongest_words(strengths: Floats, words: Floats) -> tuple[Floats, Floats]:
    """(rank, unit): each column's largest values and their rows, with no word taken twice."""
    left, words = strengths.T.copy(), words.T.copy()  # a unit's row is quicker to search
    units, best, rows = np.arange(len(left)), [], []
    for _ in range(KEPT):
        rows.append(left.argmax(1))
        best.append(left[units, rows[-1]])
        left[words == words[units, rows[-1], None]] = 0
    return np.stack(best), np.stack(rows)


def _run(
    loaded: TextModel, side: Side, batch: list[Tokens]
) -> tuple[list[Tokens], StackTrace[Tensor]]:
    """What that stack reads, and its pass. A translator's decoder reads its own translations."""
    model = loaded.model
    ids, is_padding = _padded(batch)
    if not model.config.encoder:  # padding comes last, where the mask hides it
        return batch, model.decode(ids, None)
    padding = is_padding[:, None, None, :]
    encoder = model.encode(ids, padding)
    if side == "encoder":
        return batch, encoder
    targets = [*map(loaded.written, _translations(model, encoder.output, padding))]
    return targets, model.decode(_padded(targets)[0], encoder.output, padding)


def _translations(model: Transformer, memory: Tensor, padding: Tensor) -> list[list[int]]:
    """Greedily, all at once. Each has its start token, but not its last, which is never read."""
    rows, length = memory.shape[:2]
    ends, cache = model.config.end_ids, KVCache()
    ids = torch.full((rows, 1), model.config.start_id)
    for _ in range(min(length + _LONGER_TRANSLATION, length_cap(model, length))):
        output = model.decode(ids[:, -1:], memory, padding, cache).output
        ids = torch.cat([ids, next_token_logits(model, output).argmax(-1)], dim=1)
        if torch.isin(ids[:, 1:], torch.tensor(ends)).any(1).all():
            break
    return [[start, *until_end(written, *ends)[:-1]] for start, *written in ids.tolist()]


def _padded(sentences: list[Tokens]) -> tuple[Tensor, Tensor]:
    """(sentence, position): the ids, and where they are only filler."""
    ids = pad_sequence([ids_of(each)[0] for each in sentences], batch_first=True, padding_value=-1)
    return ids.clamp(min=0), ids < 0
