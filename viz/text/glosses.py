"""Meanings to write beside words, typed as `지하철=subway, 늦었어요=was late`."""

import re
import unicodedata
from itertools import groupby

from headscope.model.analysis.words import UNSPACED
from headscope.model.tokens.hangul import has_hangul, particles_pattern

_BETWEEN = re.compile(r"[,;|\n]")
_HANGUL_WORD = re.compile("[가-힣]+")
_PARTICLES = re.compile(particles_pattern())


def read_glosses(typed: str) -> tuple[dict[str, str], list[str]]:
    """Each word's meaning, and the entries that are not of that form."""
    meanings, wrong = {}, []
    for entry in filter(str.strip, _BETWEEN.split(unicodedata.normalize("NFKC", typed))):
        word, _, meaning = map(str.strip, entry.partition("="))
        if word and meaning:
            meanings[word] = meaning
        else:
            wrong.append(entry.strip())
    return meanings, wrong


def by_character(sentence: str, meanings: dict[str, str]) -> list[str]:
    pairs = zip(sentence, find_words(sentence, [*meanings]), strict=True)
    return [meanings[word] if word and character != " " else "" for character, word in pairs]


def find_words(sentence: str, words: list[str]) -> list[str]:
    """For each character, the one of `words` that it belongs to, or nothing. Longer words win."""
    found = [""] * len(sentence)
    for word in sorted(words, key=len)[::-1]:  # of equals, the later wins
        pattern = re.escape(word)
        if not has_hangul(word) and not UNSPACED.search(word):
            pattern = rf"(?<![^\W_]){pattern}(?![^\W_])"
        for match in re.finditer(pattern, sentence, re.IGNORECASE):
            if not any(found[match.start() : match.end()]):
                found[match.start() : match.end()] = [word] * len(match[0])
    for match in _HANGUL_WORD.finditer(sentence):
        place = slice(*match.span())
        found[place] = _without_accidents(match[0], found[place])
    return found


def without_particles(word: str) -> str:
    """배가 gives 배."""
    return next((word[:at] for at in range(1, len(word)) if _PARTICLES.fullmatch(word, at)), word)


def _without_accidents(written: str, found: list[str]) -> list[str]:
    """Korean writes a word and its particles as one, but the 자 of 남자 is only a syllable.

    What was found counts if it makes up all that is written, particles aside; if it opens it and
    has several syllables; or if it is among the particles that end it.
    """
    parts, start = [], 0
    for word, characters in groupby(found):
        parts.append((word, start, end := start + len([*characters])))
        start = end
    is_whole = all(word or (at and _PARTICLES.fullmatch(written, at, to)) for word, at, to in parts)
    kept = []
    for word, start, end in parts:
        fits = _PARTICLES.fullmatch(written, start) if start else len(word) > 1
        kept += [word if is_whole or fits else ""] * (end - start)
    return kept
