"""Each picture of the lesson `transformer` shows what its words say."""

import numpy as np
import pytest

from headscope.model.toy.runs import padding
from headscope.viz.lessons import steps_of
from tests.weights.lessons import BOTH, first_choices

# What the steps on the toy claim is held by test_toy.py.


def texts(shown, key):
    return [mark.text for mark in shown.marks(key)]


def test_the_column_of_ate_reads_the_pizza_and_writes_it(step):
    shown = step("transformer.figure")
    trace, at = shown.trace, shown.scene.view.query
    assert (trace.decoder.tokens[at].text, trace.predictions[at].token.text) == ("ate", "pizza")
    assert trace.source[trace.weights("cross")[-1, :, at].mean(0).argmax()].text == "피자"
    assert trace.config.design.tied_output  # a token's score is a dot product with its embedding
    assert (trace.config.encoder.layers, trace.config.d_model) == (4, 2 * 96)


def test_without_positions_a_shuffle_only_shuffles_the_numbers(step, ko_en):
    shown = step("transformer.order")
    first, second = (each.z for each in shown.traces("weights"))
    assert not np.allclose(first, second, atol=0.05)
    np.testing.assert_allclose(np.sort(first, None), np.sort(second, None), atol=1e-5)
    assert [token.text for token in shown.scene.after({"shuffle": None}).trace.source[:5]] == [
        *("강아지", "가", "남자", "를", "물었다")
    ]
    for each in (shown.scene, shown.scene.after({"shuffle": None})):
        assert each.trace.translation == "The man bit the puppy."
    assert ko_en.run(shown.scene.view.text).translation == "The puppy bit the man."


def test_the_fastest_hand_turns_57_degrees(step):
    written = {getattr(mark, "text", "") for mark in step("transformer.positions").marks()}
    assert {"57° per token", "a lap: 6 tokens"} <= written


@pytest.mark.parametrize(
    ("language", "fetched"), [("en", {7: "letter", 8: "wrote"}), ("ko", {2: "-가", 4: "작은"})]
)
def test_heads_fetch_different_words(step, language, fetched):
    shown = step("transformer.heads", language)
    rows, columns = shown.cells("weights"), shown.scene.place.columns
    assert (len(rows), shown.trace.config.encoder.d_k) == (8, 24)
    sharp = {n: columns[x.argmax()].text for n, x in enumerate(rows, start=1) if x.max() > 0.85}
    assert sharp == fetched


def test_the_units_for_today_fire_on_words_of_time(step):
    shown = step("transformer.feed_forward")
    assert shown.trace.config.encoder.d_ff == 640
    assert {"어제", "내일", "지금"} <= {*texts(shown, "example")}
    assert {"yesterday", "tomorrow", "now"} <= {*texts(shown, "gloss")}


def test_a_unit_for_verbs_promotes_articles(step):
    shown = step("transformer.stores")
    assert "“ate”" in " ".join(texts(shown, "title"))
    assert {"wrote", "reading", "sent"} <= {*texts(shown, "example 1")}
    assert texts(shown, "promoted 1")[:3] == ["a", "some", "an"]
    assert shown.trace.translation == "Cheolsu ate pizza today."


def by_layer(shown, name):
    """In the unchanged model, and in the changed one."""
    content = shown.sent["content"]
    return [run["by_layer"][name] for run in (content["comparison"]["before"], content["trace"])]


def test_without_the_sums_the_tokens_become_one(step):
    usual, changed = by_layer(step("transformer.residuals"), "likeness")
    assert [usual[-1], changed[-1]] == pytest.approx([0.03, 1], abs=0.005)
    assert changed[2] < 0.9 < changed[3]


def test_without_the_norm_the_vectors_grow(step):
    shown = step("transformer.norm")
    usual, changed = by_layer(shown, "lengths")
    assert max(usual) < 20
    assert [changed[0], changed[-1]] == pytest.approx([18, 163], abs=0.5)
    assert "pizza" not in shown.trace.translation


def test_the_decoder_hesitates(step):
    shown = step("transformer.decoding")
    shares = first_choices(shown)
    assert [shares["sibling"], shares["brother"]] == pytest.approx([0.5, 0.41], abs=0.005)
    assert shown.trace.translation.startswith("My younger sibling")
    assert shown.trace.source[0].text == "동생이"
    assert shown.trace.weights("cross")[2, 2, 2, 0] > 0.9


def test_greedy_loses(step):
    shown = step("transformer.beams")
    trace = shown.trace
    best = shown.scene.runner.search(shown.scene.request, trace, shown.scene.view.beams).finished[0]
    assert trace.translation == "It's scared."
    assert trace.worded(best.tokens) == "I'm scared."
    assert shown.scene.view.beams == 2
    ends = np.exp([best.log_probability, trace.log_probability])
    assert ends == pytest.approx([0.20, 0.09], abs=0.005)


def test_the_wrong_word_has_by_far_the_highest_loss(step):
    *others, worst = sorted(
        step("transformer.training").trace.predictions, key=lambda x: -x.log_probability
    )
    assert worst.token.text == "rice"
    assert worst.log_probability == pytest.approx(-10.30, abs=0.005)
    assert np.exp(-worst.log_probability) == pytest.approx(30_000, rel=0.02)
    assert worst.log_probability < 5 * others[-1].log_probability


def test_the_untrained_toy_repeats_one_korean_word(step):
    written = [getattr(mark, "text", "") for mark in step("transformer.learning").marks()]
    assert any("여우 여우" in text for text in written)


def test_unmasked_padding_takes_about_a_quarter():
    batch = padding()
    assert len(batch.sources) == 5
    assert sum(batch.unmasked[len(batch.sources[-1]) + 1 :]) == pytest.approx(0.25, abs=0.03)


@BOTH
def test_the_right_choice_is_the_masked_row(step, language):
    free, masked = (step("transformer.mask_by_hand", masked=each) for each in (False, True))
    np.testing.assert_allclose(free.cells("weights")[1], [0.11, 0.45, 0.45], atol=0.005)
    choices = steps_of("transformer", language)["mask_by_hand"]["choices"]
    [right] = (each["text"].split(", ") for each in choices if each.get("right"))
    row = np.nan_to_num(masked.cells("weights")[1])
    np.testing.assert_allclose(row, [*map(float, right)], atol=0.005)


@BOTH
def test_the_same_token_twice_stays_equal_without_positions(step, language):
    trace = step("transformer.twice", language, no_encoder_positions=True).trace
    assert [at for at, token in enumerate(trace.source) if token.text == "the"] == [3, 6]
    np.testing.assert_allclose(*trace.encoder.output[[3, 6]], atol=1e-4)


def test_positions_three_apart_are_equally_alike(step):
    table, *curves = step("transformer.distance").traces()
    assert table.z[16, 19] == pytest.approx(table.z[48, 51], abs=1e-4)
    assert {16, 48} <= {int(np.argmax(curve.y)) for curve in curves}
