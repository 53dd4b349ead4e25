"""Panels as Streamlit elements."""

import html
from pathlib import Path

import streamlit as st

from viz.pages import state
from viz.panels import Caption, Chart, Explorer, Formula, Panel

_ADAPTER = (Path(__file__).parents[1] / "explorer" / "streamlit.js").read_text(encoding="utf-8")
_CHART_CONFIG = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]]}


def plain_text(**texts: str) -> str:
    """One paragraph for each CSS class given. Markdown would interpret what a user typed."""
    return "".join(f'<p class="{name}">{html.escape(text)}</p>' for name, text in texts.items())


def draw(panel: Panel) -> None:
    match panel:
        case Chart(figure):
            with st.container(key="chart"):
                st.plotly_chart(figure, height="stretch", config=_CHART_CONFIG)
        case Formula(latex):
            st.latex(latex)
        case Caption(text):
            st.html(plain_text(caption=text))
        case Explorer(data):
            explorer = st.components.v2.component("explorer", js=_ADAPTER, isolate_styles=False)
            revision = state.visitor().revision.encode()
            explorer(key="explorer", data=revision + data, on_report_change=_explorer_reported)


def _explorer_reported() -> None:
    match st.session_state["explorer"].get("report"):
        case {"revision": revision, "changes": dict(changes)}:
            state.follow_explorer(revision, changes)
