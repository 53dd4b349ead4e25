"""The scripts and style sheets that the browser needs, whether served or put into an export.

Scripts import one another as `#web/...`, and bundle.py joins them for each host.
"""

import gzip
import hashlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import plotly

FOLDER = Path(__file__).parent
FONT = "fonts/math.woff2"


def read(name: str) -> bytes:
    return (FOLDER / name).read_bytes()


def scripts(suffix: str = ".js") -> list[str]:
    return sorted(file.relative_to(FOLDER).as_posix() for file in FOLDER.rglob(f"*{suffix}"))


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
