"""Writing a translation: one step, the tree of beams, and training's view of all steps."""

import math

import numpy as np
from plotly.graph_objects import Figure

from headscope.model.trace import Hypothesis, Search, Trace
from headscope.viz.figures import palette
from headscope.viz.figures.board import BARE, Block, Board, blanked, colour_bar
from headscope.viz.figures.place import Place
from headscope.viz.figures.writing import coloured, escape, number, token_axis, with_values
from headscope.viz.text import Strings
from headscope.viz.text.labels import Label, labels, shorten, told_apart

STEPS_IN_VIEW = 11
_NODE = 0.36  # half its width, in steps


def training_figure(place: Place) -> Figure:
    trace, say, board = place.trace, place.say, Board()
    own, weights = place.record, place.weights
    shown = blanked(weights, own.mask)
    block = board.block((0, 0.54), title=coloured(say("decoding.all_at_once"), "decoder"))
    bar = colour_bar(say("explorer.weight"), x=0.545)
    block.weights("own", weights, own.mask, **with_values(shown, most_columns=10), **bar)
    block.axes(token_axis(place.columns), token_axis(place.rows))

    board.pause()
    losses = list(trace.losses)
    longest = max([1.0, *filter(math.isfinite, losses)])
    block = board.block((0.72, 1), title=f"<b>{say('decoding.loss')}</b>")
    names = labels(trace.predicted_tokens, say)
    bars(block, "loss", losses, names, palette.ROLES["query"], longest)
    return board.figure()


def beams_figure(search: Search, greedy: Trace, say: Strings) -> Figure:
    totals = np.cumsum([prediction.log_probability for prediction in greedy.answer]).tolist()
    chain: list[tuple[Hypothesis, ...]] = [
        (Hypothesis(greedy.answer_tokens[: at + 1], total),) for at, total in enumerate(totals)
    ]
    steps = max(len(search.steps), len(chain))
    across = {"range": [0.4, min(steps, STEPS_IN_VIEW) + 0.5], "dtick": 1, "showgrid": False}
    board = Board(dragmode="pan", margin={"l": 8, "r": 8, "t": 8, "b": 8})

    def draw(block: Block, tree: list[tuple[Hypothesis, ...]], best: tuple[int, ...]) -> None:
        """The path `best` stands out."""
        # Each step's beams are spread over the whole height, the likeliest on top.
        lowest = max(map(len, tree)) - 1
        rank = {
            beam.ids: at * lowest / max(len(beams) - 1, 1)
            for beams in tree
            for at, beam in enumerate(beams)
        }
        for on_path, colour in ((False, palette.FAINT), (True, palette.ROLES["query"])):
            x: list[float | None] = []
            y: list[float | None] = []
            for path in rank:
                if len(path) > 1 and (best[: len(path)] == path) == on_path:
                    x += [len(path) - 1 + _NODE, len(path) - _NODE, None]
                    y += [rank[path[:-1]], rank[path], None]
            line = {"color": colour, "width": 4 if on_path else 1.5}
            block.add("scatter", x=x, y=y, mode="lines", line=line, hoverinfo="skip")

        beams = [beam for beams in tree for beam in beams]
        texts = []
        names = [name for step in tree for name in _last_tokens(step, say)]
        for beam, label in zip(beams, names, strict=True):
            name = shorten(label.text, 11)
            name = coloured(name, "query") if best[: len(beam.ids)] == beam.ids else escape(name)
            texts.append(f"{name}<br>{probability_text(beam.log_probability)}")
        nodes = {"x": [len(beam.ids) for beam in beams], "y": [rank[beam.ids] for beam in beams]}
        block.add("scatter", name="beams", text=texts, mode="text", hoverinfo="skip", **nodes)

    # What was still unfinished when the search stopped led nowhere.
    *earlier, last = search.steps
    grown = [*earlier, tuple(beam for beam in last if beam in search.finished) or last]
    rows = max(map(len, grown))
    edge = rows / (rows + 1.2)
    for y, name, tree, best, count in (
        ((1 - edge / rows, 1), "greedy", chain, (), 1),
        ((0, edge), "beam", grown, search.finished[0].ids, rows),
    ):
        if name == "beam":
            board.pause()
        block = board.block(y=y)
        draw(block, tree, best)
        title = {"text": f"<b>{say(f'decoding.{name}')}</b>"}
        down = {"range": [count - 0.5, -0.5], "title": title, "showgrid": False, "fixedrange": True}
        below = {"title": {"text": say("decoding.step_axis")}, "matches": "x"}
        block.axes(across | (BARE if name == "greedy" else below), BARE | down)
    board.layout["shapes"].append(
        {"type": "rect", "xref": "paper", "yref": "y domain", "x0": 0, "x1": 1, "y0": 0, "y1": 1}
        | {"fillcolor": palette.SANDBOX, "line": {"width": 0}, "layer": "below"}
    )
    return board.figure()


def _last_tokens(beams: tuple[Hypothesis, ...], say: Strings) -> list[Label]:
    names = [labels(beam.tokens[-2:], say)[-1] for beam in beams]
    return told_apart(names, [beam.tokens[-1] for beam in beams])


def probability_text(log_probability: float, digits: int = 0) -> str:
    """Two decimals, or a power of ten with that many where they would show nothing."""
    if math.exp(log_probability) == 0:  # the model rules it out
        return "0"
    if log_probability >= math.log(0.0095):
        return f"{math.exp(log_probability):.2f}"
    exponent, rest = divmod(log_probability / math.log(10), 1)
    if round(10**rest, digits) == 10:
        exponent, rest = exponent + 1, 0
    raised = f"{exponent:.0f}".translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"{10**rest:.{digits}f}×10{raised}"


def bars(
    block: Block,
    name: str,
    values: list[float],
    names: list[Label],
    colour: str | list[str],
    longest: float = 1,
) -> None:
    """An infinite value's bar passes the `longest`, to the end of the axis."""
    lengths = [min(value, longest * 1.15) for value in values]
    shapes = {"x": lengths, "y": [*range(len(values))], "orientation": "h"}
    finite = [number(each) if len(values) <= 20 else "" for each in values]
    texts = ["∞" if math.isinf(each) else text for each, text in zip(values, finite, strict=True)]
    numbers = {"text": texts, "textposition": "outside", "cliponaxis": False}
    if len(values) > 20:  # or ∞ would shrink with its bar
        numbers["constraintext"] = "none"
    exact = [number(value, 3).replace("inf", "∞") for value in values]
    hover = {"hovertext": exact, "hovertemplate": "%{y}: %{hovertext}<extra></extra>"}
    block.add("bar", name=name, marker={"color": colour}, **shapes, **numbers, **hover)
    down = token_axis(names, keep=int(np.argmax(values))) | {"range": [len(values) - 0.5, -0.5]}
    plain = {"showgrid": False}
    block.axes({"range": [0, longest * 1.3]} | plain | BARE, down | plain)
