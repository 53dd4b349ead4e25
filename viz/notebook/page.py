"""Panels as one output of a notebook.

An output cannot count on a kernel, a network or another cell, so it is a whole page in a frame.
That is affordable because web/plot draws in Plotly's place.
"""

import base64
import html
import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path

from headscope.model.errors import InputError
from headscope.model.files import write_whole
from headscope.viz.panels import Drawn, Formula, Group, Panel
from headscope.viz.text import Strings
from headscope.viz.web import assets
from headscope.viz.web.packing import pack, setting

_ENTRY = "hosts/notebook/main.js"
# The page may run what it holds, and fetch nothing.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:"
)
_FRAME = "display:block;width:100%;border:0"
_APPS_BREAK, _OUR_BREAK = 950, 700  # pixels, below which panels stack
_GZIP = 31  # for zlib's `wbits`


@dataclass(frozen=True)
class Page:
    """It shows itself as the last line of a cell, or through IPython's `display`."""

    title: str
    html: str = field(repr=False)
    _without_scripts: str = field(repr=False)
    _height: int = field(repr=False)  # pixels

    def _repr_html_(self) -> str:
        """A notebook that is not trusted drops the frame, and keeps the words within it."""
        page = self.html.replace("&", "&amp;").replace('"', "&quot;")
        look = f'title="{html.escape(self.title)}" style="{_FRAME}" height="{self._height}"'
        words = html.escape(self._without_scripts)
        return f'<div class="headscope"><iframe {look} srcdoc="{page}">{words}</iframe></div>'

    def save(self, path: str | PathLike[str]) -> None:
        """As an HTML file that needs no network and no Python."""
        file = Path(path).expanduser()
        if file.suffix.lower() not in (".html", ".htm"):
            raise InputError(
                f"save writes HTML, so name it {file.stem}.html; "
                "for an image, point at the picture and click PNG or SVG"
            )
        write_whole(file, self.html.encode(errors="replace"))


def page_of(panels: Sequence[Panel], title: str, style: str, height: int, say: Strings) -> Page:
    """`style` is the classes of its body."""
    packed = pack({**setting(say), "above": [], "panels": panels})
    # The high bytes of weights are mostly zero, and the low ones noise.
    zipper = zlib.compressobj(1, wbits=_GZIP)
    numbers = zipper.compress(packed[::2]) + zipper.compress(packed[1::2]) + zipper.flush()
    text = f"""<!doctype html>
<html lang="{say.language}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<body class="{style}"><main></main>
<script type="text/plain" id="code">{_code(any(map(_has_formulas, panels)))}</script>
<script type="text/plain" id="numbers">{_base64(numbers)}</script>
<script>{assets.read("hosts/notebook/start.js").decode()}</script>
</html>
"""
    return Page(title, text, say("notebook.untrusted"), height)


def _has_formulas(panel: Panel) -> bool:
    if isinstance(panel, Group):
        return any(map(_has_formulas, panel.children))
    return isinstance(panel, Formula | Drawn)


@cache
def _code(with_font: bool) -> str:
    sheet = "".join(
        assets.read(name).decode() for name in (*assets.STYLES, "hosts/notebook/notebook.css")
    )
    for above in (0, 1):
        sheet = sheet.replace(f"-width: {_APPS_BREAK + above}px", f"-width: {_OUR_BREAK + above}px")
    font = _base64(assets.read(assets.FONT)) if with_font else ""
    modules = {
        f"#web/{name}": _bare(assets.read(name).decode()) for name in assets.imported_by(_ENTRY)
    }
    sheet = _bare(sheet).replace(f"../{assets.FONT}", f"data:font/woff2;base64,{font}")
    code = {"entry": f"#web/{_ENTRY}", "modules": modules, "sheet": sheet}
    return _base64(zlib.compress(json.dumps(code).encode(), wbits=_GZIP))


def _bare(source: str) -> str:
    """Less the comments that begin a line."""
    return re.sub(r"^ */\*\*.*?\*/", "", source, flags=re.MULTILINE | re.DOTALL)


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()
