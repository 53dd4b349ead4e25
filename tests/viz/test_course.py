"""The built-in lessons as a course, as far as their text shows it."""

import re

import pytest

from headscope.viz.lessons import LISTED, lesson, steps_of
from tests.terms import COURSE, untaught, uses, words_of

pytestmark = pytest.mark.parametrize("language", ["en", "ko"])
ACTIONS = re.compile(
    r"\b(click|tap|drag|type|press|switch off|slide)\b"
    "|누르|눌러|끌면서|끌어 보|입력해|입력하|꺼 보| 켜 보|클릭",
    re.IGNORECASE,
)


def test_nothing_is_used_before_it_is_taught(language):
    early = {}
    for (name, number), terms in untaught(language).items():
        text = words_of(lesson(language, name).steps[number - 1])
        if used := sorted(term for term in terms if uses(text, term)):
            early[name, number] = used
    assert early == {}


def test_a_term_is_introduced_once_and_in_the_steps_own_words(language):
    steps = [step for name in COURSE for step in lesson(language, name).steps]
    terms = [term.lower() for step in steps for term in step.terms]
    assert sorted(terms) == sorted({*terms})
    assert [term for x in steps for term in x.terms if not uses(words_of(x), term)] == []


@pytest.mark.parametrize("name", COURSE)
def test_a_lesson_fills_a_class_and_can_be_read_alone(name, language):
    steps = lesson(language, name).steps
    assert 45 <= sum(step.minutes for step in steps) <= 50
    assert [step.title for step in steps if not step.reading] == []
    assert [step.title for step in steps if ACTIONS.search(step.note)] == []  # notes are printed


@pytest.mark.parametrize("name", LISTED)
def test_one_choice_is_right_and_each_says_why(name, language):
    for step in (each for each in lesson(language, name).steps if each.choices):
        assert sum(each.right for each in step.choices) == 1, step.title
        assert all(each.why for each in step.choices), step.title


@pytest.mark.parametrize("name", LISTED)
def test_a_task_that_needs_a_control_says_what_it_does(name, language):
    """So that tests/browser/test_tasks.py does it, and paper does not ask for it."""
    for key, step in steps_of(name, language).items():
        assert step.get("does") or not ACTIONS.search(step.get("try", "")), key
        assert bool(step.get("does")) == bool(step.get("gives")), key
        assert not ACTIONS.search(step.get("instead", "")), key


@pytest.mark.parametrize("name", LISTED)
def test_a_printed_step_has_the_picture_that_its_words_are_about(name, language):
    taught = [step for step in lesson(language, name).steps if step.view and not step.has_answer]
    assert [step.title for step in taught if step.on_paper(step.view) != step.view] == []
