import re

import numpy as np
import pytest
import torch

from headscope import InputError, from_attention
from headscope.model.analysis.words import word_spans
from headscope.model.text_model import ids_of
from headscope.model.tokens.tokenizer import spelled
from tests.oracle import assert_alike, reference_model
from tests.tiny_families import IDS, OTHER_IDS, built, eager_weights

SCORES = torch.randn(2, 1, 3, 4, 4, generator=torch.Generator().manual_seed(0))
LAYERS, TOKENS = tuple(SCORES.softmax(-1)), ["a", "b", "a", "c"]
WHOLE = torch.cat(LAYERS).numpy()


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        (LAYERS, WHOLE),
        ([layer[0] for layer in LAYERS], WHOLE),
        (torch.stack(LAYERS), WHOLE),
        (WHOLE[None], WHOLE),
        (WHOLE.tolist(), WHOLE),
        ([layer.bfloat16().requires_grad_() for layer in LAYERS], WHOLE),
        (LAYERS[0].half(), WHOLE[:1]),
        (WHOLE[0], WHOLE[:1]),
        (WHOLE[0, 0].astype(float), WHOLE[:1, :1]),
    ],
)
def test_every_form_gives_layers_of_heads(given, wanted):
    trace = from_attention(given, TOKENS)
    assert trace.kinds == ("encoder",)
    assert_alike(trace.weights("encoder"), wanted, atol=4e-3)


def test_what_transformers_returns_is_taken_with_its_mask(tiny_gpt):
    own = tiny_gpt.run("dogs bit cats")
    outputs = reference_model(tiny_gpt.name)(ids_of(own.decoder.tokens), output_attentions=True)
    trace = from_attention(outputs.attentions)
    np.testing.assert_allclose(trace.weights("decoder"), own.weights("decoder"), atol=1e-4)
    assert (trace.attention("decoder")[0].mask == own.attention("decoder")[0].mask).all()
    assert (from_attention(outputs).weights("decoder") == trace.weights("decoder")).all()


@pytest.mark.parametrize(
    "kinds", ["cross", "encoder cross", "encoder decoder", "encoder decoder cross"]
)
def test_any_of_an_encoder_decoders_kinds_may_be_given(trace, kinds):
    made = from_attention(**{kind: trace.weights(kind) for kind in kinds.split()})
    assert made.kinds == (*kinds.split(),)
    assert all((made.weights(kind) == trace.weights(kind)).all() for kind in made.kinds)


@pytest.mark.parametrize(
    ("pieces", "words"),
    [
        ("[CLS] un ##happy dog ##s . [SEP]", ["", "unhappy", "dogs", ".", ""]),
        ("<s> Un happy Ġdog s <mask> </s>", ["", "Unhappy", "dogs", "<mask>", ""]),
        ("▁un happy ▁ <0xEC> <0xB2> <0xA0> </s>", ["unhappy", "철", ""]),
        ("ì² ł", ["철"]),
        ("<s> un@@ hap@@ py café dog@@ s @@ </s>", ["", "unhappy", "café", "dogs", "@@", ""]),
        ("<s> un happy</w> café</w> dog s</w> </s>", ["", "unhappy", "café", "dogs", ""]),
        ("<|startoftext|> a</w> caf Ã©</w> <|endoftext|>", ["", "a", "café", ""]),
        ("café łódź ##", ["café", "łódź", "##"]),
    ],
)
def test_pieces_merge_into_words(pieces, words):
    tokens = from_attention(np.eye(len(pieces.split())), pieces.split()).source
    assert [spelled(tokens[x.start : x.stop]).strip() for x in word_spans(tokens)] == words


@pytest.mark.parametrize(
    ("given", "tokens", "cure"),
    [
        (None, TOKENS, 'attn_implementation="eager"'),
        ((), TOKENS, 'attn_implementation="eager"'),
        ((None, None), TOKENS, 'attn_implementation="eager"'),
        (LAYERS, TOKENS[1:], "there are 3 tokens, and the weights have 4 positions"),
        (LAYERS, "a b a c", "one string"),
        (LAYERS, torch.tensor([[1, 2, 1, 3]]), "convert_ids_to_tokens"),
        ([torch.cat([x, x]) for x in LAYERS], TOKENS, "a batch of 2"),
        ((torch.cat(LAYERS),), TOKENS, "a batch of 2"),
        (SCORES, TOKENS, "scores; take the softmax"),
        (SCORES[0, 0, 0].masked_fill(torch.eye(4) > 0, -torch.inf), TOKENS, "take the softmax"),
        (WHOLE * 1.1, TOKENS, r"model\.eval"),
        (SCORES.softmax(-2), TOKENS, "the columns sum to 1"),
        (WHOLE * np.nan, TOKENS, "NaN; a softmax gives that"),
        (WHOLE[:, :, :2], TOKENS, "use cross="),
        (((None, None), (None, None)), TOKENS, "headscope.capture"),
        ((LAYERS, LAYERS), TOKENS, "does not follow from the step before"),
        ([LAYERS[0], LAYERS[1][:, :2]], TOKENS, "equally many heads"),
        ([LAYERS[0], LAYERS[1][..., :2, :2]], TOKENS, "over the same positions"),
        ([LAYERS[0], None], TOKENS, "leave out each None"),
        ((torch.full((1, 4, 8), -1.0), LAYERS[0][:, 0]), TOKENS, "pass its second part"),
        ({"first": LAYERS[0]}, TOKENS, "a list of its layers"),
        ([[1, 0], [1]], TOKENS, "every row equally many"),
        (torch.nn.Linear(1, 1), TOKENS, "for a model, use headscope.capture"),
        (SCORES.log_softmax(-1), TOKENS, "take their exp"),
        (WHOLE.sum(1), TOKENS, "divide by 3"),
        (LAYERS, TOKENS * 2, "after any truncation"),
        (LAYERS, TOKENS.copy, "call it"),
        (WHOLE[0, 0, 0], TOKENS, r"the shape \(4,\)"),
    ],
)
def test_each_usual_mistake_is_told_its_cure(given, tokens, cure):
    with pytest.raises(InputError, match=cure):
        from_attention(given, tokens)


