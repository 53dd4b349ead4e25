"""“Take a part out” against the Trace, and the other pictures while a part is out."""

import re
from copy import deepcopy
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch

from headscope.model.analysis.flow import rollout
from headscope.model.errors import InputError
from headscope.model.interventions import Interventions
from headscope.viz.export.site import Site
from headscope.viz.lecture import Lecture, Step
from headscope.viz.pages.local_runner import LocalRunner
from headscope.viz.panels import Button, Formula
from headscope.viz.shell import files, screen
from headscope.viz.shell.messages import Message
from headscope.viz.text import strings
from headscope.viz.view import PARTS_OUT, View
from headscope.viz.web.packing import pack
from tests.tiny import TEXT

PARTS = {"page": "experiments", "experiment": "parts"}
MODELS = ["tiny", "tiny_t5", "tiny_gpt", "tiny_bert"]


def states(trace):
    stack = trace.stack(trace.kinds[0])
    every = [stack.input, *(layer.stream[-1] for layer in stack.layers)]
    return [torch.tensor(state[: len(trace.typed)]) for state in every]


def mean_cosine(vectors):
    return np.mean([torch.cosine_similarity(*pair, dim=0) for pair in combinations(vectors, 2)])


def words(shown, name):
    return [re.sub("[\u2068\u2069]", "", mark.text) for mark in shown.marks(name)]


def heights(shown, half):
    return np.array([np.ptp(mark.points[:, 1]) for mark in shown.marks(f"{half} arrow")])


def both_runs(shown, loaded):
    return {"before": loaded.run(shown.scene.view.text), "after": shown.trace}


@pytest.mark.parametrize("model", MODELS)
def test_the_lines_are_as_far_apart_as_the_tokens_directions(request, show, model):
    loaded = request.getfixturevalue(model)
    shown = show(model=loaded.name, text=TEXT, no_residual=True, **PARTS)
    drawn, expected = [], []
    for half, trace in both_runs(shown, loaded).items():
        cosines = np.array([mean_cosine(state) for state in states(trace)])
        written = [float(each.replace("−", "-")) for each in words(shown, f"{half} value")]
        np.testing.assert_allclose(written, cosines, atol=0.0051)
        levels = np.array([mark.points[0, 1] for mark in shown.marks(f"{half} dot")])
        drawn += [*np.ptp(levels.reshape(-1, len(cosines)), axis=0)]
        expected += [*np.sqrt((1 - cosines).clip(min=0))]
    np.testing.assert_allclose(drawn / max(drawn), expected / max(expected), atol=2e-3)


def test_an_arrow_is_as_long_as_the_mean_vector(show, tiny):
    shown = show(model=tiny.name, text=TEXT, no_norm=True, **PARTS)
    runs = both_runs(shown, tiny)
    drawn = np.concatenate([heights(shown, half) for half in runs])
    lengths = np.array([x.norm(dim=1).mean() for trace in runs.values() for x in states(trace)])
    np.testing.assert_allclose(drawn / drawn.max(), lengths / lengths.max(), atol=2e-3)


@pytest.mark.parametrize("target", ["", "He ate pizza"])
def test_the_boxes_are_what_each_model_writes_or_would_choose(show, tiny_gpt, target):
    fields = {"model": tiny_gpt.name, "text": TEXT, "target": target, "tokens": 5}
    shown = show(no_feed_forward=True, **fields, **PARTS)
    for half, trace in (("before", tiny_gpt.run(TEXT, target, tokens=5)), ("after", shown.trace)):
        chosen = [each.candidates[0][0] for each in trace.answer]
        filled = [mark.attributes["opacity"] > 0 for mark in shown.marks(f"{half} repeat")]
        assert filled == [token.id in [x.id for x in chosen[:n]] for n, token in enumerate(chosen)]
        for text, token in zip(words(shown, f"{half} written"), chosen, strict=True):
            assert not token.text.isalnum() or token.text in text


def test_the_bars_are_a_blanks_probabilities(show, tiny_bert):
    shown = show(model=tiny_bert.name, text="He ate [MASK].", no_feed_forward=True, **PARTS)
    runs = both_runs(shown, tiny_bert)
    drawn = np.array([x.attributes["width"] for half in runs for x in shown.marks(f"{half} bar")])
    shares = [p for trace in runs.values() for _, p in trace.predictions[0].candidates[:5]]
    np.testing.assert_allclose(drawn / drawn.max(), np.array(shares) / max(shares), atol=1e-4)


@pytest.mark.parametrize(
    ("switch", "findings"),
    [
        ("no_residual", ["The tokens stay different", "All tokens become the same vector"]),
        ("no_norm", ["The vectors do not grow", "The vectors grow"]),
        ("no_feed_forward", ["It moves on to new words", "It keeps repeating itself"]),
    ],
)
def test_ko_en_shows_what_goes_wrong(show, switch, findings):
    shown = show(**PARTS, **{switch: True})
    for half, finding in zip(("before", "after"), findings, strict=True):
        assert words(shown, f"{half} finding")[0].startswith(finding)
    assert (len(shown.marks("before cross")), len(shown.marks("after cross")) > 0) == (0, True)
    assert "Any trained model breaks" in shown.texts("caption")[0]
    toys = [x for x in shown.find(Button) if (x.changes or {}).get("learning") == "residual"]
    assert len(toys) == (switch == "no_residual")


