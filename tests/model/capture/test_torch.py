"""torch's own modules, and attention as tutorials write it."""

import random
from functools import partial

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

from headscope import InputError, capture
from headscope.model.capture import watcher
from tests.oracle import assert_alike

RANDOM = torch.Generator().manual_seed(0)
X, Y, Z = torch.randn(3, 1, 5, 8, generator=RANDOM)
BATCH = torch.randn(3, 5, 8, generator=RANDOM)
FUTURE = torch.ones(5, 5, dtype=torch.bool).triu(1)


def assert_close(found, wanted):
    assert_alike(found, wanted.detach().numpy(), atol=1e-5)


def own_weights(model, *inputs, **masks):
    """Asks each nn.MultiheadAttention again, with what it was given: (batch, head, query, key)."""
    found = {}

    def ask(module, args, kwargs, name):
        wanted = {"need_weights": True, "average_attn_weights": False}
        found[name] = module.forward(*args, **kwargs | wanted)[1]

    hooks = [
        each.register_forward_pre_hook(lambda *x, name=name: ask(*x, name), with_kwargs=True)
        for name, each in model.named_modules()
        if isinstance(each, nn.MultiheadAttention)
    ]
    model.eval()(*inputs, **masks)
    for hook in hooks:
        hook.remove()
    return found


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize("batch_first", [True, False])
@pytest.mark.parametrize("target", [BATCH, BATCH + 1, BATCH[:, :4] + 1])
@pytest.mark.parametrize("is_masked", [True, False])
def test_the_transformer_module(batch_first, target, is_masked):
    model = nn.Transformer(8, 2, 2, 3, 16, dropout=0.5, batch_first=batch_first)
    padding = torch.arange(5) >= torch.tensor([[5], [3], [4]])
    masks = {"src_key_padding_mask": padding, "memory_key_padding_mask": padding}
    if is_masked:
        masks["tgt_mask"] = FUTURE[: target.shape[1], : target.shape[1]]
    source, target = (x if batch_first else x.transpose(0, 1) for x in (BATCH, target))
    trace = capture(model, {"src": source, "tgt": target, **masks}, item=1)
    found = own_weights(model, source, target, **masks)

    def layers(stack, name):
        return torch.stack([x[1] for n, x in found.items() if stack in n and name in n])

    assert_close(trace.weights("encoder"), layers("encoder", "self")[..., :3, :3])
    assert_close(trace.weights("decoder"), layers("decoder", "self"))
    assert_close(trace.weights("cross"), layers("decoder", "multihead")[..., :3])
    assert (trace.attention("decoder")[0].mask is not None) == is_masked


@pytest.mark.parametrize("inputs", [X, X[0]])
def test_an_encoder_on_its_fast_path(inputs):
    layer = nn.TransformerEncoderLayer(8, 2, 16, batch_first=True)
    model = nn.TransformerEncoder(layer, 2).eval().requires_grad_(False)
    trace = capture(model, inputs)
    first = layer.self_attn.eval()(X, X, X, average_attn_weights=False)[1]
    assert trace.weights("encoder").shape == (2, 2, 5, 5)
    assert_close(trace.weights("encoder")[:1], first)


@pytest.mark.parametrize(
    ("inputs", "names", "kind"),
    [
        ((X, X, X), {}, "encoder"),
        ((X, Y, Y), {}, "cross"),
        ((X[:, :2], Y, Z), {}, "cross"),
        ((X, Y, Z), {"tokens": [*"abcde"]}, "encoder"),
        ((X, Y, Z), {"source_tokens": [*"abcde"], "target_tokens": [*"vwxyz"]}, "cross"),
    ],
)
def test_one_attention_is_named_by_where_its_keys_come_from(inputs, names, kind):
    module = nn.MultiheadAttention(8, 2, batch_first=True)
    trace = capture(module, inputs, **names)
    assert trace.kinds == (kind,)
    assert_close(trace.weights(kind), module(*inputs, average_attn_weights=False)[1])


def test_the_fused_function_with_its_scale_mask_and_dropout():
    def attend(q, k, v):
        return functional.scaled_dot_product_attention(q, k, v, None, 0.5, True, scale=0.7)

    wanted = (X @ Y.mT * 0.7).masked_fill(FUTURE, -torch.inf).softmax(-1)
    assert_close(capture(attend, (X, Y, Z)).weights("decoder"), wanted[None])


