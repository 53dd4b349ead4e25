"""Section 3.2: attention."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from headscope.model.config import Config, StackConfig
from headscope.model.positions import rotate
from headscope.model.sublayers import RMSNorm
from headscope.model.trace import AttentionTrace


@dataclass(frozen=True)
class Rules:
    """How one attention is computed. The paper only ever sets the mask."""

    mask: Tensor | None = None  # True where a query may not look
    scaled: bool = True  # whether to divide by sqrt(d_k)
    bias: Tensor | None = None  # (head, query, key): see RelativeBias in positions.py
    angles: Tensor | None = None  # (query, d_k / 2): see rotate in positions.py
    heads_on: Tensor | None = None  # (batch, head): an experiment switches heads off with a 0


def scaled_dot_product_attention(
    queries: Tensor, keys: Tensor, values: Tensor, rules: Rules
) -> tuple[Tensor, Tensor, Tensor]:
    """Equation 1: Attention(Q, K, V) = softmax(Q K^T / sqrt(d_k)) V.

    Returns the scores, the weights and the result.
    """
    d_k = queries.size(-1)
    scores = queries @ keys.transpose(-2, -1)  # (..., query, key)
    if rules.scaled:
        scores = scores / math.sqrt(d_k)
    if rules.bias is not None:
        scores = scores + rules.bias
    allowed = scores if rules.mask is None else scores.masked_fill(rules.mask, -math.inf)
    weights = torch.softmax(allowed, dim=-1)
    return scores, weights, weights @ values


def causal_mask(length: int, device: torch.device) -> Tensor:
    """Section 3.2.3: True above the diagonal, so a position sees itself and all before it."""
    return torch.ones(length, length, dtype=torch.bool, device=device).triu(diagonal=1)


@dataclass(frozen=True)
class Context:
    """What queries look at."""

    input: Tensor  # (batch, key, d_model): what the newest keys and values were made from
    keys: Tensor  # (batch, head, key, d_k)
    values: Tensor


class MultiHeadAttention(nn.Module):
    """Section 3.2.2: MultiHead(Q, K, V) = Concat(head_1, ..., head_h) W_O.

    Each of W_Q, W_K and W_V holds the matrices of all the heads side by side.
    """

    def __init__(self, config: Config, stack: StackConfig) -> None:
        super().__init__()
        self.heads, self.d_k, self.group = stack.heads, stack.d_k, stack.group
        d_model, all_heads, bias = config.d_model, stack.heads * stack.d_k, config.design.has_bias
        self.w_q = nn.Linear(d_model, all_heads, bias("Q"))
        self.w_k = nn.Linear(d_model, all_heads // stack.group, bias("K"))
        self.w_v = nn.Linear(d_model, all_heads // stack.group, bias("V"))
        self.w_o = nn.Linear(all_heads, d_model, bias("O"))
        # Not in the paper: some later models normalise each head's queries and keys.
        self.q_norm, self.k_norm = _head_norm(config, stack), _head_norm(config, stack)

    def context(self, x: Tensor, rules: Rules) -> Context:
        """Keys and values are made apart from queries, so that decoding can keep them."""
        keys = self.k_norm(self._split_heads(self.w_k(x)))
        values = self._split_heads(self.w_v(x))
        if self.group > 1:  # not in the paper, where each head has its own
            keys, values = (each.repeat_interleave(self.group, dim=1) for each in (keys, values))
        return Context(x, _turned(keys, rules), values)

    def forward(self, x: Tensor, context: Context, rules: Rules) -> AttentionTrace[Tensor]:
        queries = _turned(self.q_norm(self._split_heads(self.w_q(x))), rules)
        scores, weights, head_outputs = scaled_dot_product_attention(
            queries, context.keys, context.values, rules
        )
        if rules.heads_on is not None:
            head_outputs = head_outputs * rules.heads_on[..., None, None]
        concatenated = head_outputs.transpose(1, 2).flatten(2)  # (batch, query, heads * d_k)
        return AttentionTrace(
            query_input=x,
            key_input=context.input,
            queries=queries,
            keys=context.keys,
            values=context.values,
            scaled=rules.scaled,
            bias=rules.bias,
            angles=rules.angles,
            scores=scores,
            mask=rules.mask,
            weights=weights,
            head_outputs=head_outputs,
            output=self.w_o(concatenated),
        )

    def _split_heads(self, x: Tensor) -> Tensor:
        """(batch, position, heads * d_k) -> (batch, head, position, d_k)"""
        batch, length, _ = x.shape
        return x.view(batch, length, -1, self.d_k).transpose(1, 2)


def _head_norm(config: Config, stack: StackConfig) -> Callable[[Tensor], Tensor]:
    design = config.design
    return RMSNorm(stack.d_k, design.norm_epsilon) if design.query_key_norm else nn.Identity()


def _turned(vectors: Tensor, rules: Rules) -> Tensor:
    return vectors if rules.angles is None else rotate(vectors, rules.angles)


class KVCache:
    """The keys and values of all that has been read. Behind the mask, they can never change."""

    def __init__(self) -> None:
        self.length = 0  # the positions read so far
        self._own: dict[MultiHeadAttention, Context] = {}
        self._source: dict[MultiHeadAttention, Context] = {}

    def positions(self, end: int) -> slice | Tensor:
        """Of the tokens that are read next, up to `end`."""
        return slice(self.length, end)

    def mask(self, end: int, device: torch.device) -> Tensor | None:
        """Those tokens' rows of the causal mask."""
        if self.length > 0 and end == self.length + 1:
            return None  # a decoding step's one token has nothing after it to hide
        return causal_mask(end, device)[self.length :]

    def own(self, attention: MultiHeadAttention, x: Tensor, rules: Rules) -> Context:
        """Self-attention's grow by those of `x`."""
        new = attention.context(x, rules)
        if old := self._own.get(attention):
            keys, values = (old.keys, new.keys), (old.values, new.values)
            new = Context(x, torch.cat(keys, dim=2), torch.cat(values, dim=2))
        self._own[attention] = new
        return new

    def source(self, attention: MultiHeadAttention, memory: Tensor) -> Context:
        """Encoder-decoder attention's are made once."""
        if attention not in self._source:
            self._source[attention] = attention.context(memory, Rules())
        return self._source[attention]

    def keep(self, rows: list[int]) -> None:
        """Of a batch of beams, the ones that go on."""
        for attention, old in self._own.items():
            self._own[attention] = Context(old.input, old.keys[rows], old.values[rows])
