"""What a token or a word is called on an axis."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

from headscope.model.analysis.words import UNSPACED, Spans, token_spans
from headscope.model.tokens.hangul import has_hangul, romanise
from headscope.model.tokens.tokenizer import Token, Tokens, spelled
from headscope.model.trace import Trace
from headscope.viz.text import Strings
from headscope.viz.text.examples import glosses_for
from headscope.viz.text.glosses import by_character, read_glosses

_BLANK = "␣"
_SIGNS = str.maketrans({code: 0x2400 + code for code in range(32)} | {9: ord("⇥"), 10: ord("↵")})


@dataclass(frozen=True)
class Label:
    text: str
    note: str = ""  # a gloss, a /romanisation/, or the flag of an unknown token
    is_word: bool = False  # false for the start token, the end token and punctuation


def labels(tokens: Tokens, say: Strings, spans: Spans | None = None) -> list[Label]:
    """One for each span, which by default is each token."""
    pieces = ["" if token.is_special else token.spelling for token in tokens]
    sentence = "".join(pieces)
    offsets = [0, *accumulate(map(len, pieces))]
    sounds = romanise(sentence)
    needs_help = say.language != "ko"  # with Hangul
    known = glosses_for(sentence.strip()) if needs_help else ""
    glosses = by_character(sentence, read_glosses(f"{known}, {say.glosses}")[0])

    def label(span: range) -> Label:
        first, characters = tokens[span.start], slice(offsets[span.start], offsets[span.stop])
        text = visible(sentence[characters].lstrip(" "))
        if first.in_template and len(span) > 1:
            return Label(say("token.template"))
        if first.is_special:
            return Label(first.piece if first.role == "marker" else say(f"token.{first.role}"))
        if first.part == "?" and not text:
            return Label(first.text, say("token.part"))
        if first.part and (len(span) == 1 or not text):
            return Label(f"{first.text} {first.part}", is_word=first.is_word)
        note = " ".join(gloss for gloss, _ in groupby(glosses[characters]) if gloss)
        note = note.replace(" -", "")
        if any(tokens[position].role == "unknown" for position in span):
            note = say("token.unknown")
        elif first.role == "prefix":
            note = say("token.prefix")
        elif not note and has_hangul(text) and needs_help and say.romanize:
            note = f"/{''.join(sounds[characters]).strip()}/"
        before = sentence[: characters.start][-1:]
        continues = not first.starts_word and text[:1].isalnum() and before.isalnum()
        is_given = first.role == "prefix" or first.in_template
        is_word = not is_given and any(character.isalnum() for character in text)
        if continues and not UNSPACED.search(before + text[0]):
            text = f"-{text}"
        return Label(text or _BLANK, note, is_word)

    return list(map(label, spans or token_spans(tokens)))


def rival_labels(before: Tokens, rivals: Sequence[Token], say: Strings) -> list[Label]:
    """Of tokens that could each follow `before`."""
    return told_apart([labels((*before, token), say)[-1] for token in rivals], rivals)


def told_apart(names: list[Label], tokens: Sequence[Token]) -> list[Label]:
    """Different tokens that would read alike show their spaces, or failing that their ids."""

    def with_spaces(text: str, token: Token) -> str:
        spaces = len(token.spelling) - len(token.spelling.lstrip(" "))
        return _BLANK * spaces + text.removeprefix(_BLANK) if spaces else text

    def with_id(text: str, token: Token) -> str:
        return f"{text} #{token.id}"

    texts = [name.text for name in names]
    for spell in (with_spaces, with_id):
        pairs = [*zip(texts, tokens, strict=True)]
        alike = {a for a, one in pairs for b, other in pairs if a == b and one.id != other.id}
        texts = [spell(text, token) if text in alike else text for text, token in pairs]
    return [replace(name, text=text) for name, text in zip(names, texts, strict=True)]


def answer_of(trace: Trace, say: Strings, answer: Tokens = ()) -> str:
    """The run's own, or another to the same text, on one line. Empty if it predicts nothing."""
    answer = answer or trace.answer_tokens
    if trace.config.purpose != "continue":
        return visible(trace.worded(answer)) if answer else ""
    # A continuation may be only line breaks, the end token, or part of a character.
    text = visible(spelled(answer).strip(" "))
    return text or " ".join(label.text for label in labels(answer, say))


def visible(text: str) -> str:
    return text.translate(_SIGNS)


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 1]}…"
