"""Each preset shows the effect that it is there for."""

import numpy as np
import pytest

from headscope.model.bundled import choose_model
from headscope.viz.panels import Button, Entry
from headscope.viz.text.examples import presets

BOTH = pytest.mark.parametrize("language", ["en", "ko"])


@pytest.fixture
def preset(show):
    def shown(name, language="en", **more):
        """In English words, with the sentence that the interface in `language` offers."""
        return show(page="experiments", experiment=name, **presets(language)[name] | more)

    return shown


def test_in_korean_none_leads_to_german():
    used = {choose_model(each["model"], each["text"]) for each in presets("ko").values()}
    assert used == {"ko-en", "en-ko"}


@BOTH
def test_a_word_in_context_offers_the_lessons_word(show, language):
    shown = show(language, page="inside", part="context")
    [button] = (x for x in shown.find(Button) if x.label == shown.scene.say("experiments.preset"))
    offered = show(language, page="inside", part="context", **button.changes)
    same, *others = (line.y[-1] for line in offered.traces())
    assert max(others) < 0.8 < 0.97 < same


def test_without_encoder_decoder_attention_the_translation_is_lost(preset):
    shown = preset("heads")
    original, changed = shown.texts("heading")
    assert "pizza" in original
    assert "pizza" not in changed
    assert shown.probabilities()[1] == 0


@pytest.mark.parametrize(
    ("language", "subject", "other"), [("en", "Mann", "Frau"), ("ko", "rabbit", "cat")]
)
def test_without_positions_the_roles_swap(preset, language, subject, other):
    original, changed = preset("positions", language).texts("heading")
    assert original.index(subject) < original.index(other)
    assert changed.index(subject) > changed.index(other)


@BOTH
def test_the_shuffle_goes_unnoticed_only_without_positions(preset, language):
    blind, seeing = preset("order", language), preset("order", language, no_encoder_positions=False)
    assert len(set(blind.texts("heading"))) == 1
    assert "cosine 1.000" in blind.texts("caption")[0]
    assert "cosine 0." in seeing.texts("caption")[0]


def test_without_the_mask_weight_falls_on_the_future(preset):
    masked, unmasked = (trace.z for trace in preset("mask").traces("weights"))
    assert np.isnan(masked[np.triu_indices_from(masked, 1)]).all()
    assert np.triu(unmasked, 1).sum(1).mean() > 0.15


@BOTH
def test_without_scaling_the_map_is_sharper(preset, language):
    pictures = preset("scaling", language).traces("weights")
    scaled, unscaled = (each.z.max(1).mean() for each in pictures)
    assert unscaled > scaled + 0.2


def test_untrained_weights_show_no_alignment(preset):
    trained, random = (trace.z.max(1).mean() for trace in preset("untrained").traces("weights"))
    assert trained > 0.7 > 0.4 > random


def test_two_word_orders_are_compared_in_one_head(preset):
    shown = preset("compare")
    assert shown.texts("heading") == ["The dog chased the cat."] * 2
    first, second = (trace.z.argmax(1).tolist() for trace in shown.traces("weights"))
    assert first != second


@pytest.mark.parametrize(
    ("second", "note"), [("오늘 " * 300, "256"), ("Hello", "no Hangul")], ids=["long", "English"]
)
def test_a_bad_second_sentence_gets_a_note_and_keeps_its_box(preset, second, note):
    shown = preset("compare", second=second)
    assert note in shown.texts("note")[0]
    assert [entry.value for entry in shown.find(Entry)] == [second]
