"""A model as it was before it had learned anything."""

import copy

import torch
from torch import nn

from headscope.model.transformer import Transformer


def untrained(model: Transformer, seed: int, by_column: bool = True) -> Transformer:
    """Each matrix is filled column by column or row by row, however it is stored."""
    fresh, generator = copy.deepcopy(model), torch.Generator().manual_seed(seed)
    fresh.output_bias.zero_()
    # Stored links name a seed, so the order of the draws has to stay as it is.
    for name, weights in sorted(fresh.named_parameters(), key=lambda each: "relative" in each[0]):
        if weights.dim() == 1:
            nn.init.constant_(weights, 0 if name.endswith("bias") else 1)
        else:
            # A variance of 1 / inputs keeps each output as large as its inputs.
            drawn = torch.empty(weights.shape[::-1]).T if by_column else torch.empty(weights.shape)
            nn.init.normal_(drawn, std=weights.size(1) ** -0.5, generator=generator)
            weights.data.copy_(drawn)
    return fresh
