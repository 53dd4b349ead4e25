"""Which word mattered: hide it from all attention, and see how likely the same answer still is."""

from itertools import pairwise

import torch

from headscope.model.ablation.rescoring import rescore, rows_in_a_batch
from headscope.model.analysis.words import Spans, word_spans
from headscope.model.trace import Floats, Trace
from headscope.model.transformer import Transformer


def input_words(trace: Trace) -> Spans:
    """They cover the input. A blank stands alone, and each stretch of a chat template is one."""
    typed = trace.typed
    starts = {word.start for word in word_spans(typed)} | {len(typed)}
    starts |= {edge for blank in trace.blanks for edge in (blank, blank + 1)}
    template = {at for at, token in enumerate(typed) if token.in_template}
    starts -= {at for at in template if at - 1 in template}
    return [range(start, stop) for start, stop in pairwise(sorted(starts))]


def words_to_hide(trace: Trace) -> Spans:
    """Every word and punctuation mark. Special tokens, blanks and a template stay in sight."""
    stays = [each.is_special or each.role == "blank" or each.in_template for each in trace.typed]
    return [word for word in input_words(trace) if not stays[word.start]]


def without_each(model: Transformer, trace: Trace, words: Spans) -> Floats:
    """(word, token of the answer): that token's log-probability while that word is hidden."""
    hidden = torch.zeros(len(words), 1, 1, len(trace.typed), dtype=torch.bool)
    for row, word in enumerate(words):
        hidden[row, ..., word.start : word.stop] = True
    return rescore(model, trace, trace.answer_tokens, trace.interventions, hidden).numpy()


def batches_of_words(model: Transformer, trace: Trace) -> list[Spans]:
    words, size = words_to_hide(trace), rows_in_a_batch(model, trace)
    return [words[first : first + size] for first in range(0, len(words), size)]
