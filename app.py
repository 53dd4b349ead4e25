"""Headscope's Streamlit entry point. `headscope` starts it, and so does `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from viz.pages.screen import apologise, screen
from viz.server import SameOriginOnly, asset_routes


def main() -> None:
    # Defined here, so that Streamlit looks for its settings beside this file.
    screen()


app = st.App(
    main,
    routes=asset_routes(),
    middleware=[Middleware(SameOriginOnly)],
    on_script_error=apologise,
)
