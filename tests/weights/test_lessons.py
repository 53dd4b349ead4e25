"""Each step's picture shows what its words say. New weights may need other sentences or heads."""

import numpy as np
import pytest

from headscope.model.bundled import bundled_models, choose_model
from headscope.viz.lessons import LISTED, NAMES, lesson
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
