"""Headscope's Streamlit entry point. `headscope` starts it, and so does `streamlit run app.py`."""

import streamlit as st
from starlette.middleware import Middleware

from headscope.viz.shell.components import exchange
from headscope.viz.shell.connection_gate import ConnectionGate
from headscope.viz.shell.launch import printing_the_link
from headscope.viz.shell.routes import routes


def main() -> None:
    # Defined here, so that Streamlit looks for its settings beside this file.
    exchange()


app = st.App(
    main, lifespan=printing_the_link, routes=routes(), middleware=[Middleware(ConnectionGate)]
)
