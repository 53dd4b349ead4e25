"""The words of a translation that the model was unsure of."""

from dataclasses import dataclass

from headscope.model.analysis.words import word_spans
from headscope.model.tokens.tokenizer import detokenize
from headscope.model.trace import Trace

UNSURE_BELOW = 0.3  # docs/measures.md says how it was chosen


@dataclass(frozen=True)
class UnsureWord:
    text: str
    start: int  # in the characters of the translation
    probability: float  # of its least likely token


def unsure_words(trace: Trace) -> list[UnsureWord]:
    """Only a translator's own words: after a prompt, many would be equally right."""
    if trace.config.purpose != "translate" or trace.target_given:
        return []
    tokens, found = trace.predicted_tokens, []
    for span in word_spans(tokens):
        word = tokens[span.start : span.stop]
        probability = min(trace.predictions[at].probability for at in span)
        if probability < UNSURE_BELOW and any(token.is_word for token in word):
            text, so_far = detokenize(word), detokenize(tokens[: span.stop])
            found.append(UnsureWord(text, len(so_far) - len(text), probability))
    return found
