import pytest
import torch
from torch.utils.flop_counter import FlopCounterMode

from tests.oracle import reference_model

FAMILIES = ["tiny", "tiny_t5", "tiny_gated", "tiny_gpt", "tiny_llama", "tiny_bert"]
# How transformers names the parts of a layer, in each of these families.
ATTENTION = (".self_attn.", ".encoder_attn.", "Attention.", ".attn.", ".attention.")
FEED_FORWARD = (".fc1.", ".fc2.", ".DenseReluDense.", ".mlp.", ".intermediate.", ".output.dense.")


def part_of(name):
    if "LayerNorm" in name or "relative" in name:
        return "rest"
    if any(mark in name for mark in ATTENTION):
        return "attention"
    return "feed_forward" if any(mark in name for mark in FEED_FORWARD) else "rest"


@pytest.fixture(params=FAMILIES)
def loaded(request):
    return request.getfixturevalue(request.param)


def test_parameters_are_those_of_transformers(loaded):
    reference, ours = reference_model(loaded.name), loaded.size.parameters
    # Marian keeps its fixed sinusoids among its parameters.
    counts = {n: x.numel() for n, x in reference.named_parameters() if "embed_positions" not in n}
    assert ours.total == sum(counts.values())
    for part in ("attention", "feed_forward"):
        theirs = sum(count for name, count in counts.items() if part_of(name) == part)
        assert sum(layer[part] for layer in ours.layers) == theirs
    tables = ("shared", "wte", "wpe", "embed_tokens", "_embeddings", "lm_head")
    in_tables = [name for name in counts if name.removesuffix(".weight").endswith(tables)]
    assert ours.embeddings == sum(counts[name] for name in in_tables)


@pytest.mark.skipif(torch.__version__ < "2.4", reason="its counter does not name the modules")
@pytest.mark.parametrize(("source", "target"), [(5, 3), (23, 41)])
def test_work_and_cache_are_those_of_transformers(loaded, source, target):
    config, costs, reference = loaded.model.config, loaded.size.costs, reference_model(loaded.name)
    source, target = source if config.encoder else 0, target if config.decoder else 0
    given = {"input_ids": torch.full((1, source or target), 5)}
    if source and target:
        given["decoder_input_ids"] = torch.full((1, target), 5)
    with FlopCounterMode(display=False) as counter:
        output = reference(**given)

    def multiplications(*endings):
        by_module = counter.get_flop_counts().items()
        return sum(sum(x.values()) for name, x in by_module if name.endswith(endings)) // 2

    def of_tokens(each):
        return source * each["encoder"] + target * each["decoder"]

    pairs = {"encoder": source**2, "decoder": target**2, "cross": source * target}
    attention = of_tokens(costs.projections) + sum(costs.pairs[x] * pairs[x] for x in pairs)
    assert attention == multiplications(*(mark.removesuffix(".") for mark in ATTENTION))
    dense = (".fc1", ".fc2", ".DenseReluDense", ".mlp", ".intermediate")
    after_bert_layers = (f".layer.{layer}.output" for layer in range(3))
    assert of_tokens(costs.feed_forward) == multiplications(*dense, *after_bert_layers)

    kept = getattr(output, "past_key_values", None) or ()
    tensors = [
        each for layer in kept for each in layer if torch.is_tensor(each) and each.dim() == 4
    ]
    assert of_tokens(costs.cache) == sum(each.nbytes for each in tensors)
