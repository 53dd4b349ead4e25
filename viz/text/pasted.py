"""A plugin for markdown-it that reads notes as chat assistants and LaTeX editors write them."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, emphasis

_CLOSING = {"$$": "$$", "\\[": "\\]"}
_PARENTHESES = re.compile(r"\\\((.+?)\\\)", re.DOTALL)
_BRACKETS = re.compile(r"\\\[(.+?)\\\]", re.DOTALL)
_SPACED_DOLLARS = re.compile(r"(?<!\d)\$( [^$\n]+ )\$(?! ?\d)")
# It tells a formula from prices, as in "5 $ or 6 $", and from escaped brackets, as in \[MASK\].
_LOOKS_LIKE_MATHS = re.compile(r"[\\_^=<>+]|^\s+[A-Za-z]\s+$|[A-Za-z]\(")
_CJK = re.compile("[\u1100-\u11ff\u3040-\u9fff\uac00-\ud7a3]")


def pasted_plugin(parser: MarkdownIt) -> None:
    parser.block.ruler.before("fence", "displayed", _displayed, {"alt": ["paragraph"]})
    parser.inline.ruler.before("escape", "delimited", _delimited)
    parser.inline.ruler.at("emphasis", _emphasis)


def _displayed(state: StateBlock, first: int, end: int, silent: bool) -> bool:
    """A formula between delimiters on lines of their own, where "=" or "- x" is no Markdown."""

    def line(number: int) -> str:
        return state.src[state.bMarks[number] : state.eMarks[number]].strip()

    closing = _CLOSING.get(line(first))
    last = next((at for at in range(first + 1, end) if line(at) == closing), None)
    if last is None or state.sCount[first] - state.blkIndent >= 4:  # that would be code
        return False
    if not silent:
        state.push("math_block", "math", 0).content = "\n".join(map(line, range(first + 1, last)))
        state.line = last + 1
    return True


def _delimited(state: StateInline, silent: bool) -> bool:
    for pattern in (_PARENTHESES, _BRACKETS, _SPACED_DOLLARS):
        found = pattern.match(state.src, state.pos, state.posMax)
        if found and (pattern is _PARENTHESES or _LOOKS_LIKE_MATHS.search(found[1])):
            if not silent:
                kind = "math_inline_double" if pattern is _BRACKETS else "math_inline"
                state.push(kind, "math", 0).content = found[1].strip()
            state.pos = found.end()
            return True
    return False


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space after **(bold)**, but a Korean particle follows without one."""
    start = state.pos
    if not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    if state.src[start] == "*" and before.strip() and after.strip():
        for delimiter in state.delimiters[start - state.pos :]:
            delimiter.open |= bool(_CJK.match(before))
            delimiter.close |= bool(_CJK.match(after))
    return True
