"""Which encoder-decoder head aligns words best, measured without a dictionary.

A sharp head can point at the wrong word. So we ask the model what each output token depends on:
hide one source word, and see how far that token's probability falls. A head aligns well when its
weight lies where those falls are.
"""

import numpy as np
import torch

from model.decoding import next_token_logits
from model.trace import Floats, Trace
from model.transformer import Transformer
from model.words import Spans, merge_weights, token_spans, word_spans

_TOKEN_BUDGET = 600  # of a long sentence, only as many words are tried as keep this quick


def alignment_scores(model: Transformer, trace: Trace) -> Floats:
    """(layer, head), from 0 to 1: a head's mean weight on a word, weighted by those falls."""
    source, predicted = trace.encoder.tokens, trace.predicted_tokens
    words = word_spans(source)
    tried = _words_to_hide(trace, words)
    weights = merge_weights(trace.weights("cross"), token_spans(predicted), words)[..., tried]

    original = np.array([prediction.probability for prediction in trace.predictions])
    without = _probabilities_without(model, trace, [words[index] for index in tried])
    falls = np.maximum(original[:, None] - without, 0)  # (query, word)
    falls[[token.is_special for token in predicted]] = 0
    scores: Floats = np.einsum("lhqw,qw->lh", weights, falls) / max(falls.sum(), 1e-9)
    return scores.astype(np.float32)


def _words_to_hide(trace: Trace, words: Spans) -> list[int]:
    source = trace.encoder.tokens
    lettered = [
        index
        for index, span in enumerate(words[:-1])
        if any(character.isalnum() for position in span for character in source[position].text)
    ] or [0]
    count = max(1, _TOKEN_BUDGET // max(len(source), len(trace.predictions)))
    return lettered[:: -(-len(lettered) // count)]


@torch.inference_mode()
def _probabilities_without(model: Transformer, trace: Trace, hidden_words: Spans) -> Floats:
    """(query, word): each output token's probability when no attention may look at that word."""
    count = len(hidden_words)
    source, shifted, predicted = (
        torch.tensor([token.id for token in tokens]).expand(count, -1)
        for tokens in (trace.encoder.tokens, trace.decoder.tokens, trace.predicted_tokens)
    )
    hidden = torch.zeros(count, 1, 1, source.size(1), dtype=torch.bool)
    for row, span in enumerate(hidden_words):
        hidden[row, ..., span.start : span.stop] = True
    output = model.decode(shifted, model.encode(source, hidden).output, hidden).output
    probabilities = torch.softmax(next_token_logits(model, output), dim=-1)
    return probabilities.gather(-1, predicted[..., None])[..., 0].T.numpy()
