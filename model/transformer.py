"""Figure 1: the whole model. It keeps nothing from a run, so many threads can share one."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from model.attention import causal_mask
from model.config import Config
from model.layers import DecoderLayer, EncoderLayer, LayerSteps
from model.positions import positional_encoding


@dataclass(frozen=True)
class StackSteps:
    embeddings: Tensor  # (batch, position, d_model), already multiplied by sqrt(d_model)
    positions: Tensor  # (position, d_model)
    layers: tuple[LayerSteps, ...]

    @property
    def output(self) -> Tensor:
        return self.layers[-1].output


class Transformer(nn.Module):
    position_table: Tensor
    output_bias: Tensor

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.config = config
        # Section 3.4: one matrix embeds the source, embeds the target and scores the next token.
        self.embedding = nn.Embedding(config.vocabulary_size, config.d_model)
        self.dropout: nn.Module = nn.Identity()  # section 5.4: training puts dropout here
        self.encoder = nn.ModuleList(EncoderLayer(config) for _ in range(config.encoder_layers))
        self.decoder = nn.ModuleList(DecoderLayer(config) for _ in range(config.decoder_layers))

        table = positional_encoding(config.max_positions, config.d_model)
        self.register_buffer("position_table", table, persistent=False)
        # Not in the paper, and not learned: it rules out tokens that no target ever held.
        self.register_buffer("output_bias", torch.zeros(config.vocabulary_size))

    def encode(self, source_ids: Tensor, padding: Tensor | None = None) -> StackSteps:
        """Read the source, of shape (batch, position), all at once."""
        embeddings, positions = self._embed(source_ids, first_position=0)
        x = self.dropout(embeddings + positions)
        layers: list[LayerSteps] = []
        for layer in self.encoder:
            layers.append(layer(x, padding))
            x = layers[-1].output
        return StackSteps(embeddings, positions, tuple(layers))

    def decode(
        self,
        input_ids: Tensor,
        memory: Tensor,
        padding: Tensor | None = None,
        cache: StackSteps | None = None,
    ) -> StackSteps:
        """Read the target, shifted right. With a `cache`, pass only the tokens that follow it."""
        seen = cache.layers[0].self_attention.context.keys.size(2) if cache else 0
        future = causal_mask(seen + input_ids.size(1), input_ids.device)[seen:]

        embeddings, positions = self._embed(input_ids, first_position=seen)
        x = self.dropout(embeddings + positions)
        layers: list[LayerSteps] = []
        for index, layer in enumerate(self.decoder):
            layers.append(layer(x, future, memory, padding, cache.layers[index] if cache else None))
            x = layers[-1].output
        return StackSteps(embeddings, positions, tuple(layers))

    def logits(self, decoder_output: Tensor) -> Tensor:
        """The final linear layer: one score for every token of the vocabulary."""
        return nn.functional.linear(decoder_output, self.embedding.weight, self.output_bias)

    def padding_mask(self, source_ids: Tensor) -> Tensor:
        """True at the filler after a batch's shorter sentences; shape (batch, 1, 1, key)."""
        return (source_ids == self.config.start_id)[:, None, None, :]

    def _embed(self, ids: Tensor, first_position: int) -> tuple[Tensor, Tensor]:
        embeddings = self.embedding(ids) * math.sqrt(self.config.d_model)
        return embeddings, self.position_table[first_position : first_position + ids.size(1)]
