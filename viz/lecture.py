"""A lecture: a list of Views with notes, kept as a TOML file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, TypeAdapter, ValidationError

from headscope.model.bundled import AUTO
from headscope.model.errors import InputError
from headscope.model.files import decode_lines
from headscope.model.folder_names import own_names
from headscope.model.safe_toml import parse_toml
from headscope.viz.images import EMBEDDED, MOST_IMAGE_BYTES, Finder, Image, unembedded
from headscope.viz.step import NOT_A_STEPS_OWN, Step, Title
from headscope.viz.view import View

FORMAT = 3
MOST_BYTES = 15_000_000
MOST_WITHOUT_IMAGES = 1_000_000
MOST_STEPS = 100

# What a step means by leaving these out, from format 2 on. A Step's defaults are those of format 1.
_UNSAID = {"markdown": True, "view": None}

_VERSION = TypeAdapter(PositiveInt)


class Lecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: Title = ""
    steps: tuple[Step, ...] = Field(default=(), alias="step", max_length=MOST_STEPS)
    images: tuple[Image, ...] = ()  # none in a message: the browser keeps them apart

    @classmethod
    def checked(cls, document: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(document)
        except ValidationError as error:
            raise _explained(error.errors()[0]) from error

    def numbered(self) -> Iterator[tuple[int, Step]]:
        return enumerate(self.steps, start=1)

    @property
    def views(self) -> list[View]:
        return [step.view for step in self.steps if step.view]

    @property
    def models(self) -> list[str]:
        """Those that its steps name."""
        named = dict.fromkeys(name for view in self.views for name in (view.model, view.beside))
        return [name for name in named if name not in ("", AUTO)]

    @property
    def has_reading(self) -> bool:
        return any(step.reading for step in self.steps)

    def image_of(self, step: Step) -> Image | None:
        return next((image for image in self.images if image.name == step.image), None)

    def document(self) -> dict[str, Any]:
        return {"title": self.title, "step": [step.document() for step in self.steps]}

    def to_toml(self) -> str:
        """As a file, which holds its images."""
        if not self.images:
            return self.stored()
        # As literal strings, which tomllib reads in one go.
        images = "".join(f"'{image.name}' = '{image.embedded()}'\n" for image in self.images)
        return f"{self.stored()}\n[images]\n{images}"

    def stored(self) -> str:
        """As the browser keeps it, with only the names of its images."""
        heading = tomli_w.dumps({"format": FORMAT, "title": self.title})
        return "\n".join([heading, *map(_as_table, self.steps)])

    def with_images(self, find: Finder) -> Self:
        found: dict[str, Image] = {}
        for number, step in self.numbered():
            if not step.image or step.image in found:
                continue
            if (data := find(step.image)) is None:
                raise InputError("no_image", step=number, name=step.image)
            if len(data) + sum(len(x.data) for x in {*found.values()}) > MOST_IMAGE_BYTES:
                raise InputError("images_too_large", step=number, limit=MOST_IMAGE_BYTES // 10**6)
            found[step.image] = Image.of(data, step.image, number)
        steps = [
            step.model_copy(update={"image": found[step.image].name}) if step.image else step
            for step in self.steps
        ]
        images = (*dict.fromkeys(found.values()),)
        return self.model_copy(update={"steps": (*steps,), "images": images})

    def without_answers(self) -> Self:
        """The student's copy."""
        return self.model_copy(update={"steps": (*(s.without_answer() for s in self.steps),)})

    def renamed(self, models: Mapping[str, str]) -> Self:
        """With other names for the same models."""
        steps = [
            step.model_copy(update={"view": step.view.renamed(models)}) if step.view else step
            for step in self.steps
        ]
        return self.model_copy(update={"steps": (*steps,)})

    def without_paths(self, offered: Sequence[str]) -> Self:
        """With each model's folder under its own name."""
        return self.renamed(own_names([*offered, *self.models]))

    def view_of(self, number: int, current: View) -> View:
        """The step's View, with the presenter's own sentence if there is one."""
        kept = {name: getattr(current, name) for name in NOT_A_STEPS_OWN}
        view = (self.steps[number - 1].view or View()).changed(kept | {"step": number})[0]
        if not current.carried:
            return view
        return view.after({"text": current.text, "target": ""})

    def route(self, view: View) -> list[tuple[int, Step]]:
        """The steps that a presentation passes through."""
        return [
            (n, step) for n, step in self.numbered() if step.core or not view.core or n == view.step
        ]


