"""The examples to click, and the glosses of their Korean words."""

from dataclasses import dataclass
from functools import cache
from typing import Any, get_args

from headscope.model.bundled import AUTO, bundled_models
from headscope.model.config import Config, Purpose
from headscope.model.tokens.hangul import has_hangul
from headscope.viz.text import read_table
from headscope.viz.view import Language, View, defaults


@dataclass(frozen=True)
class Example:
    view: View
    glossed: str  # its Korean sentence: the text, or what en-ko makes of it
    glosses: str
    purpose: Purpose


@cache
def examples(language: str) -> dict[str, Example]:
    found = {}
    for name, entry in read_table("examples.toml").items():
        view = View(**view_in(language, entry))
        glossed, purpose = entry.get("translation", view.text), entry.get("purpose", "translate")
        found[name] = Example(view, glossed, entry.get("glosses", ""), purpose)
    return found


@cache
def presets(language: str) -> dict[str, dict[str, Any]]:
    """For each experiment, the changes to the View that show its effect on a bundled model."""
    blank = defaults("model", "task", "target", "layer", "head", "kind", "query", "second")
    entries = read_table("presets.toml")
    return {name: blank | view_in(language, entry) for name, entry in entries.items()}


def view_in(language: str, entry: dict[str, Any]) -> dict[str, Any]:
    """An entry's `view`, with the changes that its `en.view` or `ko.view` makes."""
    return {**entry.get("view", {}), **entry.get(language, {}).get("view", {})}


def examples_for(
    model: str, config: Config | None, language: str, can_chat: bool = False
) -> dict[str, View]:
    """A translator's examples go back to the bundled models. The others' stay with the model."""
    purpose = config.purpose if config else "translate"
    predicts = not config or config.design.output != "none"
    stays = {} if purpose == "translate" else {"model": model}
    at_hand = (AUTO, model, *bundled_models())
    return {
        name: example.view.changed(stays)[0]
        for name, example in examples(language).items()
        if example.purpose == purpose and example.view.model in at_hand
        if can_chat or not example.view.chat
        if predicts or "[MASK]" not in example.view.text + example.view.target
    }


def suited(
    view: View, model: str, config: Config, reads: str, language: str, chat: bool = False
) -> dict[str, str]:
    """An example that a new model cannot use gives way to one that it can. Typed text stays.

    The model `reads` one language, or any if that is empty. `language` is the interface's.
    """
    usable = [
        each
        for each in examples_for(model, config, language, chat).values()
        if each.chat == chat and reads in ("", "ko" if has_hangul(each.text) else "en")
    ]
    shown = view.text, view.target
    known = (each.view for listed in get_args(Language) for each in examples(listed).values())
    is_example = any(shown == (each.text, each.target) for each in known)
    if not usable or not is_example or any(shown == (each.text, each.target) for each in usable):
        return {}
    nearest = min(usable, key=lambda each: has_hangul(each.text) != has_hangul(view.text))
    return {"text": nearest.text, "target": nearest.target}


def glosses_for(sentence: str) -> str:
    """Empty unless the sentence is an example's, with or without a full stop."""
    for example in examples("en").values():  # a reader of Korean needs none
        if example.glossed.rstrip(".") == sentence.rstrip("."):
            return example.glosses
    return ""
