"""Writing a translation, one token at a time."""

import math

import torch
from torch import Tensor

from model.transformer import StackSteps, Transformer


def next_token_logits(model: Transformer, decoder_output: Tensor) -> Tensor:
    logits = model.logits(decoder_output)
    logits[..., model.config.start_id] = -math.inf  # it is read, never written
    return logits


def length_cap(model: Transformer, source_length: int) -> int:
    """Section 6.1 stops the output at the input's length + 50."""
    return min(source_length + 50, model.config.max_positions)


def greedy_decode(model: Transformer, memory: Tensor, cap: int) -> list[int]:
    """Feed the likeliest token back in until it is the end token, or `cap` tokens are written."""
    written: list[int] = []
    token = model.config.start_id
    cache: StackSteps | None = None
    while len(written) < cap and token != model.config.end_id:
        cache = model.decode(torch.tensor([[token]], device=memory.device), memory, cache=cache)
        token = int(next_token_logits(model, cache.output[0, -1]).argmax())
        written.append(token)
    return written
