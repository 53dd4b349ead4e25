"""What the web server adds to Streamlit: the explorer's scripts, and a check on origins."""

import gzip
from functools import cache
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import streamlit as st
from starlette.datastructures import Headers
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

_EXPLORER = Path(__file__).with_name("explorer")
# Named here because Windows can map .js to text/plain, which browsers refuse for modules.
_MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css"}


def asset_routes() -> list[Route]:
    prefix = "/".join(["", *filter(None, [st.get_option("server.baseUrlPath").strip("/")])])
    return [
        Route(f"{prefix}/explorer/plotly.min.js", _plotly),
        Route(f"{prefix}/explorer/{{name}}", _explorer_file),
    ]


class SameOriginOnly:
    """Refuses a WebSocket from another site before Streamlit sees it.

    Streamlit would refuse it too, but only after asking an outside service for our address.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            origin = headers.get("origin")
            if origin is not None and urlsplit(origin).netloc != headers.get("host"):
                return await WebSocketClose(code=1008)(scope, receive, send)
        return await self._app(scope, receive, send)


@cache
def _plotly_script(compressed: bool) -> bytes:
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return gzip.compress(script, compresslevel=5) if compressed else script


def _plotly(request: Request) -> Response:
    compressed = "gzip" in request.headers.get("accept-encoding", "")
    headers = {"Cache-Control": "max-age=86400", "Vary": "Accept-Encoding"}
    if compressed:
        headers["Content-Encoding"] = "gzip"
    return Response(_plotly_script(compressed), headers=headers, media_type=_MEDIA_TYPES[".js"])


def _explorer_file(request: Request) -> Response:
    for file in _EXPLORER.iterdir():
        if file.name == request.path_params["name"] and file.suffix in _MEDIA_TYPES:
            headers = {"Cache-Control": "no-cache"}
            return FileResponse(file, headers=headers, media_type=_MEDIA_TYPES[file.suffix])
    return Response(status_code=404)
