"""From the tensors that the modules returned to the read-only arrays of a Trace."""

from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from headscope.model.layers import Stack
from headscope.model.tokens.tokenizer import Tokens
from headscope.model.trace import MATRICES, AttentionTrace, Floats, LayerTrace, StackTrace

_UNBATCHED = {"angles", "bias", "mask", "positions"}
_REACH = 20  # positions either way, for which a relative bias is kept


def read_only(tensor: Tensor) -> Floats:
    array = tensor.detach().numpy()
    array.flags.writeable = False
    return array


def recorded(
    stack: Stack, run: StackTrace[Tensor], tokens: Tokens, source: Tokens = ()
) -> StackTrace:
    """The first sentence of a batch, with its tokens and those that cross-attention looks at."""
    layers = []
    for module, layer in zip(stack.layers, run.layers, strict=True):
        own = _attention(module.self_attention, layer.self_attention, tokens, tokens)
        cross = None
        if layer.cross_attention:
            cross = _attention(module.cross_attention, layer.cross_attention, tokens, source)
        stream = tuple(read_only(x[0]) for x in layer.stream)
        layers.append(LayerTrace(own, cross, _first(layer.feed_forward), stream))
    bias = stack.relative_bias and read_only(stack.relative_bias(torch.arange(-_REACH, _REACH + 1)))
    record: StackTrace = _first(run, layers=tuple(layers), tokens=tokens, relative_bias=bias)
    return record


def _attention(module: Any, run: AttentionTrace[Tensor], queries: Tokens, keys: Tokens) -> Any:
    matrices = {name: read_only(getattr(module, name).weight.T) for name in MATRICES}
    return _first(run, query_tokens=queries, key_tokens=keys, **matrices)


def _first(record: Any, **more: object) -> Any:
    tensors = ((name, each) for name, each in vars(record).items() if isinstance(each, Tensor))
    arrays = {name: read_only(each if name in _UNBATCHED else each[0]) for name, each in tensors}
    return replace(record, **arrays, **more)
