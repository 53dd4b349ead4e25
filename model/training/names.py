"""Swapping a corpus's few names for many, so that the model learns to spell any name."""

import random
import re

from headscope.model.tokens import hangul
from headscope.model.training.pairs import Pair
from headscope.model.training.recipe import Augmentation

# What may follow a Korean name: a particle that changes its form, or one that does not.
_CHANGING = r"이?랑|이에요|예요|이었|였|이?라(?=[고는])|[과와]|[은는이가을를아](?![가-힣])"
_FIXED = r"(?=의|에게|한테|도\b|만|보다|처럼|입니다|\b)"
_TAKES_INFORMAL_SUFFIX = ("은", "는", "이", "가", "을", "를", "과", "와", "이랑", "랑")
_PRONOUNS = (("그", "He"), ("그녀", "She"))


def invent_word(words: list[str], rng: random.Random) -> str:
    """The start of one real word and the end of another: it looks familiar and means nothing."""
    return rng.choice(words)[: rng.randint(2, 5)] + rng.choice(words)[-rng.randint(2, 5) :]


class Renamer:
    def __init__(self, settings: Augmentation, words: list[str], into_korean: bool) -> None:
        self._settings = settings
        self._words = words
        self._into_korean = into_korean
        self._stand_ins = list(map(self._korean_first, settings.stand_ins))
        self._names = list(map(self._korean_first, settings.names))

    def rename(self, pair: Pair, rng: random.Random) -> Pair:
        pair = self._korean_first(pair)
        for old in self._stand_ins:
            if old[0] in pair[0] and old[1] in pair[1]:
                pair = self._replace(pair, old, rng)
        for korean, english in _PRONOUNS:
            opens_both = pair[0].startswith(f"{korean}는 ") and pair[1].startswith(f"{english} ")
            if opens_both and pair[0].count(korean) == 1:
                pair = self._replace(pair, (korean, english), rng)
        return self._korean_first(pair)

    def _korean_first(self, pair: Pair) -> Pair:
        """Particles are mended on the first side. Calling this again restores the order."""
        return (pair[1], pair[0]) if self._into_korean else pair

    def _replace(self, pair: Pair, old: Pair, rng: random.Random) -> Pair:
        new = self._new_name(rng)
        # 민준이는 for 민준은, which a model should read but not write.
        informal = rng.random() < 0.15 and not self._into_korean

        def with_particle(match: re.Match[str]) -> str:
            particle = match[1] or ""
            suffixed = (
                informal and hangul.final_consonant(new[0]) and particle in _TAKES_INFORMAL_SUFFIX
            )
            return hangul.attach_particle(new[0] + ("이" if suffixed else ""), particle)

        after = f"(?:({_CHANGING})|{_FIXED})" if hangul.has_hangul(old[0]) else r"()\b"
        source, in_source = re.subn(rf"\b{re.escape(old[0])}{after}", with_particle, pair[0])
        # The s is the German genitive, as in Toms.
        target, in_target = re.subn(rf"\b{re.escape(old[1])}(?=s?\b)", lambda _: new[1], pair[1])
        return (source, target) if in_source and in_target else pair

    def _new_name(self, rng: random.Random) -> Pair:
        settings = self._settings
        can_invent = settings.name_syllables or self._words
        if self._names and (rng.random() < settings.listed_names or not can_invent):
            return rng.choice(self._names)
        if not settings.name_syllables:
            name = invent_word(self._words or ["anna"], rng).capitalize()
            return name, name
        korean = "".join(rng.sample(settings.name_syllables, 2))
        if settings.surnames and rng.random() < 0.08:
            surname, spelled = self._korean_first(rng.choice(settings.surnames))
            return surname + korean, f"{spelled} {hangul.romanise_name(korean)}"
        return korean, hangul.romanise_name(korean)
