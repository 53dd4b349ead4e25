"""Writing a translation or a continuation, one token at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from headscope.model.attention import KVCache
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.sampling import Sampling
from headscope.model.transformer import Transformer


def next_token_logits(model: Transformer, decoder_output: Tensor) -> Tensor:
    logits = model.logits(decoder_output)
    if not model.config.design.writes_start:
        logits[..., model.config.start_id] = -math.inf
    return logits


def choose_token(logits: Tensor, sampling: Sampling | None, step: int) -> int:
    """The likeliest, or else a draw."""
    return sampling.draw(logits.numpy(), step) if sampling else int(logits.argmax())


def length_cap(model: Transformer, source_length: int) -> int:
    """Section 6.1 stops the output at the input's length + 50."""
    return min(source_length + 50, model.config.max_positions)


def decode(
    model: Transformer,
    memory: Tensor | None,
    cap: int,
    forced: Sequence[int] = (),
    changes: Interventions = UNCHANGED,
    prompt: Sequence[int] = (),
    sampling: Sampling | None = None,
) -> list[int]:
    """Feed the likeliest token back in until it is an end token, or `cap` tokens are written.

    The first tokens can be `forced` on the model, which then goes on from them. A decoder that
    has no encoder starts from a `prompt`.
    """
    ends, cache = model.config.end_ids, KVCache()
    written = until_end(forced[:cap], *ends)
    unread = [*(prompt or [model.config.start_id]), *written]
    changes = replace(changes, no_mask=False)  # while writing, there is no future to see
    while len(written) < cap and set(ends).isdisjoint(written):
        output = model.decode(torch.tensor([unread]), memory, cache=cache, changes=changes).output
        logits = next_token_logits(model, output[0, -1])
        unread = [choose_token(logits, sampling, len(written))]
        written += unread
    return written


def until_end(ids: Sequence[int], *ends: int) -> list[int]:
    """Up to the first end token, which is kept."""
    length = next((at + 1 for at, token in enumerate(ids) if token in ends), len(ids))
    return list(ids[:length])
