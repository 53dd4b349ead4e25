import numpy as np
import pytest
import torch

from headscope import InputError, from_attention
from headscope.model.analysis.words import word_spans
from headscope.model.text_model import ids_of
from headscope.model.tokens.tokenizer import spelled
from tests.oracle import reference_model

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
    np.testing.assert_allclose(trace.weights("encoder"), wanted, atol=4e-3, strict=True)


def test_what_transformers_returns_is_taken_with_its_mask(tiny_gpt):
    own = tiny_gpt.run("dogs bit cats")
    outputs = reference_model(tiny_gpt.name)(ids_of(own.decoder.tokens), output_attentions=True)
    trace = from_attention(outputs.attentions)
    np.testing.assert_allclose(trace.weights("decoder"), own.weights("decoder"), atol=1e-4)
    assert (trace.attention("decoder")[0].mask == own.attention("decoder")[0].mask).all()
    with pytest.raises(InputError, match=r"pass its \.attentions"):
        from_attention(outputs)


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
        ((LAYERS, [x[:, :, :1] for x in LAYERS]), TOKENS, "generate"),
        (WHOLE[0, 0, 0], TOKENS, r"the shape \(4,\)"),
    ],
)
def test_each_usual_mistake_is_told_its_cure(given, tokens, cure):
    with pytest.raises(InputError, match=cure):
        from_attention(given, tokens)
