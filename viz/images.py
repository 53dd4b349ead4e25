"""A lecture's images. They are never decoded here: only a browser draws them."""

import base64
import hashlib
import io
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from unicodedata import normalize

from headscope.model.errors import InputError

MOST_IMAGE_BYTES = 10_000_000  # all of a lecture's together
MOST_PIXELS = 50_000_000
EMBEDDED = re.compile(r"data:image/[a-z+]+;base64,([A-Za-z0-9+/=]*+)")
_KINDS = {"PNG": "png", "JPEG": "jpeg", "MPO": "jpeg", "GIF": "gif", "WEBP": "webp"}

Finder = Callable[[str], bytes | None]  # an image's bytes, by the name that a step gives


@dataclass(frozen=True)
class Image:
    name: str  # from its content, so that no two lectures' images share one
    mime: str
    data: bytes = field(repr=False, compare=False)

    @classmethod
    def of(cls, data: bytes, named: str, step: int) -> Self:
        if not (kind := _kind(data)):
            raise InputError("not_an_image", step=step, name=named, limit=MOST_PIXELS // 10**6)
        name = f"{hashlib.sha256(data).hexdigest()[:16]}.{kind.removesuffix('+xml')}"
        return cls(name, f"image/{kind}", data)

    def embedded(self) -> str:
        return f"data:{self.mime};base64,{base64.b64encode(self.data).decode()}"


def unembedded(address: object) -> bytes:
    """Empty, which is no image, unless it is a `data:` address."""
    if isinstance(address, str) and (found := EMBEDDED.fullmatch("".join(address.split()))):
        return from_base64(found[1])
    return b""


def from_base64(text: str) -> bytes:
    """Empty if it is damaged, so that it is refused as an empty image or lecture would be."""
    try:
        return base64.b64decode(text)
    except ValueError:
        return b""


def beside(lecture: Path, on_read: Callable[[Path], object] = lambda _: None) -> Finder:
    """A lecture may come from anyone and be served to anyone, so it reads only its own folder."""
    folder = lecture.parent.resolve()

    def find(name: str) -> bytes | None:
        # macOS writes Hangul in pieces, and other systems whole.
        for spelling in (name, normalize("NFC", name), normalize("NFD", name)):
            with suppress(OSError, ValueError, RuntimeError):
                path = (folder / spelling.replace("\\", "/")).resolve()
                if path.is_relative_to(folder) and path.is_file():
                    on_read(path)
                    with path.open("rb") as file:
                        return file.read(MOST_IMAGE_BYTES + 1)
        return None

    return find


def _kind(data: bytes) -> str | None:
    """images.js converts whatever this would refuse."""
    from PIL import Image as Pillow

    start = re.sub(rb"<!--.*?-->", b"", data[:10_000], flags=re.DOTALL)
    if re.match(rb"(\xef\xbb\xbf)?\s*(<[?!][^<]*)*+<svg[\s>]", start):
        return "svg+xml"
    with suppress(OSError, ValueError, Pillow.DecompressionBombError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        header = Pillow.open(io.BytesIO(data), formats=["PNG", "JPEG", "GIF", "WEBP"])
        return _KINDS[f"{header.format}"] if header.width * header.height <= MOST_PIXELS else None
    return None
