"""The scripts and style sheets that the browser needs, whether served or put into an export.

Scripts import one another as `#web/...`, which each host's import map points at its own copies.
"""

import gzip
import hashlib
import re
from functools import cache
from importlib.resources import files
from pathlib import Path

import plotly

FOLDER = Path(__file__).parent
FONT = "fonts/math.woff2"
STYLES = (  # later ones override
    *(
        f"panels/{name}.css"
        for name in ("panels", "formulas", "controls", "tables", "phone", "presenter")
    ),
    "explorer/explorer.css",
    "explorer/phone.css",
    "panels/lecture.css",
)


def read(name: str) -> bytes:
    return (FOLDER / name).read_bytes()


def scripts(suffix: str = ".js") -> list[str]:
    return sorted(file.relative_to(FOLDER).as_posix() for file in FOLDER.rglob(f"*{suffix}"))


@cache
def imported_by(entry: str) -> tuple[str, ...]:
    """That module, and all that it needs."""
    direct = re.findall(r'^(?:import .*|\}) from "#web/(.+)";$', read(entry).decode(), re.MULTILINE)
    return tuple(sorted({entry, *(name for each in direct for name in imported_by(each))}))


@cache
def plotly_script(compressed: bool) -> bytes:
    # Private to plotly: see tests/test_private_calls.py.
    script = (files("plotly") / "package_data" / "plotly.min.js").read_bytes()
    return gzip.compress(script, compresslevel=5, mtime=0) if compressed else script


def version() -> str:
    """Changes whenever a file does, so that no browser uses an old one."""
    names = [*scripts(), *scripts(".css"), FONT]
    everything = b"".join([plotly.__version__.encode(), *map(read, names)])
    return hashlib.sha256(everything).hexdigest()[:12]
