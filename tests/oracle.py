"""transformers is the independent oracle for the whole model."""

import numpy as np
import pytest
import torch
import transformers

from headscope.model.text_model import ids_of, segments_of

# The oldest torch needs that version.
LATER_ORACLE = pytest.mark.skipif(
    transformers.__version__ == "5.0.0",
    reason="untied outputs, aliases and tokenizers differ in it",
)
if torch.__version__ < "2.4":  # transformers' rotary positions name a device, which these cannot
    _is_autocast_enabled = torch.is_autocast_enabled
    torch.is_autocast_enabled = lambda *_: _is_autocast_enabled()

_HEADS = dict.fromkeys(["marian", "t5"], "Seq2SeqLM")
_HEADS |= dict.fromkeys(["gpt2", "llama", "qwen2", "qwen3", "mistral"], "CausalLM")


AWKWARD = [
    "The dog didn't  bite, did he?!",
    "철수는 오늘 피자를 먹었다",
    "Héllo NAÏVE café ﬁn 東京 😀 x\u0301y",
    "a\n\nb\tc \n d\x07e",
    "3.14159 and 1,000,000 in 2017",
    "##dog ▁the Ġ <0xED> " + "a" * 120,
]


def reference_model(name_or_folder):
    head = _HEADS.get(
        transformers.AutoConfig.from_pretrained(name_or_folder).model_type, "MaskedLM"
    )
    opened = getattr(transformers, f"AutoModelFor{head}").from_pretrained
    options = {"attn_implementation": "eager", "dtype": torch.float32}
    return opened(name_or_folder, **options).requires_grad_(False)


def reference_pass(reference, trace, **options):
    if len(trace.kinds) == 1:
        tokens = trace.stack(trace.kinds[0]).tokens
        options |= {"token_type_ids": segments_of(tokens)} if trace.config.design.segments else {}
        return reference(ids_of(tokens), output_attentions=True, **options)
    source, shifted = ids_of(trace.encoder.tokens), ids_of(trace.decoder.tokens)
    return reference(input_ids=source, decoder_input_ids=shifted, output_attentions=True)


def assert_same_run(translator, reference, trace, tolerance=1e-4):
    theirs = reference_pass(reference, trace)
    if trace.config.design.output != "none":
        logits = translator.model.logits(torch.tensor(trace.stack(trace.kinds[-1]).output))
        # The relative part is for large logits: T5's reach 60, and a ruled-out token's -10,000.
        np.testing.assert_allclose(logits, theirs.logits[0], atol=tolerance, rtol=5e-6)
    for kind in trace.kinds:
        expected = torch.cat(theirs[f"{kind}_attentions" if trace.kinds[1:] else "attentions"])
        np.testing.assert_allclose(trace.weights(kind), expected, atol=tolerance, rtol=0)


def assert_alike(found, wanted, atol):
    """In shape too, which numpy would broadcast."""
    assert np.shape(found) == np.shape(wanted)
    np.testing.assert_allclose(found, wanted, atol=atol)


def ids(tokens):
    return [token.id for token in tokens]


def generate(reference, source, **options):
    """With the paper's cap on the length, and no cache, which ours is thus checked against."""
    options = {"max_new_tokens": len(source) + 50} | options
    return reference.generate(ids_of(source), use_cache=False, **options)


def silence(reference, kind, layer, head):
    """Zeroes a Marian head's part of W_O."""
    stack = reference.model.encoder if kind == "encoder" else reference.model.decoder
    attention = getattr(stack.layers[layer], "encoder_attn" if kind == "cross" else "self_attn")
    width = attention.head_dim
    attention.out_proj.weight[:, head * width : (head + 1) * width] = 0
