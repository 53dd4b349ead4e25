"""The tokenizers that published models come with, which the `tokenizers` library runs."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import groupby
from uuid import uuid4

import tokenizers

from headscope.model.tokens.bytewise import byte_level, labelled, with_byte_fallback
from headscope.model.tokens.chat_template import ChatTemplate, Conversation
from headscope.model.tokens.tokenizer import Role, Token, Tokens, spelled

Spans = Sequence[tuple[int, int]]  # where in the text each token was found
Row = tuple[int, tuple[int, int]]  # a token's id and its span

ANY_BLANK = re.compile(r"\[mask\]|<mask>", re.IGNORECASE)
_MOST_LETTERS = 4  # that Unicode takes one character apart into


class PublishedTokenizer(ABC):
    """The library gives the ids. What is left is to say what each stands for."""

    def __init__(
        self,
        library: tokenizers.Tokenizer,
        roles: Mapping[int, Role],
        blank: str = "",
        has_segments: bool = False,
        chat_template: ChatTemplate | None = None,
    ) -> None:
        self.chat_template = chat_template
        self.blank = blank  # the mask token as it is typed; empty if there is none
        self._library, self._roles, self._has_segments = library, roles, has_segments
        self._added = library.get_added_tokens_decoder().keys()

    @cached_property
    def vocabulary(self) -> Mapping[str, int]:
        return dict(self._library.get_vocab())

    def with_own_blanks(self, text: str) -> str:
        """So that one sentence can be put to BERT and to RoBERTa."""
        return ANY_BLANK.sub(lambda _: self.blank, text) if self.blank else text

    def encode(self, text: str, second: str = "", framed: bool = True) -> Tokens:
        """Of a sentence or a pair; if `framed`, with the tokens that the model puts around them."""
        texts = self.with_own_blanks(text), self.with_own_blanks(second)
        found = self._library.encode(texts[0], texts[1] or None, add_special_tokens=framed)
        rows = zip(found.ids, found.offsets, found.sequence_ids, strict=True)
        tokens: list[Token] = []
        for which, run in groupby(rows, key=lambda row: row[2]):
            ids, spans, _ = zip(*run, strict=True)
            own = self.tokens(ids) if which is None else self._as_typed(ids, spans, texts[which])
            if which and not own[0].starts_word:
                own = (replace(own[0], adds=f" {own[0].spelling}"), *own[1:])
            tokens += own
        if not self._has_segments:
            return tuple(tokens)
        return tuple(replace(t, segment=n) for t, n in zip(tokens, found.type_ids, strict=True))

    def encode_chat(self, conversation: Conversation) -> Tokens:
        """A special token that was typed stays text, so that a question cannot end its own turn."""
        text, is_typed = conversation.text, conversation.is_typed
        found = self._library.encode(text, add_special_tokens=False)
        rows: list[Row] = [*zip(found.ids, found.offsets, strict=True)]
        controls = {number for number in found.ids if self._is_control(number)}
        if any(number in controls and is_typed(*span) for number, span in rows):
            own = [row for row in rows if row[0] in controls and not is_typed(*row[1])]
            rows, done = [], 0
            for number, (start, end) in own:
                rows += [*self._as_plain_text(text, done, start), (number, (start, end))]
                done = end
            rows += self._as_plain_text(text, done, len(text))
        ids, spans = zip(*rows, strict=True)
        pairs = zip(self._as_typed(ids, spans, text), spans, strict=True)
        return tuple(replace(token, in_template=not is_typed(*span)) for token, span in pairs)

    def token(self, number: int) -> Token:
        return self.tokens([number])[0]

    @abstractmethod
    def tokens(self, numbers: Sequence[int]) -> Tokens:
        """Of a run of ids, in which neighbours tell what character a part belongs to."""

    @abstractmethod
    def _as_typed(self, numbers: Sequence[int], spans: Spans, text: str) -> Tokens:
        """Of the ids that `text` was cut into."""

    def _is_control(self, number: int) -> bool:
        """A special token, or one such as <think> that is not called so but shapes a chat."""
        if number not in self._added:
            return False
        piece, source = (
            self._stored(number),
            self.chat_template.source if self.chat_template else "",
        )
        return number in self._roles or (piece in source and not piece.isspace())

    def _as_plain_text(self, text: str, start: int, end: int) -> list[Row]:
        """That part of the text, cut by a tokenizer that looks for no added tokens."""
        plain = tokenizers.Tokenizer(self._library.model)
        plain.normalizer, plain.pre_tokenizer = (
            self._library.normalizer,
            self._library.pre_tokenizer,
        )
        # Some tokenizers put a space before a text, but not before what follows an added token.
        lead = uuid4().hex if start else ""
        plain.add_special_tokens([lead] if lead else [])
        found, shift = plain.encode(lead + text[start:end]), start - len(lead)
        spans = [(first + shift, last + shift) for first, last in found.offsets]
        return [*zip(found.ids, spans, strict=True)][1 if lead else 0 :]

    def _stored(self, number: int) -> str:
        """Some models have more rows than their vocabulary has pieces."""
        return self._library.id_to_token(number) or f"#{number}"


class WordPieces(PublishedTokenizer):
    """BERT's kind. It drops spaces and may drop case, so only the text says what was typed."""

    def tokens(self, numbers: Sequence[int]) -> Tokens:
        return tuple(map(self._alone, numbers))

    def _alone(self, number: int) -> Token:
        piece = self._stored(number)
        prefix = getattr(self._library.model, "continuing_subword_prefix", None)
        continues = prefix and piece.startswith(prefix) and piece != prefix
        adds = piece.removeprefix(prefix or "") if continues else f" {piece}"
        return Token(number, piece, self._roles.get(number, "text"), adds=adds)

    def _as_typed(self, numbers: Sequence[int], spans: Spans, text: str) -> Tokens:
        tokens, done = [], 0
        next_starts = [start for start, _ in spans[1:]]
        for at, (token, (start, end)) in enumerate(zip(self.tokens(numbers), spans, strict=True)):
            until = len(text)
            if at < len(next_starts):
                # Letters of one Hangul syllable share its span, and a dropped accent has none.
                until = min(end, next_starts[at])
                while until < next_starts[at] and not text[until].isspace():
                    until += 1
            piece = text[start:end] if token.role == "unknown" else token.piece
            token = replace(token, piece=piece, adds=text[done:until])
            if part := _part(at, spans):
                token = replace(token, part=part, whole=text[start:end])
            tokens.append(token)
            done = max(done, until)
        return tuple(tokens)


