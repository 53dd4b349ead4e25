"""What is shown of a step's words: on a slide, in the article, and in the student's copy."""

import pytest

from headscope.viz.lecture import Lecture, read_lecture
from headscope.viz.pages.content import content_of, scene_for
from headscope.viz.pages.presenting import presented
from headscope.viz.panels import Group, Text
from headscope.viz.shell.messages import RUNNER
from headscope.viz.text import strings
from headscope.viz.view import View
from headscope.viz.web.packing import pack
from tests.shown import in_node

FILE = """
format = 3
[[step]]
title = "Pizza"
note = "THE NOTE"
reading = "THE READING"
formula = "x^2"
try = "THE TASK"
view = { text = "피자를 먹었다", page = "positions" }
choices = [
    { text = "This", why = "THE WRONG REASON" },
    { text = "That", why = "THE RIGHT REASON", right = true },
]
"""
LECTURE = read_lecture(FILE.encode(), "a.toml")
SAY = strings("en")


def changed(**fields):
    return Lecture(step=[LECTURE.steps[0].model_copy(update=fields)])


def slide(lecture, **asked):
    """The slide's panels, the notes beneath it, and the presenter."""
    view = lecture.view_of(1, View(**asked))
    body = {"content": content_of(scene_for(view, RUNNER, SAY))}
    screen = {"view": view.model_dump(), "step": presented(view, lecture, SAY), "body": body}
    panels = in_node("en", screen=screen)
    notes = [each.text for each in panels if isinstance(each, Text) and each.style == "note"]
    return panels[0].children, notes, panels[-1]


def test_a_stored_step_shows_every_field_at_once_and_never_its_reading():
    words, _, presenter = slide(LECTURE)
    assert all(each in f"{words}" for each in ("THE NOTE", "THE TASK", "x^2"))
    assert "THE READING" not in f"{words}"
    assert (presenter.turns, presenter.caption) == ([], True)


def test_fields_take_turns_and_one_that_is_not_named_comes_last():
    words, _, presenter = slide(changed(turns=("try", "note")))
    assert (presenter.turns, presenter.caption) == (["try", "note", "formula"], False)
    [turns] = (each.children for each in words if isinstance(each, Group))
    for turn, own in zip(turns, ("THE TASK", "THE NOTE", "x^2"), strict=True):
        assert [x for x in ("THE TASK", "THE NOTE", "x^2") if x in f"{turn}"] == [own]


def test_after_another_sentence_the_words_give_way_to_the_caption():
    words, _, presenter = slide(changed(turns=("note",)), text="비가 온다", carried=True)
    assert ([each.style for each in words], presenter.caption) == (["title"], True)


def test_after_another_sentence_a_stored_step_says_what_its_words_are_about():
    words, notes, _ = slide(LECTURE, text="비가 온다", carried=True)
    assert "THE NOTE" in f"{words}"
    assert notes == ["The words of this step are about “피자를 먹었다”."]


@pytest.mark.parametrize(
    "fields", [{"any_sentence": True}, {"view": View(page="inside", part="whiteboard")}]
)
def test_words_that_do_not_speak_of_the_sentence_stay(fields):
    words, notes, _ = slide(changed(turns=("note",), **fields), text="비가 온다", carried=True)
    assert ("THE NOTE" in f"{words}", notes) == (True, [])


@pytest.mark.parametrize("read", [False, True])
def test_the_students_copy_does_not_tell_its_choices_apart(read):
    choices = LECTURE.steps[0].choices
    swapped = changed(choices=tuple(x.model_copy(update={"right": not x.right}) for x in choices))
    one, other = (each.without_answers() for each in (LECTURE, swapped))
    sent = pack(presented(View(step=1, read=read), one, SAY))
    assert one == other
    assert b"That" in sent
    assert b"REASON" not in sent + one.to_toml().encode()
