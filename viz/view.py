"""The one description of what is on screen. A link is a View in a query string."""

from collections.abc import Mapping
from functools import cache
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from headscope.model.bundled import AUTO
from headscope.model.config import BEAMS, MAX_TOKENS, MOST_CONTINUED, Kind
from headscope.model.names import full_name
from headscope.viz.text import strings

OPENING_SENTENCE = "철수는 오늘 피자를 먹었다"
MAX_WAVES = MOST_BEAMS = 8
_MOST_OFF = 300
_CONTINUED = 8  # tokens, unless more or fewer are asked for
_LARGEST = 1_000_000  # of any count or seed
LONGEST_IN_A_LINK = 4096  # characters; longer text is refused anyway, and would break the address

Language = Literal["en", "ko"]
Page = Literal[
    "overview", "attention", "positions", "inside", "decoding", "learning", "experiments", "heads",
    "lecture",
]  # fmt: skip
# `tour` is what "Start here" opens. `lesson` takes steps from the first three, for older links.
Lesson = Literal["attention", "transformer", "gpt", "tour", "lesson"]
Measure = Literal["weights", "norm", "rollout"]
Side = Literal["source", "target"]
# For a page of several pictures, the field that names one. pages/pictures.py lists them.
PICTURE_FIELDS = {
    "overview": "overview",
    "positions": "picture",
    "inside": "part",
    "decoding": "decoding",
    "learning": "learning",
    "experiments": "experiment",
}
# What a page's tab opens. A link or a stored step that names no picture gets the field's default.
FIRST_PICTURES = {
    "overview": "flow",
    "inside": "arrows",
    "learning": "bands",
}

FromOne = Annotated[int, Field(ge=1, le=_LARGEST)]
FromZero = Annotated[int, Field(ge=0, le=_LARGEST)]
Name = Annotated[str, Field(max_length=1000)]
Cell = Annotated[float, Field(ge=-99, le=99)]
# cross.2.3 is a head, and cross alone is every head of that kind.
HeadName = Annotated[str, Field(pattern=r"^(encoder|decoder|cross)(\.[1-9][0-9]?\.[1-9][0-9]?)?$")]

_LISTS = ("dimensions", "numbers", "off", "prefix")
_SWITCHES = ("no_encoder_positions", "no_decoder_positions", "no_mask", "other_scaling")
PARTS_OUT = ("no_residual", "no_norm", "no_feed_forward")
SAMPLING = ("temperature", "top_k", "top_p", "seed")
INTERVENTIONS = ("off", *_SWITCHES, *PARTS_OUT, "shuffle", "untrained", "prefix", *SAMPLING)
PRESENTING = ("lecture", "step", "core", "carried", "read")
# What a change makes meaningless.
_DEPENDS_ON = {
    "stage": ("page", *PICTURE_FIELDS.values()),
    "query": ("text", "target", "model", "task", "chat"),
    "key": ("text", "target", "model", "task", "chat", "kind", "query"),
    "prefix": ("text", "target", "model", "task", "chat"),
    "task": ("model",),
    "chat": ("model",),
    "off": ("model",),
}