def _part(at: int, spans: Spans) -> str:
    """Such as "1/2", if that token shares a character with others."""
    start, end = spans[at]
    near = range(max(at - _MOST_LETTERS, 0), min(at + _MOST_LETTERS, len(spans)))
    for character in (start, end - 1):
        sharers = [n for n in near if spans[n][0] <= character < spans[n][1]]
        if len(sharers) > 1 and at in sharers:
            return f"{sharers.index(at) + 1}/{len(sharers)}"
    return ""


class MarkedPieces(PublishedTokenizer):
    """SentencePiece's kind: ▁ marks a space, and <0xED> may stand for one byte."""

    def tokens(self, numbers: Sequence[int]) -> Tokens:
        tokens = labelled(numbers, [self._bytes(number) for number in numbers])
        return tuple(
            replace(t, role=self._roles[t.id]) if t.id in self._roles else t for t in tokens
        )

    def _bytes(self, number: int) -> bytes:
        return with_byte_fallback(self._stored(number))

    def _as_typed(self, numbers: Sequence[int], spans: Spans, text: str) -> Tokens:
        tokens = list(self.tokens(numbers))
        for at, (token, (start, end)) in enumerate(zip(tokens, spans, strict=True)):
            typed = text[start:end].lstrip()
            if token.role == "unknown":
                tokens[at] = token = replace(token, piece=typed or token.piece, adds=typed)
            elif token.id not in self._added:
                continue
            # Such a token may have swallowed the space before it.
            before = text[: end - len(typed)]
            if not (token.starts_word or spelled(tokens[at - 1 : at])[-1:].isspace()):
                tokens[at] = replace(token, adds=before[len(before.rstrip()) :] + token.spelling)
        return tuple(tokens)


class BytePieces(MarkedPieces):
    """GPT-2's kind, in which every piece is a run of bytes."""

    def _bytes(self, number: int) -> bytes:
        piece = self._stored(number)
        return piece.encode() if number in self._added else byte_level(piece)
