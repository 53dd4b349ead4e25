"""The built-in lessons. Each is one file in text/lessons, with both languages side by side."""

from functools import cache
from typing import Any, get_args

from headscope.viz.lecture import Lecture
from headscope.viz.text import read_table
from headscope.viz.text.examples import view_in
from headscope.viz.view import Language, Lesson

NAMES: tuple[Lesson, ...] = get_args(Lesson)
LISTED = tuple(name for name in NAMES if name != "lesson")
_FOR_EXPORTS = ("needs", "instead")


@cache
def lesson(language: str, name: str = "lesson") -> Lecture:
    steps = [
        {field: value for field, value in step.items() if field not in _FOR_EXPORTS}
        for step in steps_of(name, language).values()
    ]
    return Lecture.checked({"title": _file(name)[language]["title"], "step": steps})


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


@cache
def other_tasks() -> dict[str, tuple[str, str]]:
    """For each task that an exported page may be unable to do: what it needs, and another.

    By the task's own words, so that a copy of a lesson has them too.
    """
    lessons = (steps_of(name, language) for name in LISTED for language in get_args(Language))
    steps = (step for each in lessons for step in each.values() if "needs" in step)
    return {step["try"]: (step["needs"], step.get("instead", "")) for step in steps}


def _in(language: str, step: dict[str, Any]) -> dict[str, Any]:
    shared = {field: value for field, value in step.items() if field not in get_args(Language)}
    view = {"plain": True} | view_in(language, step)
    return {"controls": [], **shared, **step[language], "view": view}


@cache
def _file(name: str) -> dict[str, Any]:
    return read_table(f"lessons/{name}.toml")
