"""Each part taken out, against the same surgery done on transformers' model of every family."""

import re
from copy import deepcopy
from dataclasses import replace

import pytest
import torch
from torch import nn

from headscope.model.errors import InputError
from headscope.model.interventions import Interventions
from tests.oracle import assert_same_run, generate, ids, reference_model
from tests.tiny import TEXT

# For each sublayer of each family, three modules of transformers' model: the one whose input is
# the sublayer's x, the one whose output is added to x, and the norm.
_SUBLAYERS = {
    "marian": [
        ("self_attn", "self_attn.out_proj", "self_attn_layer_norm"),
        ("encoder_attn", "encoder_attn.out_proj", "encoder_attn_layer_norm"),
        ("fc1", "fc2", "final_layer_norm"),
    ],
    "t5": [(f"layer.{at}", f"layer.{at}.dropout", f"layer.{at}.layer_norm") for at in range(3)],
    "gpt2": [("ln_1", "attn.c_proj", "ln_1"), ("ln_2", "mlp", "ln_2")],
    "llama": [
        ("input_layernorm", "self_attn.o_proj", "input_layernorm"),
        ("post_attention_layernorm", "mlp", "post_attention_layernorm"),
    ],
    "bert": [
        ("attention", "attention.output.dense", "attention.output.LayerNorm"),
        ("intermediate", "output.dense", "output.LayerNorm"),
    ],
}
_SUBLAYERS["qwen3"] = _SUBLAYERS["llama"]
_LAYER = re.compile(r"(layers|block|\.h|encoder\.layer)\.\d+$")
_W_2 = re.compile(r"(fc2|DenseReluDense\.wo|mlp\.c_proj|down_proj|\d\.output\.dense)\.")


def sublayers(reference):
    for name, layer in [*reference.named_modules()]:
        if _LAYER.search(name):
            inside = dict(layer.named_modules())
            for names in _SUBLAYERS[reference.config.model_type]:
                if names[0] in inside:
                    yield layer, *names


def cancel_the_sum(reads, writes):
    """x + (output - x) is the output alone."""
    seen = []

    def remember(_, arguments, named):
        seen.append(arguments[0] if arguments else named["hidden_states"])

    reads.register_forward_pre_hook(remember, with_kwargs=True)
    writes.register_forward_hook(lambda _, __, output: output - seen.pop())


def operated(loaded, switches):
    reference = reference_model(loaded.name)
    if "no_norm" in switches:
        for layer, _, _, norm in sublayers(reference):
            parent, _, name = norm.rpartition(".")
            setattr(layer.get_submodule(parent), name, nn.Identity())
    if "no_residual" in switches:
        for layer, reads, writes, _ in sublayers(reference):
            cancel_the_sum(layer.get_submodule(reads), layer.get_submodule(writes))
    if "no_feed_forward" in switches:
        for name, weights in reference.named_parameters():
            if _W_2.search(name):
                weights.zero_()
    return reference


@pytest.mark.parametrize(
    "switches",
    ["no_residual", "no_norm", "no_feed_forward", "no_residual no_norm", "no_norm no_feed_forward"],
)
@pytest.mark.parametrize(
    "model", ["tiny", "tiny_t5", "tiny_gated", "tiny_gpt", "tiny_llama", "tiny_qwen3", "tiny_bert"]
)
def test_a_part_out_equals_that_surgery(request, model, switches):
    loaded, switches = request.getfixturevalue(model), switches.split()
    trace = loaded.run(TEXT, "He ate pizza.", Interventions(**dict.fromkeys(switches, True)))
    tolerance = 1e-2 if "no_norm" in switches else 1e-3  # its logits pass 100
    assert_same_run(loaded, operated(loaded, switches), trace, tolerance)
    with pytest.raises(AssertionError):
        assert_same_run(loaded, reference_model(loaded.name), trace, tolerance)


@pytest.mark.parametrize("switch", ["no_residual", "no_norm", "no_feed_forward"])
def test_the_part_is_out_while_the_model_writes(tiny, switch):
    trace = tiny.run(TEXT, None, Interventions(**{switch: True}), tokens=6)
    theirs = generate(operated(tiny, [switch]), trace.source, max_new_tokens=6)
    assert ids(trace.predicted_tokens) == theirs[0, 1:].tolist()


@pytest.mark.parametrize("factor", [1e20, 1e38], ids=["too large to square", "infinite"])
@pytest.mark.parametrize("model", ["tiny", "tiny_llama", "tiny_bert"])
def test_overflow_is_refused_and_names_its_layer(request, model, factor):
    loaded = request.getfixturevalue(model)
    loud = deepcopy(loaded.model)
    stack = loud.encoder if loud.config.encoder else loud.decoder
    with torch.no_grad():
        stack.layers[1].feed_forward.w_2.weight *= factor
    with pytest.raises(InputError, match="in layer 2, their numbers are too large"):
        replace(loaded, model=loud).run(TEXT, None, Interventions(no_norm=True))
