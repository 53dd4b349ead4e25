"""Pictures of the positional encoding."""

import html
import math
from typing import Any

import numpy as np
from plotly.graph_objects import Figure, Heatmap, Scatter
from plotly.subplots import make_subplots

from model.positions import BASE
from model.trace import Floats, StackTrace
from model.words import token_spans
from viz import palette
from viz.labels import labels
from viz.text import Strings

_MOST_LABELS = 18
_FEWEST_POSITIONS = 64
_SUMMED_DIMENSIONS = 48
_LONGEST_LABEL = 24
_FONT_SIZE = 18


def table_figure(table: Floats, stack: StackTrace, say: Strings) -> Figure:
    titles = [say("positions.whole_table", count=len(table)), say("positions.own_rows")]
    figure = make_subplots(
        cols=2, column_widths=[0.4, 0.6], horizontal_spacing=0.17, subplot_titles=titles
    )
    figure.add_trace(_vectors(table, say), 1, 1)
    figure.add_trace(_token_rows(stack.positions, say), 1, 2)
    outline = {"color": palette.MARK, "width": 4}
    figure.add_hrect(-0.5, len(stack.tokens) - 0.5, line=outline, col=1)
    frame = {"showline": True, "mirror": True, "linecolor": palette.MARK, "linewidth": 3}
    figure.update_xaxes(title_text=say("positions.dimension_axis"))
    figure.update_xaxes(frame, col=2)
    figure.update_yaxes(title_text=say("positions.position_axis"), autorange="reversed", col=1)
    figure.update_yaxes(_token_axis(stack, say) | frame, col=2)
    return _finish(figure, _signed(1, say))


