"""A guess may save time, but never changes a result."""

import copy
import dataclasses

import numpy as np
import pytest

from model.guessing import guess_together
from model.interventions import Interventions
from tests.oracle import ids

SENTENCE = "The children planted a tree in the garden."


def test_a_batch_guesses_what_each_sentence_gets_alone(en_de):
    texts = ["Hello.", SENTENCE, "Why did the lecture start so late, and who is giving it?"]
    guesses = guess_together(en_de.model, [en_de.read(text) for text in texts])
    assert guesses == [ids(en_de.translate(text)) for text in texts]


def test_a_translation_that_never_ends_is_not_guessed(en_de):
    endless = copy.deepcopy(en_de.model)
    endless.output_bias[endless.config.end_id] = -1e4
    assert guess_together(endless, [en_de.read("Hello."), en_de.read("Yes.")]) == [[], []]


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda right: right, id="right"),
        pytest.param(lambda right: right[:-1], id="unfinished"),
        pytest.param(lambda right: right[-1:], id="ended at once"),
        pytest.param(lambda right: right + right[-1:], id="past the end"),
        pytest.param(lambda right: [right[1], *right[1:]], id="one wrong token"),
        pytest.param(lambda right: right[:1] * 300, id="past the cap"),
    ],
)
def test_any_guess_gives_the_same_trace(en_de, spoil):
    plain = en_de.run(SENTENCE)
    guessed = en_de.run(SENTENCE, guess=spoil(ids(plain.predicted_tokens)))
    assert guessed.predictions == plain.predictions
    np.testing.assert_array_equal(guessed.weights("cross"), plain.weights("cross"))


def test_a_guess_is_ignored_without_the_mask(en_de):
    unmasked = Interventions(no_mask=True)
    plain = en_de.run(SENTENCE, interventions=unmasked)
    guessed = en_de.run(SENTENCE, interventions=unmasked, guess=ids(en_de.translate("Yes.")))
    assert guessed.predictions == plain.predictions


def test_a_right_draft_leaves_the_model_one_pass_and_a_broken_one_changes_nothing(t5):
    exact, passes = t5.translate(SENTENCE), []
    assert t5.draft is not None  # made now, or it would copy the hook
    with t5.model.decoder[0].register_forward_hook(lambda *_: passes.append(1)):
        assert t5.run(SENTENCE).predicted_tokens == exact
    assert len(passes) == 1

    overflowing = dataclasses.replace(t5)
    overflowing.draft.decoder[0].feed_forward.w_2.weight.fill_(float("inf"))
    assert overflowing.run(SENTENCE).predicted_tokens == exact
