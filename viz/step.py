"""One step of a lecture: a View or an image, and the words that go with it."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from headscope.model.errors import InputError
from headscope.viz.text.formulas import math_tree
from headscope.viz.view import LONGEST_IN_A_LINK, PRESENTING, FromZero, View, defaults

LONGEST_TITLE = 200
LONGEST_NOTE = 2000
LONGEST_READING = 5000
LONGEST_FORMULA = 500
MOST_MINUTES = 240
NOT_A_STEPS_OWN = (*PRESENTING, "language")

Title = Annotated[str, Field(max_length=LONGEST_TITLE)]
Prose = Annotated[str, Field(max_length=LONGEST_NOTE)]
Turn = Literal["note", "formula", "try", "caption"]


class Sentence(BaseModel):
    """One that a click puts in place of the step's own."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: Annotated[Title, Field(min_length=1)]
    gloss: Title = ""  # its meaning, or each word's meaning with | between
    query: FromZero | None = None  # None: the step's own

    def changes(self, view: View) -> dict[str, Any]:
        query = view.query if self.query is None else self.query
        return {"text": self.text, "target": "", "carried": False, "query": query}


class Choice(BaseModel):
    """A possible answer to an exercise."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    text: Annotated[Prose, Field(min_length=1)]
    why: Prose = ""  # it is right or wrong
    right: bool = False


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Title = ""
    core: bool = False
    minutes: Annotated[int, Field(ge=0, le=MOST_MINUTES)] = 0  # in class; 0: not said
    terms: Annotated[tuple[Title, ...], Field(max_length=12)] = ()  # that it introduces
    note: Prose = ""
    reading: Annotated[str, Field(max_length=LONGEST_READING)] = ""  # at home; never presented
    formula: Annotated[str, Field(max_length=LONGEST_FORMULA)] = ""
    to_try: Prose = Field(default="", alias="try")
    sentences: Annotated[tuple[Sentence, ...], Field(max_length=8)] = ()
    any_sentence: bool = False  # its words stay true when the audience types another sentence
    choices: Annotated[tuple[Choice, ...], Field(max_length=8)] = ()
    answer: Prose = ""
    withheld: bool = False  # its answer was taken out, and its caption must not give that away
    markdown: bool = False  # of the note, the reading, the task, the choices and the answer
    image: Title = ""  # one of the lecture's, in place of a View
    controls: tuple[str, ...] | None = None  # only those for these fields of the View; None: all
    reveal: bool = False  # the clicker goes through the picture's stages before the next step
    turns: Annotated[tuple[Turn, ...], Field(max_length=4)] = ()  # empty: its words come at once
    printed: Prose = ""  # as in a link: the parameters that make its picture show the answer
    view: View | None = View()  # None: no picture

    @field_validator("formula")
    @classmethod
    def _typesets(cls, latex: str) -> str:
        if latex:
            math_tree(latex)
        return latex

    @field_validator("controls")
    @classmethod
    def _are_fields(cls, names: tuple[str, ...] | None) -> tuple[str, ...] | None:
        if not View.model_fields.keys() >= {*(names or ())}:
            raise ValueError("a link has no such parameter")
        return names

    @field_validator("printed")
    @classmethod
    def _is_a_link(cls, parameters: str) -> str:
        changed, dropped = View().changed(dict(parse_qsl(parameters, keep_blank_values=True)))
        if dropped or changed.page == "lecture":
            raise ValueError("a step has no such parameter, or no such value")
        return parameters

    @field_validator("view")
    @classmethod
    def _is_a_picture(cls, view: View | None, about: ValidationInfo) -> View | None:
        if view is None:
            return None
        if about.data.get("image"):
            raise InputError("view_and_image")
        if view.page == "lecture":
            raise ValueError("a step cannot show the list of steps")
        if max(map(len, (view.text, view.target, view.second))) > LONGEST_IN_A_LINK:
            raise ValueError("its text is too long")
        return view.changed(defaults(*NOT_A_STEPS_OWN))[0]

    @property
    def has_answer(self) -> bool:
        return bool(self.answer) or any(each.right or each.why for each in self.choices)

    def on_paper(self, view: View) -> View:
        """Paper cannot play, so a picture that would begin empty is at its end."""
        is_a_choice = view.page == "inside" and view.part == "units"  # each stage has other units
        played = () if is_a_choice else ("frame", "stage")
        ends = {name: None for name in played if getattr(view, name) == 0}
        return view.after(ends | dict(parse_qsl(self.printed, keep_blank_values=True)))

    def document(self) -> dict[str, Any]:
        """Only what differs from the defaults, but always the sentence."""
        stored = self.model_dump(by_alias=True, exclude_defaults=True)
        if self.view:
            stored["view"] = {"text": self.view.text} | stored.get("view", {})
        return stored

    def without_answer(self) -> Self:
        hides_caption = self.view and (self.view.page == "experiments" or self.controls is not None)
        withheld = self.withheld or bool(self.has_answer and hides_caption)
        choices = tuple(Choice(text=each.text) for each in self.choices)
        printed = "" if self.has_answer else self.printed
        left = {"answer": "", "choices": choices, "printed": printed, "withheld": withheld}
        return self.model_copy(update=left)
