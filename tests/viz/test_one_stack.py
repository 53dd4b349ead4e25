"""A model with one stack is offered the pictures of what it has, in its own words."""

import json
import re

import numpy as np
import pytest

from headscope.viz.pages.local_runner import LocalRunner
from headscope.viz.pages.offers import offers
from headscope.viz.pages.pictures import PICTURES, pictures_of
from headscope.viz.panels import Button, Chart, Table
from headscope.viz.shell.messages import RUNNER
from headscope.viz.text.examples import examples, suited
from headscope.viz.view import View
from headscope.viz.web.packing import pack
from tests.shown import Explorer, in_node
from tests.tiny import TEXT

ONLY_A_DECODER = {"steps", "beams", "training", "mask"}
LACKS = {
    "tiny_gpt": {"blanks"},
    "tiny_llama": {"blanks", "waves", "similarity", "sum"},
    "tiny_bert": ONLY_A_DECODER,
    "tiny_headless": {*ONLY_A_DECODER, "blanks", "cause", "lens"},
}
FOREIGN = re.compile(r"""translat(?!ion"|e\()|번역|원문|source(?!(_alone)?")|Ġ|<0x|\ufffd""", re.I)


def words_of(panels):
    """As they are sent. `source` and `translation` are also the names of a field and a style."""
    packed = pack(panels)
    return json.dumps(
        json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")]), ensure_ascii=False
    )


def leaves(shown):
    """The explorer is sent words that it may not use, so the browser's tests read it."""
    return [each for each in shown.find(object) if not isinstance(each, Explorer)]


@pytest.mark.parametrize(
    ("fixture", "language"),
    [("tiny_gpt", "ko"), ("tiny_llama", "en"), ("tiny_bert", "en"), ("tiny_headless", "ko")],
)
def test_every_picture_is_drawn_or_else_is_not_offered(
    request, monkeypatch, show, fixture, language
):
    model = request.getfixturevalue(fixture).name
    monkeypatch.setattr(RUNNER, "offered", [model])
    fields = {"model": model, "text": "철수는 [MASK]\n😀", "tokens": 2, "language": language}
    fields["beside"] = model  # or else a translator would be
    first = show(**fields)
    offered = [each for each in PICTURES if each.applies(first.trace)]
    lacked = {each.name for each in PICTURES} - {x.name for x in offered if x.page != "learning"}
    lacked -= {"bands", "alone", "chain", "recurrent", "residual", "padding"}
    assert lacked == {"gpt", "bert", "chat", *LACKS[fixture]}
    view, say = first.scene.view, first.scene.say
    screen = {"view": view.model_dump(), "body": {"reworded": say.reworded}, "models": []}
    panels = in_node(language, screen=screen | {"offers": offers(view, None, RUNNER, say)})
    for picture in (each for each in offered if each.page != "learning"):  # it has its own model
        shown = show(**fields | picture.opens)
        shown.assert_drawable()
        panels += leaves(shown)
    assert not FOREIGN.search(words_of(panels))


def test_the_positions_experiment_opens_on_a_change(show, each_one_stack):
    fields = {"model": each_one_stack.name, "text": TEXT}
    plain = show(**fields).trace
    [tab] = (each for each in pictures_of(plain, "experiments") if each.name == "positions")
    [kind] = plain.kinds
    changed = show(**fields, **tab.opens).trace
    assert not np.allclose(*(each.weights(kind)[0, :, :5, :5] for each in (plain, changed)))


def test_merging_restores_the_words_that_were_cut_into_bytes(show, tiny_gpt):
    shown = show(model=tiny_gpt.name, text="철수는 오늘 😀", tokens=1)
    tokens, words = (
        [label["text"] for label in shown.grid("decoder", words)["keys"]] for words in (False, True)
    )
    assert tokens[:3] == ["철 1/3", "철 2/3", "철 3/3"]
    assert words == ["철수는", "오늘", "😀"]


def test_the_untrained_model_reads_the_very_same_tokens(show, tiny_gpt):
    untrained = {"page": "experiments", "experiment": "untrained", "untrained": 1}
    shown = show(model=tiny_gpt.name, text=TEXT, seed=3, **untrained)
    before, after = (chart.figure for chart in shown.find(Chart))
    assert before.layout.yaxis.ticktext == after.layout.yaxis.ticktext
    assert not np.allclose(before.data[0].z, after.data[0].z, equal_nan=True)


def test_a_continuation_with_no_letters_is_still_shown(show, tiny_gpt):
    [line_break], end = tiny_gpt.read("a\n")[1:], tiny_gpt.model.config.end_id
    for token, text in ((line_break.id, "↵"), (end, "[end]")):
        shown = show(model=tiny_gpt.name, text=TEXT, tokens=1, prefix=[token], page="overview")
        assert shown.texts("translation") == [text]


def test_a_link_reproduces_its_sample(show, tiny_gpt):
    view = View(model=tiny_gpt.name, text=TEXT, page="overview", temperature=1.5, top_p=0.9, seed=7)
    linked = View().changed(view.to_query())[0]
    first, again, other = (
        show(runner=LocalRunner(), **each.model_dump(exclude={"language"})).trace.answer_tokens
        for each in (view, linked, view.after({"seed": {"add": 1}}))
    )
    assert first == again != other


@pytest.mark.parametrize(
    ("fixture", "parts"),
    [
        ("tiny_gpt", "Positions Normalisation Feed-forward Embeddings"),
        ("tiny_llama", "Positions Normalisation Feed-forward Keys Embeddings Output"),
        ("tiny_bert", "Positions Segments Feed-forward Embeddings Output"),
    ],
)
def test_the_overview_lists_what_has_changed_since_the_paper(request, show, fixture, parts):
    shown = show(
        model=request.getfixturevalue(fixture).name, text=TEXT, page="overview", overview="changes"
    )
    [table] = shown.find(Table)
    assert [row[0][0].split()[0] for row in table.rows] == ["Stacks", "Size", *parts.split()]


def test_an_example_gives_way_to_one_for_the_new_model(tiny, tiny_gpt, tiny_bert, tiny_headless):
    def chosen(loaded, view, name=""):
        return suited(view, name, loaded.model.config, loaded.source_language, "en").get("text")

    text = {name: example.view.text for name, example in examples("en").items()}
    assert chosen(tiny_gpt, View()) == text["indirect_object"]
    assert chosen(tiny_bert, View()) == text["capital"]
    multilingual = examples("en")["korean_blank"].view.model
    for_multilingual = suited(View(), multilingual, tiny_bert.model.config, "", "en")
    assert for_multilingual["text"] == text["korean_blank"]
    assert "[MASK]" not in chosen(tiny_headless, View(text=text["capital"]))
    assert chosen(tiny, View(text=text["capital"])) == text["verb_last"]
    assert chosen(tiny_bert, View(text="My own words")) is None


def test_clicking_a_word_makes_it_a_blank(show, tiny_bert):
    fields = {
        "model": tiny_bert.name,
        "text": "He ate",
        "target": "Why, a cat?",
        "page": "decoding",
    }
    buttons = {button.label: button.changes for button in show(**fields).find(Button)}
    assert [*buttons] == ["He", "ate", "Why", "a", "cat"]
    trace = show(**fields | buttons["cat"]).trace
    assert [token.text for token in trace.source[-4:]] == ["a", "[MASK]", "?", "[SEP]"]
