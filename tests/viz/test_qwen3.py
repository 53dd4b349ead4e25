"""Qwen3 normalises each head's queries and keys, and its heads do not add up to d_model."""

from functools import partial

import numpy as np
import pytest
import torch
from transformers import AutoTokenizer

from headscope.model.text_model import ids_of
from headscope.viz.pages.pictures import PICTURES
from headscope.viz.panels import Formula, Table
from headscope.viz.server.batching import guess_continuations
from tests.oracle import assert_same_run, ids, reference_model
from tests.tiny import TEXT


@pytest.fixture
def show_qwen3(show, tiny_qwen3):
    return partial(show, model=tiny_qwen3.name, text=TEXT, tokens=2, layer=2, head=3)


def test_it_reads_and_writes_as_in_transformers(tiny_qwen3):
    text = "<|im_start|>He ate 2017 pizzas<|im_end|>\n<think>비가</think>"
    trace, reference = tiny_qwen3.run(text, tokens=6), reference_model(tiny_qwen3.name)
    assert ids(trace.typed) == AutoTokenizer.from_pretrained(tiny_qwen3.name)(text).input_ids
    assert_same_run(tiny_qwen3, reference, trace)
    theirs = reference.generate(ids_of(trace.typed), max_new_tokens=6, use_cache=False)
    assert ids(trace.typed + trace.answer_tokens) == theirs[0].tolist()


def test_with_no_start_token_prompts_still_share_a_batch(tiny_qwen3):
    assert tiny_qwen3.model.config.start_id == -1
    texts = TEXT, "He ate"
    guesses = guess_continuations(tiny_qwen3.model, [*map(tiny_qwen3.read, texts)], tokens=4)
    assert guesses == [ids(tiny_qwen3.run(text, tokens=3).answer_tokens) for text in texts]


def test_the_drawn_queries_and_keys_follow_from_the_drawn_formulas(show_qwen3, tiny_qwen3):
    shown = show_qwen3(page="inside", part="projections", no_decoder_positions=True)
    attention = reference_model(tiny_qwen3.name).model.layers[1].self_attn
    x, matrices = shown.cells("input"), [each.z for each in shown.traces("w")]
    norms = attention.q_norm, attention.k_norm, torch.nn.Identity()
    for role, matrix, norm in zip(("query", "key", "value"), matrices, norms, strict=True):
        np.testing.assert_allclose(shown.cells(role), norm(torch.tensor(x @ matrix)), atol=1e-4)
    assert ["RMSNorm" in each.latex for each in shown.find(Formula)] == [True, True, False]
    assert "queries and keys are normalised" in shown.texts("caption")[0]


def test_a_cell_is_scaled_by_the_heads_own_width(show_qwen3):
    cell = show_qwen3(page="inside", part="cell", query=3)
    scores = cell.cells("keys") @ cell.cells("query").T
    np.testing.assert_allclose(cell.cells("scaled"), scores / 16**0.5, atol=1e-4)
    assert (cell.cells("concatenated").size, cell.cells("output").size) == (4 * 16, 32)


def test_since_2017_names_both_changes_for_it_alone(show_qwen3, tiny_llama):
    def changes(**model):
        [table] = show_qwen3(page="overview", overview="changes", **model).find(Table)
        return {row[2][0] for row in table.rows}

    both = {"RMSNorm in each head", "16, so 64 for all heads"}
    assert both <= changes()
    assert not both & changes(model=tiny_llama.name)


def test_every_picture_can_be_drawn(show_qwen3):
    trace = show_qwen3().trace
    for picture in PICTURES:
        if picture.needs_model and picture.applies(trace) and picture.name != "models":
            shown = show_qwen3(**picture.opens)
            assert shown.panels
            shown.assert_drawable()
