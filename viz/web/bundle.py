"""Joins a module with all that it imports into one script, and a style sheet likewise.

It reads statements as Biome formats them: each import and export begins a line. Each module becomes
a block, so its names stay its own. A form that it cannot translate raises ValueError.
"""

import base64
import posixpath
import re
from dataclasses import dataclass
from functools import cache

from headscope.viz.web import assets

_JSDOC = re.compile(r"^ */\*\*.*?\*/ *", re.MULTILINE | re.DOTALL)
_FROM = re.compile(
    r"^(?P<keyword>import|export) (?:\{(?P<names>[^}]*)\}|\* as (?P<whole>[\w$]+))"
    r' from "#web/(?P<module>[^"]+)";',
    re.MULTILINE,
)
_EXPORT_LIST = re.compile(r"^export \{([^}]*)\};", re.MULTILINE)
_DECLARATION = re.compile(  # of one name, or of several as in `const [a, b] =`
    r"^export (?=(?:const|class|(?:async )?function\*?) ([\w$]+|[\[{][\w$,\s]+[\]}]))",
    re.MULTILINE,
)
_UNSUPPORTED = re.compile(r"^(?:import|export|var)\b.*", re.MULTILINE)

_CSS_COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)
_CSS_IMPORT = re.compile(r'@import url\("(?P<path>[^"]+)"\)\s*(?P<media>[^;]*);')
_CSS_FONT = re.compile(r'url\("(?P<path>[^"]+\.woff2)"\)')


@dataclass(frozen=True)
class _Module:
    imports: tuple[str, ...]
    block: str


def modules(entry: str) -> list[str]:
    """That module and all that it needs, in the order in which a browser runs them."""
    ordered: list[str] = []

    def visit(name: str, importers: tuple[str, ...]) -> None:
        if name in importers:
            raise ValueError(f"modules import each other: {' > '.join([*importers, name])}")
        if name not in ordered:
            for imported in _translated(name).imports:
                visit(imported, (*importers, name))
            ordered.append(name)

    visit(entry, ())
    return ordered


def script(entry: str) -> str:
    """To be run as a module, since it may await at its top level."""
    blocks = [_translated(name).block for name in modules(entry)]
    return "\n".join(["const $modules = {};", *blocks])


def style_sheet(name: str) -> str:
    """With each `@import` and each font written in place."""

    def beside(path: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(name), path))

    def font(found: re.Match[str]) -> str:
        data = base64.b64encode(assets.read(beside(found["path"]))).decode()
        return f'url("data:font/woff2;base64,{data}")'

    def imported(found: re.Match[str]) -> str:
        rules = style_sheet(beside(found["path"]))
        return f"@media {found['media']} {{{rules}}}" if found["media"] else rules

    source = _CSS_COMMENT.sub("", assets.read(name).decode())
    return _CSS_IMPORT.sub(imported, _CSS_FONT.sub(font, source))


@cache
def _translated(name: str) -> _Module:
    source = _JSDOC.sub("", assets.read(name).decode())
    imports: list[str] = []
    constants: list[str] = []
    declared = re.findall(r"[\w$]+", " ".join(_DECLARATION.findall(source)))
    exports = {each: each for each in declared}
    for found in _FROM.finditer(source):
        imports.append(found["module"])
        other = f'$modules["{found["module"]}"]'
        if found["whole"]:
            values = {found["whole"]: other}
        else:
            values = {new: f"{other}.{old}" for new, old in _renamed(found["names"]).items()}
        if found["keyword"] == "export":
            exports |= values
        else:
            constants += [f"const {new} = {value};" for new, value in values.items()]
    for names in _EXPORT_LIST.findall(source):
        exports |= _renamed(names)
    for statement in (_FROM, _EXPORT_LIST, _DECLARATION):
        source = statement.sub("", source)
    if unsupported := _UNSUPPORTED.search(source):
        raise ValueError(f"{name}: cannot bundle `{unsupported[0]}`")
    listed = ", ".join(f"{new}: {value}" for new, value in exports.items())
    lines = ["{", *constants, source.strip(), f'$modules["{name}"] = {{{listed}}};', "}"]
    return _Module(tuple(imports), "\n".join(lines))


def _renamed(names: str) -> dict[str, str]:
    """From "a, b as c", each new name with its old one: {"a": "a", "c": "b"}."""
    entries = [entry.split() for entry in re.sub("//.*", "", names).split(",")]
    return {words[-1]: words[0] for words in entries if words}
