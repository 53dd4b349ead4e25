import re

import numpy as np
import pytest

from headscope.model.ablation import rescoring
from headscope.model.ablation.hiding import without_each
from headscope.model.analysis.input_words import input_words, words_to_hide
from headscope.model.analysis.words import word_spans
from headscope.viz.pages.local_runner import LocalRunner

CAUSE = {"page": "decoding", "decoding": "cause"}


def by_word(marks):
    return {int(mark.key.split()[1]): mark for mark in marks}


@pytest.mark.parametrize(
    ("name", "text", "target", "query"),
    [
        ("tiny", "The dog bit a zebra.", "He ate kiwi", 3),
        ("tiny_gpt", "The dog bit a zebra.", "He ate kiwi", -2),
        ("tiny_bert", "The [MASK] bit a [MASK].", "", 5),
    ],
)
def test_bands_are_the_weights_and_dots_the_probabilities(request, show, name, text, target, query):
    loaded = request.getfixturevalue(name)
    trace = loaded.run(text, target)
    query %= len(trace.predictions) if trace.decoder else 100
    shown = show(**CAUSE, model=loaded.name, text=text, target=target, query=query, layer=2, head=3)
    if trace.decoder:
        first = trace.prompt_length - 1
        [tokens] = (x for x in word_spans(trace.answer_tokens) if query - first in x)
        rows = [first + at for at in tokens]
        assert len(rows) > 1
    else:
        tokens, rows = [trace.blanks.index(query)], [query]

    words = input_words(trace)
    keys = trace.weights(trace.kinds[-1])[1, 2, rows].mean(0)
    widths = [each.attributes["stroke-width"] for each in shown.marks("band")]
    shares = np.array(widths) / sum(widths)
    np.testing.assert_allclose(shares[: len(words)], [keys[x].sum() for x in words], atol=1e-5)

    usual = np.prod([trace.answer[at].probability for at in tokens])
    floor, line = (shown.marks(name)[0].points[0, 1] for name in ("floor", "usual"))
    dots = by_word(shown.marks("level"))
    assert [words[at] for at in dots] == words_to_hide(trace)
    without = np.exp(without_each(loaded.model, trace, words_to_hide(trace))[:, tokens].sum(1))
    heights = np.array([floor - each.points[0, 1] for each in dots.values()] + [floor - line])
    true = np.array([*without, usual])
    np.testing.assert_allclose(heights / heights.max(), true / true.max(), atol=1e-3)
    caption = shown.texts("caption")[0]
    assert ("hurts most" in caption) == (without.min() < 0.9 * usual)
    if "hurts most" in caption:
        needed = by_word(shown.marks("input"))[[*dots][without.argmin()]]
        assert f"Hiding “{needed.text}”" in caption
    for at, arrow in by_word(shown.marks("change")).items():
        assert arrow.points[0, 1] == pytest.approx(dots[at].points[0, 1], abs=0.1)


def test_every_word_is_hidden_in_batches_that_report_progress(monkeypatch, show_tiny, tiny):
    scene, told = show_tiny(text="The dog bit a cat. " * 2, target="Yes").scene, []
    whole = without_each(tiny.model, scene.trace, words_to_hide(scene.trace))
    monkeypatch.setattr(rescoring, "_OPERATIONS", 1)
    monkeypatch.setattr(rescoring, "_FEWEST_TOKENS", 5 * len(scene.trace.source))
    found = LocalRunner().without_each_word(scene.request, scene.trace, told.append)
    assert (len(found), told) == (12, [1 / 3, 2 / 3, 1])
    np.testing.assert_allclose(found, whole, atol=1e-5)


@pytest.mark.parametrize("room", [(1320, 500), (360, 530)])
def test_a_long_text_keeps_the_word_that_mattered_and_the_one_looked_at(show_tiny, room):
    shown = show_tiny(**CAUSE, text="The old dog bit a cat. " * 8, target="He ate", query=0)
    cause = shown.sent["content"]["cause"]
    without = [np.inf if x is None else x for x in cause["outputs"][0]["without"]]
    dots = by_word(shown.marks("level", room))
    assert 2 < len(dots) < len(without) - 1
    assert np.argmin(without) in dots
    assert np.diff([0, *(x.points[0, 0] for x in dots.values()), room[0]]).min() > 15


def test_the_fall_of_an_unlikely_word_can_be_read(show, tiny_gpt):
    run = {"text": "the dog", "target": "is old", "no_mask": True, "no_norm": True}
    [caption] = show(page="decoding", decoding="cause", model=tiny_gpt.name, **run).texts("caption")
    before, after = re.search(r"falls from (\S+) to (\S+)\. ", caption).groups()
    assert before != after


def test_a_blank_alone_has_nothing_to_hide(show, tiny_bert):
    shown = show(**CAUSE, model=tiny_bert.name, text="[MASK]")
    assert shown.marks("band")
    assert not shown.marks("level")
    assert "no word to hide" in shown.texts("caption")[0]
