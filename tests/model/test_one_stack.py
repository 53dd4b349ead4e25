"""Continuing a prompt and filling blanks, each against transformers or the same surgery on it."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from headscope.model.ablation.importance import importances
from headscope.model.ablation.lens import logit_lens
from headscope.model.ablation.repetition import repeated_words
from headscope.model.ablation.rescoring import rescore
from headscope.model.config import LENGTH_PENALTY
from headscope.model.errors import InputError
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.sampling import Sampling
from headscope.model.text_model import ids_of
from headscope.model.tokens.tokenizer import detokenize, spelled
from tests.oracle import assert_same_run, ids, reference_model, reference_pass
from tests.tiny import TEXT

BLANKS = "The [MASK] bit the old [MASK]."


@pytest.fixture(params=["tiny_gpt", "tiny_llama"])
def continuer(request):
    return request.getfixturevalue(request.param)


def run(loaded, changes=UNCHANGED):
    if loaded.model.config.encoder:
        return loaded.run(BLANKS, "He ate.", changes)
    return loaded.run(TEXT, None, changes, tokens=4)


def modules(reference, *endings):
    return [module for name, module in reference.named_modules() if name.endswith(endings)]


def test_greedy_output_and_beams(continuer):
    reference, trace = reference_model(continuer.name), continuer.run(TEXT, tokens=8)
    prompt, options = ids_of(trace.typed), {"max_new_tokens": 8, "use_cache": False}
    greedy = reference.generate(prompt, **options)[0].tolist()
    assert ids(trace.typed + tuple(each.token for each in trace.answer)) == greedy
    assert continuer.generate(TEXT, 8) == spelled(continuer.written(greedy))
    best = reference.generate(prompt, num_beams=3, length_penalty=LENGTH_PENALTY, **options)
    found = continuer.search_from(trace, 3).finished[0]
    assert [*ids(trace.typed), *found.ids] == best[0].tolist()
    assert_same_run(continuer, reference, trace)


def test_by_default_the_decoder_reads_exactly_the_prompt(continuer):
    trace = continuer.run(TEXT)
    assert trace.decoder.tokens == trace.typed == continuer.read(TEXT)
    assert (trace.kinds, len(trace.answer)) == (("decoder",), 1)


def test_writing_stops_at_an_end_token_and_a_prompt_may_hold_one(continuer):
    end = continuer.target_tokenizer.token(continuer.model.config.end_id)
    assert len(continuer.run(TEXT, forced=[70, end.id, 71], tokens=9).answer) == 2
    assert len(continuer.run(f"a{end.piece}b", tokens=3).answer) == 3


def test_a_sampled_run_repeats_and_shows_its_chances(continuer):
    sampling = Sampling(2, top_k=6, seed=3)
    trace = continuer.run(TEXT, sampling=sampling, tokens=6)
    answer = [each.token for each in trace.answer]
    assert continuer.generate(TEXT, 6, sampling) == TEXT + spelled(answer)
    assert continuer.generate(TEXT, 6, replace(sampling, seed=4)) != TEXT + spelled(answer)
    again = continuer.run(TEXT, sampling=sampling, tokens=6, forced=ids(answer[:2]))
    assert again.predictions == trace.predictions
    for each in trace.answer:
        assert sum(each.chances) == pytest.approx(1)
        assert each.chances[[token for token, _ in each.candidates].index(each.token)] > 0


@pytest.mark.parametrize(("target", "whole"), [("bit me", " bit me"), (", yes", ", yes")])
def test_a_given_continuation_is_read_as_the_whole_text_would_be(continuer, target, whole):
    trace = continuer.run("The dog", target)
    assert trace.decoder.tokens == continuer.read(f"The dog{whole}")[:-1]
    assert (trace.translation, trace.target_given) == (target, True)


def test_limits(tiny_gpt, tiny_bert):
    assert len(tiny_gpt.run("a" + " a" * 255, tokens=3).answer) == 3
    with pytest.raises(InputError, match="at most 511 tokens"):
        tiny_gpt.generate("The dog", 512)
    for loaded in (tiny_gpt, tiny_bert):
        for texts, cause in [
            ([" \n"], "no text to read"),
            (["a " * 257, "a"], "the text is longer"),
            (["a " * 200, "a " * 200], "together are longer"),
        ]:
            with pytest.raises(InputError, match=cause):
                loaded.run(*texts)


def test_each_blank_gets_its_likeliest_token(tiny_bert):
    reference, trace = reference_model(tiny_bert.name), run(tiny_bert)
    best = reference_pass(reference, trace).logits[0, list(trace.blanks)].softmax(-1).topk(10)
    for each, values, indices in zip(trace.predictions, *best, strict=True):
        tokens, probabilities = zip(*each.candidates, strict=True)
        assert ids(tokens) == indices.tolist()
        np.testing.assert_allclose(probabilities, values, atol=1e-6)
    assert tiny_bert.generate(BLANKS.lower()) == tiny_bert.run(BLANKS.lower()).translation
    forced = [tiny_bert.source_tokenizer.vocabulary[piece] for piece in ("cat", "##s")]
    assert tiny_bert.run(BLANKS, forced=forced).translation == "The cat bit the olds."


def test_nothing_is_filled_without_a_blank_or_a_head(tiny_bert, tiny_headless):
    assert tiny_bert.run(TEXT).predictions == tiny_headless.run(BLANKS).predictions == ()
    with pytest.raises(InputError, match=r"type \[MASK\]"):
        tiny_bert.generate(TEXT)
    with pytest.raises(InputError, match="no layer that predicts"):
        tiny_headless.generate(BLANKS)


def test_the_logit_lens_reads_each_hidden_state(each_one_stack):
    reference, trace = reference_model(each_one_stack.name), run(each_one_stack)
    states = reference_pass(reference, trace, output_hidden_states=True).hidden_states
    lens = logit_lens(each_one_stack, trace, range(len(trace.predictions)))
    for layer, state in enumerate(states[1:-1]):
        if trace.decoder:
            logits = reference.lm_head(modules(reference, "ln_f", "model.norm")[0](state[0]))
        else:
            logits = reference.cls(state[0, list(trace.blanks)])
        best = logits.softmax(-1).max(-1)
        assert ids(lens.choices[layer]) == best.indices.tolist()
        np.testing.assert_allclose(lens.probabilities[layer], best.values, atol=1e-5)
    assert ids(lens.choices[-1]) == [each.candidates[0][0].id for each in trace.predictions]


def test_a_head_off_equals_zeroing_its_part_of_w_o_and_is_rescored_so(each_one_stack):
    reference, usual = reference_model(each_one_stack.name), run(each_one_stack)
    w_o = modules(reference, "attn.c_proj", "o_proj", "attention.output.dense")[1]
    (w_o.weight.T if isinstance(w_o, torch.nn.Linear) else w_o.weight)[16:24] = 0
    head = (usual.kinds[0], 1, 2)
    changes = Interventions(heads_off=frozenset({head}))
    assert_same_run(each_one_stack, reference, run(each_one_stack, changes))

    answer = tuple(each.token for each in usual.answer)
    rows = list(usual.blanks or range(-len(answer), 0))
    logs = reference_pass(reference, usual).logits[0].log_softmax(-1)[rows, ids(answer)]
    np.testing.assert_allclose(
        rescore(each_one_stack.model, usual, answer, changes)[0], logs, atol=1e-5
    )
    [falls] = importances(each_one_stack.model, usual)
    assert falls[head] == pytest.approx(usual.log_probability - float(logs.sum()), abs=1e-4)


def test_no_positions_equals_a_table_of_zeros_or_no_turning(each_one_stack):
    reference = reference_model(each_one_stack.name)
    [part] = modules(reference, "wpe", "position_embeddings", "rotary_emb")
    (part.inv_freq if hasattr(part, "inv_freq") else part.weight).zero_()
    [side] = each_one_stack.model.config.stacks
    blind = Interventions(**{f"no_{side}_positions": True})
    assert_same_run(each_one_stack, reference, run(each_one_stack, blind))


def test_the_other_scaling(each_one_stack):
    reference = reference_model(each_one_stack.name)
    for attention in modules(reference, "attn", "attention.self"):
        attention.scaling, attention.scale_attn_weights = 1.0, False
    unscaled = run(each_one_stack, Interventions(other_scaling=True))
    assert_same_run(each_one_stack, reference, unscaled)


def test_no_mask_lets_a_prompt_see_ahead(tiny_llama):
    trace = tiny_llama.run(TEXT, "He ate.", Interventions(no_mask=True))
    everything = torch.zeros(1, 1, *trace.weights("decoder").shape[2:])
    theirs = reference_pass(reference_model(tiny_llama.name), trace, attention_mask=everything)
    np.testing.assert_allclose(trace.weights("decoder"), torch.cat(theirs.attentions), atol=1e-5)


def test_a_shuffle_moves_only_words(each_one_stack):
    usual, trace = run(each_one_stack), run(each_one_stack, Interventions(shuffle=1))
    assert ids(trace.typed) != ids(usual.typed)
    assert sorted(ids(trace.typed)) == sorted(ids(usual.typed))
    assert [each.role for each in trace.typed] == [each.role for each in usual.typed]
    assert_same_run(each_one_stack, reference_model(each_one_stack.name), trace)


def test_shuffled_word_pieces_stay_apart(tiny_bert):
    for seed in range(4):
        source = tiny_bert.run(TEXT, None, Interventions(shuffle=seed)).source
        assert detokenize(source).split() == [token.piece for token in source[1:-1]]


def test_repeated_words_are_read_twice(each_one_stack):
    trace = repeated_words(each_one_stack)
    words = [each.id for each in trace.stack(trace.kinds[0]).tokens if not each.is_special]
    assert words[:20] == words[20:]
    assert len({*words}) == 20
