"""Which word mattered: hide it from all attention, and see how likely the same answer still is."""

import torch

from headscope.model.ablation.rescoring import rescore, rows_in_a_batch
from headscope.model.analysis.input_words import words_to_hide
from headscope.model.analysis.words import Spans
from headscope.model.trace import Floats, Trace
from headscope.model.transformer import Transformer


def without_each(model: Transformer, trace: Trace, words: Spans) -> Floats:
    """(word, token of the answer): that token's log-probability while that word is hidden."""
    hidden = torch.zeros(len(words), 1, 1, len(trace.typed), dtype=torch.bool)
    for row, word in enumerate(words):
        hidden[row, ..., word.start : word.stop] = True
    return rescore(model, trace, trace.answer_tokens, trace.interventions, hidden).numpy()


def batches_of_words(model: Transformer, trace: Trace) -> list[Spans]:
    words, size = words_to_hide(trace), rows_in_a_batch(model, trace)
    return [words[first : first + size] for first in range(0, len(words), size)]
