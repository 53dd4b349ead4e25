"""The server keeps nothing, so a reply depends on its message alone."""

import base64
import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headscope.model.ablation.alignment import alignment_scores
from headscope.model.analysis.roles import FIXED_SENTENCES
from headscope.viz.shell.messages import RUNNER, Message
from headscope.viz.shell.screen import reply_to
from headscope.viz.view import View

FILE = "format = 1\n" + "".join(f"[[step]]\ntitle = '{title}'\n" for title in "ABC")
ASKS = [
    {"page": "lecture"},
    {"text": "비가 온다", "page": "attention"},
    {"off": {"toggle": "cross"}},
    {"off": {"toggle": "cross.1.2", "among": [4, 8]}},
    {"no_mask": {"flip": True}},
    {"step": 1, "lecture": "own"},
    {"step": None},
    {"command": "turn", "by": 1},
    {"command": "move", "layer": 2, "head": 3},
    {"command": "edit", "does": "up", "id": 2},
    {"command": "edit", "does": "remove", "id": 0},
    {"command": "edit", "does": "write", "id": 1, "note": "Hello"},
    {"command": "edit", "does": "add", "title": "D", "note": ""},
    {"command": "open", "name": "a", "data": base64.b64encode(FILE.encode()).decode()},
]


def exchange(state, asks):
    """The page's state after the reply, and the notes that it was given."""
    packed = reply_to(Message(**state, asks=[*enumerate(asks)]), "en", print)
    reply = json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])
    owns = [state["own"], *(event["own"] for event in reply["events"] if "own" in event)]
    return reply["state"] | {"own": owns[-1]}, [e["note"] for e in reply["events"] if "note" in e]


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.sampled_from(ASKS), min_size=1, max_size=6))
def test_asks_sent_together_lead_where_they_would_one_by_one(asks):
    start = state = {"own": {"text": FILE}}
    for ask in asks:
        state, notes = exchange(state, [ask])
        assert not any("went wrong" in note for note in notes)
    assert exchange(start, asks)[0] == state


@pytest.mark.parametrize(
    ("does", "step", "titles"),
    [
        ("up", 1, "BAC"),
        ("down", 0, "BAC"),
        ("up", 0, "ABC"),
        ("down", 2, "ABC"),
        ("remove", 0, "BC"),
        ("remove", 7, "ABC"),
    ],
)
def test_steps_move_and_go(does, step, titles):
    state, _ = exchange({"own": {"text": FILE}}, [{"command": "edit", "does": does, "id": step}])
    assert "".join(each["title"] for each in tomllib.loads(state["own"]["text"])["step"]) == titles


def test_a_refused_ask_is_named_and_the_next_one_still_counts():
    long = {"command": "edit", "does": "write", "id": 0, "note": "x" * 2001}
    state, [note] = exchange({"own": {"text": FILE}}, [long, {"page": "lecture"}])
    assert "longer than 2000" in note
    assert state == {"own": {"text": FILE}, "view": {"page": "lecture", "lecture": "own"}}


def test_one_head_comes_back_on_out_of_a_whole_kind():
    view = View(off=("cross", "encoder.1.1")).after(
        {"off": {"toggle": "cross.1.2", "among": [2, 2]}}
    )
    assert view.off == ("cross.1.1", "cross.2.1", "cross.2.2", "encoder.1.1")


@pytest.mark.parametrize("ask", [{}, {"command": "move"}, {"command": "download", "kind": "csv"}])
def test_a_message_opens_a_folder_no_more_than_a_link_does(ask, tiny):
    state, notes = exchange({"own": {}, "view": {"model": tiny.name + "/"}}, [ask])
    assert "is not open here" in notes[0]
    assert "view" not in state


@pytest.mark.parametrize("name", ["checkpoints/en-de", "not/downloaded"])
def test_a_link_opens_no_second_model_either(name):
    address = f"?page=experiments&experiment=models&beside={name}"
    state, [note] = exchange({"own": {}}, [{"command": "visit", "address": address}])
    assert f"The second model, {name}, is not open here" in note
    assert "beside" not in state["view"]


