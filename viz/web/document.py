"""An HTML page that holds its own scripts, styles and data, for an export or a notebook."""

import base64
import gzip
import html
import json
from collections.abc import Mapping
from functools import cache

from headscope.viz.web import bundle

GENERATOR = '<meta name="generator" content="Headscope">'
# The page may run what it holds, and fetch nothing.
_POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; "
    "img-src data: blob:; font-src data:"
)
OWN_HOST = "connect-src 'self'"  # from which a static site may fetch its files
# Bytes in one element. WebKit takes 8 s to parse a model as a single element, and 0.3 s like this.
_PIECE = 3 * 2**16


def self_contained(
    title: str,
    language: str,
    entry: str,
    styles: tuple[str, ...],
    blocks: Mapping[str, bytes],
    late_blocks: Mapping[str, bytes] | None = None,
    body_class: str = "",
    without_scripts: str = "",
    has_files: bool = False,
) -> str:
    """The module `entry` reads the blocks by name, through base/stored.js.

    It may start before `late_blocks` have arrived, so the first picture does not wait for them.
    `without_scripts` is HTML for it to remove. A page that `has_files` may fetch from its own host.
    """
    policy = f"{_POLICY}; {OWN_HOST}" if has_files else _POLICY
    return f"""<!doctype html>
<html lang="{language}">
<meta charset="utf-8">
{GENERATOR}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<body class="{body_class}"><main></main>
{without_scripts}
{_stored({"code": _code(entry, styles), **blocks})}
<script>{_ordinary_script("hosts/start.js")}</script>
{_stored(late_blocks or {})}
</html>
"""


def pieces(data: bytes, size: int) -> list[bytes]:
    return [data[start : start + size] for start in range(0, len(data), size)]


def _ordinary_script(entry: str) -> str:
    """Not a module, which WebKit would run only once the whole page had arrived."""
    return f'(async () => {{"use strict";\n{bundle.script(entry)}\n}})();'


@cache
def _code(entry: str, styles: tuple[str, ...]) -> bytes:
    code = {"script": _ordinary_script(entry), "sheet": "".join(map(bundle.style_sheet, styles))}
    return gzip.compress(json.dumps(code).encode(), compresslevel=6, mtime=0)


def _stored(blocks: Mapping[str, bytes]) -> str:
    return "\n".join(
        f'<script type="text/plain" data-block="{name}">{base64.b64encode(piece).decode()}</script>'
        for name, data in blocks.items()
        for piece in pieces(data, _PIECE)
    )
