"""After the paper: a decoder alone continues a prompt, and an encoder alone fills blanks."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import torch

from headscope.model.config import MAX_TOKENS, MOST_CONTINUED
from headscope.model.decoding import choose_token, decode, next_token_logits
from headscope.model.errors import InputError
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.sampling import Sampling
from headscope.model.text_model import TextModel, ids_of, segments_of
from headscope.model.tokens.chat_template import Conversation, TemplateError
from headscope.model.tokens.published import PublishedTokenizer
from headscope.model.tokens.text import clean_prompt
from headscope.model.tokens.tokenizer import Token, Tokens, detokenize, spelled
from headscope.model.trace import Call, Trace

_GENERATED = 20  # tokens, unless more or fewer are asked for
_NO_SPACE_BEFORE = tuple(".,;:!?)'’\n")


@dataclass(frozen=True)
class _OneStack(TextModel):
    source_tokenizer: PublishedTokenizer

    def clean(self, text: str, target: str) -> tuple[str, str]:
        return clean_prompt(text), clean_prompt(target)

    def read(self, text: str, task: str = "", second: str = "") -> Tokens:
        self._check_task(task)
        text, second = self.clean(self._bounded(text, "source"), self._bounded(second, "target"))
        if not text.strip():
            raise self._refusal("empty")
        side = "target" if second and self.read(text) else "source"
        return self._counted(self.source_tokenizer.encode(text, second), side)


@dataclass(frozen=True)
class Continuer(_OneStack):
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
        """By default the answer is one token, so the decoder reads exactly the prompt.

        In a chat, by default it goes on to its end token, as far as a Trace has room.
        """
        interventions.check(self.model.config)
        self._check_task(task)
        prompt = interventions.reordered(self.read_chat(text) if chat else self.read(text))
        given = (self._own_answer if chat else self._own_continuation)(text, target or "")
        wanted = tokens or (MOST_CONTINUED if chat else 1)
        cap = min(max(wanted, len(forced)), self._room(prompt, MAX_TOKENS + MOST_CONTINUED))
        # The recorded pass can choose the last token itself, so for one token it is the only pass.
        is_last_open = not (given or interventions.no_mask) and len(forced) < cap
        if is_last_open:
            cap -= 1
        written = given or self._continued(prompt, cap, sampling, forced, interventions)
        whole, decoder, logits = prompt + written, None, None
        if is_last_open and not any(token.id in self.model.config.end_ids for token in written):
            decoder = self.model.decode(ids_of(whole), None, changes=interventions)
            logits = next_token_logits(self.model, decoder.output[0])
            last = choose_token(logits[-1], sampling, len(written))
            whole = prompt + self.written([*(token.id for token in whole), last])[len(prompt) :]
        return self.trace(
            (),
            whole,
            interventions,
            decoder=decoder,
            logits=logits,
            prompt_length=len(prompt),
            given=bool(given),
            sampling=sampling,
            call=Call(text, target or "", task, (*forced,), sampling, tokens, chat),
        )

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
        """With the prompt before it, except in a chat."""
        if chat:
            return detokenize(self.answer(text, tokens, sampling, task))
        continued = self._untraced(self.read(text, task), tokens, _GENERATED, sampling)
        return clean_prompt(text) + spelled(continued)

    @torch.inference_mode()
    def answer(
        self,
        question: str,
        tokens: int | None = None,
        sampling: Sampling | None = None,
        task: str = "",
    ) -> Tokens:
        """In a chat. It was cut unless its last token is an end token."""
        self._check_task(task)
        return self._untraced(self.read_chat(question), tokens, MOST_CONTINUED, sampling)

    @property
    def can_chat(self) -> bool:
        return self.source_tokenizer.chat_template is not None

    def read_chat(self, question: str) -> Tokens:
        return self._chat_tokens(self._conversation(question))

    def _conversation(self, question: str) -> Conversation:
        if not (template := self.source_tokenizer.chat_template):
            raise InputError("no_chat", name=self.name)
        question = clean_prompt(self._bounded(question, "source"))
        if not question.strip():
            raise self._refusal("empty")
        if len(self.source_tokenizer.encode(question)) > self.limit:
            raise InputError("too_long_chat", limit=self.limit)
        try:
            return template.around(question)
        except TemplateError as error:
            raise InputError("broken_chat", name=self.name, detail=str(error)) from error

    def _chat_tokens(self, conversation: Conversation) -> Tokens:
        tokens = self.source_tokenizer.encode_chat(conversation)
        if len(tokens) > self.limit:
            raise InputError("too_long_chat", limit=self.limit)
        return tokens

    def _own_answer(self, question: str, target: str) -> Tokens:
        if not (target := clean_prompt(self._bounded(target, "target"))):
            return ()
        asked = self._conversation(question)
        prompt, whole = self._chat_tokens(asked), self._chat_tokens(asked.answered(target))
        if whole[: len(prompt)] == prompt:
            return whole[len(prompt) :]
        # Its first characters have joined the template's last in one token.
        alone = self._chat_tokens(Conversation("", ()).answered(target))
        return self._counted(prompt + alone, "target")[len(prompt) :]

    def _untraced(
        self, prompt: Tokens, tokens: int | None, usual: int, sampling: Sampling | None
    ) -> Tokens:
        room = self._room(prompt, self.model.config.max_positions)
        if tokens and tokens > room:
            raise InputError("too_many_tokens", name=self.name, limit=room)
        return self._continued(prompt, tokens or min(usual, room), sampling)

    def _room(self, prompt: Tokens, positions: int) -> int:
        """The last token that is written is never read, so it needs no position."""
        return min(positions, self.model.config.max_positions) - len(prompt) + 1

    def _continued(
        self,
        prompt: Tokens,
        cap: int,
        sampling: Sampling | None,
        forced: Sequence[int] = (),
        changes: Interventions = UNCHANGED,
    ) -> Tokens:
        read = [token.id for token in prompt]
        ids = decode(self.model, None, cap, forced, changes, read, sampling)
        return self.written(read + ids)[len(read) :]

    def _own_continuation(self, text: str, target: str) -> Tokens:
        text, target = self.clean(text, self._bounded(target, "target"))
        if not target:
            return ()
        if not (target.startswith(_NO_SPACE_BEFORE) or text.endswith("\n")):
            target = f" {target}"
        # Read alone, it would be given a leading space by some tokenizers.
        encode = partial(self.source_tokenizer.encode, framed=False)
        before, whole = encode(text), encode(text + target)
        tokens = whole[len(before) :] if whole[: len(before)] == before else encode(target)
        prompt = self.read(text)
        return self._counted(prompt + tokens, "target")[len(prompt) :]


@dataclass(frozen=True)
class Filler(_OneStack):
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
        """`target` is the second sentence of a pair. Each blank is filled as if it were alone."""
        self._refuse_chat(chat)
        interventions.check(self.model.config)
        source = self.read(text, task, target or "")
        if interventions.shuffle is not None:
            source = tuple(map(self._set_apart, interventions.reordered(source)))
        encoder = self.model.encode(ids_of(source), None, interventions, segments_of(source))
        call = Call(text, target or "", task, (*forced,), sampling, tokens)
        trace = self.trace(source, (), interventions, encoder=encoder, call=call)
        if not trace.blanks or self.model.config.design.output == "none":
            return trace
        logits = self.model.logits(encoder.output[0, list(trace.blanks)])
        ids = [choose_token(row, sampling, step) for step, row in enumerate(logits)]
        answer = tuple(map(self.target_tokenizer.token, [*forced, *ids[len(forced) :]][: len(ids)]))
        return replace(trace, predictions=self.predictions(logits, answer, sampling))

    def generate(
        self,
        text: str,
        tokens: int | None = None,
        sampling: Sampling | None = None,
        task: str = "",
        *,
        chat: bool = False,
    ) -> str:
        """The text as it was typed, with its blanks filled."""
        self._refuse_chat(chat)
        if self.model.config.design.output == "none":
            raise InputError("no_output", name=self.name)
        trace, blank = self.run(text, task=task, sampling=sampling), self.source_tokenizer.blank
        if not trace.blanks:
            raise InputError("no_blank", name=self.name, blank=blank)
        whole, *rest = self.source_tokenizer.with_own_blanks(clean_prompt(text)).split(blank)
        for filler, after in zip(trace.predicted_tokens, rest, strict=False):
            is_apart = filler.starts_word or filler.is_special  # as in `filled`
            whole = (
                (whole if is_apart else whole.rstrip(" ")) + (filler.text or filler.piece) + after
            )
        return whole

    def _set_apart(self, token: Token) -> Token:
        """Moved from where it was typed, a piece that begins a word needs a space before it."""
        if token.starts_word or not self.source_tokenizer.token(token.id).starts_word:
            return token
        return replace(token, adds=f" {token.spelling}")
