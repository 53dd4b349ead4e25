"""Changes to a training pair that keep it a true translation."""

import random
import re
from collections import Counter

from headscope.model.training.names import Renamer, invent_word
from headscope.model.training.pairs import Pair
from headscope.model.training.recipe import Augmentation

_ENGLISH_QUESTION = re.compile(
    r"(wh(at|o|en|ere|ich|y|ose)|how|is|are|am|was|were|does|did|can|could|will|would|should"
    r"|do (i|you|we|they)|have (i|you)|has)\b",
    re.IGNORECASE,
)
_WORD = re.compile(r"\b[^\W\d_]{3,}\b")


def punctuate(pair: Pair) -> Pair:
    """Give transcribed speech, with an English target, a capital and a final mark.

    Otherwise the model learns that a missing full stop asks for a lower-case question.
    """
    source, target = pair
    target = re.sub(r"\bi\b", "I", target[0].upper() + target[1:])
    if target[-1].isalnum():
        target += "?" if _ENGLISH_QUESTION.match(target) else "."
    if source[-1].isalnum() and target[-1] in ".?!":
        source += target[-1]
    return source, target


class Augmenter:
    def __init__(
        self, settings: Augmentation, pairs: list[Pair], into_korean: bool = False
    ) -> None:
        self._settings = settings
        words = {word for source, _ in pairs for word in re.findall(r"\b[a-z]{4,}\b", source)}
        self._words = sorted(words)
        self._nouns = _noun_translations(pairs) if settings.carry_over and words else {}
        self._renamer = Renamer(settings, self._words, into_korean)

    def vary(self, pair: Pair, rng: random.Random) -> Pair:
        if rng.random() < self._settings.rename:
            pair = self._renamer.rename(pair, rng)
        if rng.random() < self._settings.carry_over:
            pair = self._carry_over(pair, rng)
        if rng.random() < self._settings.casual:
            pair = (_casual(pair[0], rng), pair[1])
        return pair

    def _carry_over(self, pair: Pair, rng: random.Random) -> Pair:
        """Put one made-up word on both sides in a noun's place, to teach copying the unknown."""
        source, target = pair
        target_words = _WORD.findall(target)
        nouns = [word for word in _WORD.findall(source) if self._nouns.get(word) in target_words]
        if not nouns:
            return pair
        noun, invented = rng.choice(nouns), invent_word(self._words, rng)
        return (
            re.sub(rf"\b{noun}\b", invented.capitalize() if noun.istitle() else invented, source),
            re.sub(rf"\b{self._nouns[noun]}\b", invented.capitalize(), target),
        )


def _casual(source: str, rng: random.Random) -> str:
    if rng.random() < 0.5:
        source = source[0].lower() + source[1:]
    # A question mark is often all that makes a question, so it is dropped less often.
    if source.endswith(".") or (source.endswith("?") and rng.random() < 0.2):
        source = source[:-1].rstrip() or source
    return source


def _noun_translations(pairs: list[Pair]) -> dict[str, str]:
    """Source words that nearly always meet one capitalised target word, as German nouns are."""
    sources: Counter[str] = Counter()
    targets: Counter[str] = Counter()
    together: Counter[Pair] = Counter()
    for source, target in pairs:
        words = set(_WORD.findall(source))
        nouns = {word for word in _WORD.findall(target.partition(" ")[2]) if word.istitle()}
        sources.update(words)
        targets.update(nouns)
        together.update((word, noun) for word in words for noun in nouns)
    return {
        word: noun
        for (word, noun), count in sorted(together.items(), key=lambda item: item[::-1])
        if count >= 5 and 2 * count / (sources[word] + targets[noun]) > 0.6  # Dice coefficient
    }