@pytest.mark.skipif(torch.__version__ < "2.5", reason="it has no grouped keys")
def test_the_fused_function_with_grouped_keys_and_each_sort_of_mask():
    from torch.nn.attention.bias import causal_lower_right, causal_upper_left

    q, k = torch.randn(1, 4, 3, 8, generator=RANDOM), torch.randn(1, 2, 5, 8, generator=RANDOM)
    identity = torch.eye(5).expand(1, 2, 5, 5)  # as the values, it makes the result the weights
    one_row_off = torch.tensor([[True], [False], [True]]).expand(3, 5)
    biases = [causal_lower_right(3, 5), causal_upper_left(3, 5)]
    for mask in [None, X[0, :3, :5], one_row_off, *biases]:
        attend = partial(functional.scaled_dot_product_attention, attn_mask=mask, enable_gqa=True)
        trace = capture(attend, (q, k, identity), attention_mask=[1] * 5)
        assert_close(trace.weights("cross"), attend(q, k, identity))


def by_exp(scores):
    powers = (scores - scores.max(-1, keepdim=True).values).exp()
    return powers / powers.sum(-1, keepdim=True)


class Head(nn.Module):
    """Keeps its weights, as tutorials do."""

    def __init__(self, softmax):
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(8, 4) for _ in range(3))
        self.softmax = softmax

    def forward(self, x, source=None):
        keys = x if source is None else source
        scores = self.query(x) @ self.key(keys).transpose(-2, -1) / 2
        if source is None:
            scores.masked_fill_(FUTURE, -torch.inf)
        self.weights = self.softmax(scores)
        return functional.dropout(self.weights, 0.5, self.training) @ self.value(keys)


class TutorialGPT(nn.Module):
    def __init__(self, softmax=lambda x: x.softmax(-1)):
        super().__init__()
        self.embedding, self.norm = nn.Embedding(5, 8), nn.BatchNorm1d(5)
        self.layers = nn.ModuleList(nn.ModuleList([Head(softmax), Head(softmax)]) for _ in "123")

    def forward(self, ids):
        x = self.embedding(ids)
        for heads in self.layers:
            x += torch.cat([head(x) for head in heads], -1)
        # With a vocabulary of 5, this is as square as any attention.
        return (x @ self.embedding.weight.T).softmax(-1) @ self.embedding.weight


IDS = torch.tensor([[1, 4, 2, 0, 3], [2, 2, 1, 3, 4]])
SOFTMAXES = [lambda x: torch.softmax(x, -1), lambda x: functional.softmax(x, dim=-1)]
SOFTMAXES += [nn.Softmax(-1), by_exp, lambda x: x.log_softmax(-1).exp()]


@pytest.mark.parametrize("softmax", SOFTMAXES)
@pytest.mark.parametrize(("ids", "item"), [(IDS[0], None), (IDS[:1], None), (IDS, 1)])
def test_heads_that_are_computed_one_at_a_time(softmax, ids, item):
    model = TutorialGPT(softmax)
    trace = capture(model, ids, item=item)
    model.eval()(ids)
    kept = [[x.weights.reshape(-1, 5, 5)[item or 0] for x in heads] for heads in model.layers]
    assert_close(trace.weights("decoder"), torch.stack([*map(torch.stack, kept)]))
    assert [note.name for note in trace.notes] == ["found"]


def test_cross_attention_by_hand_between_equally_long_sentences():
    own, cross = Head(by_exp), Head(by_exp)
    trace = capture(lambda x, y: cross(own(y).repeat(1, 1, 2), x), (X, Y))
    assert trace.kinds == ("decoder", "cross")
    assert_close(trace.weights("cross"), cross.weights[None])


def split(x):
    return x.unflatten(-1, (2, 4))  # (batch, position, head, feature)


def with_einsum(x):
    scores = torch.einsum("nqhd,nkhd->nhqk", [split(x), split(x * 2)])
    return torch.einsum("nhql,nlhd->nqhd", [scores.softmax(3), split(x)])


def with_heads_last(x):
    scores = torch.einsum("bihd,bjhd->ijbh", split(x), split(x * 2))
    return torch.einsum("ijbh,bjhd->bihd", scores.softmax(1), split(x))


def with_folded_heads(x):
    x = split(x).transpose(1, 2).flatten(0, 1)
    return torch.bmm(torch.bmm(x, x.mT * 2).softmax(-1), x)


def with_columns(x):
    x = split(x).permute(0, 2, 3, 1)
    return x @ ((2 * x).mT @ x).softmax(-2)


def without_values(x):
    x = split(x).transpose(1, 2)
    return (x @ x.mT * 2).softmax(-1)


