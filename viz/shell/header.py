"""The controls above every page: which page, which sentence, which model."""

import streamlit as st

from model.loading import AUTO
from viz.examples import examples
from viz.pages import state
from viz.pages.controls import choice, control_key, entered
from viz.pages.drawing import plain_text
from viz.runs import offered_models
from viz.text import Strings


def header(say: Strings) -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="top-bar"):
        st.html(plain_text(brand=say("app.name")), width="content")
        choice("page", say)
        st.space("stretch")
        _examples_menu(say)
        st.selectbox(
            say("app.model"),
            [AUTO, *offered_models()],
            format_func=lambda name: say("app.auto") if name == AUTO else name,
            label_visibility="collapsed",
            width=170,
            key=control_key("model"),
            on_change=_change_input,
            args=["model"],
        )

    with st.form("sentence", border=False), st.container(horizontal=True):
        for name, label in (("text", "app.sentence"), ("target", "app.target")):
            st.text_input(
                say(label),
                placeholder=say(f"{label}_hint"),
                label_visibility="collapsed",
                autocomplete="off",
                key=control_key(name),
            )
        st.form_submit_button(
            say("app.translate"), type="primary", on_click=_change_input, args=["text", "target"]
        )


def _change_input(*names: str) -> None:
    """New tokens are coming, so the row that was held means nothing any more."""
    state.change(query=None, **entered(*names))


def _examples_menu(say: Strings) -> None:
    st.menu_button(
        say("app.examples"),
        list(examples()),
        format_func=lambda name: f"**{examples()[name].view.text}** · {say(f'example.{name}')}",
        key="example",
        on_click=_open_example,
    )


def _open_example() -> None:
    state.show(examples()[st.session_state["example"]].view)
    # The boxes may hold a draft that the server has not seen.
    for name in ("text", "target"):
        control_key(name, overwrite=True)
