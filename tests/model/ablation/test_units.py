import numpy as np
import pytest
import torch

from headscope.model.ablation import unit_examples
from headscope.model.ablation.unit_examples import KEPT, UnitExamples, with_batch
from headscope.model.ablation.unit_outputs import contributions, promoted, writers
from headscope.model.analysis.units import Unit
from headscope.model.interventions import Interventions
from tests.oracle import reference_model, reference_pass
from tests.tiny import TEXT

TEXTS = [TEXT, "He ate pizza today.", "Why?", "The cat sleeps", "Hello, old man.", "Yes"]
DECODERS = ["tiny", "tiny_t5", "tiny_gated", "tiny_gpt", "tiny_llama"]


@pytest.mark.parametrize(
    ("name", "side"),
    [
        ("tiny", "encoder"),
        ("tiny", "decoder"),
        ("tiny_gated", "encoder"),
        ("tiny_gpt", "decoder"),
        ("tiny_llama", "decoder"),
        ("tiny_bert", "encoder"),
    ],
)
def test_batches_find_the_words_that_single_runs_do(request, monkeypatch, name, side):
    monkeypatch.setattr(unit_examples, "_MOST_ROWS", 4)
    monkeypatch.setattr(unit_examples, "_LONGER_TRANSLATION", 50)
    loaded, found = request.getfixturevalue(name), UnitExamples()
    batches = unit_examples.batches_of_sentences(loaded, TEXTS)
    for batch in batches:
        found = with_batch(found, loaded, side, batch)
    assert (len(batches), found.sentences) == (2, len(TEXTS))

    tokens = 1 if side == "encoder" else None
    every = [loaded.run(text, tokens=tokens).stack(side) for text in TEXTS]
    signs = (1, -1) if loaded.model.config.design.gated else (1,)
    for layer, number, sign in [(x, n, s) for x in (0, 1) for n in range(0, 40, 3) for s in signs]:
        best = {}
        for stack in every:
            values = sign * stack.layers[layer].feed_forward.activated[:, number]
            for token, value in zip(stack.tokens, values, strict=True):
                best[token.text.casefold()] = max(value, best.get(token.text.casefold(), 0))
        expected = [x for x in sorted(best.values())[::-1][:KEPT] if x > 0]
        examples = found.of(Unit(layer, number, sign < 0))
        np.testing.assert_allclose([sign * x.activation for x in examples], expected, atol=1e-4)
        for each in examples:
            alike = [x.layers[layer].feed_forward for x in every if x.tokens == each.sentence]
            there = [x.activated[each.position, number] for x in alike]
            assert pytest.approx(each.activation, abs=1e-4) in there


def straight_path(reference, trace):
    """transformers' logits and each decoder layer's units, such that a gradient passes through no
    later sublayer, and through no norm's divisor.
    """
    units = []

    def fixed_divisor(norm, given, output):
        x = given[0]
        is_layer_norm = isinstance(norm, torch.nn.LayerNorm)
        x = x - x.mean(-1, keepdim=True) if is_layer_norm else x
        epsilon = norm.eps if is_layer_norm else norm.variance_epsilon
        linear = norm.weight * x / (x.detach().square().mean(-1, keepdim=True) + epsilon).sqrt()
        return linear + (output - linear).detach()

    def from_here(_, given):
        units.append(given[0].detach().requires_grad_())
        return units[-1]

    for name, module in reference.named_modules():
        if "encoder." in name:
            continue
        if type(module).__name__.endswith("Norm"):
            module.register_forward_hook(fixed_divisor)
        elif name.endswith(("fc2", ".wo", "mlp.c_proj", "down_proj")):
            module.register_forward_pre_hook(from_here)
        elif name.endswith(("out_proj", ".o", "attn.c_proj", "o_proj")):
            module.register_forward_hook(lambda _, __, output: output.detach())
    return reference_pass(reference, trace).logits[0], units


@pytest.mark.parametrize("name", DECODERS)
def test_what_a_unit_adds_and_promotes_equals_transformers_gradients(request, name):
    loaded = request.getfixturevalue(name)
    trace, config = loaded.run(TEXT, "He ate bread"), loaded.model.config
    logits, units = straight_path(reference_model(loaded.name), trace)
    at = len(logits) - 2
    ids = [n for n in range(logits.size(1)) if config.design.writes_start or n != config.start_id]

    def slopes(score):
        return torch.cat(torch.autograd.grad(score, units, retain_graph=True))[:, at]

    activated = torch.cat(units)[:, at].detach()
    added = activated * slopes(logits[at, trace.predicted_tokens[at].id] - logits[at, ids].mean())
    np.testing.assert_allclose(contributions(loaded.model, trace)[at], added, atol=1e-4)

    if not config.design.gated:
        added[activated < 0] = 0
    found = writers(loaded.model, trace, 3)[at]
    np.testing.assert_allclose([x for _, x in found], added.flatten().topk(3).values, atol=1e-4)
    by_token = torch.stack([slopes(logits[at, n]) for n in ids])
    for unit, amount in found:
        assert amount == pytest.approx(added[unit.layer, unit.number].item(), abs=1e-4)
        raised = by_token[:, unit.layer, unit.number] * activated[unit.layer, unit.number]
        ranked = (loaded.target_tokenizer.token(ids[n]) for n in raised.argsort(descending=True))
        readable = next(x for x in ranked if x.text.isprintable() and not x.part)
        assert promoted(loaded, [unit], 1)[unit] == [readable]


def test_without_the_norm_a_unit_adds_its_row_of_w_2_unchanged(tiny):
    trace = tiny.run(TEXT, "He ate", Interventions(no_norm=True))
    table = tiny.model.output_embedding.weight.detach().numpy()
    mean = np.delete(table, trace.config.start_id, axis=0).mean(0)
    direction = table[trace.predicted_tokens[1].id] - mean
    added = contributions(tiny.model, trace)[1].sum(1)
    for layer, module, own in zip(
        trace.decoder.layers, tiny.model.decoder.layers, added, strict=True
    ):
        output = layer.feed_forward.output[1] - module.feed_forward.w_2.bias.detach().numpy()
        assert own == pytest.approx(output @ direction, rel=1e-3, abs=1e-3)


def test_without_residual_sums_only_the_last_layer_has_a_straight_path(tiny):
    added = contributions(tiny.model, tiny.run(TEXT, "He ate", Interventions(no_residual=True)))
    assert added[:, -1].any()
    assert not added[:, :-1].any()
