"""One Korean speech level for each kind of sentence.

Statements are wanted in the plain -다 style, questions and requests in the polite -요 style. A
model that learns a mix of levels splits its probability between endings that mean the same.
"""

import re

from headscope.model.tokens.hangul import common_syllables, final_consonant

_SENTENCE_BREAK = re.compile(r"(?<=[.?!]) ")
_STATEMENT = re.compile(r"(아니다|(?<!니)(?<![읍합갑봅]시)다|자)[.!]$")
_REQUEST = re.compile(r"(세요|줘요)[.!]$")
_ONE_WORD = re.compile(r"\w+")

# Stems whose other endings follow from spelling alone. For the rest, the plain ending depends on
# whether the word is a verb or an adjective.
_STEM = "[없싶" + "".join(s for s in common_syllables() if final_consonant(s) == "ㅆ") + "]"
_PLAIN_ENDINGS = {
    rf"({_STEM})(어요?|습니다)\.$": r"\1다.",
    r"(같|좋|많|괜찮)(아요?|습니다)\.$": r"\1다.",
    r"(필요|중요|행복|피곤|유명|친절|조용|가능)(해요?|합니다)\.$": r"\1하다.",
    r"(좋아|싫어|사랑|생각|원|야 ?)(해요?|합니다)\.$": r"\1한다.",
    r" (거야|거예요|겁니다)\.$": " 것이다.",
    r"(아닙니다|아니에요|아니야)\.$": "아니다.",
    r"(?<![보움직붙쓰죽줄높])(입니다|이에요|이야)\.$": "이다.",
    r"예요\.$": "다.",
}
_PLAIN_PRONOUNS = {
    r"\b저(?=는 |를 |의 |도 |에게|한테|와 )": "나",
    r"\b제(?=가 |게 | )": "내",
    r"\b저희": "우리",
    r"^전 ": "난 ",
}
_POLITE_ENDINGS = {
    rf"({_STEM})(어|니|습니까)\?$": r"\1어요?",
    r" (거야|거니|겁니까)\?$": " 거예요?",
    r"(합니까|하니|해)\?$": "해요?",
    r"(입니까|이니|이야)\?$": "인가요?",
    r"((?<!니)까|래|때|돼)\?$": r"\1요?",
}
_FAMILIAR_YOU = re.compile(r"\b(너|넌|널|네|니)(는|를|가|의|도|희\w*|에게|한테|랑)?\b")


def in_wanted_level(korean: str) -> bool:
    """A word on its own has no level, and so counts as wanted."""
    if _ONE_WORD.fullmatch(korean):
        return True
    return all(
        sentence.endswith("요?") or _STATEMENT.search(sentence) or _REQUEST.search(sentence)
        for sentence in _SENTENCE_BREAK.split(korean)
    )


def to_wanted_level(korean: str) -> str:
    """Unchanged, unless every one of its sentences can be put in the wanted level."""
    changed = " ".join(map(_change_sentence, _SENTENCE_BREAK.split(korean)))
    return changed if in_wanted_level(changed) else korean


def _change_sentence(sentence: str) -> str:
    if sentence.endswith("?"):
        return sentence if _FAMILIAR_YOU.search(sentence) else _replace(_POLITE_ENDINGS, sentence)
    changed = _replace(_PLAIN_ENDINGS, sentence)
    return _replace(_PLAIN_PRONOUNS, changed) if _STATEMENT.search(changed) else sentence


def _replace(replacements: dict[str, str], sentence: str) -> str:
    for pattern, replacement in replacements.items():
        sentence = re.sub(pattern, replacement, sentence)
    return sentence