def waves_figure(
    table: Floats, stack: StackTrace, dimensions: tuple[int, ...], say: Strings
) -> Figure:
    shown = _first_positions(table, stack)
    pairs = sorted({dimension // 2 for dimension in dimensions})
    figure = Figure()
    for dimension in sorted(dimensions):
        i, is_cosine = divmod(dimension, 2)
        period = 2 * math.pi * BASE ** (2 * i / table.shape[1])
        name = "positions.cosine" if is_cosine else "positions.sine"
        line = {
            "color": palette.LINES[pairs.index(i)],
            "dash": "dot" if is_cosine else "solid",
            "shape": "spline",
            "width": 3,
        }
        figure.add_trace(
            Scatter(
                y=shown[:, dimension],
                name=say(name, dimension=dimension, period=period),
                mode="lines+markers",
                line=line,
                marker={"size": 7, "symbol": "circle-open" if is_cosine else "circle"},
                hovertemplate="%{y:.3f}",
            )
        )
    figure.add_vrect(
        -0.5,
        len(stack.tokens) - 0.5,
        fillcolor=palette.MARK,
        opacity=0.15,
        line_width=0,
        annotation_text=say("positions.this_sentence"),
        annotation_position="top left",
        exclude_empty_subplots=False,
    )
    figure.update_xaxes(title_text=say("positions.position_axis"), range=[-0.5, len(shown) - 0.5])
    figure.update_yaxes(title_text=say("positions.value"), range=[-1.1, 1.25])
    legend = {"title": {"text": say("positions.dimension"), "font": {"size": _FONT_SIZE}}}
    figure.update_layout(hovermode="x unified", showlegend=True, legend=legend)
    return _finish(figure)


def similarities(table: Floats, stack: StackTrace) -> Floats:
    """(position, position): the cosine of the angle between two rows of the table."""
    rows = _first_positions(table, stack)
    unit: Floats = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit @ unit.T


def similarity_figure(similarity: Floats, say: Strings) -> Figure:
    position, measure = say("positions.position_axis"), say("positions.cosine_similarity")
    titles = [say("positions.every_pair", count=len(similarity)), say("positions.three_rows")]
    figure = make_subplots(
        cols=2, column_widths=[0.42, 0.58], horizontal_spacing=0.19, subplot_titles=titles
    )
    hover = f"{position} %{{y}} · %{{x}}: %{{z:.3f}}<extra></extra>"
    figure.add_trace(Heatmap(z=similarity, coloraxis="coloraxis", hovertemplate=hover), 1, 1)
    for quarter, colour in enumerate(palette.LINES[:3], start=1):
        row = len(similarity) * quarter // 4
        name = say("positions.from_position", position=row)
        line = {"color": colour, "width": 3}
        figure.add_trace(Scatter(y=similarity[row], name=name, line=line, mode="lines"), 1, 2)
        figure.add_hline(row, line=line | {"width": 2, "dash": "dot"}, opacity=1, col=1)
    figure.update_xaxes(title_text=position)
    figure.update_yaxes(title_text=position, autorange="reversed", col=1)
    figure.update_yaxes(title_text=measure, range=[float(similarity.min()) - 0.1, 1.02], col=2)
    figure.update_layout(
        legend={"orientation": "h", "x": 0.77, "xanchor": "center", "y": 0.01, "yanchor": "bottom"}
    )
    scale = _signed(1, say)
    scale["colorbar"] |= {"x": 0.35, "title": {"text": say("positions.cosine_short")}}
    return _finish(figure, scale)


def sum_figure(stack: StackTrace, say: Strings) -> Figure:
    titles = [
        say("positions.embedding", width=stack.input.shape[1]),
        say("positions.plus_position"),
        say("positions.equals_input"),
    ]
    figure = make_subplots(
        cols=3, shared_yaxes=True, horizontal_spacing=0.025, subplot_titles=titles
    )
    for column, vectors in enumerate([stack.embeddings, stack.positions, stack.input], start=1):
        figure.add_trace(_token_rows(vectors, say), 1, column)
    # Over a short sentence only the early dimensions move, so the picture opens on those.
    width = stack.input.shape[1]
    shown = min(width, _SUMMED_DIMENSIONS)
    title = say("positions.first_dimensions", shown=shown, width=width)
    figure.update_xaxes(title_text=title, matches="x", range=[-0.5, shown - 0.5])
    figure.update_yaxes(_token_axis(stack, say))
    return _finish(figure, _signed(2, say))


def formula_figure(table: Floats, base: int, say: Strings) -> Figure:
    length, width = table.shape
    title = say("positions.sandbox_title", length=length, width=width, base=base)
    figure = make_subplots(subplot_titles=[f"<b>{title}</b>"])
    figure.update_layout(paper_bgcolor=palette.SANDBOX)
    figure.add_trace(_vectors(table, say))
    figure.update_xaxes(title_text=say("positions.dimension_axis"))
    figure.update_yaxes(title_text=say("positions.position_axis"), autorange="reversed")
    return _finish(figure, _signed(1, say))


def _first_positions(table: Floats, stack: StackTrace) -> Floats:
    return table[: max(_FEWEST_POSITIONS, len(stack.tokens))]


def _vectors(rows: Floats, say: Strings) -> Heatmap:
    position, dimension = say("positions.position_axis"), say("positions.dimension")
    hover = f"{position} %{{y}}<br>{dimension} %{{x}}<br>%{{z:.3f}}<extra></extra>"
    return Heatmap(z=rows, coloraxis="coloraxis", hovertemplate=hover)


def _token_rows(rows: Floats, say: Strings) -> Heatmap:
    return _vectors(rows, say).update(ygap=3 if len(rows) <= _MOST_LABELS else 0)


def _token_axis(stack: StackTrace, say: Strings) -> dict[str, Any]:
    """Numbered positions with text: as categories, repeated tokens would share a row."""
    named = labels(stack.tokens, token_spans(stack.tokens), say)
    positions = range(0, len(named), math.ceil(len(named) / _MOST_LABELS))

    def tick(position: int) -> str:
        text, note = (
            html.escape(part[:_LONGEST_LABEL] + "…" * (len(part) > _LONGEST_LABEL), quote=False)
            for part in (named[position].text, named[position].note)
        )
        return f"<i>{note}</i> <b>{text}</b>  {position}"

    return {"tickvals": [*positions], "ticktext": [*map(tick, positions)], "autorange": "reversed"}


def _signed(limit: float, say: Strings) -> dict[str, Any]:
    colourbar = {"title": {"text": say("positions.value")}, "thickness": 14}
    return {"colorscale": palette.SIGNED, "cmin": -limit, "cmax": limit, "colorbar": colourbar}


def _finish(figure: Figure, colour_axis: dict[str, Any] | None = None) -> Figure:
    font = {"size": _FONT_SIZE}
    for update_axes in (figure.update_xaxes, figure.update_yaxes):
        update_axes(
            tickfont=font, title_font=font, automargin=True, ticklabelstandoff=4, title_standoff=8
        )
    figure.update_annotations(font_size=_FONT_SIZE + 1, yshift=4)
    figure.update_layout(
        font=font,
        legend_font=font,
        coloraxis=colour_axis,
        coloraxis_colorbar_tickfont=font,
        margin={"l": 10, "r": 10, "t": 36, "b": 10, "pad": 0},
    )
    return figure
