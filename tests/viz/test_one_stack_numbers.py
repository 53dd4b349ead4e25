"""What the pictures of a one-stack model draw, against transformers."""

import numpy as np
import pytest
import torch

from headscope.model.text_model import ids_of
from headscope.viz.figures.rotary import shown_pairs
from headscope.viz.panels import Chart, Table
from tests.oracle import reference_model, reference_pass
from tests.shown import Explorer
from tests.tiny import TEXT

BLANKS = "[MASK] dog [MASK] the [MASK] [MASK] [MASK]."


def passed(loaded, trace, **options):
    return reference_pass(reference_model(loaded.name), trace, **options)


def test_the_lens_reads_each_layer_as_a_model_cut_off_there_would(show, each_one_stack):
    shown = show(
        model=each_one_stack.name, text="He [MASK]", page="decoding", decoding="lens", tokens=1
    )
    trace, reference = shown.trace, reference_model(each_one_stack.name)
    [layers] = (each for each in reference.modules() if isinstance(each, torch.nn.ModuleList))
    for drawn in shown.cells("lens"):  # from the last layer down
        logits = reference_pass(reference, trace, use_cache=False).logits[0]
        logits = logits if trace.decoder else logits[list(trace.blanks)]
        np.testing.assert_allclose(drawn, logits.softmax(-1).amax(-1), atol=1e-4)
        del layers[-1]
    assert not layers


def test_every_blank_is_on_some_page_with_its_likeliest_tokens(show, tiny_bert):
    fields = {"model": tiny_bert.name, "text": BLANKS, "page": "decoding"}
    first = show(**fields)
    blanks = list(first.trace.blanks)
    bars = first.traces("blank") + show(**fields, query=blanks[-1]).traces("blank")
    expected = passed(tiny_bert, first.trace).logits[0, blanks].softmax(-1).topk(10).values
    np.testing.assert_allclose([each.x for each in bars], expected, atol=1e-5)


def test_turned_pairs_give_the_scores_of_tokens_that_have_really_moved(show, tiny_llama):
    """In the first layer, whose vectors do not yet depend on any position."""
    fields = {"model": tiny_llama.name, "text": TEXT, "tokens": 1, "layer": 1, "head": 3}
    scenes = [show(**fields, page="positions", query=5, key=key).scene for key in range(5)]
    trace = scenes[0].trace
    width = (trace.config.encoder or trace.config.decoder).d_k
    products = np.array(
        [
            [[q @ k for _, q, k in shown_pairs(scene.place, pair)] for pair in range(width // 2)]
            for scene in scenes
        ]
    )
    np.testing.assert_allclose(products[..., 0], products[..., 1], atol=1e-4)
    for panel, shift in ((0, 0), (2, 2)):
        positions = torch.arange(len(trace.typed))[None]
        positions[0, 5:] += shift
        whole = {"position_ids": positions, "attention_mask": torch.ones_like(positions)}
        row = passed(tiny_llama, trace, **whole).attentions[0][0, 2, 5, :5]
        drawn = torch.tensor(products[..., panel].sum(1) / width**0.5).softmax(0)
        np.testing.assert_allclose(drawn, row / row.sum(), atol=1e-4)


def test_the_link_between_two_words_is_their_tokens_weight(show, tiny_gpt):
    fields = {"model": tiny_gpt.name, "text": "dogs bit cats", "tokens": 1, "page": "heads"}
    assert [token.text for token in tiny_gpt.read(fields["text"])] == [
        "dog",
        "s",
        "bit",
        "cat",
        "s",
    ]
    shown = show(**fields, query=4, key=1)
    [table] = shown.find(Table)
    weights = torch.cat(passed(tiny_gpt, shown.trace).attentions)[..., 3:, :2].sum(-1).mean(-1)
    drawn = [row[table.sorted_by][1] for row in table.rows]
    np.testing.assert_allclose(drawn, weights.flatten(), atol=1e-5)
    layer, head = divmod(int(weights.argmax()), 4)
    assert f"Layer {layer + 1}, head {head + 1} links “cats” to “dogs”" in shown.texts("caption")[0]
    assert "the mask hides" in show(**fields, query=1, key=4).texts("caption")[0]


def test_the_first_tokens_share_is_told_only_where_it_is_large(show, tiny_gpt):
    told = []
    for text in ("The dog", TEXT * 3):
        shown = show(model=tiny_gpt.name, text=text, tokens=1)
        share = float(torch.cat(passed(tiny_gpt, shown.trace).attentions)[..., 1:, 0].mean())
        told.append(next(shown.find(Explorer)).header["firstShare"])
        assert told[-1] == (pytest.approx(share, abs=1e-5) if share >= 0.4 else None)
    assert [each is None for each in told] == [False, True]


def test_two_models_each_show_their_own_weights(show, tiny_gpt, tiny_bert):
    place = {"page": "experiments", "experiment": "models", "layer": 2, "head": 3}
    shown = show(model=tiny_gpt.name, beside=tiny_bert.name, text=TEXT, **place)
    for chart, loaded in zip(shown.find(Chart), (tiny_gpt, tiny_bert), strict=True):
        theirs = reference_model(loaded.name)(ids_of(loaded.read(TEXT)), output_attentions=True)
        drawn = np.nan_to_num(chart.figure.data[0].z)
        np.testing.assert_allclose(drawn, theirs.attentions[1][0, 2], atol=1e-5)
    assert "triangle" in shown.texts("caption")[0]


def test_a_second_model_reads_the_whole_pair_and_is_fed_no_blank(show, tiny_gpt, tiny_bert):
    place = {"page": "experiments", "experiment": "models", "layer": 2, "head": 3}
    pair = {"text": "He ate a [MASK].", "target": "A cat ate."}
    shown = show(model=tiny_bert.name, beside=tiny_gpt.name, **pair, **place)
    read = shown.trace.translation
    assert read.endswith(". A cat ate.")
    assert "[MASK]" not in read
    *_, second = shown.find(Chart)
    weights = tiny_gpt.run(read).weights("decoder")[1, 2]
    np.testing.assert_allclose(np.nan_to_num(second.figure.data[0].z), weights, atol=1e-5)
    assert all(part in shown.texts("note")[-1] for part in ("both sentences", f"“{read}”"))

    turned = show(model=tiny_gpt.name, beside=tiny_bert.name, **pair, **place).texts("note")[-1]
    assert all(part in turned for part in ("only the first box", "ordinary characters"))
