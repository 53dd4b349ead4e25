from dataclasses import replace

import numpy as np
import pytest
import torch

from headscope.model.ablation.hiding import without_each
from headscope.model.analysis.input_words import input_words, words_to_hide
from headscope.model.interventions import Interventions
from headscope.model.text_model import ids_of, segments_of
from headscope.model.tokens.tokenizer import detokenize
from tests.oracle import reference_model
from tests.tiny import TEXT


def assert_as_in_transformers(loaded, trace, logits_for):
    """`logits_for` gets transformers' attention mask over the input: 0 for what is hidden."""
    words, answer = words_to_hide(trace), ids_of(trace.answer_tokens)[0]
    ours = without_each(loaded.model, trace, words)
    assert len(np.unique(ours.sum(1))) == len(words) > 3
    for word, found in zip(words, ours, strict=True):
        mask = torch.ones(1, len(trace.typed), dtype=torch.long)
        mask[0, word.start : word.stop] = 0
        logits = logits_for(mask)
        if not trace.config.design.writes_start and trace.decoder:
            logits[:, trace.config.start_id] = -torch.inf
        expected = logits.log_softmax(-1)[range(len(answer)), answer]
        np.testing.assert_allclose(found, expected, atol=2e-4)


def test_a_translators_words_are_hidden_as_by_transformers_mask(each_design):
    reference, trace = reference_model(each_design.name), each_design.run(TEXT, "He ate bread.")
    ids = {"input_ids": ids_of(trace.source), "decoder_input_ids": ids_of(trace.decoder.tokens)}
    assert_as_in_transformers(
        each_design, trace, lambda mask: reference(**ids, attention_mask=mask).logits[0]
    )


@pytest.mark.parametrize("name", ["tiny_gpt", "tiny_llama"])
def test_a_prompts_words_too_but_its_first_token_is_replaced(request, name):
    loaded = request.getfixturevalue(name)
    reference, trace = reference_model(loaded.name), loaded.run(TEXT, "He ate bread")

    def logits_for(of_prompt):
        ids = ids_of(trace.decoder.tokens)
        mask = torch.ones_like(ids)
        mask[:, 1 : trace.prompt_length] = of_prompt[:, 1:]
        if not of_prompt[0, 0]:
            ids[0, 0] = reference.config.bos_token_id
        return reference(ids, attention_mask=mask).logits[0, trace.prompt_length - 1 :]

    assert_as_in_transformers(loaded, trace, logits_for)


def test_berts_words_too_and_its_blanks_stay_in_sight(tiny_bert):
    reference = reference_model(tiny_bert.name)
    trace = tiny_bert.run("The dog bit [MASK]s.", "He ate [MASK] today")
    ids = {"input_ids": ids_of(trace.source), "token_type_ids": segments_of(trace.source)}
    assert_as_in_transformers(
        tiny_bert,
        trace,
        lambda mask: reference(**ids, attention_mask=mask).logits[0, list(trace.blanks)],
    )
    hidden = [detokenize(trace.source[x.start : x.stop]).lower() for x in words_to_hide(trace)]
    assert hidden == ["the", "dog", "bit", "s", ".", "he", "ate", "today"]
    assert [at for word in input_words(trace) for at in word] == [*range(len(trace.source))]


@pytest.mark.parametrize("changes", [Interventions(), Interventions(no_mask=True)])
def test_nothing_of_a_hidden_word_reaches_the_answer(tiny_gpt, changes):
    trace = tiny_gpt.run(TEXT, "He ate", changes)
    for word in words_to_hide(trace)[:-1]:  # the last is read where the answer begins
        tokens = [
            replace(x, id=7) if at in word else x for at, x in enumerate(trace.decoder.tokens)
        ]
        other = replace(trace, decoder=replace(trace.decoder, tokens=tuple(tokens)))
        found = (without_each(tiny_gpt.model, each, [word]) for each in (trace, other))
        np.testing.assert_allclose(*found, atol=1e-5)


def test_in_a_chat_only_the_question_is_hidden(tiny_chat):
    trace = tiny_chat.run("The dog bit", chat=True, tokens=2)
    words, hidden = input_words(trace), words_to_hide(trace)
    assert [detokenize(trace.typed[x.start : x.stop]) for x in hidden] == ["The", "dog", "bit"]
    assert words[1:-1] == hidden
