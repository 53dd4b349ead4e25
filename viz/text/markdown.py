"""Markdown as a tree of elements, so that no text is ever parsed as HTML and nothing is fetched."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from headscope.viz.text.formulas import math_tree
from headscope.viz.text.pasted import pasted_plugin

_DEEPEST, _MOST_GROUPS = 20, 250  # so that no tree is too deep to be sent
_PARSER = (
    MarkdownIt("commonmark", {"html": False})
    .enable("table")
    .use(  # "$5 or $6" is no formula
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,
        allow_digits=False,
        double_inline=True,
    )
    .use(pasted_plugin)
)


@lru_cache(maxsize=512)
def markdown_tree(text: str) -> list[Any]:
    """In the form of `math_tree`."""
    path: list[list[Any]] = [["div", {"class": "hs-marked"}]]
    blocks = _PARSER.parse(text)
    for token in (each for block in blocks for each in block.children or [block]):
        if token.nesting < 0:
            path.pop()
        elif token.nesting == 0:
            path[-1].append(_leaf(token))
        elif len(path) > _DEEPEST:
            path.append(path[-1])
        else:
            path[-1].append(_link(token, "href") if token.tag == "a" else _opened(token))
            path.append(path[-1][-1])
    return path[0]


def _opened(token: Token) -> list[Any]:
    """A step's title is the page's own heading. The parser's attributes hold none of the text."""
    tag = "h3" if token.type == "heading_open" else token.tag
    return [tag, {name: f"{value}" for name, value in token.attrs.items()}]


def _leaf(token: Token) -> list[Any] | str:
    match token.type:
        case "softbreak" | "hardbreak" | "hr":
            return [token.tag, {}]
        case "code_inline":
            return ["code", {}, token.content]
        case "code_block" | "fence":
            return ["pre", {}, token.content]
        case "math_inline" | "math_inline_double" | "math_block":
            return _formula(token.content, is_inline=token.type == "math_inline")
        case "image":
            return [*_link(token, "src"), token.content or token.attrs["src"]]
    return token.content


def _formula(latex: str, is_inline: bool) -> list[Any]:
    """One that cannot be typeset is shown as it was typed."""
    with suppress(ValueError):
        if latex.count("{") <= _MOST_GROUPS:
            tag, attributes, *children = math_tree(latex)
            typeset = [tag, attributes | {"displaystyle": f"{not is_inline}".lower()}, *children]
            return ["span" if is_inline else "div", {"class": "hs-formula"}, typeset]
    return ["code", {}, latex]


def _link(token: Token, attribute: str) -> list[Any]:
    address = f"{token.attrs[attribute]}"
    if not re.match("https?://|mailto:", address, re.IGNORECASE):
        return ["span", {}]
    return ["a", {"href": address, "target": "_blank", "rel": "noopener noreferrer"}]
