"""A chat on screen: links, the model menu, the result line, and its picture."""

import json
from functools import partial
from itertools import combinations

import numpy as np
import pytest

import headscope
from headscope.viz.notebook.scenes import scene_for
from headscope.viz.pages.pictures import PICTURES, pictures_of
from headscope.viz.shell.messages import RUNNER, Message
from headscope.viz.shell.screen import reply_to
from headscope.viz.view import View
from tests.shown import Shown

QUESTION = "Why is the dog old?"


@pytest.fixture
def chat(tiny_chat):
    return partial(Shown, model=tiny_chat.name, text=QUESTION, chat=True, tokens=4)


def test_a_chat_has_64_tokens_unless_a_link_gives_a_number():
    assert [View(chat=chat).token_count for chat in (False, True)] == [8, 64]
    query = View(chat=True, tokens=8).to_query()
    assert query == {"chat": "1", "tokens": "8"}
    assert View().changed(query)[0].token_count == 8


def test_picking_a_chat_model_turns_it_on_and_another_turns_it_off(
    tiny_chat, tiny_gpt, monkeypatch
):
    monkeypatch.setattr(RUNNER, "offered", [tiny_chat.name, tiny_gpt.name])

    def pick(view, model):
        asks = [(0, {"command": "pick", "name": model.name})]
        packed = reply_to(Message(view=view, asks=asks), "en", print)
        reply = json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])
        return View(**reply["state"]["view"]), reply["screen"]["body"]["reworded"]["app"]

    view, words = pick(View(page="positions", tokens=2), tiny_chat)
    assert (view.chat, view.text) == (True, "What is the capital of Korea?")
    assert words["translate"] == "Ask"
    view, words = pick(view, tiny_gpt)
    assert (view.chat, words["translate"]) == (False, "Continue")
    assert not View(model="a/b", chat=True).after({"model": "en-de"}).chat


def test_the_result_line_has_the_question_and_says_that_the_answer_was_cut(chat):
    shown = chat(page="positions")
    assert shown.sent["content"]["trace"]["typed"] == QUESTION
    assert len(shown.trace.answer) == 4
    assert shown.texts("note") == ["The answer was cut at token 4, before the model had ended it."]
    ended = chat(page="positions", prefix=[5, shown.trace.config.end_id])
    assert ended.texts("note") == chat(page="positions", target="Yes").texts("note")[1:] == []


@pytest.mark.parametrize(("language", "words"), [("en", "no chat template"), ("ko", "템플릿이 없")])
def test_a_model_without_a_template_continues_the_text_and_says_why(
    chat, tiny_gpt, language, words
):
    shown = chat(language, model=tiny_gpt.name, page="positions")
    assert shown.trace.predictions == tiny_gpt.run(QUESTION, tokens=4).predictions
    assert words in shown.texts("note")[0]


def test_the_labels_of_the_template_are_marked(chat):
    shown = chat(page="decoding")
    names = shown.sent["content"]["trace"]["wording"]["en"]["names"]["decoder"]
    marks = [each.get("in_template", False) for each in names["tokens"]]
    assert marks == [token.in_template for token in shown.trace.decoder.tokens]
    words = " ".join(each["text"] for each in names["words"][:9])
    assert words == "[start] [template] Why is the dog old ? [template]"


def test_every_picture_can_be_drawn_in_a_chat(chat):
    trace = chat().trace
    for each in PICTURES:
        if each.needs_model and each.applies(trace):
            shown = chat(**each.opens)
            assert shown.trace.is_chat
            shown.assert_drawable()


def test_a_notebook_shows_a_chat_and_refuses_one_without_a_template(tiny_chat, tiny_gpt):
    trace = tiny_chat.run(QUESTION, chat=True, tokens=3)
    assert scene_for(trace, {}).trace.predictions == trace.predictions
    assert scene_for(trace, {"text": "Hello"}).trace.is_chat
    with pytest.raises(headscope.InputError, match="no chat template"):
        headscope.show(tiny_gpt.run(QUESTION), chat=True)


@pytest.fixture
def picture(chat):
    return partial(chat, page="decoding", decoding="chat")


def written(marks):
    return [mark.text.strip("\u2068\u2069") for mark in marks]


def test_only_a_model_with_a_template_has_the_picture(tiny_chat, tiny_llama):
    first = [pictures_of(x.run(QUESTION), "decoding")[0].name for x in (tiny_chat, tiny_llama)]
    assert first == ["chat", "steps"]


@pytest.mark.parametrize("stage", [0, 2, None])
def test_the_picture_has_the_prompt_and_the_answer_so_far_in_reading_order(picture, stage):
    shown = picture(stage=stage)
    trace, marks = shown.trace, shown.marks("token")
    answer = trace.answer[:stage]
    parts = ["template" if token.in_template else "question" for token in trace.typed]
    assert [mark.facts["part"] for mark in marks] == parts + ["answer"] * len(answer)
    assert written(marks)[:3] == ["<s>", "Hello", "↵"]
    places = [tuple(mark.points[0][::-1]) for mark in marks]
    assert places == sorted(places)
    assert " ".join(written(shown.marks("said question"))) == QUESTION
    if answer and answer[-1].probability >= 0.01:
        assert f"{answer[-1].probability:.2f}" in shown.marks("remark")[0].text
    assert f"adds {parts.count('template')} tokens" in shown.texts("caption")[0]


def test_folding_leaves_one_box_for_each_stretch_of_the_template(picture):
    shown = picture(folded=True)
    flags = [token.in_template for token in shown.trace.typed]
    folded = [mark for mark in shown.marks("token") if mark.facts["part"] == "template"]
    counts = flags.index(False), flags[::-1].index(False)
    assert written(folded) == [f"template: {count} tokens" for count in counts]


def test_the_picture_says_how_the_answer_ends(picture, tiny_chat):
    end = tiny_chat.model.config.end_id
    ended = picture(prefix=[5, end])
    assert written(ended.marks("token"))[-1] == "</s>"
    assert "the model stops" in ended.marks("remark")[0].text
    assert "stopped before the end token" in picture().texts("caption")[0]
    assert "Your own answer" in picture(target="Yes").texts("caption")[0]
    bare = picture(chat=False, prefix=[end]).texts("caption")[0]
    assert "Without its chat template" in bare
    assert "no answer" in bare


@pytest.mark.parametrize("room", [(1300, 540), (370, 1400)])
def test_a_long_chat_stays_in_the_room_and_no_boxes_overlap(picture, room):
    shown = picture(text="a\n" * 30 + "철수 " * 20, tokens=64)
    marks = [*shown.marks("chip", room), *shown.marks("bubble", room)]
    boxes = np.array([[x.attributes[n] for n in ("x", "y", "width", "height")] for x in marks])
    starts, ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    assert len(marks) == len(shown.trace.predictions) + 3 > 200
    assert (starts >= 0).all()
    assert (ends <= room).all()
    for a, b in combinations(range(len(marks)), 2):
        assert (ends[a] <= starts[b]).any() or (ends[b] <= starts[a]).any()
