"""The examples to click, and the glosses of their Korean words."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from viz.view import View


@dataclass(frozen=True)
class Example:
    view: View
    glosses: tuple[str, ...]  # one for each character of the sentence, spaces apart


@cache
def examples() -> dict[str, Example]:
    file = Path(__file__).with_name("text") / "examples.toml"
    return {
        name: Example(View(**entry["view"]), _by_character(entry.get("glosses", "")))
        for name, entry in tomllib.loads(file.read_text(encoding="utf-8")).items()
    }


def glosses_for(sentence: str) -> tuple[str, ...]:
    """Empty unless the sentence is an example, with or without a full stop."""
    for example in examples().values():
        if example.view.text.rstrip(".") == sentence.rstrip("."):
            return example.glosses
    return ()


def _by_character(glosses: str) -> tuple[str, ...]:
    stretches = (entry.split("=") for entry in glosses.split("|") if entry)
    return tuple(gloss for korean, gloss in stretches for _ in korean)
