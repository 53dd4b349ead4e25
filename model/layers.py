"""Section 3.1: a layer, and a stack of them. The encoder and the decoder are both stacks."""

from collections.abc import Callable
from dataclasses import replace

import torch
from torch import Tensor, nn

from headscope.model.attention import KVCache, MultiHeadAttention, Rules
from headscope.model.config import Config, Kind, Side, StackConfig
from headscope.model.interventions import Interventions
from headscope.model.overflow import check_last_layer
from headscope.model.positions import RelativeBias, angles, positional_encoding
from headscope.model.sublayers import (
    AddAndNorm,
    FeedForward,
    NormThenAdd,
    no_dropout,
    normalisation,
)
from headscope.model.trace import LayerTrace, StackTrace


class Layer(nn.Module):
    def __init__(self, config: Config, stack: StackConfig, reads_encoder: bool) -> None:
        super().__init__()
        residual = NormThenAdd if config.design.pre_norm else AddAndNorm
        self.self_attention = MultiHeadAttention(config, stack)
        self.around_self_attention = residual(config)
        if reads_encoder:
            self.cross_attention = MultiHeadAttention(config, stack)
            self.around_cross_attention = residual(config)
        self.feed_forward = FeedForward(config, stack.d_ff)
        self.around_feed_forward = residual(config)

    def forward(
        self,
        x: Tensor,
        memory: Tensor | None,
        own_rules: Rules,
        cross_rules: Rules,
        cache: KVCache,
        changes: Interventions,
    ) -> LayerTrace[Tensor]:
        """`memory` is the encoder's output, for a layer that reads it."""
        stream = [x]

        # 1. Self-attention: queries, keys and values all come from this stack's own tokens.
        read = self.around_self_attention.before(x, changes)
        own = self.self_attention(read, cache.own(self.self_attention, read, own_rules), own_rules)
        stream.append(x := self.around_self_attention.after(x, own.output, changes))

        # 2. Encoder-decoder attention: queries from here, keys and values from the encoder.
        cross = None
        if memory is not None:
            read = self.around_cross_attention.before(x, changes)
            source = cache.source(self.cross_attention, memory)
            cross = self.cross_attention(read, source, cross_rules)
            stream.append(x := self.around_cross_attention.after(x, cross.output, changes))

        # 3. Feed-forward.
        read = self.around_feed_forward.before(x, changes)
        feed_forward = self.feed_forward.taken_out if changes.no_feed_forward else self.feed_forward
        fed = feed_forward(read)
        stream.append(self.around_feed_forward.after(x, fed.output, changes))
        return LayerTrace(own, cross, fed, tuple(stream))


class Stack(nn.Module):
    """One half of figure 1: add the positions, then pass through N layers."""

    position_table: Tensor

    def __init__(self, config: Config, side: Side) -> None:
        super().__init__()
        design, stack = config.design, config.stacks[side]
        self.side, self.design, self.sizes = side, design, stack
        reads_encoder = side == "decoder" and config.encoder is not None
        self.dropout: Callable[[Tensor], Tensor] = no_dropout
        self.layers = nn.ModuleList(
            Layer(config, stack, reads_encoder) for _ in range(stack.layers)
        )
        self.input_norm = normalisation(config) if design.input_norm else nn.Identity()
        self.norm = normalisation(config) if design.final_norm else nn.Identity()

        shape = config.max_positions, config.d_model
        if design.positions == "sinusoidal":
            self.register_buffer("position_table", positional_encoding(*shape), persistent=False)
        elif design.positions == "learned":  # section 3.5 tried this too
            self.position_table = nn.Parameter(torch.zeros(shape))
        else:  # not in the paper: nothing is added, and attention itself is told the positions
            self.register_buffer("position_table", torch.zeros(1).expand(shape), persistent=False)
        self.relative_bias = None
        if design.positions == "relative":
            self.relative_bias = RelativeBias(design, stack.heads, sees_ahead=side == "encoder")

    def forward(
        self,
        embeddings: Tensor,
        memory: Tensor | None,
        padding: Tensor | None,
        cache: KVCache,
        changes: Interventions,
        segments: Tensor | None = None,
    ) -> StackTrace[Tensor]:
        """`embeddings` follow what the `cache` holds. `padding` hides source tokens."""
        first, end = cache.length, cache.length + embeddings.size(1)
        cross = own = Rules(padding, scaled=self.design.scale_scores != changes.other_scaling)
        if self.side == "decoder":
            mask = None if changes.no_mask else cache.mask(end, embeddings.device)
            if memory is None and padding is not None:  # a decoder alone: its prompt is the source
                mask = padding if mask is None else mask | padding
            own = replace(own, mask=mask)
        positions = self.position_table[cache.positions(end)]
        if changes.keeps_positions(self.side):
            own = self._with_positions(own, first, end)
        else:
            positions = torch.zeros_like(positions)

        def in_layer(rules: Rules, kind: Kind, layer: int) -> Rules:
            on = changes.heads_on(kind, layer, self.sizes.heads)
            return rules if on is None else replace(rules, heads_on=torch.tensor(on))

        x = embeddings + positions if segments is None else embeddings + segments + positions
        x = self.dropout(self.input_norm(x))
        layers: list[LayerTrace[Tensor]] = []
        for index, layer in enumerate(self.layers):
            rules = in_layer(own, self.side, index), in_layer(cross, "cross", index)
            layers.append(layer(x, memory, *rules, cache, changes))
            x = layers[-1].stream[-1]
            if changes.no_norm:
                check_last_layer(self.side, layers)
        cache.length = end
        return StackTrace(embeddings, positions, tuple(layers), self.norm(x), segments=segments)

    def _with_positions(self, rules: Rules, first: int, end: int) -> Rules:
        """Not in the paper: a bias for the scores, or angles for the queries and keys."""
        if self.design.positions == "rotary":
            every = angles(end, self.sizes.d_k, self.design.rotary_base)
            return replace(rules, angles=every[first:])
        if self.relative_bias is None:
            return rules
        keys = torch.arange(end, device=self.position_table.device)
        return replace(rules, bias=self.relative_bias(keys - keys[first:, None]))
