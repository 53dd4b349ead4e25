"""Each step's picture shows what its words say. New weights may need other sentences or heads."""

import numpy as np
import pytest

from headscope.model.analysis.roles import role_shares
from headscope.model.bundled import bundled_models, choose_model
from headscope.viz.lessons import LISTED, NAMES, lesson
from headscope.viz.panels import Table
from tests.weights.lessons import BERT, BOTH, GPT, first_choices, link


@BOTH
@pytest.mark.parametrize("name", ["attention", "transformer", "gpt"])
def test_a_lesson_has_10_to_18_steps_and_then_exercises(name, language):
    steps = lesson(language, name).steps
    taught = sum(not each.has_answer for each in steps)
    assert 10 <= taught <= 18
    assert [each.has_answer for each in steps[taught:]] == [True] * 3
    assert all(each.title and 0 < len(each.note) < 240 for each in steps)
    assert all(each.view.plain and each.view.measure == "weights" for each in steps)


@BOTH
def test_no_step_on_a_bundled_model_has_a_warning(show, language):
    steps = (each for name in LISTED for each in lesson(language, name).steps)
    for view in (each.view for each in steps if each.view.model in ("auto", *bundled_models())):
        if view.page != "learning" and not view.target and not view.no_residual:  # it never ends
            assert show(**dict(view) | {"language": language, "page": "inside"}).texts("note") == []


@pytest.mark.parametrize(("language", "reads_english"), [("en", "en-de"), ("ko", "en-ko")])
@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_uses_bundled_models_and_in_korean_no_german(name, language, reads_english):
    used = {choose_model(view.model, view.text) for view in lesson(language, name).views}
    assert used - {GPT, BERT} <= {"ko-en", reads_english}


def test_the_first_picture_is_a_clear_alignment(step):
    place = step("attention.alignment").scene.place
    looked_at = [place.columns[key].text for key in place.weights.argmax(1)]
    assert looked_at[:5] == ["철", "-수", "먹었다", "피자", "오늘"]
    assert place.weights.max(1).min() > 0.9


@pytest.mark.parametrize(
    ("language", "pairs"),
    [("en", {"three": "two", "Monday": "Friday"}), ("ko", {"어머니": "엄마", "오늘": "내일"})],
)
def test_the_nearest_words_are_alike(step, language, pairs):
    shown = step("attention.tokens", language)
    [nearest] = shown.traces("nearest")
    rows = dict(zip((token.text for token in shown.trace.source), nearest.text, strict=True))
    assert all(other in " ".join(rows[word]) for word, other in pairs.items())


@pytest.mark.parametrize(
    ("language", "words"), [("en", ("long", "letter")), ("ko", ("빨간", "사과"))]
)
def test_an_adjective_finds_its_noun_in_a_head_that_looks_ahead(step, language, words):
    for name in ("projections", "cell", "self_attention"):
        *linked, weight = link(shown := step(f"attention.{name}", language))
        assert (*linked, weight > 0.8) == (*words, True)
    place, shares = shown.scene.place, role_shares([shown.trace], "encoder")
    assert shares["next"][place.layer, place.head] > 0.7
    assert shares["previous"].max() >= 0.6  # for the task


@pytest.mark.parametrize(("language", "nearly_all"), [("en", 0.9), ("ko", 0.8)])
def test_without_the_division_nearly_everything_goes_to_one_key(step, language, nearly_all):
    pictures = step("attention.scaling", language).traces("weights")
    before, after = (each.z.max(1).mean() for each in pictures)
    assert before < 0.65 < nearly_all < after


@pytest.mark.parametrize(("language", "word"), [("en", "bank"), ("ko", "사과")])
def test_a_word_stays_near_its_like_and_its_other_meaning_leaves(step, language, word):
    shown = step("attention.context", language)
    assert shown.trace.source[shown.scene.view.query].text == word
    same, other = (np.array(line.y) for line in shown.traces())
    assert same[0] == other[0] == pytest.approx(1)
    assert same.min() > 0.97
    assert (np.diff(other) < 0).all()
    assert other[-1] < 0.8


