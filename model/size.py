"""Where a model's parameters are, and what a text of some length costs it."""

from dataclasses import dataclass

from torch import nn

from headscope.model.attention import MultiHeadAttention
from headscope.model.config import KINDS, Kind, Side, side_of
from headscope.model.layers import Layer
from headscope.model.transformer import Transformer

_BYTES = 4  # of a number, in float32


@dataclass(frozen=True)
class Parameters:
    embeddings: int  # of tokens, read and written, and of learned positions
    layers: list[dict[str, int]]  # each one's "attention" and "feed_forward"; the encoder's first
    rest: int  # the norms, and whatever else is learned
    total: int


@dataclass(frozen=True)
class Costs:
    """What one more token costs in each stack. Work is counted in multiplications."""

    projections: dict[Side, int]  # by W_Q, W_K, W_V and W_O
    pairs: dict[Kind, int]  # not for a token, but for each query with each key
    feed_forward: dict[Side, int]
    cache: dict[Side, int]  # bytes of the keys and values that decoding keeps


@dataclass(frozen=True)
class Size:
    parameters: Parameters
    costs: Costs


def size_of(model: Transformer) -> Size:
    return Size(_parameters(model), _costs(model))


def _parameters(model: Transformer) -> Parameters:
    """A matrix that is used in several places counts once."""
    tables = ("embedding.weight", "position_table")
    embeddings = sum(x.numel() for name, x in model.named_parameters() if name.endswith(tables))
    layers = [
        {
            "attention": sum(map(_count, _attentions(layer))),
            "feed_forward": _count(layer.feed_forward),
        }
        for layer in model.modules()
        if isinstance(layer, Layer)
    ]
    total = _count(model)
    if model.config.design.output == "deep":  # BERT learns this bias; in other models it is fixed
        total += model.output_bias.numel()
    rest = total - embeddings - sum(sum(layer.values()) for layer in layers)
    return Parameters(embeddings, layers, rest, total)


def _costs(model: Transformer) -> Costs:
    projections: dict[Side, int] = {"encoder": 0, "decoder": 0}
    feed_forward, cache = dict(projections), dict(projections)
    pairs: dict[Kind, int] = dict.fromkeys(KINDS, 0)
    for kind, sizes in model.config.stacks.items():
        asking = side_of(kind)
        answering: Side = "decoder" if kind == "decoder" else "encoder"
        for layer in getattr(model, asking).layers:
            attention = layer.cross_attention if kind == "cross" else layer.self_attention
            projections[asking] += _multiplications(attention.w_q, attention.w_o)
            projections[answering] += _multiplications(attention.w_k, attention.w_v)
            pairs[kind] += 2 * sizes.heads * sizes.d_k  # q · k, and the weight times the value
            if kind != "cross":
                feed_forward[asking] += _multiplications(*layer.feed_forward.children())
            if kind != "encoder":
                kept = attention.w_k.out_features + attention.w_v.out_features
                cache[answering] += _BYTES * kept
    return Costs(projections, pairs, feed_forward, cache)


def _attentions(layer: Layer) -> list[MultiHeadAttention]:
    return [each for each in layer.children() if isinstance(each, MultiHeadAttention)]


def _count(module: nn.Module) -> int:
    return sum(tensor.numel() for tensor in module.parameters())


def _multiplications(*matrices: nn.Linear) -> int:
    """A matrix multiplies each of its numbers once for each token."""
    return sum(each.weight.numel() for each in matrices)
