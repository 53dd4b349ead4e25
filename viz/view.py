"""The one description of what is on screen. A link is a View in a query string."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from model.loading import AUTO
from model.trace import Kind

OPENING_SENTENCE = "철수는 오늘 피자를 먹었다"
MAX_WAVES = 8
_LONGEST_IN_A_LINK = 4096  # characters; longer text is refused anyway, and would break the address

Page = Literal["attention", "positions"]
Picture = Literal["table", "waves", "similarity", "sum", "formula"]
Side = Literal["source", "target"]
FromOne = Annotated[int, Field(ge=1)]
FromZero = Annotated[int, Field(ge=0)]


class View(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    text: str = OPENING_SENTENCE
    target: str = ""
    model: str = AUTO
    page: Page = "attention"
    language: Literal["en"] = "en"

    # The attention explorer
    kind: Kind = "cross"
    layer: FromOne | None = None  # None: the layer of the best head
    head: FromOne | Literal["mean", "best"] = "best"
    query: FromZero | None = None  # the row that is held in focus
    words: bool = False

    # Positional encoding
    picture: Picture = "table"
    side: Side = "source"
    dimensions: Annotated[tuple[FromZero, ...], Field(max_length=MAX_WAVES)] = (16, 17, 48, 49)
    length: Annotated[int, Field(ge=4, le=256)] = 50
    width: Annotated[int, Field(ge=4, le=512, multiple_of=2)] = 128
    base: Annotated[int, Field(ge=2, le=1_000_000)] = 10_000

    @field_validator("dimensions", mode="before")
    @classmethod
    def _split_list(cls, value: object) -> object:
        return list(filter(None, value.split(","))) if isinstance(value, str) else value

    def changed(self, changes: Mapping[str, Any]) -> tuple["View", list[str]]:
        """This View with every valid change made, and the names of those that were not."""
        try:
            return View.model_validate({**dict(self), **changes}), []
        except ValidationError as error:
            dropped = sorted({str(problem["loc"][0]) for problem in error.errors()})
            valid = {name: value for name, value in changes.items() if name not in dropped}
            return self.changed(valid)[0], dropped

    def to_query(self) -> dict[str, str]:
        """Only what differs from the opening screen."""
        fields = self.model_dump(exclude_defaults=True)
        query = {name: _as_text(value) for name, value in fields.items()}
        return {name: text for name, text in query.items() if len(text) <= _LONGEST_IN_A_LINK}


def _as_text(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(int(value)) if isinstance(value, bool) else str(value)
