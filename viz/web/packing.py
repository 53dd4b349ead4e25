"""Panels, and whatever goes with them, as one block of bytes. packing.js reads it.

Layout: a 32-bit little-endian length, that many bytes of JSON, then the bytes that it refers to.
"""

import json
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from headscope.viz.figures import palette
from headscope.viz.panels import Formula
from headscope.viz.text import strings
from headscope.viz.text.formulas import math_tree
from headscope.viz.view import rules


def pack(document: object) -> bytes:
    blocks: list[bytes] = []

    def plain(value: Any) -> Any:
        match value:
            case Figure():
                return value.to_dict()
            case np.ndarray() | np.generic():
                return value.tolist()
            case range():
                return list(value)
            case Formula(latex):
                return {"type": "Formula", "tree": math_tree(latex)}
            case bytes():
                start = sum(map(len, blocks))
                blocks.append(value)
                return {"$bytes": [start, start + len(value)]}
        return {"type": type(value).__name__, **vars(value)}

    text = json.dumps(document, default=plain, allow_nan=False, ensure_ascii=False)
    encoded = text.encode(errors="replace")
    return b"".join([len(encoded).to_bytes(4, "little"), encoded, *blocks])


def setting(language: str) -> dict[str, object]:
    """`Setting` in renderer.js: the words, colours and rules that are the same on every page."""
    colours = palette.EVERY | {"weights": palette.WEIGHTS}
    table = strings(language).table
    return {"language": language, "table": table, "palette": colours, "rules": rules()}
