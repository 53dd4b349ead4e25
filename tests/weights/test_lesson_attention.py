"""The pictures of the lesson `attention` show what its words say."""

import numpy as np
import pytest

from headscope.model.analysis.roles import role_shares
from headscope.viz.lessons import steps_of
from headscope.viz.panels import Table
from tests.weights.lessons import BOTH, link


def texts(shown, key):
    return [mark.text for mark in shown.marks(key)]


def rounded(numbers):
    return [round(float(each), 2) for each in numbers]


@BOTH
def test_words_lie_among_their_like(step, language):
    shown = step("attention.tokens", language)
    assert shown.trace.config.d_model == 192
    names = [mark for mark in shown.marks("name") if mark.tag == "text"]
    dots = {mark.key.split()[1]: mark.points[0] for mark in shown.marks("point")}
    points = {mark.text.split()[0]: dots[mark.key.split()[1]] for mark in names}
    for word, alike in (("오늘", {"어제", "내일"}), ("피자", {"빵", "생선"})):
        by_distance = sorted(points, key=lambda other: np.hypot(*(points[other] - points[word])))
        assert alike <= {*by_distance[:4]}


def test_the_rnn_falls_behind_on_long_sentences(step):
    runs = step("attention.bottleneck").sent["content"]["toy"]["runs"]
    attention, recurrent = (run["frames"][-1]["by_length"] for run in runs)
    assert min(attention) > 0.9
    assert recurrent[0] > recurrent[4] > recurrent[-1]
    assert recurrent[-1] < 0.5


def test_each_word_looks_at_its_translation(step):
    place = (shown := step("attention.alignment")).scene.place
    looked_at = [place.columns[key].text for key in place.weights.argmax(1)]
    assert looked_at == ["철", "-수", "먹었다", "피자", "오늘", "[end]", "[end]"]
    assert link(shown) == ("ate → pizza", "피자", pytest.approx(0.96, abs=0.005))


def test_another_head_looks_at_the_word_just_translated(step):
    shown = step("attention.heads")
    assert link(shown)[:2] == ("ate → pizza", "먹었다")
    assert shown.trace.weights("cross").shape[:2] == (4, 8)


@BOTH
def test_the_query_finds_pizza_wherever_it_stands(step, language):
    found = []
    for sentence in steps_of("attention", language)["content"]["sentences"]:
        shown = step("attention.content", language, text=sentence["text"])
        assert shown.trace.translation.startswith("Cheolsu ate pizza")
        assert link(shown)[:2] == ("ate → pizza", "피자")
        shares = texts(shown, "share")
        at = int(shown.scene.place.weights[3].argmax())
        found.append((at, round(float(shares[at].removesuffix("%")))))
    assert found == [(4, 96), (0, 82), (3, 96), (6, 99)]


def test_the_arrows_end_in_a_blend_that_is_nearly_one_value(step):
    assert not step("attention.query").marks("result")
    assert link(step("attention.query", query=4))[:2] == ("pizza → today", "오늘")
    shown = step("attention.value")
    assert shown.marks("result")
    assert sorted(texts(shown, "share"))[-2:] == ["1.0%", "95.6%"]


def test_the_sums_on_the_whiteboard(step):
    for name in ("score", "by_hand", "average"):
        numbers = step(f"attention.{name}").scene.view.numbers
        assert numbers == (*(1, 0, 0, 2, 1, 1), *(2, 0, 0, 1, 1, 1), *(1, 0, 0, 1, 2, 2))
    shown = step("attention.by_hand")
    assert shown.cells("product")[:2].tolist() == [[2, 0, 1], [0, 2, 2]]
    scaled = shown.cells("scaled")[0]
    assert rounded(scaled) == [1.41, 0, 0.71]
    assert rounded([*np.exp(scaled), np.exp(scaled).sum()]) == [4.11, 1, 2.03, 7.14]
    assert rounded(shown.cells("weights")[0]) == [0.58, 0.14, 0.28]
    assert rounded(shown.cells("output")[0]) == [1.14, 0.71]
    asks_nothing = step("attention.average", numbers=[0, *numbers[1:]])
    np.testing.assert_allclose(asks_nothing.cells("weights")[0], 1 / 3, atol=1e-6)
    np.testing.assert_allclose(asks_nothing.cells("output")[0], [1, 1], atol=1e-6)