class View(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str = OPENING_SENTENCE
    target: str = ""
    model: Name = AUTO
    task: Name = ""
    chat: bool = False  # the text is a question, which goes into the model's chat template
    tokens: Annotated[int, Field(ge=1, le=MOST_CONTINUED)] | None = None  # see `token_count`
    page: Page = "attention"
    language: Language | None = None  # None: the browser's
    glosses: Name = ""  # word=meaning, with commas between
    romanize: bool = True  # Hangul that has no gloss, for readers of English
    plain: bool = False  # without what a first lesson has no use for: badges, W_O

    # The place in the model, which all pages share. Tokens count from 0, like positions.
    kind: Kind = "cross"
    layer: FromOne | None = None  # None: the layer of the best head
    head: FromOne | Literal["mean", "best"] = "best"
    query: FromZero | None = None  # also the decoding step
    key: FromZero | None = None
    stage: FromZero | None = None  # of a picture that plays; None: the last

    overview: str = "map"
    block: FromZero = 0  # of figure 1, in the order that the sentence passes them
    words: bool = False
    measure: Measure = "weights"
    skip_first: bool = False  # the first token is left out of the colour scale

    # Positional encoding
    picture: str = "table"
    side: Side = "source"
    dimensions: Annotated[tuple[FromZero, ...], Field(max_length=MAX_WAVES)] = (16, 17, 48, 49)
    pair: FromZero = 0  # of dimensions that rotary positions turn
    length: Annotated[int, Field(ge=4, le=256)] = 50
    width: Annotated[int, Field(ge=4, le=512, multiple_of=2)] = 128
    base: Annotated[int, Field(ge=2, le=1_000_000)] = 10_000

    # Inside a layer. The whiteboard's numbers are Q, K and V, each 3 rows of 2.
    part: str = "cell"
    numbers: Annotated[tuple[Cell, ...], Field(min_length=18, max_length=18)] = (
        *(1, 0, 0, 2, 1, 1),
        *(2, 0, 0, 1, 1, 1),
        *(1, 0, 0, 1, 2, 2),
    )
    masked: bool = False
    row: Annotated[int, Field(ge=1, le=3)] = 1  # the whiteboard's query that is drawn
    others: Name = ""  # more sentences that hold one of this sentence's words

    decoding: str = "steps"
    folded: bool = False  # a chat template's tokens
    beams: Annotated[int, Field(ge=2, le=MOST_BEAMS)] = BEAMS
    learning: str = "alone"
    frame: FromZero | None = None  # the toy's training step; None: the last
    experiment: str = "heads"
    second: str = ""
    beside: Name = ""  # a second model

    # Interventions, which hold on every page
    off: Annotated[tuple[HeadName, ...], Field(max_length=_MOST_OFF)] = ()
    no_encoder_positions: bool = False
    no_decoder_positions: bool = False
    no_mask: bool = False
    other_scaling: bool = False
    no_residual: bool = False
    no_norm: bool = False
    no_feed_forward: bool = False
    shuffle: FromZero | None = None  # a seed, like `untrained`
    untrained: FromZero | None = None
    prefix: Annotated[tuple[FromZero, ...], Field(max_length=MAX_TOKENS)] = ()  # forced token ids
    # Decoding is greedy unless one of these four is set.
    temperature: Annotated[float, Field(ge=0, le=100)] | None = None
    top_k: FromZero | None = None
    top_p: Annotated[float, Field(gt=0, le=1)] | None = None
    seed: FromZero | None = None

    # Presenting
    lecture: Lesson | Literal["own", "class"] = "lesson"  # class: the one that is being served
    step: FromOne | None = None  # None: not presenting
    core: bool = False  # pass over the steps that are not marked as the core
    carried: bool = False  # this sentence goes on to the next steps, in place of their own
    read: bool = False  # the lecture is one scrolling article, and `step` is the one in sight

    @field_validator("*", mode="before")
    @classmethod
    def _as_people_type(cls, value: object, about: ValidationInfo) -> object:
        """Only free text keeps its capitals and the spaces around it. links.js does the same."""
        if about.field_name in _FREE_TEXT:
            return value
        if about.field_name in _LISTS and isinstance(value, str):
            value = [each for each in value.split(",") if each.strip()]
        if isinstance(value, list | tuple):
            return list(map(_tidied, value))
        return _tidied(value)

    @field_validator("model", "beside")
    @classmethod
    def _in_full(cls, name: str) -> str:
        return full_name(name)

    @field_validator(*PICTURE_FIELDS.values())
    @classmethod
    def _has_a_title(cls, name: str, about: ValidationInfo) -> str:
        page = next(page for page, field in PICTURE_FIELDS.items() if field == about.field_name)
        if name == "label" or name not in strings("en").table[f"{page}_tabs"]:
            raise ValueError("there is no such picture")
        return name

    @property
    def token_count(self) -> int:
        """How many tokens may follow a prompt."""
        return self.tokens or (MOST_CONTINUED if self.chat else _CONTINUED)

    def changed(self, changes: Mapping[str, Any]) -> tuple["View", list[str]]:
        """This View with every valid change made, and the names of those that were not."""
        try:
            return View.model_validate({**dict(self), **changes}), []
        except ValidationError as error:
            dropped = sorted({str(problem["loc"][0]) for problem in error.errors()})
            valid = {name: value for name, value in changes.items() if name not in dropped}
            return self.changed(valid)[0], dropped

    def after(self, changes: Mapping[str, Any]) -> "View":
        """This View once a person has made `changes`, less whatever they leave meaningless."""
        plain = {name: to for name, to in changes.items() if not isinstance(to, dict)}
        if 0 < len(plain) < len(changes):  # a relative change goes on from what the others leave
            return self.after(plain).after({name: changes[name] for name in changes.keys() - plain})
        changes = {name: _value(getattr(self, name, None), to) for name, to in changes.items()}
        wanted = self.changed(changes)[0]
        moved = {name for name, value in wanted if value != getattr(self, name)}
        stale = {name for name, causes in _DEPENDS_ON.items() if moved.intersection(causes)}
        if (wanted.kind == "encoder") != (self.kind == "encoder"):
            stale.add("query")
        if changes.get("target"):  # asked for again, it takes over from a chosen token
            stale.add("prefix")
        return wanted.changed(defaults(*(stale - changes.keys())))[0]

    def renamed(self, models: Mapping[str, str]) -> "View":
        """With other names for the same models."""
        names = {"model": self.model, "beside": self.beside}
        return self.model_copy(update={field: models.get(x, x) for field, x in names.items()})

    def to_query(self) -> dict[str, str]:
        """Only what differs from the opening screen."""
        fields = self.model_dump(exclude_defaults=True)
        query = {name: _as_text(value) for name, value in fields.items()}
        return {name: text for name, text in query.items() if len(text) <= LONGEST_IN_A_LINK}


_FREE_TEXT = {
    name
    for name, field in View.model_fields.items()
    if field.annotation is str and name not in PICTURE_FIELDS.values()
}


@cache
def rules() -> dict[str, object]:
    """`Rules` in view.js."""
    return {
        "defaults": View().model_dump(),
        "depends_on": _DEPENDS_ON,
        "largest": _LARGEST,
        "interventions": INTERVENTIONS,
        "presenting": PRESENTING,
        "picture_fields": PICTURE_FIELDS,
        "first_pictures": FIRST_PICTURES,
    }


def link_fields() -> dict[str, Any]:
    """For links.js: each field's JSON Schema."""
    fields: dict[str, Any] = View.model_json_schema()["properties"]
    for page, name in PICTURE_FIELDS.items():
        fields[name]["enum"] = [x for x in strings("en").table[f"{page}_tabs"] if x != "label"]
    return fields


def defaults(*names: str) -> dict[str, Any]:
    return {name: View.model_fields[name].default for name in names}


def _tidied(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _value(old: Any, change: Any) -> Any:
    """A change can be relative, so that a click counts even before the last one is answered."""
    match change, old:
        case {"flip": True}, bool():
            return not old
        case {"add": int(step)}, int() | None:
            return max(0, min((old or 0) + step, _LARGEST))
        case {"at": int(at), "put": new}, tuple():
            return [new if index == at else each for index, each in enumerate(old)]
        case {"toggle": str(head), "among": [int(layers), int(heads)]}, tuple():
            kind = head.partition(".")[0]
            if (
                kind in old and 0 < layers <= layers * heads <= _MOST_OFF
            ):  # it stands for all of its heads
                places = product(range(1, layers + 1), range(1, heads + 1))
                old = {*old, *(f"{kind}.{layer}.{number}" for layer, number in places)} - {kind}
            return sorted({*old} ^ {head})
        case {"toggle": int() | str() as item}, tuple():
            rest = [each for each in old if f"{each}".partition(".")[0] != f"{item}"]
            return [*rest, item] if change.get("on", item not in old) else rest
    return change


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_as_text, value))
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return str(int(value)) if isinstance(value, bool) else str(value)
