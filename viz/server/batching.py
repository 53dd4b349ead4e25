"""Texts that wait for the same model are decoded in one batch, then traced one by one.

A decoding step costs far less for a batch than for each of its texts in turn. But a batch rounds
differently, which can change a token. So its result is only a guess, which is kept as far as the
text's own traced pass prefers each token.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from headscope.model.attention import Context, KVCache, MultiHeadAttention, causal_mask
from headscope.model.decoding import length_cap, next_token_logits, until_end
from headscope.model.text_model import TextModel, ids_of
from headscope.model.tokens.tokenizer import Tokens
from headscope.model.trace import Trace
from headscope.model.transformer import Transformer

Guess = list[int]  # the ids that an answer probably begins with
_LARGEST_BATCH = 32
_STRAGGLERS = 1 / 8  # of a batch; so few are quicker to finish one by one
_TOKENS_A_PASS = 256  # a pass keeps all that it computes: 0.7 MB a token in GPT-2


class _TranslationCache(KVCache):
    def source(self, attention: MultiHeadAttention, memory: Tensor) -> Context:
        """Laid out by head once, or every step would copy them."""
        made = super().source(attention, memory)
        if not made.keys.is_contiguous():
            made = Context(made.input, made.keys.contiguous(), made.values.contiguous())
            self._source[attention] = made
        return made


class _LeftPaddedCache(KVCache):
    """For prompts that are padded on the left, so that they all end in the same column."""

    def __init__(self, padding: Sequence[int]) -> None:
        super().__init__()
        self._starts = torch.tensor(padding)[:, None]  # (batch, 1): each prompt's first column

    def positions(self, end: int) -> Tensor:
        return (torch.arange(self.length, end) - self._starts).clamp(min=0)

    def mask(self, end: int, device: torch.device) -> Tensor:
        """Padding still sees itself, since a softmax over nothing is not a number."""
        is_padding = (torch.arange(end) < self._starts)[:, None, None, :]
        is_another = ~torch.eye(end, dtype=torch.bool)
        return (causal_mask(end, device) | (is_padding & is_another))[..., self.length :, :]


@torch.inference_mode()
def guess_translations(model: Transformer, sources: Sequence[Tokens]) -> list[Guess]:
    rows = [ids_of(source)[0] for source in sources]
    ids = pad_sequence(rows, batch_first=True, padding_value=model.config.start_id)
    padding = model.padding_mask(ids)
    memory = model.encode(ids, padding).output
    steps = min(2 * ids.size(1), length_cap(model, ids.size(1)))
    starts = torch.full((len(sources), 1), model.config.start_id)
    return _decode(model, starts, steps, _TranslationCache(), memory, padding)


@torch.inference_mode()
def guess_continuations(model: Transformer, prompts: Sequence[Tokens], tokens: int) -> list[Guess]:
    """All but the last of that many tokens, which the traced pass chooses."""
    longest, filler = max(map(len, prompts)), model.config.filler_id
    padding = [longest - len(prompt) for prompt in prompts]
    rows = [[filler] * (longest - len(prompt)) + [each.id for each in prompt] for prompt in prompts]
    width = max(1, _TOKENS_A_PASS // len(prompts))
    *earlier, last = torch.split(torch.tensor(rows), width, dim=1)
    cache = _LeftPaddedCache(padding)
    for columns in earlier:
        model.decode(columns, None, cache=cache)
    return _decode(model, last, min(tokens - 1, model.config.max_positions - longest), cache)


def _decode(
    model: Transformer,
    unread: Tensor,
    steps: int,
    cache: KVCache,
    memory: Tensor | None = None,
    padding: Tensor | None = None,
) -> list[Guess]:
    """Greedy decoding of a batch. The few answers that would hold it up are only begun."""
    ends, written = model.config.end_ids, unread[:, :0]
    for _ in range(steps):
        output = model.decode(unread, memory, padding, cache).output
        unread = next_token_logits(model, output[:, -1]).argmax(-1, keepdim=True)
        written = torch.cat([written, unread], dim=1)
        unfinished = ~torch.isin(written, torch.tensor(ends)).any(1)
        if unfinished.sum() <= _STRAGGLERS * len(written):
            break
    return [until_end(row, *ends) for row in written.tolist()]


def run_guessed(
    loaded: TextModel, text: str, task: str, guess: Guess, tokens: int | None = None
) -> Trace:
    """A right guess saves time, and a wrong one changes nothing."""
    run = partial(loaded.run, text, task=task, tokens=tokens)
    trace = run(forced=guess)
    for at, prediction in enumerate(trace.answer[: len(guess)]):
        if prediction.candidates[0][0] != prediction.token:
            trace = run(forced=guess[:at])
            break
    return replace(trace, call=trace.call and replace(trace.call, forced=()))


@dataclass(eq=False)
class _Text:
    tokens: Tokens
    guess: Guess = field(default_factory=list)
    guessed: threading.Event | None = None  # that of its batch, once it has one


class Batcher:
    """Collects the texts that wait in a queue, and can share a batch."""

    def __init__(self) -> None:
        self._texts: list[_Text] = []
        self._choosing = threading.Lock()

    @contextmanager
    def waiting(
        self, tokens: Tokens, guess_all: Callable[[list[Tokens]], list[Guess]]
    ) -> Iterator[Callable[[], Guess]]:
        """Call the result when the text's turn comes. One that waited alone gets no guess."""
        text = _Text(tokens)
        self._texts.append(text)
        try:
            yield partial(self._guess, text, guess_all)
        finally:
            self._texts.remove(text)

    def _guess(self, own: _Text, guess_all: Callable[[list[Tokens]], list[Guess]]) -> Guess:
        """While another thread decodes this text's batch, this one decodes the next batch."""
        if own.guessed and own.guessed.is_set():
            return own.guess
        guessed = threading.Event()
        with self._choosing:
            free = [each for each in self._texts.copy() if not each.guessed]
            batch = sorted(free, key=lambda each: each is not own)[:_LARGEST_BATCH]
            if len(batch) == 1 and own not in batch:
                batch = []  # others may yet join that one
            for each in batch:
                each.guessed = guessed
        try:
            if len(batch) > 1:
                guesses = guess_all([each.tokens for each in batch])
                for each, guess in zip(batch, guesses, strict=True):
                    each.guess = guess
        finally:
            guessed.set()
        (own.guessed or guessed).wait()
        return own.guess
