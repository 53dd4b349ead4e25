"""The words of a run's input, and which of them can be hidden to see whether they mattered."""

from itertools import pairwise

from headscope.model.analysis.words import Spans, word_spans
from headscope.model.trace import Trace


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
