"""The numbers and words on a figure."""

import html
import math
from collections.abc import Sequence

import numpy as np

from headscope.model.trace import Floats
from headscope.viz.figures import palette
from headscope.viz.figures.board import FEW_ROWS, Options
from headscope.viz.text.direction import isolated
from headscope.viz.text.labels import Label, shorten

_MOST_VALUES = 13  # columns with a number in each cell


def with_values(rows: Floats, digits: int = 2, most_columns: int = _MOST_VALUES) -> Options:
    """Numbers for the browser to write in a heatmap's cells, if there are few enough of them."""
    rows = np.atleast_2d(rows)
    if len(rows) > FEW_ROWS or rows.shape[1] > most_columns:
        return {}
    text = [[number(value, digits) for value in row] for row in rows.tolist()]
    return {"text": text, "xgap": 2}


def number(value: float, digits: int = 2) -> str:
    return "" if math.isnan(value) else f"{value:z.{digits}f}".replace("-", "−")


def token_axis(
    names: Sequence[Label], title: str = "", notes: bool = True, keep: int = 0
) -> Options:
    """Numbered positions with text: as categories, repeated tokens would share a row.

    The browser leaves out those that have no room, but never `keep`. A tooltip names any.
    """
    aliases = {f"{position}": markup(name, False) for position, name in enumerate(names)}
    ticks = {"tickvals": [*range(len(names))], "ticktext": [markup(name, notes) for name in names]}
    return ticks | {"tick0": keep, "labelalias": aliases, "title": {"text": title}}


def markup(label: Label, with_note: bool = True) -> str:
    text, note = escape(shorten(label.text, 22)), escape(shorten(label.note, 14))
    return f"<i>{note}</i> <b>{text}</b>" if note and with_note else f"<b>{text}</b>"


def escape(text: str) -> str:
    """Plotly reads labels as markup."""
    return isolated(html.escape(text, quote=False))


def with_bold(before: str, bold: str, after: str) -> str:
    """Three parts of one sentence, which keep its direction."""
    parts = (html.escape(part, quote=False) for part in (before, bold, after))
    return isolated("{}<b>{}</b>{}".format(*parts).strip())


def coloured(text: str, role: str) -> str:
    return f'<span style="color:{palette.ROLES[role]}"><b>{escape(text)}</b></span>'
