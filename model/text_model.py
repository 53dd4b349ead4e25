"""What every opened model does: text in, Trace out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import Tensor

from headscope.model.beam_search import beam_search
from headscope.model.config import MAX_TOKENS, MOST_CONTINUED
from headscope.model.decoding import next_token_logits
from headscope.model.errors import InputError
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.recording import read_only, recorded
from headscope.model.sampling import Sampling
from headscope.model.size import Size, size_of
from headscope.model.tokens.text import MOST_CHARACTERS
from headscope.model.tokens.tokenizer import AnyTokenizer, Token, Tokens
from headscope.model.trace import Call, Prediction, Search, StackTrace, Trace
from headscope.model.transformer import Transformer

_FEW_CANDIDATES, _MANY_CANDIDATES = 5, 10
_CHARACTER_BYTES = 4  # so this many tokens decide how the last of them is spelled


def ids_of(tokens: Tokens) -> Tensor:
    """A batch of one sentence."""
    return torch.tensor([[token.id for token in tokens]])


def segments_of(tokens: Tokens) -> Tensor:
    return torch.tensor([[token.segment for token in tokens]])


@dataclass(frozen=True)
class TextModel(ABC):
    name: str
    model: Transformer
    source_tokenizer: AnyTokenizer
    target_tokenizer: AnyTokenizer
    source_language: str = ""  # an ISO 639 code, or empty where the checkpoint does not say
    target_language: str = ""
    longest_trained: int | None = None  # tokens in the longest training sentence, if known
    # What each task puts before the source, for a model that has several. The first is the default.
    tasks: Mapping[str, str] = field(default_factory=dict)

    @abstractmethod
    def clean(self, text: str, target: str) -> tuple[str, str]:
        """Both as `run` would read them."""

    @abstractmethod
    def read(self, text: str, task: str = "") -> Tokens:
        """The tokens of the text. It is refused here if it is empty or too long."""

    @abstractmethod
    def run(
        self,
        text: str,
        target: str | None = None,
        interventions: Interventions = UNCHANGED,
        *,
        task: str = "",
        forced: Sequence[int] = (),
        sampling: Sampling | None = None,
        tokens: int | None = None,
        chat: bool = False,
    ) -> Trace:
        """Answer `text`, or read the `target` given for it, and keep every step.

        The answer begins with the `forced` token ids, and has at most this many `tokens`.
        In a `chat`, the text is a question, which goes into the model's chat template.
        """

    @abstractmethod
    def generate(
        self,
        text: str,
        tokens: int | None = None,
        sampling: Sampling | None = None,
        task: str = "",
        *,
        chat: bool = False,
    ) -> str:
        """The answer alone, with no Trace."""

    @property
    def can_chat(self) -> bool:
        return False

    def read_chat(self, question: str) -> Tokens:
        """The tokens of the model's chat template, with the question's among them."""
        raise InputError("no_chat", name=self.name)

    def translate(self, text: str, beams: int = 1, task: str = "") -> Tokens:
        raise InputError("no_translator", name=self.name)

    def search_from(self, trace: Trace, beams: int) -> Search:
        """For as many tokens as the run has, from its prompt."""
        with torch.inference_mode():
            prompt, cap = [token.id for token in trace.typed], len(trace.answer)
            changes = trace.interventions
            return beam_search(self.model, None, cap, beams, self.written, changes, prompt)

    def written(self, ids: Sequence[int]) -> Tokens:
        return self.target_tokenizer.tokens(ids)

    @torch.inference_mode()
    def trace(
        self,
        source: Tokens,
        target: Tokens,
        changes: Interventions = UNCHANGED,
        *,
        encoder: StackTrace[Tensor] | None = None,
        decoder: StackTrace[Tensor] | None = None,
        logits: Tensor | None = None,
        prompt_length: int = 1,
        given: bool = False,
        sampling: Sampling | None = None,
        call: Call | None = None,
    ) -> Trace:
        """One recorded pass. `target` is all that the decoder reads, and one token more.

        Thanks to the mask, that pass repeats every decoding step. A stack's pass or `logits` that
        are given are not computed again.
        """
        model, predictions = self.model, tuple[Prediction, ...]()
        if source and not encoder:
            encoder = model.encode(ids_of(source), None, changes, segments_of(source))
        if target:
            memory = encoder.output if encoder else None
            decoder = decoder or model.decode(ids_of(target[:-1]), memory, changes=changes)
            if logits is None:
                logits = next_token_logits(model, decoder.output[0])
            predictions = self.predictions(logits, target, sampling, prompt_length - 1)
        table = (model.encoder if source else model.decoder).position_table
        if model.config.design.positions == "rotary":  # all zero, and may have a million rows
            table = table[: MAX_TOKENS + MOST_CONTINUED]
        return Trace(
            model=self.name,
            config=model.config,
            interventions=changes,
            encoder=recorded(model.encoder, encoder, source) if encoder else None,
            decoder=recorded(model.decoder, decoder, target[:-1], source) if decoder else None,
            predictions=predictions,
            position_table=read_only(table),
            target_given=given,
            prompt_length=prompt_length,
            call=call,
            can_chat=self.can_chat,
        )

    def predictions(
        self, logits: Tensor, tokens: Tokens, sampling: Sampling | None, drawn_from: int = 0
    ) -> tuple[Prediction, ...]:
        """One for each row of `logits`. The last of the `tokens` are those that they led to."""
        is_open = sampling or self.model.config.purpose != "translate"
        count = min(_MANY_CANDIDATES if is_open else _FEW_CANDIDATES, logits.size(-1))
        logs, found = torch.log_softmax(logits, dim=-1), []
        for step, ids in enumerate(logs.topk(count).indices.tolist()):
            at, row = len(tokens) - len(logs) + step, logs[step].numpy()
            token, chances = tokens[at], tuple[float, ...]()
            if sampling and step >= drawn_from:
                ids = ids if token.id in ids else [*ids[:-1], token.id]
                chances = tuple(sampling.chances(row)[ids].tolist())
            before = tokens[:at] if self.model.config.decoder else ()
            options = (token if n == token.id else self.following(before, n) for n in ids)
            candidates = zip(options, logs[step, ids].exp().tolist(), strict=True)
            scores = tuple(logits[step, ids].tolist())
            found.append(Prediction(token, float(row[token.id]), (*candidates,), chances, scores))
        return tuple(found)

    def following(self, before: Tokens, number: int) -> Token:
        """That token, as it is spelled after these."""
        token = self.target_tokenizer.token(number)
        if not token.part:
            return token
        return self.written([*(each.id for each in before[1 - _CHARACTER_BYTES :]), number])[-1]

    @cached_property
    def size(self) -> Size:
        return size_of(self.model)

    @property
    def limit(self) -> int:
        """Of the tokens in a text."""
        return min(MAX_TOKENS, self.model.config.max_positions)

    def _refuse_chat(self, chat: bool) -> None:
        if chat:
            raise InputError("no_chat", name=self.name)

    def _check_task(self, task: str) -> None:
        if task and task not in self.tasks:
            raise InputError("task", name=self.name, task=task, tasks=", ".join(self.tasks) or "-")

    def _bounded(self, text: str, side: str, most: int = MOST_CHARACTERS) -> str:
        if len(text) > most:
            raise self._refusal(f"too_long_{side}", limit=self.limit)
        return text

    def _counted(self, tokens: Tokens, side: str) -> Tokens:
        if len(tokens) > self.limit:
            raise self._refusal(f"too_long_{side}", limit=self.limit)
        if all(token.is_special or token.role == "prefix" for token in tokens):
            raise self._refusal("empty")
        return tokens

    def _refusal(self, cause: str, **details: object) -> InputError:
        return InputError(cause, one_stack=self.model.config.purpose != "translate", **details)
