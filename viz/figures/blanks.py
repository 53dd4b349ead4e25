"""The likeliest tokens for each blank."""

from collections.abc import Sequence

from plotly.graph_objects import Figure

from headscope.model.trace import Trace
from headscope.viz.figures import palette
from headscope.viz.figures.board import Board, spread
from headscope.viz.figures.decoding import bars
from headscope.viz.figures.writing import with_bold
from headscope.viz.text import Strings
from headscope.viz.text.labels import labels, rival_labels, shorten


def blanks_figure(trace: Trace, shown: Sequence[int], say: Strings) -> Figure:
    """`shown` counts among the blanks."""
    board = Board()
    names = ["", *(shorten(each.text, 14) for each in labels(trace.source, say)), ""]
    longest = max(trace.predictions[index].candidates[0][1] for index in shown)
    whole = (0.3, 0.8) if len(shown) == 1 else (0.1, 1)
    for x, index in zip(spread(len(shown), whole, gap=0.1), shown, strict=True):
        at, prediction = trace.blanks[index], trace.predictions[index]
        before, blank, after = names[at : at + 3]
        tokens, shares = zip(*prediction.candidates, strict=True)
        options = rival_labels(trace.source[:at], tokens, say)
        colours = [palette.ROLES["query"], *[palette.FAINT] * (len(tokens) - 1)]
        block = board.block(x, title=with_bold(f"{before} ", blank, f" {after}"))
        bars(block, "blank", [*shares], options, colours, longest)
    return board.figure()
