"""Streamlit controls that show and change one field of the View."""

from typing import Any, get_args

import streamlit as st

from viz.pages import state
from viz.text import Strings
from viz.view import View


def control_key(name: str, overwrite: bool = False) -> str:
    """The key of the control for a View's field, with the control set to the field's value."""
    key, value = f"control-{name}", getattr(state.visitor().view, name)
    value = list(value) if isinstance(value, tuple) else value
    if overwrite or st.session_state.get(key) != value:
        st.session_state[key] = value
    return key


def entered(*names: str) -> dict[str, Any]:
    return {name: st.session_state[f"control-{name}"] for name in names}


def bound_to(name: str) -> dict[str, Any]:
    """The arguments that tie a control to a View's field."""
    return {"key": control_key(name), "on_change": lambda: state.change(**entered(name))}


def choice(name: str, say: Strings) -> None:
    """One button for each value of a Literal field, named by the string table's section `name`."""
    st.segmented_control(
        say(f"{name}.label"),
        get_args(View.model_fields[name].annotation),
        format_func=lambda value: say(f"{name}.{value}"),
        required=True,
        label_visibility="collapsed",
        **bound_to(name),
    )