@pytest.mark.parametrize(
    "attend", [with_einsum, with_heads_last, with_folded_heads, with_columns, without_values]
)
def test_other_ways_to_write_it(attend):
    trace = capture(attend, X / 2)
    assert_close(trace.weights("encoder"), without_values(X / 2))
    assert (trace.notes[0].name == "no_values") == (attend is without_values)


def test_plain_matrices_and_a_softmax_that_weighs_nothing():
    w_q, w_k, w_v = torch.randn(3, 8, 4, generator=RANDOM) / 3

    def attend(x):
        mixed = (x @ w_q @ (x @ w_k).T).softmax(-1) @ (x @ w_v)
        return (mixed[:2] @ mixed.T).softmax(-1)

    trace = capture(attend, X[0])
    assert_close(trace.weights("encoder")[0], (X @ w_q @ (X @ w_k).mT).softmax(-1))
    assert "(2, 5)" in str(trace.notes[0])


@pytest.mark.parametrize("fails", [False, True])
@pytest.mark.parametrize("is_wrapped", [False, True])
def test_everything_is_left_as_it_was(fails, is_wrapped):
    class Restless(TutorialGPT):
        def forward(self, ids):
            self.norm(super().forward(ids) + torch.rand(1) + random.random() + np.random.rand())
            if fails:
                raise KeyError("the model's own")

    model = Restless()
    model.layers[1].eval()

    def state():
        modes = [each.training for each in model.modules()]
        numbers = [each.tolist() for each in model.state_dict().values()]
        draws = torch.get_rng_state().tolist(), random.getstate(), np.random.get_state()[2]
        hooks = len(nn.modules.module._global_forward_pre_hooks)
        is_watched = torch.overrides.has_torch_function([X])
        return modes, numbers, draws, hooks, is_watched, torch.is_grad_enabled()

    before, run = state(), (lambda ids: model(ids)) if is_wrapped else model
    if fails:
        with pytest.raises(KeyError, match="the model's own"):
            capture(run, IDS[:1])
    else:
        assert capture(run, IDS[:1]).weights("decoder").shape == (3, 2, 5, 5)
    assert state() == before


ONE, TWO = (nn.MultiheadAttention(8, heads, batch_first=True) for heads in (1, 2))


def twice(first, second):
    return lambda x: second(*[first(x, x, x)[0]] * 3)


def both_ways(x, y):
    x = TWO(x, y, y)[0]
    return TWO(y, x, x)


def step_by_step(state, source):
    for _ in range(3):
        state = TWO(state, source, source)[0]


@pytest.mark.parametrize(
    ("model", "inputs", "names", "cure"),
    [
        (nn.Sequential(nn.Linear(8, 5), nn.Softmax(-1)), X, {}, "no attention was found"),
        (TWO, (X, Y, Z), {}, "give tokens= for one, or source_tokens="),
        (TWO, (BATCH,) * 3, {}, "choose one with item=, from 0 to 2"),
        (TWO, (X, Y, Y), {"tokens": [*"abcde"]}, "in place of tokens="),
        (TWO, (X, X, X), {"tokens": [*"ab"]}, "there are 2 tokens"),
        (twice(TWO, TWO), X, {"source_tokens": [], "target_tokens": []}, "one sequence only"),
        (twice(ONE, TWO), X, {}, r"different numbers of heads \(1, 2\)"),
        (nn.MultiheadAttention(8, 2), (X, X, X), {}, "batch_first=True"),
        (with_folded_heads, BATCH, {"item": 0}, "run one sentence"),
        (lambda x, y: [TWO(x, x, x), TWO(y, y, y)], (X, Y), {}, "do not follow one another"),
        (both_ways, (X, Y), {}, "attend to each other"),
        (step_by_step, (X[:, :1], Y), {}, "steps of a decoder"),
        (lambda x: (x @ x.mT).softmax(-2) @ x, X / 2, {}, "the columns sum to 1"),
        (X, X, {}, "use headscope.from_attention"),
    ],
)
def test_what_cannot_be_told_is_refused_with_its_cure(model, inputs, names, cure):
    with pytest.raises(InputError, match=cure):
        capture(model, inputs, **names)


def test_too_many_weights_are_refused(monkeypatch):
    monkeypatch.setattr(watcher, "MOST_WEIGHTS", 99)
    assert capture(TWO, (X, X, X)).weights("encoder").size == 50
    with pytest.raises(InputError, match="over 99 attention weights"):
        capture(twice(TWO, TWO), X)