@pytest.mark.parametrize("out", [(), *((each,) for each in PARTS_OUT), PARTS_OUT], ids=str)
def test_odd_runs_are_drawn_within_a_phones_room(show, tiny_llama, tiny_gpt, tiny_headless, out):
    for loaded, text in ((tiny_gpt, "a"), (tiny_headless, "a"), (tiny_llama, TEXT * 20)):
        shown = show("ko", model=loaded.name, text=text, **PARTS, **dict.fromkeys(out, True))
        marks = shown.marks(room=(370, 800))
        assert not re.search("NaN|undefined|Infinity", str(marks))
        points = np.concatenate([mark.points for mark in marks if mark.tag != "rect"])
        assert ((points >= 0) & (points <= (370, 800))).all()


class Loud(LocalRunner):
    """Its model's second layer writes huge numbers, which only the norm keeps in range."""

    def __init__(self, loaded, factor):
        super().__init__()
        self.loud = replace(loaded, model=deepcopy(loaded.model))
        with torch.no_grad():
            self.loud.model.decoder.layers[1].feed_forward.w_2.weight *= factor

    def _loaded(self, name, untrained):
        return self.loud


@pytest.mark.parametrize("model", ["tiny", "tiny_gpt"])
def test_an_overflow_is_drawn_as_far_as_the_run_got(request, show, model):
    loaded = request.getfixturevalue(model)
    runner = Loud(loaded, 1e17)
    shown = show(runner=runner, model=loaded.name, text=TEXT, no_norm=True, **PARTS)
    assert b"NaN" not in pack(shown.sent)
    assert "in layer 2, their numbers are too large" in shown.texts("caption")[0]
    assert (len(heights(shown, "before")), len(heights(shown, "after"))) == (4, 2)
    assert words(shown, "after answer") == ["No answer"]
    assert not shown.texts("translation")
    assert "no normalisation" in shown.texts("label")[0]
    quiet = loaded.run(TEXT, None, Interventions(no_norm=True)).decoder.layers[1].stream[0]
    length = np.linalg.norm(quiet[: 1 if model == "tiny" else None], axis=1).mean()
    assert float(words(shown, "after value 1")[0].replace(",", "")) == pytest.approx(
        length, abs=0.5
    )


@pytest.mark.parametrize("language", ["en", "ko"])
def test_elsewhere_an_overflow_is_a_message_with_a_way_back(monkeypatch, tiny_gpt, language):
    monkeypatch.setattr(screen, "RUNNER", Loud(tiny_gpt, 1e17))
    view = View(model=tiny_gpt.name, text=TEXT, no_norm=True)
    reply = screen.Reply(Message(asks=[(0, {})], view=view), language, lambda *_: None)
    message, controls = screen._screen(reply, "")["body"]["panels"]
    assert message.text == reply.say("note.overflow", layer=2)
    assert controls.children[0].changes == {"no_norm": False}


def test_an_overflow_is_exported_as_a_recording_and_never_as_a_run(monkeypatch, tiny_gpt):
    runner, view = Loud(tiny_gpt, 1e17), View(model=tiny_gpt.name, no_norm=True, **PARTS)
    runner.offer(tiny_gpt.name)
    lecture = Lecture(step=(Step(title="No norm", view=view),))
    assert Site(runner, strings("en"), {"en": lecture}).blocks().keys() == {"site", "step1en"}

    monkeypatch.setattr(files, "RUNNER", runner)
    reply = screen.Reply(Message(asks=[(0, {})], view=view), "en", lambda *_: None)
    with pytest.raises(InputError, match="too large to compute with"):
        files.download(reply, {"kind": "csv"})


def test_a_tiny_probability_without_the_norm_is_not_called_ruled_out(show, tiny):
    fields = {"model": tiny.name, "text": TEXT, "target": "He ate bread.", "no_norm": True}
    shown = show(runner=Loud(tiny, 1e4), page="decoding", decoding="training", **fields)
    logs = np.array([each.log_probability for each in shown.trace.predictions])
    assert np.exp(logs).min() == 0
    np.testing.assert_allclose(shown.traces("loss")[0].x, -logs, rtol=1e-5)
    assert "rule" not in " ".join(shown.texts("note") + shown.texts("caption"))


@pytest.mark.parametrize("model", ["tiny", "tiny_gpt"])
@pytest.mark.parametrize("out", [*((each,) for each in PARTS_OUT), PARTS_OUT[:2]], ids=str)
def test_add_and_normalise_shows_only_the_steps_that_were_taken(request, show, model, out):
    fields = {"model": request.getfixturevalue(model).name, "text": TEXT, "layer": 2, "query": 0}
    shown = show(page="inside", part="rest", **fields, **dict.fromkeys(out, True))
    names, layer = {each.name for each in shown.traces()}, shown.trace.decoder.layers[1]
    np.testing.assert_allclose(shown.traces()[-1].z[0], layer.stream[-1][0], atol=1e-5)
    around, fed = (each.latex for each in shown.find(Formula))
    has_norm = bool(names & {"normalised", "layer_norm"})
    assert ("added" in names) == ("+" in around) == ("no_residual" not in out)
    assert has_norm == ("Norm" in around) == ("no_norm" not in out)
    assert ("hidden" in names) == ("W_2" in fed) == ("no_feed_forward" not in out)


def test_figure_one_loses_its_residual_arrows(show_tiny):
    def arrows(**switch):
        shown = show_tiny(page="overview", overview="map", **switch)
        return len(shown.traces()[1].x)

    assert arrows(no_residual=True) == 0 < arrows(no_norm=True) == arrows()


def test_rollout_without_residual_sums_is_the_plain_product(tiny):
    trace = tiny.run(TEXT, "Ja.", Interventions(no_residual=True))
    first, second = trace.weights("encoder").mean(1)
    np.testing.assert_allclose(rollout(trace)[-1], second @ first, atol=1e-6)
