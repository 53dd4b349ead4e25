"""One run of the Streamlit script: take the page's message, and send the reply."""

import time
from collections.abc import Callable
from typing import Any, cast
from urllib.parse import urlencode

import streamlit as st

from headscope.viz.server.role import Role
from headscope.viz.shell.audience import base_path, host_name, is_loopback, public_url
from headscope.viz.shell.connection_gate import ROLE_HEADER
from headscope.viz.text import Strings, strings

_PATIENCE = 0.4  # seconds before a progress bar is worth showing
_BETWEEN_NOTICES = 1.9  # seconds; each costs the server a little, and a whole hall may be waiting
_PLACE = "place"  # never deleted: two runs can overlap, and the second to delete it would fail


def exchange() -> None:
    """Components return their value even in a new session, so a restart loses no message."""
    # The message that this one replaces may have been waiting, and hands on its place.
    since = st.session_state.get(_PLACE) or time.monotonic()
    st.session_state[_PLACE] = since
    st.set_page_config(page_title="Headscope", page_icon="🔭", layout="wide")
    outbox, stage = _component("outbox"), _component("stage")
    sent = outbox(key="outbox", on_message_change=lambda: None).get("message")
    # These bring torch, which takes a second or two. Meanwhile the browser starts the outbox.
    from headscope.viz.shell import screen  # isort: skip
    from headscope.viz.server.queueing import Caller
    from headscope.viz.shell.messages import Message

    try:
        message = Message.model_validate(sent)
    except ValueError:  # the page has yet to say anything
        arrival = {"command": "visit", "address": urlencode(st.query_params.to_dict())}
        message = Message(asks=[(0, arrival)])
    bar, started = st.empty(), time.monotonic()

    def progress(label: str, share: float) -> None:
        if time.monotonic() - started > _PATIENCE:
            bar.progress(share, label)

    language = "ko" if (st.context.locale or "").lower().startswith("ko") else "en"
    headers = st.context.headers
    caller = Caller(cast("Role", headers.get(ROLE_HEADER, "visitor")), since)
    say = strings(message.view.language or language)
    caller.tell = _waiting(bar, say, lambda: caller.since)
    reply = screen.reply_to(message, language, progress, caller, _address(headers.get("origin")))
    st.session_state[_PLACE] = None
    bar.empty()
    stage(key="stage", data=reply)


def _waiting(bar: Any, say: Strings, place: Callable[[], float]) -> Callable[[int | None], None]:
    """Using the session's state is what lets Streamlit end a run that is no longer wanted."""
    most, due = 0, time.monotonic() + _PATIENCE

    def tell(ahead: int | None) -> None:
        nonlocal most, due
        if ahead is None:
            st.session_state[_PLACE] = None
            if most:
                bar.empty()
            most = 0
            return
        st.session_state[_PLACE] = place()
        if ahead and time.monotonic() > due:
            most, due = max(most, ahead), time.monotonic() + _BETWEEN_NOTICES
            bar.progress(1 - ahead / (most + 1), say("note.waiting", ahead=ahead))

    return tell


def _address(origin: str | None) -> str:
    """The one that the class can open; empty if only this computer can."""
    is_reachable = origin and not is_loopback(host_name(origin))
    return public_url() or (f"{origin}{base_path()}" if is_reachable else "")


def _component(name: str) -> Any:
    script = f'import {{{name}}} from "#web/hosts/app/main.js";\nexport default {name};'
    return st.components.v2.component(name, js=script, isolate_styles=False)
