"""Each intervention against the same surgery done on transformers' model, or an exact property."""

import numpy as np
import pytest
import torch

from headscope.model.errors import InputError
from headscope.model.interventions import Interventions, heads_of, shuffled_order
from tests.oracle import assert_same_run, generate, ids, reference_model, silence
from tests.tiny import TEXT


@pytest.fixture
def reference(tiny):
    return reference_model(tiny.name)


def test_heads_off_equals_zeroing_their_part_of_w_o(tiny, reference):
    off = frozenset({("encoder", 0, 1), ("decoder", 1, 3), ("cross", 0, 0), ("cross", 2, 2)})
    for head in off:
        silence(reference, *head)
    trace = tiny.run(TEXT, None, Interventions(heads_off=off))
    assert_same_run(tiny, reference, trace)
    generated = generate(reference, trace.source)
    assert ids(trace.predicted_tokens) == generated[0, 1:].tolist()


def test_without_encoder_decoder_attention_the_source_is_irrelevant(each_design):
    deaf = Interventions(heads_off=frozenset(heads_of(each_design.model.config, "cross")))
    first, second = (each_design.run(text, "Ja, gut.", deaf) for text in (TEXT, "Why?"))
    np.testing.assert_array_equal(first.decoder.output, second.decoder.output)


@pytest.mark.parametrize("stack", ["encoder", "decoder"])
def test_no_positions_equals_a_table_of_zeros(tiny, reference, stack):
    getattr(reference.model, stack).embed_positions.weight.zero_()
    trace = tiny.run(TEXT, None, Interventions(**{f"no_{stack}_positions": True}))
    assert_same_run(tiny, reference, trace)


@pytest.mark.parametrize("blind", [True, False])
def test_only_without_positions_does_a_shuffle_just_shuffle_the_output(each_design, blind):
    typed, shuffled = (
        each_design.run(
            TEXT, "Ja.", Interventions(no_encoder_positions=blind, shuffle=seed)
        ).encoder
        for seed in (None, 3)
    )
    order = shuffled_order(typed.tokens, 3)
    assert shuffled.tokens == tuple(typed.tokens[at] for at in order) != typed.tokens
    assert np.allclose(shuffled.output, typed.output[order], atol=1e-4) == blind


def test_without_the_mask_the_first_layer_is_a_plain_softmax_of_the_same_scores(tiny):
    masked, unmasked = tiny.run(TEXT), tiny.run(TEXT, None, Interventions(no_mask=True))
    assert unmasked.predicted_tokens == masked.predicted_tokens
    expected = torch.tensor(masked.attention("decoder")[0].scores).softmax(-1)
    np.testing.assert_allclose(unmasked.weights("decoder")[0], expected, atol=1e-6)
    assert all(np.triu(layer, k=1).any() for layer in unmasked.weights("decoder"))


def test_other_scaling_equals_changing_that_factor(tiny, reference, tiny_t5):
    for module in reference.modules():
        if hasattr(module, "scaling"):
            module.scaling = 1.0
    changed = Interventions(other_scaling=True)
    assert_same_run(tiny, reference, tiny.run(TEXT, "Der Hund biss.", changed))

    scaled_t5 = reference_model(tiny_t5.name)
    for name, weights in scaled_t5.named_parameters():
        if name.endswith(".q.weight"):
            weights /= scaled_t5.config.d_kv**0.5
    assert_same_run(tiny_t5, scaled_t5, tiny_t5.run(TEXT, "Der Hund biss.", changed))


def test_a_forced_token_is_continued_from(tiny, reference):
    greedy = tiny.run(TEXT)
    forced = [greedy.predicted_tokens[0].id, greedy.predictions[1].candidates[1][0].id]
    start = torch.tensor([[tiny.model.config.start_id, *forced]])
    theirs = generate(reference, greedy.source, decoder_input_ids=start)
    assert ids(tiny.run(TEXT, forced=forced).predicted_tokens) == theirs[0, 1:].tolist()


@pytest.mark.parametrize(
    ("model", "changes", "cause"),
    [
        ("tiny", {"heads_off": {("encoder", 0, 4)}}, "heads 0 to 3"),
        ("tiny", {"heads_off": {("encoder", 2, 0)}}, "layers 0 to 1"),
        ("tiny", {"heads_off": {("cross", -1, 0)}}, "layers 0 to 2"),
        ("tiny", {"heads_off": {("cross", "0", 0)}}, "has no head"),
        ("tiny", {"heads_off": {("Cross", 0, 0)}}, "only encoder, decoder, cross"),
        ("tiny", {"heads_off": ("cross", 0, 0)}, "kind, layer, head"),
        ("tiny", {"heads_off": {(0, 1)}}, "kind, layer, head"),
        ("tiny", {"off_by_row": (("decoder", 3, 0),)}, "layers 0 to 2"),
        ("tiny_gpt", {"heads_off": {("cross", 0, 0)}}, "only decoder"),
        ("tiny_gpt", {"no_encoder_positions": True}, "has no encoder"),
        ("tiny_bert", {"no_decoder_positions": True}, "has no decoder"),
        ("tiny_bert", {"no_mask": True}, "has no decoder"),
    ],
)
def test_a_part_that_the_model_lacks_is_refused(request, model, changes, cause):
    loaded = request.getfixturevalue(model)
    for target in (None, "Yes."):
        with pytest.raises(InputError, match=cause):
            loaded.run(TEXT, target, Interventions(**changes))
