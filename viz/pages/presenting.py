"""A step's words, for web/page/step.js to lay out: on a slide, or as a section of an article."""

import re
from collections.abc import Sequence
from typing import get_args

from headscope.viz.lecture import Lecture
from headscope.viz.lessons import NEXT_LESSON, is_ready, lesson
from headscope.viz.panels import (
    Button,
    Formula,
    Group,
    Hidden,
    Image,
    Option,
    Panel,
    Sentences,
    Text,
    Words,
)
from headscope.viz.step import Choice, Sentence, Step, Turn
from headscope.viz.text import Strings
from headscope.viz.text.markdown import markdown_tree
from headscope.viz.view import PICTURE_FIELDS, View


def presented(view: View, lecture: Lecture, say: Strings) -> dict[str, object]:
    """The View's step: `Step` in step.js."""
    assert view.step
    step = lecture.steps[view.step - 1]
    route = [(n, f"★ {each.title}" if each.core else each.title) for n, each in lecture.route(view)]
    return _section(step, say) | {
        "own_view": step.view and step.view.model_dump(include={"page", *PICTURE_FIELDS.values()}),
        "own_text": step.view.text if step.view and not step.any_sentence else None,
        "route": route,
        "controls": step.controls,
        "reveal": step.reveal,
        "turns": _turns(step),
        "untaught": _untaught(lecture, view.step, say),
        "has_answer": step.has_answer or step.withheld,
        "is_withheld": step.withheld and not step.has_answer,
        "is_readable": lecture.has_reading,
        "article": article(lecture, say) if view.read else None,
    }


def onward(view: View, lecture: Lecture, say: Strings) -> list[Panel]:
    """At the end of a built-in lesson, the way to the next."""
    name = NEXT_LESSON.get(view.lecture)
    if not name or view.step != len(lecture.steps):
        return []
    following = lesson(say.language, name)
    opens: dict[str, object] = {"lecture": name, "step": 1, "carried": False}
    if view.lecture == "tour":  # whoever takes the tour is learning alone
        opens["read"] = True
    if not is_ready(following):
        opens["step"] = None  # its list of steps offers the downloads
    return [Button(say("lecture.onward", title=following.title), opens, once=True)]


def article(lecture: Lecture, say: Strings) -> dict[str, object]:
    """`Article` in step.js."""
    return {"title": lecture.title, "sections": [_section(each, say) for each in lecture.steps]}


def in_place_of_a_picture(step: Step, image_address: str, say: Strings) -> list[Panel]:
    if step.image:
        return [Image(step.image, image_address, step.title)]
    words = words_of(step, say)
    shown = ("formula", "note", "try", "choices", "answer")
    return [Group("words", [panel for name in shown for panel in words[name]])]


def words_of(step: Step, say: Strings) -> dict[str, list[Panel]]:
    """The panels of each field, which are none if it is empty."""
    names = ("note", "reading", "formula", "try", "sentences", "choices", "answer")
    words: dict[str, list[Panel]] = {name: [] for name in names}
    if step.note:
        words["note"] = [Text("prose", marked(step, step.note))]
    if step.reading:
        words["reading"] = [Text("reading", marked(step, step.reading))]
    if step.formula:
        words["formula"] = [Formula(step.formula)]
    if step.to_try:
        words["try"] = [Text("label", marked(step, say("lecture.try", task=step.to_try)))]
    if step.sentences and step.view:
        words["sentences"] = [Sentences([_offered(each, step.view) for each in step.sentences])]
    if step.choices:
        words["choices"] = [Group("options", [_option(each, step, say) for each in step.choices])]
    if step.answer:
        words["answer"] = [Hidden(say("lecture.answer"), marked(step, step.answer))]
    return words


def marked(step: Step, text: str) -> Words:
    return markdown_tree(text) if step.markdown else text


def _section(step: Step, say: Strings) -> dict[str, object]:
    """`Section` in step.js."""
    return {
        "title": step.title,
        "minutes": step.minutes,
        "terms": step.terms,
        "words": words_of(step, say),
        "has_picture": bool(step.view or step.image),
    }


def _turns(step: Step) -> list[Turn]:
    """A field that `turns` does not name, such as one that was added to a copy, comes last."""
    if not step.turns:
        return []
    present = {
        "note": step.note or step.choices,
        "formula": step.formula,
        "try": step.to_try or step.sentences,
        "caption": "caption" in step.turns,
    }
    return [name for name in dict.fromkeys([*step.turns, *get_args(Turn)]) if present[name]]


def _untaught(lecture: Lecture, number: int, say: Strings) -> list[str]:
    """The glossary's names for the terms that only a later step introduces."""

    def introduced(steps: Sequence[Step]) -> set[str]:
        terms = [term for step in steps for term in step.terms]
        forms = say.table["glossary_forms"].items()
        return {name for name, form in forms for x in terms if re.fullmatch(form, x, re.IGNORECASE)}

    return sorted(introduced(lecture.steps[number:]) - introduced(lecture.steps[:number]))


def _option(choice: Choice, step: Step, say: Strings) -> Option:
    text = marked(step, choice.text)
    if not any(each.right or each.why for each in step.choices):
        return Option(text)
    verdict = say("lecture.right" if choice.right else "lecture.wrong")
    return Option(text, verdict, marked(step, choice.why), choice.right)


def _offered(sentence: Sentence, view: View) -> dict[str, object]:
    """A gloss with a part for each word goes beneath the words, so that they are seen to move."""
    words, glosses = sentence.text.split(), [each.strip() for each in sentence.gloss.split("|")]
    if len(words) != len(glosses):
        words, glosses = [sentence.text], [sentence.gloss]
    return {"words": [*zip(words, glosses, strict=True)], "changes": sentence.changes(view)}
