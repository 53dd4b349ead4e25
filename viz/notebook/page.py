"""Panels as one output of a notebook.

An output cannot count on a kernel, a network or another cell, so it is a whole page in a frame.
That is affordable because web/plot draws in Plotly's place.
"""

import html
import zlib
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path

from headscope.model.errors import InputError
from headscope.model.files import write_whole
from headscope.viz.notebook.remarks import Remarks
from headscope.viz.pages.content import Content
from headscope.viz.text import Strings, strings
from headscope.viz.web.document import self_contained
from headscope.viz.web.packing import pack, setting

_FRAME = "display:block;width:100%;border:0"
_EXPLORERS_SECTIONS = "changed explorer glossary help kind map note page stage".split()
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


def page_of(
    content: Content, remarks: Remarks, title: str, style: str, height: int, say: Strings
) -> Page:
    """`style` is the classes of its body."""
    styles = ["hosts/notebook/notebook.css"]
    if _has_formulas(content):  # the font is larger than all the rest
        styles.append("fonts/math.css")
    script = "explorer" if _is_explorer(content) else "picture"
    body = {"reworded": say.reworded, "content": content}
    text = self_contained(
        title,
        say.language,
        entry=f"hosts/notebook/{script}.js",
        styles=tuple(styles),
        blocks=_blocks(body, remarks, say.language, _is_explorer(content)),
        body_class=style,
    )
    return Page(title, text, say("notebook.untrusted"), height)


def image_page_of(body: object, remarks: Remarks, title: str, height: int, say: Strings) -> Page:
    """It has a script of its own, so that no other output carries that."""
    text = self_contained(
        title,
        say.language,
        entry="hosts/notebook/image.js",
        styles=("hosts/notebook/notebook.css", "hosts/notebook/image.css"),
        blocks=_blocks(body, remarks, say.language, is_explorer=True),
    )
    return Page(title, text, say("notebook.untrusted"), height)


def _blocks(body: object, remarks: Remarks, language: str, is_explorer: bool) -> dict[str, bytes]:
    packed = pack({"body": body, **vars(remarks)})
    # The high bytes of weights are mostly zero, and the low ones noise.
    zipper = zlib.compressobj(1, wbits=_GZIP)
    numbers = zipper.compress(packed[::2]) + zipper.compress(packed[1::2]) + zipper.flush()
    return {"numbers": numbers, "setting": _setting(language, is_explorer)}


def _has_formulas(content: Content) -> bool:
    if drawing := content.get("drawing"):
        return bool(drawing["formulas"])
    return not _is_explorer(content)


def _is_explorer(content: Content) -> bool:
    return bool(content["picture"]["page"] == "attention")


@cache
def _setting(language: str, is_explorer: bool) -> bytes:
    """A notebook may hold dozens of explorers, so each takes only the words that it uses."""
    own = setting(language)
    if is_explorer:
        own["table"] = {name: strings(language).table[name] for name in _EXPLORERS_SECTIONS}
    return zlib.compress(pack(own), wbits=_GZIP)
