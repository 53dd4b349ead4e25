"""Sections 3.1 and 3.3: one layer of the encoder and one of the decoder."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn

from model.attention import AttentionSteps, MultiHeadAttention
from model.config import Config


@dataclass(frozen=True)
class FeedForwardSteps:
    hidden: Tensor  # (batch, position, d_ff), before the ReLU
    activated: Tensor
    output: Tensor  # (batch, position, d_model)


class FeedForward(nn.Module):
    """Equation 2: FFN(x) = max(0, x W_1 + b_1) W_2 + b_2, the same at every position."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.w_1 = nn.Linear(config.d_model, config.d_ff)
        self.w_2 = nn.Linear(config.d_ff, config.d_model)

    def forward(self, x: Tensor) -> FeedForwardSteps:
        hidden = self.w_1(x)
        activated = torch.relu(hidden)
        return FeedForwardSteps(hidden, activated, self.w_2(activated))


class AddAndNorm(nn.Module):
    """LayerNorm(x + Sublayer(x)): the paper normalises after the residual sum."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.dropout: nn.Module = nn.Identity()  # section 5.4: training puts dropout here
        self.norm = nn.LayerNorm(config.d_model)

    def forward(self, x: Tensor, sublayer_output: Tensor) -> Tensor:
        normalised: Tensor = self.norm(x + self.dropout(sublayer_output))
        return normalised


@dataclass(frozen=True)
class LayerSteps:
    self_attention: AttentionSteps
    cross_attention: AttentionSteps | None  # the encoder has none
    feed_forward: FeedForwardSteps
    stream: tuple[Tensor, ...]  # the layer's input, then the result of each Add & Norm

    @property
    def output(self) -> Tensor:
        return self.stream[-1]


class EncoderLayer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(config.d_model, config.heads)
        self.after_self_attention = AddAndNorm(config)
        self.feed_forward = FeedForward(config)
        self.after_feed_forward = AddAndNorm(config)

    def forward(self, x: Tensor, padding: Tensor | None) -> LayerSteps:
        # 1. Self-attention: queries, keys and values all come from the source.
        own = self.self_attention(x, self.self_attention.context(x), padding)
        x1 = self.after_self_attention(x, own.output)

        # 2. Feed-forward.
        fed = self.feed_forward(x1)
        x2 = self.after_feed_forward(x1, fed.output)
        return LayerSteps(own, None, fed, stream=(x, x1, x2))


class DecoderLayer(nn.Module):
    def __init__(self, config: Config) -> None:
        super().__init__()
        self.self_attention = MultiHeadAttention(config.d_model, config.heads)
        self.after_self_attention = AddAndNorm(config)
        self.cross_attention = MultiHeadAttention(config.d_model, config.heads)
        self.after_cross_attention = AddAndNorm(config)
        self.feed_forward = FeedForward(config)
        self.after_feed_forward = AddAndNorm(config)

    def forward(
        self,
        x: Tensor,
        future: Tensor,
        memory: Tensor,
        padding: Tensor | None,
        cache: LayerSteps | None,
    ) -> LayerSteps:
        """`memory` is the encoder's output; `cache` is this layer's previous decoding step."""
        target = self.self_attention.context(x)
        if cache is None or cache.cross_attention is None:
            source = self.cross_attention.context(memory)
        else:
            source = cache.cross_attention.context
            target = cache.self_attention.context.followed_by(target)

        # 1. Masked self-attention: each position reads itself and those before it.
        own = self.self_attention(x, target, future)
        x1 = self.after_self_attention(x, own.output)

        # 2. Encoder-decoder attention: queries from the decoder, keys and values from the encoder.
        cross = self.cross_attention(x1, source, padding)
        x2 = self.after_cross_attention(x1, cross.output)

        # 3. Feed-forward.
        fed = self.feed_forward(x2)
        x3 = self.after_feed_forward(x2, fed.output)
        return LayerSteps(own, cross, fed, stream=(x, x1, x2, x3))
