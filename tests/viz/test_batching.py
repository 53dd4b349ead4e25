"""A guess may save time, but never changes a result."""

import copy
from dataclasses import replace

import numpy as np
import pytest

from headscope.model.interventions import Interventions
from headscope.viz.server import batching
from headscope.viz.server.batching import guess_continuations, guess_translations, run_guessed
from tests.oracle import ids
from tests.tiny import TEXT


def test_a_batch_guesses_what_each_sentence_gets_alone(tiny):
    texts = ["Hello.", TEXT, "Why, the old cat ate the bread today?"]
    guesses = guess_translations(tiny.model, [tiny.read(text) for text in texts])
    assert guesses == [ids(tiny.translate(text)) for text in texts]


@pytest.mark.parametrize("family", ["tiny_gpt", "tiny_llama"])
@pytest.mark.parametrize("tokens_a_pass", [1, 9, 256])
def test_a_batch_guesses_what_each_prompt_gets_alone(request, monkeypatch, family, tokens_a_pass):
    monkeypatch.setattr(batching, "_TOKENS_A_PASS", tokens_a_pass)
    loaded, texts = (
        request.getfixturevalue(family),
        ["Why", TEXT, "He ate the bread, yes"],
    )
    guesses = guess_continuations(loaded.model, [loaded.read(text) for text in texts], 8)
    assert guesses == [ids(loaded.run(text, tokens=8).answer_tokens)[:7] for text in texts]


@pytest.mark.parametrize("room", [0, 2])
def test_a_batch_of_prompts_stays_within_the_models_positions(tiny_gpt, room):
    short, prompts = copy.deepcopy(tiny_gpt.model), [tiny_gpt.read(TEXT), tiny_gpt.read("Why")]
    short.config = replace(short.config, max_positions=len(prompts[0]) + room)
    whole = guess_continuations(tiny_gpt.model, prompts, 8)
    assert guess_continuations(short, prompts, 8) == [guess[:room] for guess in whole]


@pytest.mark.parametrize("wrong", [0, 3, 6])
def test_a_wrong_guess_of_a_continuation_changes_nothing(tiny_gpt, wrong):
    plain = tiny_gpt.run(TEXT, tokens=8)
    guess = ids(plain.answer_tokens)[:7]
    guess[wrong] ^= 1
    assert run_guessed(tiny_gpt, TEXT, "", guess, tokens=8).predictions == plain.predictions


def test_a_translation_that_never_ends_is_only_begun(tiny):
    endless = copy.deepcopy(tiny.model)
    endless.output_bias[endless.config.end_id] = -1e4
    sources, alone = [tiny.read("Hello."), tiny.read("Yes.")], replace(tiny, model=endless)
    length = 2 * max(map(len, sources))
    begun = [ids(alone.translate(text))[:length] for text in ("Hello.", "Yes.")]
    assert guess_translations(endless, sources) == begun


@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda right: right, id="right"),
        pytest.param(lambda right: right[:-1], id="unfinished"),
        pytest.param(lambda right: right[-1:], id="ended at once"),
        pytest.param(lambda right: right + right[-1:], id="past the end"),
        pytest.param(lambda right: [right[0] + 1, *right[1:]], id="one wrong token"),
        pytest.param(lambda right: right[:1] * 300, id="past the cap"),
    ],
)
def test_any_guess_gives_the_same_trace(tiny, spoil):
    plain = tiny.run(TEXT)
    guessed = run_guessed(tiny, TEXT, "", spoil(ids(plain.predicted_tokens)))
    assert guessed.predictions == plain.predictions
    np.testing.assert_array_equal(guessed.weights("cross"), plain.weights("cross"))


def test_a_wrong_guess_is_kept_up_to_its_mistake(tiny):
    right, lengths = ids(tiny.translate(TEXT)), []
    guess = [*right[:-3], right[-3] + 1, *right[-2:]]
    layer = tiny.model.decoder.layers[0]
    with layer.register_forward_hook(lambda _, read, __: lengths.append(read[0].size(1))):
        assert ids(run_guessed(tiny, TEXT, "", guess).predicted_tokens) == right
    assert lengths == [len(right), len(right) - 2, 1, 1, len(right)]


@pytest.mark.parametrize("no_mask", [False, True])
def test_reading_a_start_in_one_pass_goes_on_as_writing_it_did(tiny, no_mask):
    changes = Interventions(no_mask=no_mask)
    written = ids(tiny.run(TEXT, interventions=changes).predicted_tokens)
    for length in range(1, len(written) + 1):
        resumed = tiny.run(TEXT, interventions=changes, forced=written[:length])
        assert ids(resumed.predicted_tokens) == written