def test_naming_the_only_kind_keeps_the_held_token(monkeypatch, tiny_bert):
    monkeypatch.setattr(RUNNER, "offered", [tiny_bert.name])
    view = {"model": tiny_bert.name, "text": "He ate bread.", "query": 2}
    state, _ = exchange({"own": {}, "view": view}, [{"kind": "encoder", "layer": 2}])
    assert state["view"] == view | {"layer": 2}


def test_another_model_opens_at_the_head_that_usually_aligns_best(en_de):
    usual = sum(alignment_scores(en_de.model, en_de.run(text)) for text in FIXED_SENTENCES["en"])
    layer, head = divmod(usual.argmax(), usual.shape[1])
    typed = {"text": "The hall is full of students.", "layer": 1, "head": 2}

    def place(view, ask):
        after = exchange({"own": {}, "view": view}, [ask])[0]["view"]
        return after.get("layer"), after.get("head")

    assert place({}, typed) == (layer + 1, head + 1)
    assert place({"text": "Hello."}, typed) == (1, 2)  # the same model
    assert place({"kind": "encoder"}, typed) == (1, 2)
    assert place({"kind": "encoder", "layer": 1, "head": 2}, {"model": "en-de"}) == (None, None)
    assert place({}, typed | {"kind": "cross"}) == (1, 2)  # as an example does


def test_a_link_to_the_learning_page_gets_its_top_bar_before_any_training(monkeypatch):
    def screen(**ask):
        packed = reply_to(Message(view=view, asks=[(0, ask)]), "en", lambda *_: None)
        return json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])["screen"]

    view = View(page="learning", frame=7)
    monkeypatch.setattr("headscope.model.toy.training.STEPS", 20)
    monkeypatch.setattr("headscope.viz.pages.toys._toys", trained := {})
    first = screen(command="visit", address="?page=learning&frame=7")
    assert "learning" in first["offers"]["pages"]
    assert (trained, first["body"]["content"]) == ({}, None)
    for later in (
        screen(**first["asks"]),
        screen(command="visit", address="?page=learning&frame=7"),
    ):
        assert later["body"]["content"]
        assert later["asks"] is None


@pytest.mark.parametrize(
    ("language", "text", "models"),
    [
        ("ko", "It is raining.", ["en-ko", "en-ko", "en-ko", "en-de"]),
        ("ko", "비가 온다", ["auto", "ko-en", "ko-en", "en-de"]),
        ("en", "It is raining.", ["auto", "ko-en", "en-ko", "en-de"]),
    ],
)
def test_in_korean_a_carried_sentence_goes_to_the_model_that_reads_it(language, text, models):
    named = ["auto", "ko-en", "en-ko", "en-de"]
    steps = (f"[[step]]\nview = {{ model = '{x}', off = ['cross.1.2'] }}\n" for x in named)
    own = {"text": "format = 2\n" + "".join(steps)}

    def opened(step, carried):
        view = {"lecture": "own", "language": language, "text": text, "carried": carried}
        return View(**exchange({"own": own, "view": view}, [{"step": step}])[0]["view"])

    for step, (own_model, model) in enumerate(zip(named, models, strict=True), start=1):
        view = opened(step, carried=True)
        assert (view.model, view.text, view.off) == (model, text, ("cross.1.2",))
        assert opened(step, carried=False).model == own_model


def test_a_step_of_an_old_lecture_gets_a_reading_and_minutes_and_keeps_the_rest():
    def written(*boxes):
        asks = [{"command": "edit", "does": "write", "id": 1, **box} for box in boxes]
        state, notes = exchange({"own": {"text": FILE}}, asks)
        assert notes == []
        return tomllib.loads(state["own"]["text"])["step"][1]

    step = written({"reading": "At home"}, {"minutes": " 4"}, {"minutes": "soon"})
    assert (step["title"], step["reading"], step["minutes"]) == ("B", "At home", 4)
    assert "minutes" not in written({"minutes": "4"}, {"minutes": ""})


def test_a_link_to_read_a_lesson_needs_no_step():
    visits = [
        {"command": "visit", "address": f"?lecture=attention&read=1{x}"} for x in ("", "&step=1")
    ]
    without, with_step = (exchange({"own": {}}, [each]) for each in visits)
    assert without == with_step
    assert without[0]["view"]["step"] == 1