CROSS = WHOLE[:, :, :3]


@pytest.mark.parametrize(
    ("given", "cure"),
    [
        ({"attentions": WHOLE, "item": 0}, "read as (layer, head, query, key); name the axes"),
        ({"attentions": WHOLE, "attention_mask": np.ones((2, 4))}, "name the axes"),
        ({"attentions": WHOLE, "axes": "batch query key"}, "axes names 3 axes"),
        ({"attentions": WHOLE, "axes": "b h q k"}, "name query, key and any of"),
        ({"attentions": WHOLE, "axes": "batch head query key", "item": 2}, "from 0 to 1"),
        ({"attentions": WHOLE, "attention_mask": [1, 1, 0]}, "has 3 positions"),
        ({"attentions": WHOLE, "attention_mask": [0, 0, 0, -1e9]}, "1 for a token"),
        ({"attentions": WHOLE * [1, 1, 0, 0], "attention_mask": [0, 0, 1, 1]}, "~key_padding_mask"),
        ({"attentions": WHOLE, "source_tokens": TOKENS}, "give tokens"),
        ({"cross": CROSS, "source_tokens": TOKENS[:3], "target_tokens": TOKENS}, "swap source"),
        ({"cross": CROSS, "decoder": WHOLE}, "decoder has 4 positions, and cross has 3 queries"),
        ({"encoder": CROSS}, "use cross="),
        ({"cross": {"cross_attentions": CROSS}}, "pass its .cross_attentions"),
    ],
)
def test_parameters_that_do_not_fit_are_told_their_cure(given, cure):
    with pytest.raises(InputError, match=re.escape(cure)):
        from_attention(**given)


def assert_close(found, wanted):
    assert_alike(found, wanted, atol=1e-5)


def names_of(trace):
    return [note.name for note in trace.notes]


@pytest.mark.parametrize(
    ("family", "kind", "pad"), [("gpt2", "decoder", "<|endoftext|>"), ("bert", "encoder", "[PAD]")]
)
@pytest.mark.parametrize(("before", "after"), [(1, 0), (3, 0), (0, 1), (0, 25), (2, 2)])
def test_padding_is_removed_to_leave_the_run_without_it(family, kind, pad, before, after):
    words = [*"abcdefg"]
    ids, mask = (torch.nn.functional.pad(x, (before, after)) for x in (IDS, torch.ones_like(IDS)))
    positions = (mask.cumsum(1) - 1).clamp(min=0)
    padded = eager_weights(family, input_ids=ids, attention_mask=mask, position_ids=positions)
    wanted = eager_weights(family, input_ids=IDS)["attentions"][:, 0]
    for tokens in (words, [pad] * before + words + [pad] * after, None):
        for given in (mask, None):
            trace = from_attention(padded["attentions"], tokens, attention_mask=given)
            assert_close(trace.weights(kind), wanted)
            texts = [token.text for token in trace.stack(kind).tokens]
            assert texts == (words if tokens else [*"0123456"])
            assert names_of(trace) == (["padding", "read"] if given is None else ["read"])


def test_padding_that_the_model_attended_to_is_removed_with_a_warning():
    trace = from_attention(LAYERS, ["a", "b", "[PAD]", "[PAD]"])
    assert_close(trace.weights("encoder"), WHOLE[..., :2, :2])
    assert f"{WHOLE[..., :2, 2:].sum(-1).max():.0%}" in str(trace.notes[1])
    kept = from_attention(LAYERS, ["a", "b", "[PAD]", "[PAD]"], attention_mask=[1] * 4)
    assert_close(kept.weights("encoder"), WHOLE)


def test_rows_of_padding_may_be_nan():
    hidden = torch.ones(4, 4).triu(1).bool() | torch.tensor([True, False, False, False])
    weights = SCORES.masked_fill(hidden, -torch.inf).softmax(-1)
    assert_close(from_attention(weights).weights("decoder"), weights[:, 0, :, 1:, 1:].numpy())


TWO_TEXTS = torch.block_diag(torch.ones(2, 2), torch.ones(2, 2)).tril()


