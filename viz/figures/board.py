"""A figure made of blocks, placed by hand like drawings on a blackboard.

Sizes are left to the browser, which scales the type to the screen and colours weights by the theme.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from headscope.model.trace import Floats
from headscope.viz.figures import palette
from headscope.viz.panels import Changes

Options = dict[str, Any]
Extent = tuple[float, float]
FEW_ROWS = 16
BARE: Options = {"showticklabels": False}


class Board:
    def __init__(self, **layout: Any) -> None:
        self.traces: list[Options] = []
        self.layout: Options = {
            "template": {"layout": {}},
            "margin": {"l": 8, "r": 8, "t": 32, "b": 8},
            "showlegend": False,
            "annotations": [],
            "shapes": [],
        } | layout
        self._blocks = 0

    def block(self, x: Extent = (0, 1), y: Extent = (0, 1), title: str = "") -> "Block":
        """`x` and `y` are shares of the board; `title` is markup."""
        self._blocks += 1
        if title:  # named after the axis whose length it has to fit
            name = "x" if self._blocks == 1 else f"x{self._blocks}"
            self.write(sum(x) / 2, y[1], title, yanchor="bottom", yshift=2, name=name)
        return Block(self, self._blocks, x, y)

    def write(self, x: float, y: float, markup: str, **options: Any) -> None:
        place = {"xref": "paper", "yref": "paper", "xanchor": "center", "yanchor": "middle"}
        note = {"x": x, "y": y, "text": markup, "showarrow": False}
        self.layout["annotations"].append(note | place | options)

    def pause(self) -> None:
        """In a step that reveals, whatever is drawn from here on waits for the clicker."""
        drawn = {name: len(self.layout[name]) for name in ("annotations", "shapes")}
        pauses = self.layout.setdefault("meta", {}).setdefault("pauses", [])
        pauses.append(drawn | {"data": len(self.traces), "blocks": self._blocks})

    def figure(self) -> Figure:
        # Checking every option takes longer than running the model, so it is left to the tests.
        # The argument is private: see tests/test_private_calls.py.
        return Figure(self.traces, self.layout, _validate=False)


class Block:
    def __init__(self, board: Board, number: int, x: Extent, y: Extent) -> None:
        suffix = str(number) if number > 1 else ""
        self._board, self.x_name, self.y_name = board, f"x{suffix}", f"y{suffix}"
        # Only labels at the board's edge may widen its margins; the others live in the gaps.
        self.x_axis: Options = {"domain": x, "anchor": self.y_name, "automargin": y[0] == 0}
        self.y_axis: Options = {"domain": y, "anchor": self.x_name, "automargin": x[0] == 0}
        board.layout |= {f"xaxis{suffix}": self.x_axis, f"yaxis{suffix}": self.y_axis}

    def axes(self, x: Options | None = None, y: Options | None = None) -> "Block":
        self.x_axis.update(x or {})
        self.y_axis.update(y or {})
        return self

    def keep_beside(self) -> "Block":
        """On a phone too, it stays beside the block before it."""
        self._board.layout.setdefault("meta", {}).setdefault("beside", []).append(self.x_name)
        return self

    def add(self, kind: str, **trace: Any) -> "Block":
        self._board.traces.append(
            {"type": kind, "xaxis": self.x_name, "yaxis": self.y_name} | trace
        )
        return self

    def vectors(self, name: str, rows: Floats, limit: float = 0, **trace: Any) -> "Block":
        """Signed numbers, a vector in each row. Without a `limit`, the colours span nearly all."""
        limit = limit or colour_limit(rows)
        # No ink reads well on the strongest red and blue, so written numbers get the paler part.
        colours = palette.SIGNED[1:-1] if "text" in trace else palette.SIGNED
        stops = [[at / (len(colours) - 1), colour] for at, colour in enumerate(colours)]
        scale = {"colorscale": stops, "zmin": -limit, "zmax": limit}
        return self._heatmap(name, rows, scale | trace)

    def weights(self, name: str, rows: Floats, mask: Floats | None = None, **trace: Any) -> "Block":
        cells = blanked(rows, mask)
        self._heatmap(name, cells, {"zmin": 0, "zmax": 1, "xgap": _gap(rows)} | trace)
        return self if mask is None else self.hatch(mask)

    def hatch(self, mask: Floats) -> "Block":
        """Over each row's masked cells, which are its last, so that none looks like a zero."""
        right, x, y = mask.shape[1] - 0.5, [], []
        for row, visible in enumerate((~mask).sum(1).tolist()):
            x += [visible - 0.5] * 2
            y += [row - 0.5, row + 0.5]
        pattern = {"shape": "/", "size": 9, "solidity": 0.15, "fgcolor": palette.FAINT}
        fill = {"fill": "toself", "fillpattern": pattern | {"bgcolor": "rgba(0,0,0,0)"}}
        corners = {"x": [right, *x, right], "y": [-0.5, *y, len(mask) - 0.5]}
        return self.add("scatter", name="mask", mode="none", hoverinfo="skip", **corners, **fill)

    def outline(
        self, colour: str, rows: Extent | None = None, columns: Extent | None = None
    ) -> None:
        """Around these rows and columns, both ends included; by default, across the block.

        One row or column alone keeps its label, so this comes after `axes`.
        """
        for labelled, span in ((self.x_axis, columns), (self.y_axis, rows)):
            if span and span[0] == span[1]:
                labelled["tick0"] = span[0]
        shape: Options = {"type": "rect", "line": {"color": colour, "width": 3}}
        for side, axis, span in (("x", self.x_name, columns), ("y", self.y_name, rows)):
            first, last = (span[0] - 0.5, span[1] + 0.5) if span else (0, 1)
            reference = axis if span else f"{axis} domain"
            shape |= {f"{side}ref": reference, f"{side}0": first, f"{side}1": last}
        self._board.layout["shapes"].append(shape)

    def _heatmap(self, name: str, rows: Floats, trace: Options) -> "Block":
        rows = np.atleast_2d(rows).astype(np.float32)
        self.x_axis.update(_cells(-0.5, rows.shape[1] - 0.5) | self.x_axis)
        self.y_axis.update(_cells(len(rows) - 0.5, -0.5) | self.y_axis)
        shown = {"showscale": False, "hoverongaps": False, "ygap": _gap(rows)}
        hover = {"hovertemplate": "%{y}, %{x}: <b>%{z:.3f}</b><extra></extra>"}
        return self.add("heatmap", name=name, z=rows, **(shown | hover | trace))