def test_the_best_aligner_hardly_matters_and_a_head_on_the_end_token_does(step):
    shown = step("attention.explaining")
    scores = shown.scene.after({"off": []}).head_scores("cross")
    assert np.unravel_index(scores.argmax(), scores.shape) == (2, 2)
    before, after = shown.probabilities()
    assert after == pytest.approx(before, abs=0.03)
    assert (
        step("attention.explaining", off=["cross.3.3", "cross.4.5"]).probabilities()[1] < before / 3
    )

    [table] = step("attention.importance").find(Table)
    ranked = sorted(table.rows, key=lambda row: -row[-1][1])
    places = [(kind[1], layer[0], head[0]) for kind, layer, head, *_ in ranked]
    assert places[0] == (2, "4", "5")
    assert ranked[0][-2][1] > 0.5  # of its rows are on the end token
    assert places.index((2, "3", "3")) > 48


def test_the_answers_on_the_whiteboard(step):
    numbers = [0, 0, *step("attention.average").scene.view.numbers[2:]]
    asks_nothing = step("attention.average", numbers=numbers)
    np.testing.assert_allclose(asks_nothing.cells("weights")[0], 1 / 3, atol=1e-6)
    np.testing.assert_allclose(asks_nothing.cells("output")[0], [1, 1], atol=1e-6)


def test_without_the_bridge_every_sentence_gets_the_same_words(step):
    one, other = (
        step("attention.bridge", text=text).trace for text in ("철수는 먹었다", "비가 온다")
    )
    assert one.predicted_tokens[:8] == other.predicted_tokens[:8]


def test_gpt_continues_the_days_and_has_no_favourite_place_for_the_cat(big):
    trace = big("next_token").trace
    assert trace.translation == "Thursday, Friday, Saturday"
    assert max(first_choices(big("sampling")).values()) < 0.1
    config = trace.config
    assert (config.decoder.layers, config.decoder.heads, config.decoder.d_k) == (12, 12, 64)
    assert (config.max_positions, config.design.pre_norm) == (1024, True)


def test_paris_comes_only_at_the_top(big):
    [lens] = big("lens").traces("lens")
    guesses = [row[-1] for row in reversed(lens.text)]
    assert guesses[:6] == ["the"] * 6
    assert guesses[-4:] == ["Rome", "London", "Paris", "Paris"]


def test_gpt_rests_on_its_first_token_and_copies_by_induction(big):
    assert big("first_token").scene.place.weights[1:, 0].min() > 0.6
    row, key, weight = link(shown := big("induction"))
    assert (row, key, shown.trace.translation) == ("seven → coat", "coat", "coat")
    assert weight > 0.5


def test_korean_costs_gpt_33_tokens(big, opening):
    assert (len(big("bytes").trace.typed), len(opening.source)) == (33, 8)


def test_bert_uses_what_follows(big):
    assert big("blanks").trace.translation.split()[1] in ("aircraft", "plane")
    square, triangle = (np.isnan(each.z).any() for each in big("square").traces("weights"))
    assert (square, triangle) == (False, True)
    for name, more, less in (("tired", "animal", "street"), ("wide", "street", "animal")):
        place = big(name).scene.place
        row = dict(
            zip((key.text for key in place.columns), place.weights[place.query], strict=True)
        )
        assert (place.rows[place.query].text, max(row, key=row.get)) == ("it", more)
        assert row[more] > 3 * row[less]


def test_in_gpt_a_later_word_cannot_change_it(big):
    tired = big("gpt_it")
    wide = big("gpt_it", text=tired.scene.view.text.replace("tired", "wide"))
    at = tired.scene.place.query
    assert tired.trace.typed[at].text == "it"
    np.testing.assert_allclose(
        *(x.trace.weights("decoder")[:, :, at] for x in (tired, wide)), atol=1e-5
    )
