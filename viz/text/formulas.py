"""LaTeX as MathML Core, which browsers typeset with no script of ours.

The converter writes the older, fuller MathML. What browsers lack of it is made up for here and in
panels/formulas.css.
"""

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

# A lecture file may come from anyone, so links and styles are left behind.
_KEPT = {
    *"accent accentunder columnalign data-line-after depth displaystyle form height".split(),
    *"largeop linethickness lspace mathbackground mathcolor mathsize mathvariant maxsize".split(),
    *"minsize movablelimits notation rspace scriptlevel stretchy voffset width".split(),
}
# Environments that the converter does not know, each by the nearest that it does
_ENVIRONMENTS = {
    r"aligned|flalign\*?|align(?:ed)?at\*?": (r"\\begin{align*}", r"\\end{align*}"),
    r"eqnarray\*?": (r"\\begin{array}{rcl}", r"\\end{array}"),
    r"gathered|gather\*?|multline\*?": (r"\\begin{matrix}", r"\\end{matrix}"),
    r"dcases\*?|cases\*": (r"\\begin{cases}", r"\\end{cases}"),
    r"d?rcases": (r"\\left.\\begin{array}{l}", r"\\end{array}\\right\\}"),
    r"subarray|tabular": (r"\\begin{array}", r"\\end{array}"),
    # In a group, its brackets grow with it alone.
    r"([pbBvV]matrix)\*?": (r"{\\begin{\1}", r"\\end{\1}}"),
}
_SPELLINGS = {
    r"(?<=\\\\)\[[\d.]+ ?[a-z]{2}\]": "",  # extra room after a line
    r"(\\begin\{align(?:ed)?at\*?\})\{\d+\}": r"\1",
    r"\\mathrm\{(\w)\}": r"\\mathrm{{\1}}",  # a lone letter would stay italic
    r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}",
    r"\\not\s*=": r"\\neq ",
    r"\\not\s*\\in(?![a-zA-Z])": r"\\notin",
    **{
        rf"\\{word}\s*\{{(?:{names})\}}": spelling
        for names, ends in _ENVIRONMENTS.items()
        for word, spelling in zip(("begin", "end"), ends, strict=True)
    },
}
_DELIMITERS = (
    (r"\[", r"\]"),
    (r"\(", r"\)"),
    ("$$", "$$"),
    ("$", "$"),
    (r"\begin{equation}", r"\end{equation}"),
    (r"\begin{equation*}", r"\end{equation*}"),
)
_THIN, _TIGHT = "0.167em", {"lspace": "0", "rspace": "0"}
_UNSPACED = {*"|‖/.…∞∅⊤∇∂∀∃"}  # to TeX, these are no operators
_ENDS_A_TERM = {*")]}⟩!|‖…∞∅⊤"}
_ACCENTS = {"^": "ˆ\u0302", "~": "˜\u0303"}  # over one letter, and stretching over several


@lru_cache(maxsize=256)
def math_tree(latex: str) -> list[Any]:
    """Each element as [tag, attributes, *children]. Raises ValueError for broken LaTeX."""
    latex = _without_delimiters(latex)
    for spelling in (_respelled(latex), latex):
        with suppress(Exception):  # the converter's errors share no base class
            root = convert_to_element(spelling)
            for element in root.iter():
                element.text = html.unescape(element.text or "")
            for element in root.iter():
                _space(element)
                _restate(element)
            return _tree(root)
    raise ValueError("not valid LaTeX")


def _without_delimiters(latex: str) -> str:
    """A formula is often pasted with them."""
    for opening, closing in _DELIMITERS:
        inner = latex.strip().removeprefix(opening).removesuffix(closing)
        if latex.strip() == opening + inner + closing and closing not in inner:
            return inner
    return latex


def _respelled(latex: str) -> str:
    for pattern, spelling in _SPELLINGS.items():
        latex = re.sub(pattern, spelling, latex)
    if r"\\" in latex and not re.search(r"\\(begin|substack|[a-zA-Z]?matrix|cases)", latex):
        lines = "align*" if "&" in latex else "matrix"
        return f"\\begin{{{lines}}}{latex}\n\\end{{{lines}}}"
    return latex


def _space(row: Element) -> None:
    """As TeX would, for the names of functions, for signs, and for symbols that only look alike."""
    for before, each, after in zip([None, *row], row, [*row[1:], None], strict=False):
        text = each.text or ""
        follows_sign = before is not None and before.tag == "mo" and before.text not in _ENDS_A_TERM
        if each.tag in ("mi", "mo") and re.fullmatch("[A-Za-z]{2,}", text):
            opens = after is not None and after.text in ("(", "[")
            each.tag = "mo"
            each.set("lspace", "0" if follows_sign else _THIN)
            each.set("rspace", "0" if opens else _THIN)
        elif each.tag == "mi" and text in {*":;±×÷·⟶⟵⟹⟺"}:
            each.tag = "mo"
        elif each.tag == "mo" and text in _UNSPACED:
            each.attrib |= _TIGHT
        elif row.tag == each.tag == "mrow" and [child.tag for child in each] == ["mo"]:
            each[0].attrib |= _TIGHT  # a sign in braces
        if text in {*"−+±"} and follows_sign:
            each.set("form", "prefix")
    if row.tag in ("msub", "msup", "msubsup"):
        for sign in (sign for script in row[1:] for sign in script.iter("mo")):
            sign.attrib |= _TIGHT


def _restate(element: Element) -> None:
    variant, last = element.get("mathvariant", "normal"), element[-1] if len(element) else element
    if variant != "normal" and element.tag != "mtext":
        element.text = "".join(_styled(letter, variant) for letter in element.text or "")
        element.set("mathvariant", "normal")
    elif element.tag in ("mover", "munder") and last.text == "―":
        element.set("notation", "top" if element.tag == "mover" else "bottom")
        element.tag = "menclose"
        element.remove(last)
    elif element.tag == "mover" and last.tag == "mo":
        element.set("accent", "true")
        if last.text in _ACCENTS:
            last.text = _ACCENTS[last.text][len([*element[0].iter("mi")]) > 1]
    elif element.tag == "mi" and "Α" <= (element.text or "") <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag == "mtable":
        for row, below in zip(element, element.get("rowlines", "").split(), strict=False):
            row.set("data-line-after", "none" if below == "none" else "row")
        for row in element:
            for cell, right in zip(row, element.get("columnlines", "").split(), strict=False):
                cell.set("data-line-after", "none" if right == "none" else "column")


def _styled(letter: str, variant: str) -> str:
    """Unicode has an alphabet for each style, and a few of its letters under older names."""
    name = re.sub("LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("-ITALIC", " ITALIC").replace("BOLD-", "BOLD ")
    for known in (f"MATHEMATICAL {style}", style.replace("FRAKTUR", "BLACK-LETTER")):
        with suppress(KeyError):
            return unicodedata.lookup(f"{known} {name}")
    return "ℎ" if (letter, variant) == ("h", "italic") else letter


def _tree(element: Element) -> list[Any]:
    attributes = {name: value for name, value in element.items() if name in _KEPT}
    return [element.tag, attributes, *filter(None, [element.text]), *map(_tree, element)]
