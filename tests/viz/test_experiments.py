import numpy as np
import pytest

from headscope.viz.pages.packed import whole
from headscope.viz.panels import Chart
from tests.oracle import ids


def test_a_fixed_target_is_not_passed_off_as_the_changed_models_words(show_tiny):
    shown = show_tiny(page="experiments", experiment="untrained", untrained=1, target="He ate.")
    assert shown.texts("heading")[1] != shown.trace.translation
    assert ["untrained" in chart.source for chart in shown.find(Chart)] == [False, True]


def test_writing_is_the_same_with_the_mask_off(show_tiny):
    masked, unmasked = (show_tiny(page="decoding", query=2, no_mask=off) for off in (False, True))
    np.testing.assert_array_equal(masked.cells("own"), unmasked.cells("own"))


def test_the_probability_shown_is_the_original_translations(show_tiny):
    off = ["cross.1.1", "cross.3.2", "encoder.1.1"]
    plain = show_tiny(text="Hello.").trace
    forced = show_tiny(text="Hello.", off=off, prefix=ids(plain.predicted_tokens)).trace
    expected = np.exp([plain.log_probability, forced.log_probability])
    assert abs(expected[0] - expected[1]) > 0.03
    shown = show_tiny(text="Hello.", page="experiments", off=off)
    assert shown.probabilities() == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize(
    ("experiment", "words"),
    [
        ("untrained", "Both sides have the trained parameters"),
        ("positions", "Both sides still have their positions"),
        ("scaling", "Both sides still scale their scores"),
        ("mask", "The mask hides later tokens"),
    ],
)
@pytest.mark.parametrize("off", [[], ["cross.3.1"]], ids=str)
def test_an_experiment_that_is_off_says_so(show_tiny, experiment, words, off):
    [caption] = show_tiny(page="experiments", experiment=experiment, off=off).texts("caption")
    assert words in caption
    assert "with random parameters" not in caption


@pytest.mark.parametrize(
    ("fields", "how", "whose"),
    [
        ({}, "", "The original translation's"),
        ({"temperature": 0}, "", "The original translation's"),
        ({"temperature": 2, "seed": 1}, " (a sample)", "The left sample's"),
        ({"prefix": [50]}, " (from a token that you chose)", "Your translation's"),
        ({"target": "I like cats."}, " (each position's first choice, on a fixed target)", "Your"),
    ],
    ids=str,
)
def test_the_left_side_says_where_its_words_came_from(show_tiny, fields, how, whose):
    shown = show_tiny(page="experiments", off=["cross.2.3"], **fields)
    assert f"Unchanged model{how}" in shown.texts("label")
    assert shown.texts("caption")[0].startswith(whose)
    assert shown.texts("heading")[0] != "I like cats."


def test_a_stored_run_has_what_a_live_pages_experiments_need(show_tiny):
    shown = show_tiny(page="experiments", target="I like cats.", no_mask=True)
    stored, sent = whole(shown.scene, ["en"]), shown.sent["content"]["trace"]
    for name in ("first_choices", "future_share"):
        assert stored[name] == sent[name]


def test_a_mean_is_not_called_a_head_that_is_off(show_tiny):
    for head in (1, "mean"):
        labels = show_tiny(page="experiments", off=["cross"], layer=1, head=head).texts("label")
        assert any("discarded" in each for each in labels) == (head == 1)


def test_german_is_beside_korean_only_when_asked_for(show):
    view = {"page": "experiments", "experiment": "models", "model": "en-ko", "text": "I am tired."}
    assert len(show(**view).traces("weights")) == 1
    assert show(**view, beside="auto").texts("heading")[1] == "Ich bin müde."
