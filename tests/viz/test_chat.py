"""A chat on screen: links, the model menu, the result line and its notes."""

import json
from functools import partial

import pytest

import headscope
from headscope.viz.notebook.scenes import scene_for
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
    shown = chat(language, model=tiny_gpt.name, tokens=None, page="positions")
    assert shown.trace.predictions == tiny_gpt.run(QUESTION, tokens=8).predictions
    assert words in shown.texts("note")[0]


def test_the_labels_of_the_template_are_marked(chat):
    shown = chat(page="decoding")
    names = shown.sent["content"]["trace"]["wording"]["en"]["names"]["decoder"]
    marks = [each.get("in_template", False) for each in names["tokens"]]
    assert marks == [token.in_template for token in shown.trace.decoder.tokens]
    own = [each["text"] for each in names["words"] if not each.get("in_template")]
    assert own[:6] == ["Why", "is", "the", "dog", "old", "?"]


def test_a_notebook_shows_a_chat_and_refuses_one_without_a_template(tiny_chat, tiny_gpt):
    trace = tiny_chat.run(QUESTION, chat=True, tokens=3)
    assert scene_for(trace, {}).trace.predictions == trace.predictions
    assert scene_for(trace, {"text": "Hello"}).trace.is_chat
    with pytest.raises(headscope.InputError, match="no chat template"):
        headscope.show(tiny_gpt.run(QUESTION), chat=True)