def _as_table(step: Step) -> str:
    """Each table is written by itself, or short ones would become a list of inline tables."""
    fields = step.document()
    if not fields.pop("markdown", False):
        fields["markdown"] = False  # in a file, Markdown is the default
    within = [("[step.view]", view)] if (view := fields.pop("view")) else []
    for name in ("sentences", "choices"):
        within += [(f"[[step.{name}]]", each) for each in fields.pop(name, ())]
    tables = [("[[step]]", fields), *within]
    return "\n".join(f"{heading}\n{tomli_w.dumps(table)}" for heading, table in tables)


def read_lecture(data: bytes, name: str, beside: Finder = lambda _: None) -> Lecture:
    """A file. Its images are embedded in it, or else `beside` it."""
    lecture, embedded = _parsed(data, name)
    return lecture.with_images(
        lambda image: unembedded(embedded[image]) if image in embedded else beside(image)
    )


def read_stored(text: str, name: str) -> Lecture:
    return _parsed(text.encode(errors="replace"), name)[0]


def _parsed(data: bytes, name: str) -> tuple[Lecture, dict[str, object]]:
    if len(data) > MOST_BYTES:
        raise InputError("file_too_large", name=name, limit=MOST_BYTES // 1_000_000)
    narrow = data.replace(b"\0", b"")  # so that an image is found in UTF-16 too
    if len(re.sub(EMBEDDED.pattern.encode(), b"", narrow)) > MOST_WITHOUT_IMAGES:
        raise InputError("text_too_large", name=name, limit=MOST_WITHOUT_IMAGES // 1_000_000)
    lines = decode_lines(data, name)
    try:
        document = parse_toml(lines)
    except ValueError as error:
        raise InputError("not_toml", name=name, detail=error) from error
    try:
        version = _VERSION.validate_python(str(document.pop("format", None)).strip())
    except ValidationError as error:
        raise InputError("no_format", name=name, format=FORMAT) from error
    if version > FORMAT:
        raise InputError("newer_format", name=name, format=version)
    if not isinstance(embedded := document.pop("images", {}), dict):
        raise InputError("wrong_field", field="images", value=repr(embedded)[:60])
    for step in steps if isinstance(steps := document.get("step"), list) else ():
        if isinstance(step, dict) and (version > 1 or "image" in step):
            step.update(_UNSAID | {"markdown": version > 1} | step)
    return Lecture.checked(document), embedded


def _explained(problem: Mapping[str, Any]) -> InputError:
    path = [str(part) for part in problem["loc"]]
    if path == ["step"] and problem["type"] == "too_long":
        return InputError("too_many_steps", limit=MOST_STEPS)
    in_step = len(path) > 1 and path[0] == "step"
    if isinstance(own := problem.get("ctx", {}).get("error"), InputError):
        return InputError(own.cause, step=int(path[1]) + 1)
    fields = [part for part in path[2:] if not part.isdecimal()]  # without places in a list
    named = (fields[:2] or ["step"]) if in_step else path[:1]
    cause = {"extra_forbidden": "unknown", "string_too_long": "long"}.get(problem["type"], "wrong")
    return InputError(
        f"{cause}_in_step" if in_step else f"{cause}_field",
        step=int(path[1]) + 1 if in_step else 0,
        field=".".join(named)[:60],
        value=repr(problem["input"])[:60],
        limit=problem.get("ctx", {}).get("max_length"),
    )
