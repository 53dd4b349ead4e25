"""What a token's vector says of it: by itself, and once other words have changed it."""

from collections.abc import Sequence

import numpy as np
from plotly.graph_objects import Figure

from headscope.model.config import Config
from headscope.model.tokens.tokenizer import Token
from headscope.model.trace import Floats, StackTrace
from headscope.viz.figures import palette
from headscope.viz.figures.board import BARE, Board, Options, colour_bar
from headscope.viz.figures.writing import escape, number, token_axis
from headscope.viz.text import Strings
from headscope.viz.text.direction import isolated
from headscope.viz.text.labels import Label, labels, rival_labels, shorten

_COLOURS = [palette.LINES[at] for at in (0, 3, 1, 6)]


def embeddings_figure(
    stack: StackTrace,
    nearest: Sequence[Sequence[tuple[Token, float]]],
    config: Config,
    say: Strings,
) -> Figure:
    """Beside them, the `nearest` words of the first tokens."""
    board, count = Board(), max(1, *map(len, nearest))
    named = zip(labels(stack.tokens, say), stack.tokens, strict=True)
    names = [Label(f"{isolated(name.text)}  #{token.id}", name.note) for name, token in named]
    title = "embedding" if config.design.scale_embeddings else "plain_embedding"
    is_whole = len(nearest) == len(names)
    block = board.block((0, 0.38), title=say(f"positions.{title}", width=config.d_model))
    block.vectors("embeddings", stack.embeddings, **colour_bar(say("positions.value"), x=0.385))
    block.axes({"title": {"text": say("positions.dimension")}}, token_axis(names))

    board.pause()
    cosines, text = np.full((len(nearest), count), np.nan), [[""] * count for _ in nearest]
    for row, words in enumerate(nearest):
        near = rival_labels((), [token for token, _ in words], say)
        for rank, (_, cosine) in enumerate(words):
            word = shorten(near[rank].text, 12)
            cosines[row, rank], text[row][rank] = cosine, f"{escape(word)}  {number(cosine)}"
    cells: Options = {"text": text, "meta": {"values": np.nan_to_num(cosines).tolist()}, "xgap": 2}
    # Its rows are level with the first block's, unless there are too many to have them all.
    block = board.block((0.48 if is_whole else 0.56, 1), title=say("overview.nearest"))
    block.weights("nearest", cosines, hovertemplate="%{text}<extra></extra>", **cells)
    across = BARE | {"tick0": 0}  # without room for all columns, the first stay
    block.axes(across, BARE if is_whole else token_axis(labels(stack.tokens, say)[: len(nearest)]))
    return board.figure()


def context_figure(
    first: str, others: Sequence[tuple[str, Floats]], adds_positions: bool, say: Strings
) -> Figure:
    """Each of the `others` is a sentence in markup, with its word's cosine at every stage."""
    legend = {"x": 0.01, "y": 0.02, "yanchor": "bottom", "itemclick": False}
    board = Board(showlegend=True, legend=legend | {"itemdoubleclick": False})
    block = board.block(title=say("context.title", sentence=first))
    layers = len(others[0][1]) - 2
    read = say("context.plus_position" if adds_positions else "inside.input")
    stages = [say("context.embedding"), read, *map(str, range(1, layers + 1))]
    lowest = min(0.9, *(float(cosines.min()) for _, cosines in others))
    room = (1 - lowest) * (0.2 + 0.12 * len(others))  # for the legend
    up = {"range": [lowest - room, 1 + (1 - lowest) * 0.12]}
    across = token_axis([*map(Label, stages)], say("context.stages"))
    block.axes(
        across | {"range": [-0.4, len(stages) - 0.6]},
        up | {"title": {"text": say("positions.cosine_similarity")}},
    )
    for at, ((sentence, cosines), colour) in enumerate(zip(others, _COLOURS, strict=False)):
        if at:
            board.pause()
        start = number(cosines[0])
        is_written = any(number(earlier[0]) == start for _, earlier in others[:at])
        ends = ["" if is_written else start, *[""] * layers, number(cosines[-1])]
        look = {"line": {"color": colour, "width": 4}, "marker": {"size": 10}}
        written = {"text": ends, "textposition": ["top center", *["middle right"] * (layers + 1)]}
        hover = {"hovertemplate": "%{y:.3f}<extra></extra>", "cliponaxis": False}
        block.add(
            "scatter",
            name=sentence,
            y=cosines,
            mode="lines+markers+text",
            **look,
            **written,
            **hover,
        )
    return board.figure()
