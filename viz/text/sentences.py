"""Prose cut into sentences."""

import re

_END = re.compile(r"[|\n]|[.!?]+[\"'”’)]*\s+|[。！？]+[」』”]*")
_BEFORE_A_NAME = re.compile(r"\b(Mrs?|Ms|Dr|Prof|Mt|Hr|Fr|Nr|vs|e\.g|i\.e|cf|bzw|ca)\.\s+$")
_ABBREVIATION = re.compile(
    r"((?<![\w'’])[A-Za-z]|\b(St|Jr|Sr|Inc|Ltd|Co|Ave|etc|usw|approx))\.\s+$"
)
_OPENING_WORD = re.compile(
    r"(The|An?|I|You|He|She|It|We|They|Th(is|at|ese|ose|ere|en)|My|Your|His|Her|Our|Their|But|And"
    r"|Wh(at|en|ere|o|y)|How|Der|Die|Das|Eine?|Ich|Er|Sie|Es|Wir)\b(?!\.)"
)


def sentences(text: str) -> list[str]:
    """A line break or | always ends one."""
    found, start = [], 0
    for end in _END.finditer(text):
        if end[0] in "|\n" or "\n" in end[0] or _is_over(text[: end.end()], text[end.end() :]):
            found.append(text[start : end.end()].removesuffix("|").strip())
            start = end.end()
    return [each for each in [*found, text[start:].strip()] if each]


def _is_over(before: str, after: str) -> bool:
    if _BEFORE_A_NAME.search(before):
        return False
    if _ABBREVIATION.search(before):  # as in "at 5 p.m. The bank", but not "at 5 p.m. Monday"
        return _OPENING_WORD.match(after) is not None
    may_go_on = before.rstrip().endswith(("...", '"', "'", "”", "’", ")"))
    return not (may_go_on and after[:1].islower())