def blanked(values: Floats, mask: Floats | None) -> Floats:
    """A masked cell has no value, which is not the same as zero."""
    return values if mask is None else np.where(mask, np.nan, values)


def colour_limit(values: Floats) -> float:
    """A few huge values would leave all the others white."""
    return float(np.nanpercentile(np.abs(values), 98)) or 1.0


def clicks(changes: Sequence[Changes]) -> Options:
    """What a click on each row of a heatmap, or on each bar, asks for."""
    return {"meta": {"opens": [*changes]}}


def colour_bar(title: str, **place: Any) -> Options:
    bar = {"title": {"text": title, "side": "right"}, "thickness": 14, "outlinewidth": 0}
    beside = {"x": 1, "xpad": 6, "ypad": 0, "ticklabeloverflow": "allow"}
    return {"showscale": True, "colorbar": bar | beside | place}


def spread(count: int, whole: Extent = (0, 1), gap: float = 0.02) -> list[Extent]:
    """Equal parts of an extent, with gaps between them."""
    start, end = whole
    step = (end - start + gap) / count
    return [(start + step * n, min(start + step * (n + 1) - gap, end)) for n in range(count)]


def _cells(start: float, end: float) -> Options:
    """Of only a few cells, Plotly would also number the edges between them."""
    whole = {"dtick": 1} if abs(end - start) <= 6 else {}
    return {"range": [start, end], "showgrid": False} | whole


def _gap(rows: Floats) -> int:
    return 2 if len(rows) <= FEW_ROWS else 0
