"""Which encoder-decoder head aligns words best, measured without a dictionary.

A sharp head can point at the wrong word. So we ask the model what each output token depends on:
hide one source word, and see how far that token's probability falls. A head aligns well when its
weight lies where those falls are.
"""

import numpy as np

from headscope.model.ablation.hiding import without_each
from headscope.model.ablation.rescoring import affordable_rows
from headscope.model.analysis.words import Spans, merge_weights, token_spans, word_spans
from headscope.model.trace import Floats, Trace
from headscope.model.transformer import Transformer

# With a long sentence or a large model, only as many words are tried as keep this quick.
_OPERATIONS = 5e9
_MOST_WORDS = 6


def alignment_scores(model: Transformer, trace: Trace) -> Floats:
    """(layer, head), from 0 to 1: a head's mean weight on a word, weighted by those falls."""
    source, predicted = trace.source, trace.predicted_tokens
    words = word_spans(source)
    tried = _words_to_hide(model, trace, words)
    weights = merge_weights(trace.weights("cross"), token_spans(predicted), words)[..., tried]

    without = np.exp(without_each(model, trace, [words[index] for index in tried])).T
    original = np.array([prediction.probability for prediction in trace.predictions])
    falls = np.maximum(original[:, None] - without, 0)  # (query, word)
    falls[[token.is_special for token in predicted]] = 0
    scores: Floats = np.einsum("lhqw,qw->lh", weights, falls) / max(falls.sum(), 1e-9)
    return scores.astype(np.float32)


def _words_to_hide(model: Transformer, trace: Trace, words: Spans) -> list[int]:
    source = trace.source
    lettered = [
        index for index, span in enumerate(words) if any(source[at].is_word for at in span)
    ] or [len(words) - 2]
    affordable = affordable_rows(model, max(len(source), len(trace.predictions)), _OPERATIONS)
    count = min(len(lettered), affordable, _MOST_WORDS)
    return [lettered[(2 * each + 1) * len(lettered) // (2 * count)] for each in range(count)]
