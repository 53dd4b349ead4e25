"""The model-written sentences in which to look for what fires a feed-forward unit."""

from functools import cache
from pathlib import Path

_LANGUAGES = ("en", "ko")


@cache
def unit_sentences(language: str) -> dict[str, list[str]]:
    """Each Korean one has an English gloss for each word. Other languages have no sentences."""
    if language not in _LANGUAGES:
        return {}
    text = (Path(__file__).parent / f"unit_sentences.{language}.txt").read_text(encoding="utf-8")
    lines = (line.partition(" | ") for line in text.splitlines() if not line.startswith("#"))
    return {sentence: glosses.split(", ") if glosses else [] for sentence, _, glosses in lines}
