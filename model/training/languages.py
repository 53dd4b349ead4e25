"""Telling a column's language, from its name or from its letters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

# Each language's script, then its code and the other names that a header may give it.
_LANGUAGES = [
    line.split()
    for line in """LATIN en eng english us gb 영어 영문
    LATIN de deu ger german deutsch 독일어
    LATIN fr fra fre french 프랑스어
    LATIN es spa spanish 스페인어
    LATIN it ita italian
    LATIN pt por portuguese
    LATIN nl nld dutch
    LATIN ro ron romanian
    LATIN vi vie vietnamese
    HANGUL ko kor korean kr 한국어 한글 국문
    CJK ja jpn japanese jp 일본어
    CJK zh zho cmn chinese cn 중국어
    CYRILLIC ru rus russian
    ARABIC ar ara arabic
    ARABIC fa fas pes persian
    DEVANAGARI hi hin hindi
    THAI th tha thai""".splitlines()
]
CODES = {name: names[0] for _, *names in _LANGUAGES for name in names}
SCRIPTS = {code: script for script, code, *_ in _LANGUAGES}
_JAPANESE = dict.fromkeys(("HIRAGANA", "KATAKANA", "KATAKANA-HIRAGANA", "IDEOGRAPHIC"), "CJK")
_ENGLISH = re.compile(r"\b(the|you|and|what|this|that|with|it|my|she|of|is|are|was)\b", re.I)
_ONLY_ENGLISH = re.compile(r"\b(the|you|and|what|this|that|with|it|she)\b", re.I)  # not "was"


def script_of(sentences: Iterable[str]) -> str:
    """As Unicode names it. Any language may hold Latin words, so they need a large majority."""
    last_letters = re.findall(r"[^\W\d_](?![^\W\d_])", " ".join(sentences))  # as in Tom은
    counts = Counter(map(_script, last_letters))
    counts["LATIN"] //= 2
    return max(counts, key=counts.__getitem__)


def is_plainly_the_english_one(sentences: list[str], others: list[str]) -> bool:
    """For two columns in one script, by the commonest English words."""
    here, there = (sum(map(bool, map(_ENGLISH.search, side))) for side in (sentences, others))
    return here > max(2, 3 * there, len(sentences) / 3)


def first_swapped(pairs: Mapping[int, tuple[str, str]], languages: tuple[str, str]) -> int | None:
    """The number of the first pair whose source is plainly in the target's language."""
    codes = [CODES.get(language, language) for language in languages]
    scripts = [SCRIPTS.get(code) for code in codes]
    for side, script in enumerate(scripts):
        # Latin words prove nothing, since any language may hold them.
        if script and scripts[1 - side] and script not in ("LATIN", scripts[1 - side]):
            for number, pair in pairs.items():
                if script not in map(_script, pair[side]) and script_of([pair[1 - side]]) == script:
                    return number
            return None
    if codes.count("en") != 1:
        return None
    # One row may only quote an English title, so it takes a second, with no sound row between.
    side, suspect = codes.index("en"), None
    for number, pair in pairs.items():
        if _ONLY_ENGLISH.search(pair[side]):
            suspect = None
        elif _ONLY_ENGLISH.search(pair[1 - side]):
            if suspect:
                return suspect
            suspect = number
    return None


@cache
def _script(letter: str) -> str:
    name = unicodedata.name(letter, "?").split()[0]
    return _JAPANESE.get(name, name)
