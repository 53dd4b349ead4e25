"""The built-in lessons. Each is one file in text/lessons, with both languages side by side."""

from dataclasses import dataclass
from functools import cache
from typing import Any, get_args
from urllib.parse import urlencode

from headscope.model.bundled import bundled_models, choose_model
from headscope.viz.lecture import Lecture
from headscope.viz.text import read_table
from headscope.viz.text.examples import view_in
from headscope.viz.view import Language, Lesson, View

NAMES: tuple[Lesson, ...] = get_args(Lesson)
LISTED = tuple(name for name in NAMES if name != "lesson")
NEXT_LESSON = {"tour": "attention", "attention": "transformer", "transformer": "gpt"}
_ABOUT_THE_TASK = ("does", "gives", "needs", "instead")  # for exports and tests


@cache
def lesson(language: str, name: str = "lesson") -> Lecture:
    steps = [
        {field: value for field, value in step.items() if field not in _ABOUT_THE_TASK}
        for step in steps_of(name, language).values()
    ]
    return Lecture.checked({"title": _file(name)[language]["title"], "step": steps})


def is_ready(lecture: Lecture) -> bool:
    """Whether it needs no download."""
    return {choose_model(view.model, view.text) for view in lecture.views} <= {*bundled_models()}


def translated(lecture: Lecture, language: str, into: str) -> Lecture:
    """A built-in lesson, or the student's copy of one, in another language; any other as it is."""
    for name in NAMES:
        if lecture == lesson(language, name):
            return lesson(into, name)
        if lecture == lesson(language, name).without_answers():
            return lesson(into, name).without_answers()
    return lecture


def steps_of(name: str, language: str) -> dict[str, dict[str, Any]]:
    """By their names. A step may be borrowed from another lesson, as `attention.alignment`."""
    file = _file(name)
    if "tour" not in file:
        return {key: _in(language, step) for key, step in file["step"].items()}
    borrowed = (key.partition(".") for key in file["tour"])
    return {
        key: steps_of(whose, language)[key] | {"core": key in file["core"], "reveal": False}
        for whose, _, key in borrowed
    }


@dataclass(frozen=True)
class Task:
    needs: str  # the "app", the "model", a "screen", or nothing if it is done by looking
    instead: str  # one that is done by looking


@cache
def tasks() -> dict[str, Task]:
    """By their own words, so that an export or a print of a copy of a lesson finds them too."""
    lessons = (steps_of(name, language) for name in LISTED for language in get_args(Language))
    found = {}
    for step in (step for each in lessons for step in each.values() if "try" in step):
        needs = step.get("needs", "screen" if step.get("does") else "")
        found[step["try"]] = Task(needs, step.get("instead", ""))
    return found


def _in(language: str, step: dict[str, Any]) -> dict[str, Any]:
    shared = {field: value for field, value in step.items() if field not in get_args(Language)}
    view = view_in(language, step)
    usual: dict[str, Any] = {"controls": [], "turns": ["note"], "markdown": True}
    own: dict[str, Any] = shared | step[language]
    if "gives" in own and own.keys() & {"answer", "choices"}:
        usual["printed"] = urlencode(View(**own["gives"]).to_query())
    return usual | own | {"view": {"plain": True} | view if view else None}


@cache
def _file(name: str) -> dict[str, Any]:
    return read_table(f"lessons/{name}.toml")
