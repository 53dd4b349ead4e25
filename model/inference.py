"""An encoder and a decoder: a sentence and its translation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch

from headscope.model.beam_search import beam_search
from headscope.model.config import MAX_TOKENS
from headscope.model.decoding import decode, length_cap
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.sampling import Sampling
from headscope.model.text_model import TextModel, ids_of
from headscope.model.tokens.text import clean_target, clean_text, spelled_with
from headscope.model.tokens.tokenizer import AnyTokenizer, Tokens, detokenize
from headscope.model.trace import Call, Search, Trace

FREE_PROMPT = "free"
_MAX_CHARACTERS = 16 * MAX_TOKENS  # no piece is longer than 16, so more needs no tokenizing


@dataclass(frozen=True)
class Translator(TextModel):
    @torch.inference_mode()
    def translate(self, text: str, beams: int = 1, task: str = "") -> Tokens:
        """The translation lacks the end token if it stopped at the length cap."""
        source = self.read(text, task)
        if beams > 1:
            return self.search(source, beams).finished[0].tokens
        memory = self.model.encode(ids_of(source)).output
        return self.written(decode(self.model, memory, self._cap(source)))

    @torch.inference_mode()
    def generate(
        self,
        text: str,
        tokens: int | None = None,
        sampling: Sampling | None = None,
        task: str = "",
        *,
        chat: bool = False,
    ) -> str:
        self._refuse_chat(chat)
        source = self.read(text, task)
        memory, cap = self.model.encode(ids_of(source)).output, self._cap(source, tokens)
        return detokenize(self.written(decode(self.model, memory, cap, sampling=sampling)))

    @torch.inference_mode()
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
        self._refuse_chat(chat)
        interventions.check(self.model.config)
        source = interventions.reordered(self.read(text, task))
        call = Call(text, target or "", task, (*forced,), sampling, tokens)
        target = clean_target(self._bounded(target or "", "target"))
        target = spelled_with(self.target_tokenizer.vocabulary, target)
        start = self.written([self.model.config.start_id])
        if target:
            given = self._tokenize(target, self.target_tokenizer, "target")
            return self.trace(source, start + given, interventions, given=True, call=call)
        encoder = self.model.encode(ids_of(source), changes=interventions)
        cap = self._cap(source, tokens)
        ids = decode(self.model, encoder.output, cap, forced, interventions, sampling=sampling)
        written = start + self.written(ids)
        return self.trace(
            source, written, interventions, encoder=encoder, sampling=sampling, call=call
        )

    @torch.inference_mode()
    def search(self, source: Tokens, beams: int, changes: Interventions = UNCHANGED) -> Search:
        changes.check(self.model.config)
        memory = self.model.encode(ids_of(source), None, changes).output
        return beam_search(self.model, memory, self._cap(source), beams, self.written, changes)

    def search_from(self, trace: Trace, beams: int) -> Search:
        return self.search(trace.source, beams, trace.interventions)

    def clean(self, text: str, target: str) -> tuple[str, str]:
        return clean_text(text), clean_target(target)

    def read(self, text: str, task: str = "") -> Tokens:
        """A prefix typed by hand wins over the task's."""
        self._check_task(task)
        text = clean_text(self._bounded(text, "source"))
        typed = [prefix for prefix in self.tasks.values() if prefix and text.startswith(prefix)]
        if typed:
            prefix, text = typed[0], text.removeprefix(typed[0]).lstrip()
        else:
            prefix = self.tasks[task] if task else next(iter(self.tasks.values()), "")
        return self._tokenize(text, self.source_tokenizer, "source", self._prefix(prefix))

    def _prefix(self, prefix: str) -> Tokens:
        tokenizer = self.source_tokenizer
        is_tag = prefix in tokenizer.vocabulary  # a tag such as >>fra<< is one token
        whole = (tokenizer.token(tokenizer.vocabulary[prefix]),) if is_tag else ()
        tokens = whole or tokenizer.encode(prefix)[:-1]
        return tuple(replace(token, role="prefix") for token in tokens)

    def _tokenize(
        self, text: str, tokenizer: AnyTokenizer, side: str, prefix: Tokens = ()
    ) -> Tokens:
        tokens = tokenizer.encode(self._bounded(text, side, _MAX_CHARACTERS))
        return self._counted(prefix + tokens, side)

    def _cap(self, source: Tokens, tokens: int | None = None) -> int:
        return min(MAX_TOKENS, tokens or MAX_TOKENS, length_cap(self.model, len(source)))
