from dataclasses import replace

import numpy as np
import pytest

from headscope.model.ablation.unit_outputs import writers
from headscope.model.bundled import CHECKPOINTS
from headscope.viz.pages import local_runner, units
from headscope.viz.shell.messages import RUNNER, Message
from headscope.viz.shell.screen import reply_to
from headscope.viz.text.unit_sentences import unit_sentences
from headscope.viz.view import View
from tests.tiny import TEXT

UNITS = {"page": "inside", "part": "units"}


def widths(marks):
    found = np.array([each.attributes["stroke-width"] for each in marks])
    return found / found.max()


@pytest.mark.parametrize(
    ("name", "kind"),
    [("tiny", "encoder"), ("tiny", "cross"), ("tiny_llama", "decoder"), ("tiny_bert", "encoder")],
)
def test_the_cards_are_the_tokens_strongest_units(request, show, name, kind):
    loaded = request.getfixturevalue(name)
    shown = show(**UNITS, model=loaded.name, text=TEXT, kind=kind, layer=2, query=3, stage=0)
    activated = shown.trace.stack(kind).layers[1].feed_forward.activated[3]
    strengths = np.abs(activated) if name == "tiny_llama" else activated
    best = np.argsort(-strengths)[:3]
    assert [each.text for each in shown.marks("name")] == [f"Unit {n}" for n in best]
    np.testing.assert_allclose(
        widths(shown.marks("firing")), strengths[best] / strengths.max(), 1e-5
    )
    for card, unit in enumerate(best):
        examples = [x.facts["activation"] for x in shown.marks(f"example {card}")]
        assert len(examples) >= 4
        assert {*np.sign(examples)} == {np.sign(activated[unit])}
    assert bool(shown.marks("promoted")) == (kind != "encoder")
    remark = " ".join(each.text for each in shown.marks("remark"))
    assert "model-written sentences. Many units have no readable meaning." in remark


def test_a_decoder_opens_at_the_units_that_wrote_its_first_word(show, tiny_gpt):
    shown = show(**UNITS, model=tiny_gpt.name, text=TEXT, target="bread")
    found = writers(tiny_gpt.model, shown.trace, 3)[shown.trace.prompt_length - 1]
    names = [f"Layer {unit.layer + 1}, unit {unit.number}" for unit, _ in found]
    assert [each.text for each in shown.marks("name")] == names
    added = np.array([amount for _, amount in found])
    np.testing.assert_allclose(widths(shown.marks("added")), added / added.max(), 1e-5)
    assert shown.marks("written")[0].text == "bread"


def test_with_feed_forward_taken_out_nothing_fires(show_tiny):
    for kind, caption in (("encoder", "No unit of layer"), ("decoder", "no unit added")):
        shown = show_tiny(**UNITS, kind=kind, no_feed_forward=True)
        assert not shown.marks("card")
        assert caption in shown.texts("caption")[0]


def test_other_sentences_and_switches_use_the_same_examples(monkeypatch, show_tiny):
    show_tiny(**UNITS)
    monkeypatch.setattr(local_runner, "with_batch", None)
    assert show_tiny(**UNITS, text="He ate bread", off=["encoder.1.1"]).marks("example")
    with pytest.raises(TypeError):
        show_tiny(**UNITS, untrained=987)


def test_running_the_sentences_shows_progress(monkeypatch, tiny):
    monkeypatch.setattr(RUNNER, "offered", [tiny.name])
    view, told = View(**UNITS, model=tiny.name, text=TEXT, untrained=654), []
    reply_to(Message(view=view, asks=[(0, {})]), "en", lambda *progress: told.append(progress))
    assert told == [("Running the example sentences, once for this model…", 0)]


def test_a_language_without_sentences_has_units_but_no_examples(monkeypatch, show_tiny, tiny):
    monkeypatch.setattr(RUNNER, "loaded", lambda *_: replace(tiny, source_language="fr"))
    shown = show_tiny(**UNITS)
    assert (len(shown.marks("card")), shown.marks("example")) == (3, [])
    assert "only in English and Korean" in shown.marks("remark")[0].text


def test_a_long_text_is_sent_one_layer_at_a_time(monkeypatch, show_tiny):
    monkeypatch.setattr(units, "_ALL_LAYERS_UP_TO", 1)
    content = show_tiny(**UNITS, layer=2).sent["content"]
    for layers in (content["units"]["strongest"], content["trace"]["attention"]["encoder"]):
        assert [each is not None for each in layers] == [False, True]


def test_the_sentences_are_glossed_and_none_is_held_out():
    held_out = "".join(x.read_text(encoding="utf-8") for x in CHECKPOINTS.glob("*/held-out.tsv"))
    rows = {*held_out.replace("\t", "\n").splitlines()}
    assert len(rows) > 500
    for language in ("en", "ko"):
        assert len(unit_sentences(language)) > 250
        assert not rows & unit_sentences(language).keys()
    assert all(len(text.split()) == len(glosses) for text, glosses in unit_sentences("ko").items())
