"""The page for positional encoding."""

import streamlit as st

from model.positions import BASE, positional_encoding
from viz.figures import positions as figures
from viz.pages.controls import bound_to, choice
from viz.panels import Caption, Chart, Formula, Panel
from viz.runs import Run
from viz.text import Strings
from viz.view import MAX_WAVES, View

_BASES = {2, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000}
_FAR = 10


def panels(view: View, run: Run, say: Strings) -> list[Panel]:
    table = run.trace.position_table
    stack = run.trace.encoder if view.side == "source" else run.trace.decoder
    length, width = table.shape
    facts = {"model": run.trace.model, "length": length, "width": width, "base": BASE}
    formula = _formula(round(BASE), width)
    match view.picture:
        case "table":
            figure = figures.table_figure(table, stack, say)
        case "waves":
            figure = figures.waves_figure(table, stack, _dimensions(view, run), say)
        case "similarity":
            similarity = figures.similarities(table, stack)
            far = min(_FAR, length - 1)
            facts |= {"near": similarity[0, 1], "far": similarity[0, far], "distance": far}
            figure = figures.similarity_figure(similarity, say)
            angle = rf"\big((p - q) \,/\, {BASE:.0f}^{{\,2i/{width}}}\big)"
            formula = rf"\cos(PE_p, PE_q) = \tfrac{{2}}{{{width}}} \textstyle\sum_i \cos{angle}"
        case "sum":
            figure = figures.sum_figure(stack, say)
            formula = rf"x_{{pos}} = \sqrt{{{width}}} \cdot E_{{token}} + PE_{{pos}}"
        case "formula":
            own_table = positional_encoding(view.length, view.width, view.base).numpy()
            figure = figures.formula_figure(own_table, view.base, say)
            formula = _formula(view.base, view.width)
    caption = say(f"positions.caption_{view.picture}", **facts)
    return [Chart(figure), Formula(formula), Caption(caption)]


def controls(view: View, run: Run, say: Strings) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="position-controls"):
        choice("picture", say)
        if view.picture in ("table", "waves", "sum"):
            choice("side", say)
        if view.picture == "formula":
            st.slider(say("positions.length"), 4, 256, **bound_to("length"))
            st.slider(say("positions.width"), 4, 512, step=2, **bound_to("width"))
            st.select_slider(
                say("positions.base"), sorted({*_BASES, view.base}), **bound_to("base")
            )
        elif view.picture == "waves":
            bound = bound_to("dimensions")
            st.session_state[bound["key"]] = list(_dimensions(view, run))
            st.multiselect(
                say("positions.dimensions"),
                range(run.trace.position_table.shape[1]),
                max_selections=MAX_WAVES,
                placeholder=say("positions.dimensions_hint"),
                label_visibility="collapsed",
                **bound,
            )


def _dimensions(view: View, run: Run) -> tuple[int, ...]:
    width = run.trace.position_table.shape[1]
    return tuple(dimension for dimension in dict.fromkeys(view.dimensions) if dimension < width)


def _formula(base: int, width: int) -> str:
    angle = rf"\left(pos \,/\, {base}^{{\,2i/{width}}}\right)"
    return rf"PE_{{(pos,\,2i)}} = \sin{angle} \qquad PE_{{(pos,\,2i+1)}} = \cos{angle}"
