from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headscope.model.errors import InputError
from headscope.viz.lecture import Lecture, Step, read_lecture
from headscope.viz.lessons import NAMES, lesson
from headscope.viz.step import Choice, Sentence
from headscope.viz.text import strings
from headscope.viz.view import View

STORED = (Path(__file__).parents[1] / "released/files/format-1.toml").read_text(encoding="utf-8")
LECTURE = read_lecture(STORED.encode(), "a.toml")
seeded = settings(derandomize=True, deadline=None)


def test_a_file_of_format_1_opens_whole():
    first, second = LECTURE.steps
    assert LECTURE.title == "어텐션 강의"
    assert (first.title, first.core, first.formula) == ("Alignment", True, r"\sqrt{d_k}")
    assert (first.to_try, first.answer) == ("Press →.", "피자")
    assert first.note == "Two lines,\nwith <b>markup</b>."
    assert first.view == View(text="나는 피자를 먹었다", layer=2, head="mean")
    assert (second.view.off, second.view.untrained) == (("cross.1.2", "encoder"), 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_a_file_opens_as_windows_saves_it(encoding):
    assert read_lecture(STORED.replace("\n", "\r\n").encode(encoding), "a.toml") == LECTURE


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("layer = 2", "layer = 0", "Step 1: “view.layer” cannot be 0"),
        ('head = "mean"', 'head = "x"', "Step 1: “view.head” cannot be 'x'"),
        ("untrained", "untraned", "Step 2: there is no field “view.untraned”"),
        ("answer =", "anwser =", "Step 1: there is no field “anwser”"),
        (r"\sqrt{d_k}", r"\frac{1}{", "Step 1: “formula”"),
        ("Alignment", "x" * 201, "Step 1: “title” is longer than 200"),
        ('"experiments"', '"lecture"', "Step 2: “view”"),
        ("format = 1\n", "", "must begin with the line format = 3"),
        ("format = 1\n", "format = 4\n", "needs a newer Headscope"),
        ("core = true", "core = ", "not valid TOML: .*line 7"),
        ('[[step]]\ntitle = "헤드', "[[step]]\n" * 100 + 'title = "', "at most 100 steps"),
        ("# A", "#" * 10**6, "larger than the limit of 1 MB"),
    ],
    ids=lambda text: text[:12],
)
def test_a_wrong_file_names_the_step_and_the_field(old, new, message):
    with pytest.raises(InputError) as refusal:
        read_lecture(STORED.replace(old, new).encode(), "a.toml")
    with pytest.raises(ValueError, match=message):
        raise ValueError(strings("en").refusal(refusal.value))
    assert strings("ko").refusal(refusal.value) != strings("en").refusal(refusal.value)


words = st.text(max_size=30)
views = st.builds(View, text=words, layer=st.none() | st.integers(1, 9), words=st.booleans())
some_words = st.text(min_size=1, max_size=150)
steps = st.builds(
    Step,
    title=words,
    note=words,
    reading=words,
    minutes=st.integers(0, 50),
    terms=st.lists(words, max_size=2),
    turns=st.lists(st.sampled_from(["note", "caption"]), max_size=2),
    sentences=st.lists(st.builds(Sentence, text=some_words, gloss=words), max_size=2),
    choices=st.lists(st.builds(Choice, text=some_words, right=st.booleans()), max_size=2),
    core=st.booleans(),
    view=views,
)


@seeded
@given(words, st.lists(steps, max_size=4))
def test_any_lecture_survives_being_saved(title, steps):
    lecture = Lecture(title=title, step=steps)
    assert read_lecture(lecture.to_toml().encode(), "a.toml") == lecture


@seeded
@given(st.integers(0, len(STORED)), st.integers(0, 20), st.binary(max_size=4))
def test_a_damaged_file_opens_or_is_refused_but_never_crashes(start, length, junk):
    data = STORED.encode()
    with suppress(InputError):
        assert len(read_lecture(data[:start] + junk + data[start + length :], "a").steps) <= 2


def test_a_typed_sentence_is_carried_into_each_step():
    view = LECTURE.view_of(2, View(text="비가 온다", carried=True, step=1, language="ko"))
    assert (view.text, view.step, view.language, view.untrained) == ("비가 온다", 2, "ko", 3)


@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_has_one_plan_in_both_languages(name):
    def plan(step):
        return bool(step.to_try), step.has_answer, step.minutes, step.view and step.view.page

    english, korean = (map(plan, lesson(language, name).steps) for language in ("en", "ko"))
    assert [*english] == [*korean]
