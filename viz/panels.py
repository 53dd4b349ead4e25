"""What a page is made of. Panels are plain data, and web/panels draws each kind of them.

A control carries the changes that it asks for: fields of the View, or a `command`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, dataclass_transform

from plotly.graph_objects import Figure

Changes = Mapping[str, Any]
Words = str | list[Any]  # plain text, or a tree from `markdown_tree`
TextStyle = Literal[
    "caption", "translation", "about", "note", "refusal", "heading", "title", "prose", "label",
    "brand", "reading",
]  # fmt: skip
GroupStyle = Literal[
    "result", "marker", "controls", "choice", "formulas", "columns", "column", "aside", "grid",
    "chips", "list", "row", "slide", "bar", "model", "noted", "outputs", "words", "boxes",
    "options",
]  # fmt: skip


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Panel:
    def __init_subclass__(cls) -> None:
        dataclass(cls, frozen=True)


class Text(Panel):
    style: TextStyle
    text: Words


class Formula(Panel):
    latex: str


class Image(Panel):
    name: str
    address: str  # empty: it is in the browser's own image store
    label: str


class Thumbnail(Panel):
    """A step in small, which is also a button. A picture is asked for once it is in sight."""

    label: str
    changes: Changes
    hint: str
    address: str = ""  # of the picture
    children: Sequence[Panel] = ()  # if there is none


class Chart(Panel):
    figure: Figure
    source: str  # the caption of a saved picture: model, layer and head


class Table(Panel):
    columns: Sequence[tuple[str, str]]  # each one's heading and explanation
    rows: Sequence[Sequence[tuple[str, float | None]]]  # each cell's text, and what it sorts by
    opens: Sequence[Changes]  # for each row
    sorted_by: int
    asks: Changes | None = None  # asked for as soon as the table is drawn
    of_words: bool = False  # and not of numbers


class Map(Panel):
    config: Mapping[str, Any]
    kinds: Sequence[str]
    dimmed: Sequence[str] = ()  # blocks


class Button(Panel):
    label: str
    changes: Changes | None  # None: it can do nothing at the moment
    pressed: bool | None = None  # None: it is not a switch
    hint: str = ""  # its name, where the label is only a sign
    about: str = ""  # fainter words after the label
    once: bool = False  # a double click counts as one
    closes: bool = False  # the popover that it is in
    turns: int = 0  # 1 or -1: the clicker's key that presses it, in a step that reveals
    meaning: str = ""  # shown on pointing at it


class Menu(Panel):
    label: str
    options: Sequence[Button]
    meaning: str = ""


class Entry(Panel):
    label: str
    name: str
    value: str | None  # None: whatever is typed stays
    also: Changes = field(default_factory=dict)
    lines: int = 1
    hint: str = ""  # shown while it is empty, in place of the label
    most: int | None = None  # characters


class Form(Panel):
    """Entries that are asked for together, by Enter or by its button."""

    entries: Sequence[Entry]
    label: str
    also: Changes = field(default_factory=dict)
    once: bool = False


class Popover(Panel):
    label: str
    children: Sequence[Panel] = ()
    asks: Changes | None = None  # on opening; the reply's menu then replaces the children
    style: Literal["plain", "menu", "actions", "dialog"] = "plain"
    meaning: str = ""


class Upload(Panel):
    label: str
    most_bytes: int


class ImageUpload(Panel):
    """The image goes to the browser's image store, and only its name to the server."""

    label: str
    also: Changes
    most_bytes: int  # of all the lecture's images


class Hidden(Panel):
    label: str
    text: Words


class Option(Panel):
    """A possible answer. Choosing it opens its verdict, unless that was withheld."""

    text: Words
    verdict: str = ""
    why: Words = ""
    right: bool = False


class Sentences(Panel):
    """Ready-made ones, each with its `changes`, and its `words` paired with their glosses."""

    options: Sequence[Mapping[str, Any]]


class Group(Panel):
    style: GroupStyle
    children: Sequence[Panel]
    label: str = ""
    columns: int = 0  # of a grid
    name: str = ""  # tells it from its neighbours, so that it keeps its drafts when it moves
