"""Section 3.2: attention."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn


def scaled_dot_product_attention(
    queries: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None
) -> tuple[Tensor, Tensor, Tensor]:
    """Equation 1: Attention(Q, K, V) = softmax(Q K^T / sqrt(d_k)) V.

    `mask` is True where a query may not look. Returns the scores, the weights and the result.
    """
    d_k = queries.size(-1)
    scores = queries @ keys.transpose(-2, -1) / math.sqrt(d_k)  # (..., query, key)
    allowed = scores if mask is None else scores.masked_fill(mask, -math.inf)
    weights = torch.softmax(allowed, dim=-1)
    return scores, weights, weights @ values


def causal_mask(length: int, device: torch.device) -> Tensor:
    """Section 3.2.3: True above the diagonal, so a position sees itself and all before it."""
    return torch.ones(length, length, dtype=torch.bool, device=device).triu(diagonal=1)


@dataclass(frozen=True)
class Context:
    """What queries look at. Both have the shape (batch, head, key, d_k)."""

    keys: Tensor
    values: Tensor

    def followed_by(self, later: "Context") -> "Context":
        return Context(
            keys=torch.cat([self.keys, later.keys], dim=2),
            values=torch.cat([self.values, later.values], dim=2),
        )


@dataclass(frozen=True)
class AttentionSteps:
    queries: Tensor  # (batch, head, query, d_k)
    context: Context
    mask: Tensor | None
    scores: Tensor  # (batch, head, query, key), scaled, before the mask
    weights: Tensor  # (batch, head, query, key)
    head_outputs: Tensor  # (batch, head, query, d_k)
    output: Tensor  # (batch, query, d_model)


class MultiHeadAttention(nn.Module):
    """Section 3.2.2: MultiHead(Q, K, V) = Concat(head_1, ..., head_h) W_O.

    Each of W_Q, W_K and W_V holds the matrices of all the heads side by side.
    """

    def __init__(self, d_model: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.w_q = nn.Linear(d_model, d_model)
        self.w_k = nn.Linear(d_model, d_model)
        self.w_v = nn.Linear(d_model, d_model)
        self.w_o = nn.Linear(d_model, d_model)

    def context(self, x: Tensor) -> Context:
        """Keys and values are made apart from queries, so that decoding can keep them."""
        return Context(keys=self._split_heads(self.w_k(x)), values=self._split_heads(self.w_v(x)))

    def forward(self, x: Tensor, context: Context, mask: Tensor | None) -> AttentionSteps:
        queries = self._split_heads(self.w_q(x))
        scores, weights, head_outputs = scaled_dot_product_attention(
            queries, context.keys, context.values, mask
        )
        concatenated = head_outputs.transpose(1, 2).flatten(2)  # (batch, query, d_model)
        output = self.w_o(concatenated)
        return AttentionSteps(queries, context, mask, scores, weights, head_outputs, output)

    def _split_heads(self, x: Tensor) -> Tensor:
        """(batch, position, d_model) -> (batch, head, position, d_k)"""
        batch, length, _ = x.shape
        return x.view(batch, length, self.heads, -1).transpose(1, 2)
