"""Whether a head matters: switch it off, and see how far the answer's probability falls."""

from collections.abc import Iterator
from dataclasses import replace

from headscope.model.ablation.rescoring import rescore, rows_in_a_batch
from headscope.model.interventions import Head, heads_of
from headscope.model.trace import Trace
from headscope.model.transformer import Transformer


def importances(model: Transformer, trace: Trace) -> Iterator[dict[Head, float]]:
    """The fall in log-probability for each head, one batch of heads at a time."""
    answer, size = trace.answer_tokens, rows_in_a_batch(model, trace)
    for kind in trace.kinds:
        heads = heads_of(model.config, kind)
        for first in range(0, len(heads), size):
            batch = tuple(heads[first : first + size])
            logs = rescore(model, trace, answer, replace(trace.interventions, off_by_row=batch))
            yield dict(zip(batch, (trace.log_probability - logs.sum(1)).tolist(), strict=True))
