"""Section 3.5: positional encoding."""

import torch
from torch import Tensor

BASE = 10_000.0


def positional_encoding(length: int, d_model: int, base: float = BASE) -> Tensor:
    """The table of shape (length, d_model) that is added to the embeddings.

    PE(pos, 2i)   = sin(pos / base^(2i / d_model))
    PE(pos, 2i+1) = cos(pos / base^(2i / d_model))
    """
    pos = torch.arange(length, dtype=torch.float64)[:, None]
    two_i = torch.arange(0, d_model, 2, dtype=torch.float64)
    angles = pos / base ** (two_i / d_model)  # (length, d_model / 2)

    table = torch.empty(length, d_model)
    table[:, 0::2] = torch.sin(angles)
    table[:, 1::2] = torch.cos(angles)
    return table
