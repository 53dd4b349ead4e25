"""What a reader should know before trusting a run."""

import math
import re
from collections.abc import Iterator
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from headscope.model.analysis.unsure import unsure_words
from headscope.model.tokens.hangul import has_hangul
from headscope.model.tokens.tokenizer import UNKNOWN, detokenize
from headscope.model.trace import Trace
from headscope.viz.text import Strings
from headscope.viz.text.labels import shorten

if TYPE_CHECKING:
    from headscope.model.text_model import TextModel

_STRONGER = {"en-de": "google-t5/t5-small", "ko-en": "Helsinki-NLP/opus-mt-ko-en"}
MOST_LISTED = 40  # characters
SPELLED_OUT_UP_TO = 100
UNITS = {"백": 2, "천": 3, "만": 4, "억": 8}
UNITS |= {"hundred": 2, "thousand": 3, "million": 6, "billion": 9}
UNITS |= {"hundert": 2, "tausend": 3, "milliarde": 9}
_NUMBER = re.compile(rf"(\d+(?:[,. ]\d{{3}})*)(?!\d) ?((?:{'|'.join(UNITS)})*)", re.IGNORECASE)
_ABBREVIATIONS = re.compile(r"\b([A-Za-z]|Mrs?|Ms|Dr|St|etc|vs)\.")
_NEXT_SENTENCE = re.compile(r"[.?!][\"']? +[\"']?[^\W\d]")


class Notes(NamedTuple):
    sentences: list[str]
    stronger: str  # a published model that may do better; empty if there is no cause to try one


def notes_on(translator: "TextModel", trace: Trace, say: Strings, changed: bool = False) -> Notes:
    """A model that was `changed` on purpose is expected to go wrong."""
    say = say.about(trace.config)
    typed = detokenize(token for token in trace.typed if token.role not in ("prefix", "blank"))
    notes, doubts = [*_on_reading(translator, trace, typed, say)], []
    if trace.target_given:
        mean = fmean(prediction.probability for prediction in trace.answer)
        notes.append(say("note.given_target", model=trace.model, probability=mean))
    if trace.blanks and not trace.predictions:
        notes.append(say("note.headless", model=trace.model))
    if trace.is_chat and not trace.target_given and trace.answer_tokens[-1].role != "end":
        notes.append(say("note.answer_cut", count=len(trace.answer)))
    if trace.config.purpose != "translate":
        return Notes(notes, "")
    if (longest := translator.longest_trained) and len(trace.source) > longest:
        doubts.append(say("note.long", model=trace.model, count=len(trace.source), longest=longest))
    if not changed and not notes:
        is_prompt = translator.tasks and trace.source[0].role != "prefix"
        doubts += [] if is_prompt else _on_translation(typed, trace.translation, say)
    if trace.predicted_tokens[-1].role != "end":
        notes.append(say("note.length_cap", count=len(trace.predictions)))
    return Notes(doubts + notes, _STRONGER.get(trace.model, "") if doubts else "")


def with_unsure_words(notes: Notes, trace: Trace, say: Strings) -> Notes:
    """For a terminal, where they cannot be marked in the translation."""
    words = [f"{word.text} ({word.probability:.2f})" for word in unsure_words(trace)]
    if not words:
        return notes
    note = say("note.unsure", words=", ".join(dict.fromkeys(words)))
    return Notes([*notes.sentences, note], _STRONGER.get(trace.model, ""))


def _on_reading(translator: "TextModel", trace: Trace, typed: str, say: Strings) -> Iterator[str]:
    has_words = trace.config.purpose == "translate" or any(map(str.isalpha, typed))
    if has_words and not _in_language(typed, translator.source_language):
        yield say(f"note.expects_{translator.source_language}", model=trace.model)
    tokens = trace.typed + trace.predicted_tokens
    # An unknown token that the model wrote itself has no typed characters.
    unknown = [x.text for x in tokens if x.role == "unknown" and x.piece not in (UNKNOWN, "[UNK]")]
    scored = zip(trace.predicted_tokens, trace.losses, strict=True)
    ruled_out = [token.text for token, loss in scored if math.isinf(loss)]
    for name, texts in (("unknown", unknown), ("ruled_out", ruled_out)):
        texts = [text for text in dict.fromkeys(texts) if name == "unknown" or text not in unknown]
        if texts:
            listed = shorten(" ".join(texts), MOST_LISTED)
            yield say(f"note.{name}", model=trace.model, characters=listed)


def _on_translation(source: str, output: str, say: Strings) -> Iterator[str]:
    """The mistakes that a model makes with confidence, and that show without knowing a language."""
    capitals = sum(map(len, re.findall(r"\b[A-Z]{2,}\b", source)))
    if capitals >= 4 and 2 * capitals > sum(map(str.isalpha, source)):
        yield say("note.capitals")
    read, written = _numbers(source), _numbers(output)
    lost = [value for value in read if value and value not in written]
    # A small number may have become a word, unless another number has taken its place.
    if lost and (written.keys() - read.keys() or max(lost) > SPELLED_OUT_UP_TO):
        yield say(
            "note.numbers", numbers=shorten(", ".join(map(read.__getitem__, lost)), MOST_LISTED)
        )
    texts = (_ABBREVIATIONS.sub("", text) for text in (source, output))
    before, after = (1 + len(_NEXT_SENTENCE.findall(text)) for text in texts)
    if after < before:
        yield say("note.sentences", before=before, after=after)


def _numbers(text: str) -> dict[int, str]:
    """Each as it is written, by its value: 5만 is 50,000."""
    found = {}
    for match in _NUMBER.finditer(text):
        zeros = sum(UNITS[unit] for unit in re.findall("|".join(UNITS), match[2].lower()))
        found[int(re.sub(r"\D", "", match[1])) * 10**zeros] = match[0].strip()
    return found


def _in_language(text: str, language: str) -> bool:
    """Judged by script alone, so French passes for English."""
    if language == "ko":
        return has_hangul(text)
    if language == "en":
        return 2 * len(re.findall("[A-Za-z]", text)) > sum(map(str.isalpha, text))
    return True
