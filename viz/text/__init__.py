"""Interface text. Every word on screen comes from the table of the viewer's language."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from headscope.model.config import Config
from headscope.model.errors import REFUSALS, InputError
from headscope.viz.text.direction import isolated


@dataclass(frozen=True, eq=False)
class Strings:
    language: str
    table: dict[str, dict[str, str]]
    glosses: str = ""  # these two as in a View
    romanize: bool = True

    def __call__(self, key: str, /, **values: object) -> str:
        """The text for `section.name`, with its {placeholders} filled in."""
        section, name = key.split(".", 1)
        values = {n: isolated(x) if isinstance(x, str) else x for n, x in values.items()}
        return self.table[section][name].format(**values)

    def about(self, config: Config) -> "Strings":
        """The same language, in the words for that kind of model."""
        if config.purpose == "translate":
            return strings(self.language)
        if config.design.output == "none":
            return _reworded(self.language, "either", config.purpose, "headless")
        return _reworded(self.language, "either", config.purpose)

    def in_a_chat(self) -> "Strings":
        return _reworded(self.language, "either", "continue", "chat")

    @lru_cache(maxsize=64)  # noqa: B019 - a cache of screens tells Strings apart by identity
    def glossing(self, glosses: str, romanize: bool) -> "Strings":
        return (
            replace(self, glosses=glosses, romanize=romanize) if glosses or not romanize else self
        )

    @cached_property
    def reworded(self) -> dict[str, dict[str, str]]:
        """The texts that differ from the language's own. One that is left out is empty."""
        usual, differing = strings(self.language).table, {}
        for section, texts in self.table.items():
            own = dict.fromkeys(usual.get(section, ()), "") | texts
            if changed := dict(own.items() - usual.get(section, {}).items()):
                differing[section] = {name: own[name] for name in own if name in changed}
        return differing

    def shape(self, config: Config) -> str:
        stacks = [each for each in (config.encoder, config.decoder) if each]
        layers = " + ".join(f"{each.layers}" for each in stacks)
        return self("picker.shape", layers=layers, heads=stacks[0].heads, d_model=config.d_model)

    def refusal(self, error: InputError) -> str:
        """The page's own wording where it has one, or else the command line's."""
        for section in ("note", "lecture_error", "refusal"):
            if error.cause in self.table[section]:
                return self(f"{section}.{error.cause}", **error.details).removesuffix(".") + "."
        return str(error)


@cache
def strings(language: str) -> Strings:
    refusals = REFUSALS if language == "en" else read_table(f"refusals.{language}.toml")
    return Strings(language, {"refusal": refusals} | read_table(f"{language}.toml"))


@cache
def _reworded(language: str, *parts: str) -> Strings:
    changes, table = read_table(f"one_stack.{language}.toml"), dict(strings(language).table)
    for section, texts in (each for part in parts for each in changes[part].items()):
        table[section] = {name: text for name, text in (table[section] | texts).items() if text}
    return Strings(language, table)


def read_table(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / name).read_text(encoding="utf-8"))
