"""Interface text. Every word on screen comes from the table of the viewer's language."""

import tomllib
from functools import cache
from pathlib import Path


class Strings:
    def __init__(self, table: dict[str, dict[str, str]]) -> None:
        self.table = table

    def __call__(self, key: str, **values: object) -> str:
        """The text for `section.name`, with its {placeholders} filled in."""
        section, name = key.split(".", 1)
        return self.table[section][name].format(**values)


@cache
def strings(language: str) -> Strings:
    file = Path(__file__).with_name(f"{language}.toml")
    return Strings(tomllib.loads(file.read_text(encoding="utf-8")))
