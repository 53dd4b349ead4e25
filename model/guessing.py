"""Quicker ways to the same greedy translation: guess it, then check the guess. Not in the paper.

A decoding step spends its time fetching weights, so it is quicker in half precision, and hardly
slower for many sentences than for one. Both change the rounding, which can change a token. So a
guess is only kept if the model itself prefers each of its tokens, in the one pass over the whole
translation that a Trace needs anyway.
"""

import copy
from collections.abc import Sequence

import torch
from torch import nn

from model.decoding import length_cap, next_token_logits
from model.tokenizer import Tokens, ids_of
from model.trace import Trace
from model.transformer import StackSteps, Transformer

# In bytes. Smaller models gain little, and larger T5s can overflow in half precision.
WORTH_A_DRAFT = range(50_000_000, 500_000_000)


def draft_of(model: Transformer) -> Transformer | None:
    """A copy in half precision, with no encoder."""
    if sum(weights.nbytes for weights in model.parameters()) not in WORTH_A_DRAFT:
        return None
    draft = copy.deepcopy(model, memo={id(model.encoder): nn.ModuleList()}).half()
    for weights in draft.parameters():
        weights.data = weights.contiguous()  # unlike float32, it is quickest row by row
    return draft


@torch.inference_mode()
def guess_together(model: Transformer, sources: Sequence[Tokens]) -> list[list[int]]:
    """Greedy decoding in one batch. A translation that would hold up the rest is left empty."""
    start, end = model.config.start_id, model.config.end_id
    rows = [ids_of(source)[0] for source in sources]
    ids = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=start)
    padding = model.padding_mask(ids)
    memory = model.encode(ids, padding).output

    written = torch.full((len(sources), 1), start)
    cache: StackSteps | None = None
    for _ in range(min(2 * ids.size(1), length_cap(model, ids.size(1)))):
        cache = model.decode(written[:, -1:], memory, padding, cache)
        written = torch.cat([written, next_token_logits(model, cache.output).argmax(-1)], dim=1)
        if (written[:, 1:] == end).any(1).all():
            break
    return [row[: row.index(end) + 1] if end in row else [] for row in written[:, 1:].tolist()]


def is_greedy(trace: Trace, cap: int) -> bool:
    """Whether greedy decoding would have written just this, and then stopped."""
    ids = [token.id for token in trace.predicted_tokens]
    likeliest = [prediction.candidates[0][0].id for prediction in trace.predictions]
    end = trace.config.end_id
    stop = min(cap, ids.index(end) + 1) if end in ids else cap
    return ids == likeliest and len(ids) == stop
