"""What the web server adds to Streamlit: our scripts, the presenter's link and a health check."""

from importlib.resources import files

from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route

from headscope.viz.shell.audience import KEY_COOKIE, base_path
from headscope.viz.shell.presenter_key import is_key
from headscope.viz.shell.served import IMAGES, SERVED
from headscope.viz.text import strings
from headscope.viz.web import assets, bundle

_ENTRY, _STYLES = "hosts/app/main.js", "hosts/app/streamlit.css"
_KEY_KEPT = 180 * 24 * 3600  # seconds: a term


def routes() -> list[BaseRoute]:
    base, folder = base_path(), f"assets/{assets.version()}"
    page = _page(f"./{folder}")
    return [
        Route(f"{base}/", lambda _: HTMLResponse(page, headers={"Cache-Control": "no-cache"})),
        Route("/healthy", lambda _: PlainTextResponse("ok")),  # whatever the base path
        Route(f"{base}/presenter/{{key}}", _presenter),
        Route(f"{base}/{folder}/plotly.min.js", _plotly),
        Route(f"{base}/{IMAGES}/{{name}}", _image),
        _file(f"{base}/{folder}/app.js", _script(), "text/javascript"),
        _file(f"{base}/{folder}/app.css", bundle.style_sheet(_STYLES), "text/css"),
    ]


def _page(folder: str) -> str:
    """Streamlit's, with our files at its head: an import map has to come before any module."""
    ours = [
        f'<script type="importmap">{{"imports": {{"#web/{_ENTRY}": "{folder}/app.js"}}}}</script>',
        f'<link rel="stylesheet" href="{folder}/app.css">',
        f'<script defer src="{folder}/plotly.min.js"></script>',
        f'<link rel="modulepreload" href="{folder}/app.js">',
    ]
    # Private to Streamlit: see tests/test_private_calls.py.
    theirs = (files("streamlit") / "static" / "index.html").read_text(encoding="utf-8")
    return theirs.replace("<script", "".join([*ours, "<script"]), 1)


def _script() -> str:
    """One file, since each request is slow while the server is still importing torch."""
    return f'{bundle.script(_ENTRY)}\nexport const {{ outbox, stage }} = $modules["{_ENTRY}"];'


def _file(path: str, text: str, media_type: str) -> Route:
    headers = {"Cache-Control": "max-age=31536000, immutable"}
    return Route(path, lambda _: Response(text, 200, headers, media_type))


def _plotly(request: Request) -> Response:
    """Compressed once, since doing so for each visitor would cost more than their sentence."""
    compressed = "gzip" in request.headers.get("accept-encoding", "")
    headers = {"Cache-Control": "max-age=31536000, immutable", "Vary": "Accept-Encoding"}
    headers |= {"Content-Encoding": "gzip"} if compressed else {}
    return Response(assets.plotly_script(compressed), 200, headers, "text/javascript")


def _image(request: Request) -> Response:
    """Opened by itself, an SVG could otherwise run a script as this site."""
    headers = {
        "Cache-Control": "max-age=31536000, immutable",
        "Content-Security-Policy": "sandbox; default-src 'none'; img-src data:; "
        "style-src 'unsafe-inline'",
        "X-Content-Type-Options": "nosniff",
    }
    for image in SERVED.images:
        if image.name == request.path_params["name"]:
            return Response(image.data, 200, headers, image.mime)
    return Response(status_code=404)


def _presenter(request: Request) -> Response:
    """Moves the key from the address, which a projector would show, to a cookie."""
    if not is_key(key := request.path_params["key"]):
        lines = (strings(language)("note.wrong_key") for language in ("en", "ko"))
        return PlainTextResponse("\n".join(lines), 403)
    response = RedirectResponse("../", 303, {"Cache-Control": "no-store"})
    response.set_cookie(KEY_COOKIE, key, _KEY_KEPT, path=base_path() or "/", httponly=True)
    return response
