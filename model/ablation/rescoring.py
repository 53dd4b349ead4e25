"""How likely a run's answer would have been, had something been different."""

import torch
from torch import Tensor

from headscope.model.decoding import next_token_logits
from headscope.model.interventions import Interventions
from headscope.model.text_model import ids_of, segments_of
from headscope.model.tokens.tokenizer import Tokens
from headscope.model.trace import Trace
from headscope.model.transformer import Transformer

_OPERATIONS = 4e9  # in one batch, which bounds both its time and its memory
_FEWEST_TOKENS = 260  # in a batch, or a large model spends its time fetching its weights


@torch.inference_mode()
def rescore(
    model: Transformer,
    trace: Trace,
    answer: Tokens,
    changes: Interventions,
    hidden: Tensor | None = None,
) -> Tensor:
    """(row, position): the log-probability of each token of an answer to what the Trace read.

    Rows may differ in the heads that are on, and in the input's tokens `hidden` from attention.
    Up to the first difference, they are computed once.
    """
    source, memory = trace.source, None
    if source:
        memory = model.encode(ids_of(source), hidden, changes, segments_of(source)).output
    if trace.decoder:
        read = ids_of(trace.decoder.tokens[: trace.prompt_length] + answer[:-1])
        if hidden is not None and not source:
            read, hidden = _hiding_in_a_prompt(model, read, hidden)
        output = model.decode(read, memory, hidden, changes=changes).output[:, -len(answer) :]
    else:
        assert memory is not None
        output = memory[:, list(trace.blanks)]
    every_token = torch.log_softmax(next_token_logits(model, output), dim=-1)
    return every_token[:, torch.arange(len(answer)), ids_of(answer)[0]]


def _hiding_in_a_prompt(model: Transformer, read: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
    """The ids and the mask for a decoder alone, whose first token cannot be hidden like the rest.

    That token sees only itself, and most heads rest their spare weight on it, so hiding it would
    break the model whatever it said. It is replaced by the start token, which says nothing.
    """
    hidden = torch.nn.functional.pad(hidden, (0, read.size(1) - hidden.size(-1)))
    read = read.repeat(len(hidden), 1)
    read[hidden[:, 0, 0, 0], 0] = model.config.filler_id
    hidden[..., 0] = False
    return read, hidden


def rows_in_a_batch(model: Transformer, trace: Trace) -> int:
    tokens = max(len(trace.source), len(trace.predictions))
    return max(affordable_rows(model, tokens, _OPERATIONS), _FEWEST_TOKENS // tokens)


def affordable_rows(model: Transformer, tokens: int, operations: float) -> int:
    """How many rows of this many tokens fit a budget of multiplications; at least one."""
    weights = sum(tensor.numel() for tensor in model.parameters())
    return max(1, int(operations / weights / tokens))
