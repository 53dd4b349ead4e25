"""How much passes between tokens, where weights alone would mislead."""

from itertools import accumulate

import numpy as np

from headscope.model.config import Kind
from headscope.model.trace import AttentionTrace, Floats, StackTrace, Trace


def norm_weighted(trace: Trace, kind: Kind) -> Floats:
    """(layer, head, query, key): weight times the length of the value after W_O, as row shares.

    From Kobayashi et al. (2020). Weight on a token whose value is tiny passes little on.
    """
    layers = []
    for record in trace.attention(kind):
        passed = record.weights * value_lengths(record)[:, None, :]
        layers.append(passed / passed.sum(-1, keepdims=True).clip(min=1e-30))
    return np.stack(layers)


def value_lengths(record: AttentionTrace) -> Floats:
    """(head, key): of each value, after its head's part of W_O."""
    heads, _, d_k = record.values.shape
    lengths: Floats = np.linalg.norm(record.values @ record.w_o.reshape(heads, d_k, -1), axis=-1)
    return lengths


def rollout(trace: Trace) -> Floats:
    """(layer, query, key): each input token's share in a position, after that many layers.

    In the stack that reads the text. From Abnar and Zuidema (2020). Half of each layer is the
    identity, for the residual sum, unless that is taken out.
    """
    means = trace.weights(trace.kinds[0]).mean(1)
    identity = np.eye(means.shape[-1], dtype=np.float32)
    mixed = means if trace.interventions.no_residual else (means + identity) / 2
    return np.stack(list(accumulate(mixed, lambda below, layer: layer @ below)))


def drift(stack: StackTrace) -> Floats:
    """(position, layer + 1): the cosine between a token's input and itself after each layer."""
    return np.stack([cosines(stack.input, state) for state in _states(stack)], axis=1)


def lengths_by_layer(stack: StackTrace, count: int) -> list[float]:
    """The mean length of the first `count` tokens' vectors: at the input, and after each layer."""
    return [float(np.linalg.norm(x[:count].astype(float), axis=1).mean()) for x in _states(stack)]


def likeness_by_layer(stack: StackTrace, count: int) -> list[float]:
    """Likewise, the mean cosine between two of them. One token alone has none."""
    if count < 2:
        return []
    likeness = []
    for state in _states(stack):
        vectors = state[:count].astype(float)
        directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30)
        # This equals the mean over all pairs, and counts vectors of zeros as alike.
        likeness.append(float(1 - directions.var(axis=0, ddof=1).sum()))
    return likeness


def _states(stack: StackTrace) -> list[Floats]:
    return [stack.input, *(layer.stream[-1] for layer in stack.layers)]


def stages(stack: StackTrace, position: int) -> Floats:
    """(layer + 2, d_model): a token's embedding, the first layer's input, and each one's output."""
    states = [stack.embeddings, *_states(stack)]
    return np.stack([state[position] for state in states])


def cosines(first: Floats, second: Floats) -> Floats:
    """Row by row."""
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    similarity: Floats = (first * second).sum(-1) / lengths.clip(min=1e-30)
    return similarity
