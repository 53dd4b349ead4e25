"""Visitors as WebSocket clients on loopback, which send what the page would send."""

import asyncio
import json
import math
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any
from urllib.parse import urljoin

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.harness import KEY
from headscope.viz.shell.audience import KEY_COOKIE

_PROXIED = {"X-Forwarded-For": "127.0.0.1"}
_PATIENCE = 120  # seconds, after which a run gives up by itself
# What a reply holds if it shows each thing. An older checkout's holds panels instead of data.
_SIGNS = {
    "attention": (b'"picture": {"page": "attention"', b'"type": "Explorer"'),
    "table": (b'"type": "Table"',),
    "step": (b'"step": {', b'"type": "Presenter"'),
}
COMPLETE = {"command": "complete"}  # asks for the table's importance


class Visitor:
    def __init__(self, socket: ClientConnection, link: str = "") -> None:
        self.socket, self.reply, self._link = socket, b"", link
        self._outbox, self._serial, self._state = "", 0, dict[str, Any]()
        self._screen: dict[str, Any] = {}
        self._tables: set[str] = set()  # the languages whose words the page has been sent

    async def send(self, ask: dict[str, Any] | None = None) -> None:
        """With no ask, it opens the app."""
        request = BackMsg()
        request.rerun_script.query_string = self._link
        if ask is not None:
            if "text" in ask:
                ask = ask | self._open_head()
            self._serial += 1
            message = self._state | {"asks": [[self._serial, ask]], "tables": [*self._tables]}
            value = json.dumps({"message": message})
            request.rerun_script.widget_states.widgets.add(id=self._outbox, json_value=value)
        await self.socket.send(request.SerializeToString())

    async def receive(self) -> None:
        """Until the reply to the last ask."""
        async with asyncio.timeout(_PATIENCE):
            while True:
                message = ForwardMsg.FromString(await self.socket.recv(decode=False))
                component = message.delta.new_element.bidi_component
                if component.component_name == "outbox":
                    self._outbox = component.id
                elif packed := component.bytes:
                    answer, _ = _unpacked(packed)
                    if answer["serial"] == self._serial:
                        self.reply, self._state = packed, answer["state"]
                        self._screen = answer["screen"] or {}
                        if self._screen.get("setting"):
                            self._tables.add(self._screen["language"])
                        return

    async def timed(self, ask: dict[str, Any] | None, shows: str = "attention") -> float:
        """The seconds until the reply; infinite if it does not show that, or refuses."""
        started = time.perf_counter()
        await self.send(ask)
        await self.receive()
        is_drawn = any(sign in self.reply for sign in _SIGNS[shows])
        is_refused = b'"style": "refusal"' in self.reply
        return time.perf_counter() - started if is_drawn and not is_refused else math.inf

    @property
    def asks_for_importance(self) -> bool:
        """Whether the page would now do so with no click."""
        return f'"asks": {json.dumps(COMPLETE)}'.encode() in self.reply

    def _open_head(self) -> dict[str, Any]:
        """A typed sentence keeps it, as in typing.js. A page that gets panels did not send it."""
        content = self._screen.get("body", {}).get("content")
        if not content:
            return {}
        view = self._screen["view"]
        if view["layer"] and view["head"] != "best":
            return {"layer": view["layer"], "head": view["head"]}
        start, end = content["$bytes"]
        shown, _ = _unpacked(_unpacked(self.reply)[1][start:end])
        best = shown["trace"]["best"][shown["view"]["kind"]]
        layer = view["layer"] or best["layer"]
        return {"layer": layer, "head": best["heads"][layer - 1]}


def _unpacked(packed: bytes) -> tuple[dict[str, Any], bytes]:
    """The JSON, and the bytes that it refers to: see viz/web/packing.py."""
    end = 4 + int.from_bytes(packed[:4], "little")
    return json.loads(packed[4:end]), packed[end:]


@asynccontextmanager
async def visiting(
    url: str, count: int, as_owner: bool = False, link: str = ""
) -> AsyncIterator[list[Visitor]]:
    """Each has the opening screen already, or that of the `link`, a query string."""
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    origin = urljoin(url, "/").rstrip("/")
    headers = {"Origin": origin} | ({"Cookie": f"{KEY_COOKIE}={KEY}"} if as_owner else _PROXIED)
    async with AsyncExitStack() as stack:
        visitors = []
        for _ in range(count):
            opening = connect(
                address,
                additional_headers=headers,
                max_size=None,
                proxy=None,
                compression=None,
                open_timeout=_PATIENCE,
            )
            visitors.append(Visitor(await stack.enter_async_context(opening), link))
            await visitors[-1].timed(None)
        yield visitors
