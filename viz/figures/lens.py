"""What each layer would predict."""

from plotly.graph_objects import Figure

from headscope.model.trace import Lens
from headscope.viz.figures import palette
from headscope.viz.figures.board import Board, Options, colour_bar
from headscope.viz.figures.writing import escape, token_axis
from headscope.viz.text import Strings
from headscope.viz.text.labels import Label, rival_labels, shorten


def lens_figure(lens: Lens, read: list[Label], chosen: int, say: Strings) -> Figure:
    """The last layer is on top, as in the map."""
    shares, board = lens.probabilities[::-1], Board(margin={"l": 8, "r": 8, "t": 8, "b": 8})
    columns = [rival_labels((), each, say) for each in zip(*lens.choices[::-1], strict=True)]
    text = [[escape(shorten(name.text, 14)) for name in row] for row in zip(*columns, strict=True)]
    layers = [Label(f"{number}") for number in range(len(shares), 0, -1)]
    width = min(1, 0.16 * (len(read) + 1))
    x = (0, 1) if width == 1 else ((1 - width) / 2, (1 + width) / 2)
    cells: Options = {"text": text, "meta": {"values": shares.tolist()}, "xgap": 2, "ygap": 1}
    cells["hovertemplate"] = "%{text}: <b>%{z:.3f}</b><extra></extra>"
    bar = colour_bar(say("decoding.probability"), x=x[1])
    block = board.block(x).weights("lens", shares, **cells, **bar)
    block.axes(
        token_axis(read, say("decoding.lens_axis"), notes=False),
        token_axis(layers, say("decoding.after_layer")),
    )
    block.outline(palette.ROLES["query"], columns=(chosen, chosen))
    return board.figure()