@pytest.mark.parametrize(
    ("weights", "tokens"),
    [
        (np.eye(4), None),
        (np.eye(4)[[0, 0, 1, 2]], None),
        (np.eye(4)[[0, 0, 0, 0]], None),
        (np.tri(4) / [[1], [2], [3], [4]], None),
        ([[1, 0, 0, 0], [0.8, 0.2, 0, 0], [0.1, 0.7, 0.2, 0], [0.1, 0.1, 0.8, 0]], TOKENS),
        (SCORES.masked_fill(TWO_TEXTS == 0, -torch.inf).softmax(-1), None),
        (LAYERS, ["<pad>", "a", "b", "c"]),  # T5's start token
    ],
)
def test_other_zeros_are_no_padding(weights, tokens):
    trace = from_attention(weights, tokens)
    assert trace.weights(trace.kinds[0]).shape[2:] == (4, 4)


def test_columns_of_zeros_beyond_the_last_token_are_dropped():
    wider = np.pad(WHOLE, [(0, 0)] * 3 + [(0, 5)])
    assert_close(from_attention(wider, TOKENS).weights("encoder"), WHOLE)
    assert_close(from_attention(cross=wider, source_tokens=TOKENS).weights("cross"), WHOLE)
    assert_close(from_attention(cross=wider, encoder=WHOLE).weights("cross"), WHOLE)


def test_named_axes_and_an_item_pick_one_sentence():
    x = torch.randn(3, 4, 8, generator=torch.Generator().manual_seed(0))
    attend = torch.nn.MultiheadAttention(8, 2, batch_first=True).requires_grad_(False)
    mean, heads = (attend(x, x, x, average_attn_weights=each)[1] for each in (True, False))
    alone = attend(*[x[2:]] * 3, average_attn_weights=False)[1].numpy()
    assert "layers × heads: 1 × 3" in repr(from_attention(mean))
    assert "layers × heads: 3 × 2. If an axis is something else" in repr(from_attention(heads))
    for given, axes, wanted in [
        (mean, "batch query key", alone.mean(1, keepdims=True)),
        (heads, "batch, head, query, key", alone),
        (heads.permute(3, 2, 0, 1), ["key", "query", "batch", "head"], alone),
        ([heads], None, alone),
        (heads[None], None, alone),
    ]:
        trace = from_attention(given, [[*"abcd"], [*"efgh"], [*"ijkl"]], axes=axes, item=2)
        assert_close(trace.weights("encoder"), wanted)
        assert trace.source[0].text == "i"


def generated(model, ids, **settings):
    wanted = {"output_attentions": True, "return_dict_in_generate": True}
    return model.generate(ids, max_new_tokens=4, min_new_tokens=4, **wanted, **settings)


def one_pass(model, **inputs):
    with torch.no_grad():
        return model(**inputs, output_attentions=True)


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("gpt2", {}),
        ("gpt2", {"use_cache": False}),
        ("gpt2", {"num_beams": 3, "num_return_sequences": 2}),
        ("llama", {"cache_implementation": "static"}),
        ("mistral", {}),  # whose cache slides
    ],
)
def test_the_steps_of_generate_are_joined_into_one_pass(family, settings):
    model = built(family, "eager", "ForCausalLM")
    ids = torch.cat([OTHER_IDS, IDS])
    ids[1, :2] = 0
    output = generated(model, ids, attention_mask=ids > 0, **settings)
    item, sequence = len(output.sequences) - 1, output.sequences[-1]
    tokens = [*map(str, sequence.tolist())]
    wanted = torch.cat(one_pass(model, input_ids=sequence[None, 2:-1]).attentions).numpy()
    for mask in (ids > 0, None):
        trace = from_attention(output, tokens, attention_mask=mask, item=item)
        assert_close(trace.weights("decoder"), wanted)
        assert [token.text for token in trace.decoder.tokens] == tokens[2:-1]
    if "num_beams" in settings:
        with pytest.raises(InputError, match="generate's whole output"):
            from_attention(output.attentions, item=item)
    else:
        assert_close(from_attention(output.attentions, item=item).weights("decoder"), wanted)
    with pytest.raises(InputError, match="the whole sequence that generate returned"):
        from_attention(output, tokens[:4], item=item)


@pytest.mark.parametrize("settings", [{}, {"use_cache": False}, {"num_beams": 3}])
def test_the_steps_of_a_translation_are_joined(settings):
    model = built("t5", "eager", "ForSeq2SeqLM")
    ids = torch.cat([OTHER_IDS, IDS])
    ids[1, 5:] = 0
    output = generated(model, ids, attention_mask=ids > 0, **settings)
    wanted = one_pass(model, input_ids=ids[1:, :5], decoder_input_ids=output.sequences[1:, :-1])
    traces = [from_attention(output, target_tokens=["<pad>", *"abcd"], item=1)]
    if "num_beams" not in settings:
        traces.append(from_attention(cross=output.cross_attentions, item=1))
    assert len(traces[0].kinds) == 3
    for trace in traces:
        for kind in trace.kinds:
            assert_close(trace.weights(kind), torch.cat(wanted[f"{kind}_attentions"]).numpy())
