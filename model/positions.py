"""Section 3.5: positional encoding."""

import math

import torch
from torch import Tensor, nn

from headscope.model.config import BASE, Design


def angles(length: int, width: int, base: float = BASE) -> Tensor:
    """(pos, i): pos / base^(2i / width)"""
    pos = torch.arange(length, dtype=torch.float64)[:, None]
    two_i = torch.arange(0, width, 2, dtype=torch.float64)
    return pos / base ** (two_i / width)


def positional_encoding(length: int, d_model: int, base: float = BASE) -> Tensor:
    """The table of shape (length, d_model) that is added to the embeddings.

    PE(pos, 2i)   = sin(pos / base^(2i / d_model))
    PE(pos, 2i+1) = cos(pos / base^(2i / d_model))
    """
    table, angle = torch.empty(length, d_model), angles(length, d_model, base)
    table[:, 0::2] = torch.sin(angle)
    table[:, 1::2] = torch.cos(angle[:, : d_model // 2])
    return table


def rotate(vectors: Tensor, angle: Tensor) -> Tensor:
    """Not in the paper: the same angles turn queries and keys, instead of being added.

    Dimensions i and i + d_k / 2 are the x and y of the i-th arrow.
    """
    x, y = vectors.chunk(2, dim=-1)
    cos, sin = angle.cos().to(x), angle.sin().to(x)
    return torch.cat([x * cos - y * sin, x * sin + y * cos], dim=-1)


class RelativeBias(nn.Module):
    """Not in the paper: a learned number for each head and distance, added to the scores."""

    def __init__(self, design: Design, heads: int, sees_ahead: bool) -> None:
        super().__init__()
        self.table = nn.Embedding(design.position_buckets, heads)
        self._longest = design.longest_distance
        self._sees_ahead = sees_ahead

    def forward(self, offsets: Tensor) -> Tensor:
        """(head, ...), from each key's position less its query's."""
        bias: Tensor = self.table(self._bucket(offsets))
        return bias.movedim(-1, 0)

    def _bucket(self, offset: Tensor) -> Tensor:
        """Near distances have a bucket each; far ones share buckets that widen steadily."""
        count = self.table.num_embeddings
        if self._sees_ahead:
            count //= 2
            first, distance = torch.where(offset > 0, count, 0), offset.abs()
        else:
            first, distance = torch.zeros_like(offset), (-offset).clamp(min=0)
        near = count // 2
        share = torch.log(distance.clamp(min=near) / near) / math.log(self._longest / near)
        far = (near + (share * (count - near)).long()).clamp(max=count - 1)
        return first + torch.where(distance < near, distance, far)