@pytest.mark.parametrize("name", ["projections", "cell"])
def test_the_real_heads_numbers(step, name):
    shown = step(f"attention.{name}")
    place = shown.scene.place
    record = shown.trace.attention("cross")[place.layer]
    products = record.keys[place.head] @ record.queries[place.head, place.query]
    assert record.keys.shape[-1] == 24
    assert products[shown.scene.view.key] == pytest.approx(26.79, abs=0.005)
    assert sorted(products)[-2] < 5
    assert link(shown) == ("ate → pizza", "피자", pytest.approx(0.96, abs=0.005))


@BOTH
def test_without_the_division_nearly_everything_goes_to_one_key(step, language):
    shown = step("attention.scaling", language)
    assert language == "ko" or shown.trace.translation == "Cheolsu ate pizza today."
    before, after = (x.z.max(1) for x in shown.traces("weights"))
    assert np.median(before) < 0.65 < 0.9 < np.median(after)


@pytest.mark.parametrize(
    ("language", "words"), [("en", ("long", "letter")), ("ko", ("빨간", "사과"))]
)
def test_one_head_looks_at_the_next_token_and_the_tasks_at_the_previous(step, language, words):
    shown = step("attention.self_attention", language)
    place, shares = shown.scene.place, role_shares([shown.trace], "encoder")
    assert link(shown)[:2] == words
    assert shares["next"][place.layer, place.head] > 0.7
    other = steps_of("attention", language)["self_attention"]["gives"]
    assert shares["previous"][other["layer"] - 1, other["head"] - 1] >= 0.6


@pytest.mark.parametrize(
    ("language", "word", "far"), [("en", "bank", "0.84"), ("ko", "사과", "0.77")]
)
def test_a_word_stays_near_its_like_and_its_other_meaning_leaves(step, language, word, far):
    shown = step("attention.context", language)
    assert texts(shown, "start word") == [word]
    assert [texts(shown, f"sentence {at} likeness")[0][-4:] for at in (1, 2)] == ["0.98", far]
    view = shown.scene.view
    for text in (view.text, *view.others.split(". ")):  # so position cannot be what parts them
        assert shown.scene.after({"text": text}).trace.source[view.query].text == word


@BOTH
def test_the_head_looks_at_woman_but_young_matters(step, language):
    shown = step("attention.cause", language)
    assert texts(shown, "input")[:2] == ["젊은", "여자가"]
    assert texts(shown, "output")[shown.scene.view.query] == "young"
    assert "73%" in texts(shown, "weight 1")[0]
    assert "<0.1%" in texts(shown, "value 0")[0]
    assert "85%" in texts(shown, "value 1")[0]
    assert "95%" in " ".join(texts(shown, "name usual"))


def test_the_best_aligner_hardly_matters(step):
    shown = step("attention.explaining")
    unchanged = shown.scene.after({"off": []})
    scores = unchanged.head_scores("cross")
    assert np.unravel_index(scores.argmax(), scores.shape) == (2, 2)
    assert shown.trace.translation == unchanged.trace.translation
    assert link(step("attention.explaining", query=3))[:2] == ("s → meet", "만나")
    assert link(step("attention.explaining", query=4))[:2] == ("meet → tomorrow", "내일")
    before, after = shown.probabilities()
    assert [before, after] == [0.47, 0.48]
    both_off = step("attention.explaining", off=["cross.3.3", "cross.4.5"])
    assert both_off.probabilities()[1] == 0.05


def test_a_head_that_rests_on_the_end_token_matters_most(step):
    [table] = step("attention.importance").find(Table)
    ranked = sorted(table.rows, key=lambda row: -row[-1][1])
    places = [(kind[1], layer[0], head[0]) for kind, layer, head, *_ in ranked]
    assert places[0] == (2, "4", "5")
    assert ranked[0][-1][1] > 5 * ranked[1][-1][1]
    assert ranked[0][-2][1] > 0.5  # of its rows are on the end token
    assert len(places) == 96
    assert places.index((2, "3", "3")) > 48
    assert ranked[places.index((2, "3", "3"))][-1][1] == pytest.approx(0, abs=0.05)


def test_eight_tokens_have_64_weights(step):
    assert step("attention.count").scene.place.weights.shape == (8, 8)


def test_without_the_bridge_every_sentence_gets_the_same_words(step):
    sentences = steps_of("attention", "en")["bridge"]["sentences"]
    one, other = (step("attention.bridge", text=x["text"]).trace for x in sentences)
    assert one.translation == other.translation != ""
