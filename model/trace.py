"""Everything that one run computed, for one sentence, as arrays that cannot be written to."""

from dataclasses import dataclass, fields, is_dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from model.attention import AttentionSteps
from model.layers import LayerSteps
from model.tokenizer import Token, detokenize
from model.transformer import StackSteps

Floats = NDArray[np.float32]
Tokens = tuple[Token, ...]
Kind = Literal["encoder", "decoder", "cross"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, eq=False)
class AttentionTrace:
    """Carries its own tokens, so that a matrix cannot be drawn with the wrong labels."""

    query_tokens: Tokens
    key_tokens: Tokens
    queries: Floats  # (head, query, d_k)
    keys: Floats  # (head, key, d_k)
    values: Floats  # (head, key, d_k)
    scores: Floats  # (head, query, key): Q K^T / sqrt(d_k), before the mask
    mask: NDArray[np.bool_] | None  # (query, key): True where the query may not look
    weights: Floats  # (head, query, key)
    head_outputs: Floats  # (head, query, d_k)
    output: Floats  # (query, d_model), after W_O


@dataclass(frozen=True, eq=False)
class LayerTrace:
    self_attention: AttentionTrace
    cross_attention: AttentionTrace | None
    feed_forward_hidden: Floats  # (position, d_ff), before the ReLU
    feed_forward_activated: Floats
    feed_forward_output: Floats  # (position, d_model)
    stream: tuple[Floats, ...]  # the layer's input, then the result of each Add & Norm


@dataclass(frozen=True, eq=False)
class StackTrace:
    tokens: Tokens
    embeddings: Floats  # (position, d_model), multiplied by sqrt(d_model)
    positions: Floats  # (position, d_model)
    layers: tuple[LayerTrace, ...]

    @property
    def input(self) -> Floats:
        return self.layers[0].stream[0]


@dataclass(frozen=True)
class Prediction:
    """What follows one decoder position: the model's choice, or the given target's token."""

    token: Token
    probability: float
    candidates: tuple[tuple[Token, float], ...]  # the likeliest tokens, with their probabilities


@dataclass(frozen=True, eq=False)
class Trace:
    model: str
    encoder: StackTrace
    decoder: StackTrace
    predictions: tuple[Prediction, ...]
    position_table: Floats  # (max_positions, d_model)
    target_given: bool

    @property
    def predicted_tokens(self) -> Tokens:
        return tuple(prediction.token for prediction in self.predictions)

    @property
    def translation(self) -> str:
        return detokenize(self.predicted_tokens)

    def attention(self, kind: Kind) -> tuple[AttentionTrace, ...]:
        """One record for each layer."""
        layers = (self.encoder if kind == "encoder" else self.decoder).layers
        if kind == "cross":
            return tuple(layer.cross_attention for layer in layers if layer.cross_attention)
        return tuple(layer.self_attention for layer in layers)

    def weights(self, kind: Kind) -> Floats:
        """(layer, head, query, key)"""
        return np.stack([record.weights for record in self.attention(kind)])


def size_in_bytes(part: object) -> int:
    """The memory that the arrays of a Trace, or of any part of one, take."""
    if isinstance(part, np.ndarray):
        return part.nbytes
    if isinstance(part, tuple):
        return sum(map(size_in_bytes, part))
    if is_dataclass(part) and not isinstance(part, Token | Prediction):
        return sum(size_in_bytes(getattr(part, field.name)) for field in fields(part))
    return 0


def read_only(tensor: Tensor) -> NDArray[Any]:
    array = tensor.numpy()
    array.flags.writeable = False
    return array


def record_stack(steps: StackSteps, tokens: Tokens, source_tokens: Tokens) -> StackTrace:
    """The first sentence of a batch, with its tokens attached."""
    return StackTrace(
        tokens=tokens,
        embeddings=read_only(steps.embeddings[0]),
        positions=read_only(steps.positions),
        layers=tuple(_record_layer(layer, tokens, source_tokens) for layer in steps.layers),
    )


def _record_layer(steps: LayerSteps, tokens: Tokens, source_tokens: Tokens) -> LayerTrace:
    cross = steps.cross_attention
    return LayerTrace(
        self_attention=_record_attention(steps.self_attention, tokens, tokens),
        cross_attention=_record_attention(cross, tokens, source_tokens) if cross else None,
        feed_forward_hidden=read_only(steps.feed_forward.hidden[0]),
        feed_forward_activated=read_only(steps.feed_forward.activated[0]),
        feed_forward_output=read_only(steps.feed_forward.output[0]),
        stream=tuple(read_only(x[0]) for x in steps.stream),
    )


def _record_attention(steps: AttentionSteps, queries: Tokens, keys: Tokens) -> AttentionTrace:
    return AttentionTrace(
        query_tokens=queries,
        key_tokens=keys,
        queries=read_only(steps.queries[0]),
        keys=read_only(steps.context.keys[0]),
        values=read_only(steps.context.values[0]),
        scores=read_only(steps.scores[0]),
        mask=None if steps.mask is None else read_only(steps.mask),
        weights=read_only(steps.weights[0]),
        head_outputs=read_only(steps.head_outputs[0]),
        output=read_only(steps.output[0]),
    )
