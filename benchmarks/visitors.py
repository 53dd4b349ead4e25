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


class Visitor:
    def __init__(self, socket: ClientConnection) -> None:
        self.socket, self.reply = socket, b""
        self._outbox, self._serial, self._state = "", 0, dict[str, Any]()

    async def send(self, ask: dict[str, Any] | None = None) -> None:
        """With no ask, it opens the app."""
        request = BackMsg()
        request.rerun_script.SetInParent()
        if ask is not None:
            self._serial += 1
            message = self._state | {"asks": [[self._serial, ask]]}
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
                    answer = json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])
                    if answer["serial"] == self._serial:
                        self.reply, self._state = packed, answer["state"]
                        return

    async def timed(self, ask: dict[str, Any] | None, shows: str = "Explorer") -> float:
        """The seconds until the reply; infinite if it lacks that kind of panel, or refuses."""
        started = time.perf_counter()
        await self.send(ask)
        await self.receive()
        is_drawn = f'"type": "{shows}"'.encode() in self.reply
        is_refused = b'"style": "refusal"' in self.reply
        return time.perf_counter() - started if is_drawn and not is_refused else math.inf


@asynccontextmanager
async def visiting(url: str, count: int, as_owner: bool = False) -> AsyncIterator[list[Visitor]]:
    """Each has the opening screen already."""
    address = f"{url.replace('http', 'ws', 1)}/_stcore/stream"
    origin = urljoin(url, "/").rstrip("/")
    headers = {"Origin": origin} | ({"Cookie": f"{KEY_COOKIE}={KEY}"} if as_owner else _PROXIED)
    async with AsyncExitStack() as stack:
        visitors = []
        for _ in range(count):
            opening = connect(
                address, additional_headers=headers, max_size=None, proxy=None, compression=None
            )
            visitors.append(Visitor(await stack.enter_async_context(opening)))
            await visitors[-1].timed(None)
        yield visitors
