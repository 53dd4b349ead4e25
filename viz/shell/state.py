"""A visitor's View, kept in step with the address and the controls."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import streamlit as st

from viz.view import View


@dataclass
class Visitor:
    view: View = field(default_factory=View)
    # The View as the server last set it. The explorer starts from this one and then moves by
    # itself, so that its weights need not be sent again each time that it reports a move.
    handed_over: View = field(default_factory=View)
    revision: str = ""
    dropped: list[str] = field(default_factory=list)
    address: dict[str, str] | None = None
    acted: bool = False


def visitor() -> Visitor:
    state: Visitor = st.session_state.setdefault("visitor", Visitor())
    return state


def show(view: View, dropped: list[str] | None = None) -> None:
    state = visitor()
    state.view = state.handed_over = view
    state.revision = uuid4().hex
    state.dropped = dropped or []
    state.acted = True


def change(**changes: Any) -> None:
    show(visitor().view.changed(changes)[0])


def drop(names: list[str]) -> None:
    """Put fields that cannot be honoured back to their defaults, and remember to say so."""
    if names:
        state = visitor()
        view, _ = state.view.changed({name: getattr(View(), name) for name in names})
        show(view, state.dropped + names)


def follow_explorer(revision: object, changes: Mapping[str, Any]) -> None:
    state = visitor()
    if "page" in changes:
        change(**changes)
    elif revision == state.revision:
        state.view, state.acted = state.view.changed(changes)[0], True


def read_address() -> None:
    """Obey the address on arriving, and when Back or Forward has changed it."""
    state, address = visitor(), st.query_params.to_dict()
    if not state.acted and address != state.address:
        show(*View().changed(address))


def write_address() -> None:
    state = visitor()
    state.address, state.acted = state.view.to_query(), False
    if state.address != st.query_params.to_dict():
        st.query_params.from_dict(state.address)
