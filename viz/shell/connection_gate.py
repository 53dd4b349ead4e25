"""Every WebSocket passes here before Streamlit sees it."""

import asyncio
import logging
import sys
import time
from functools import lru_cache, partial
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose
from streamlit import get_option

from headscope.viz.server import memory, presenter_priority
from headscope.viz.server.role import has_key
from headscope.viz.shell.audience import host_name, is_loopback, public_url, role_of

ROLE_HEADER = "headscope-role"
_MOST_VISITORS = 1000
_VISITOR_BYTES = 300_000
# A visitor's socket, three for the event loop that Streamlit gives a session, and one to spare
# for the pages that are loading.
_VISITOR_FILES, _OWN_FILES = 5, 64
_log = logging.getLogger("headscope")


class ConnectionGate:
    """Refuses other sites' pages and visitors past the bound, and notes who the rest are."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._inside, self._room = app, 0, _make_room()
        self._single_file = asyncio.Lock()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request, header = HTTPConnection(scope), ROLE_HEADER.encode()
        role = role_of(request)
        theirs = [each for each in scope["headers"] if each[0] != header]
        scope = {**scope, "headers": [*theirs, (header, role.encode())]}
        if scope["type"] == "http":
            return await self._app(scope, receive, send)

        origin, host = request.headers.get("origin"), request.headers.get("host", "")
        # Streamlit would refuse it too, but only after asking an outside service for our address.
        if origin is not None and not _is_allowed(origin, host):
            _warn_once(
                f"Refused a page from {origin[:200]!r}, which asked for the host {host[:200]!r}. "
                "If it is yours, name it with --public-url or in server.corsAllowedOrigins."
            )
            return await WebSocketClose(code=1008)(scope, receive, send)
        if not has_key(role) and self._inside >= self._room:
            _warn_once(f"The server is full with {self._room} visitors; others wait for a place.")
            return await WebSocketClose(code=1013)(scope, receive, send)
        self._inside += 1
        try:
            paced = receive if has_key(role) else partial(self._in_turn, receive)
            return await self._app(scope, paced, send)
        finally:
            self._inside -= 1

    async def _in_turn(self, receive: Receive) -> Message:
        """Streamlit would start a thread for each of a hall's messages before it read another."""
        message, arrived = await receive(), time.monotonic()
        if message["type"] == "websocket.receive":
            async with self._single_file:
                await asyncio.sleep(0.001)  # in which the presenter's message is read
                for pause in presenter_priority.pauses(arrived):
                    await asyncio.sleep(pause)
        return message


def _is_allowed(origin: str, host: str) -> bool:
    """As Streamlit's options say, except that other programs on this computer need naming too."""
    ours = {host, urlsplit(public_url().lower()).netloc} - {""}
    if origin.partition("://")[2] in ours or not get_option("server.enableCORS"):
        return True
    own = get_option("browser.serverAddress")
    named = list(get_option("server.corsAllowedOrigins"))
    if not is_loopback(host_name(own)):
        named.append(own)
    return host_name(origin) in {host_name(each.strip()) for each in named} - {""}


def _make_room() -> int:
    """Raises the limit on open files, which is 256 on macOS. Returns how many visitors fit."""
    room = memory.bound(0.1, _MOST_VISITORS * _VISITOR_BYTES) // _VISITOR_BYTES
    if sys.platform == "win32":  # which has no such limit
        return room
    import resource

    wanted = 10_240  # the most that macOS grants
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        soft = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard))
    return room if soft < 0 else min(room, (soft - _OWN_FILES) // _VISITOR_FILES)


@lru_cache(maxsize=64)
def _warn_once(message: str) -> None:
    """A refused page tries again every few seconds."""
    _log.warning(message)
