"""Section 5.1: text as subword tokens."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from sentencepiece import SentencePieceProcessor

WORD_START = "▁"  # SentencePiece's sign for the space before a piece
END, UNKNOWN, START = "</s>", "<unk>", "<pad>"

# A prefix names the task, a blank stands for hidden text, and a marker frames a sentence.
Role = Literal["text", "unknown", "prefix", "start", "end", "blank", "marker"]
_ROLES: dict[str, Role] = {END: "end", UNKNOWN: "unknown", START: "start"}


@dataclass(frozen=True)
class Token:
    id: int
    piece: str  # an unknown token keeps the characters that were typed
    role: Role = "text"
    segment: int = 0  # 1 in the second sentence of a pair, for a model that is told so
    adds: str | None = None  # to the text, where the piece does not say: see `spelling`
    part: str = ""  # such as "2/3", for some bytes or letters of a character; "?" if not known
    whole: str = ""  # the characters of which it holds a part, where the piece does not say
    in_template: bool = False  # a chat template wrote it, around the question

    @property
    def is_special(self) -> bool:
        return self.role in ("start", "end", "marker")

    @property
    def spelling(self) -> str:
        """The characters that end in this token, with any space before them."""
        return self.piece.replace(WORD_START, " ") if self.adds is None else self.adds

    @property
    def starts_word(self) -> bool:
        return self.spelling[:1].isspace()

    @property
    def text(self) -> str:
        """With a character of which it holds only a part."""
        if self.part:
            return self.whole or self.piece.replace(WORD_START, " ").strip()
        return self.spelling.strip()

    @property
    def is_word(self) -> bool:
        """Or a part of one, as punctuation, a prefix, a template and the special tokens are not."""
        is_text = self.role in ("text", "unknown", "blank") and not self.in_template
        return is_text and any(map(str.isalnum, self.piece))


Tokens = tuple[Token, ...]


class AnyTokenizer(Protocol):
    @property
    def vocabulary(self) -> Mapping[str, int]: ...
    def encode(self, text: str) -> Tokens: ...
    def token(self, number: int) -> Token: ...
    def tokens(self, numbers: Sequence[int]) -> Tokens: ...


class Numbering:
    """The vocabulary numbers the pieces."""

    def __init__(
        self,
        vocabulary: Mapping[str, int],
        roles: Mapping[int, Role] | None = None,  # where a model starts or ends with other tokens
    ) -> None:
        self.vocabulary = vocabulary
        self._roles = roles or {}
        self._pieces = {number: piece for piece, number in vocabulary.items()}

    def token(self, number: int) -> Token:
        piece = self._pieces.get(number, UNKNOWN)
        return Token(number, piece, self._roles.get(number) or _ROLES.get(piece, "text"))

    def tokens(self, numbers: Sequence[int]) -> Tokens:
        return tuple(map(self.token, numbers))

    def _numbered(self, piece: str) -> Token:
        """A typed `</s>` is text like any other."""
        if piece in self.vocabulary and piece not in _ROLES:
            return Token(self.vocabulary[piece], piece)
        return Token(self.vocabulary[UNKNOWN], piece, "unknown")


class Tokenizer(Numbering):
    """SentencePiece cuts the text."""

    def __init__(
        self,
        sentencepiece: SentencePieceProcessor,
        vocabulary: Mapping[str, int],
        roles: Mapping[int, Role] | None = None,
    ) -> None:
        super().__init__(vocabulary, roles)
        self.sentencepiece = sentencepiece

    def encode(self, text: str) -> Tokens:
        """The tokens of `text`, then the end token."""
        pieces = self.sentencepiece.encode(text, out_type=str)
        return (*map(self._numbered, pieces), self.token(self.vocabulary[END]))


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.spelling for token in tokens if not token.is_special)


def detokenize(tokens: Iterable[Token]) -> str:
    return spelled(token for token in tokens if not token.in_template).strip()


def filled(tokens: Tokens, answer: Tokens) -> Tokens:
    """With each blank replaced by the next token of the `answer`, if there is one."""
    fillers = iter(answer)

    def fill(blank: Token) -> Token:
        filler = next(fillers, blank)
        # A piece that continues a word joins it, but no filler parts what was typed together.
        is_apart = blank.starts_word and (filler.starts_word or filler.is_special)
        text = filler.text or filler.piece
        return replace(filler, role="text", adds=f" {text}" if is_apart else text)

    return tuple(fill(token) if token.role == "blank" else token for token in tokens)
