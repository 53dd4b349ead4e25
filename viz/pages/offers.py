"""What the app offers above every page: `Offers` in web/page/top_bar.js, which lays it out."""

from typing import Any, get_args

from headscope.model.bundled import choose_model
from headscope.model.config import MOST_CONTINUED, Config
from headscope.viz.images import MOST_IMAGE_BYTES
from headscope.viz.lecture import MOST_BYTES, Lecture
from headscope.viz.lessons import is_ready, lesson
from headscope.viz.pages.content import needs_model
from headscope.viz.pages.runner import Runner
from headscope.viz.pages.scene import config_of
from headscope.viz.panels import Button, Changes, Entry, Form, Panel, Popover, Text, Upload
from headscope.viz.step import LONGEST_NOTE, LONGEST_TITLE
from headscope.viz.text import Strings
from headscope.viz.text.examples import examples_for
from headscope.viz.view import Language, Page, View

_OFFER = {"command": "offer"}


def offers(view: View, lecture: Lecture, runner: Runner, say: Strings) -> dict[str, Any]:
    config = config_of(view, runner)
    predicts = not config or config.design.output != "none"
    offered: dict[str, Any] = {
        "pages": [page for page in get_args(Page) if predicts or page != "decoding"],
        "languages": get_args(Language),
        "has_picker": True,
        "has_tour": is_ready(lesson(say.language, "tour")),
    }
    if view.page == "lecture":
        return offered | {"files": _lecture_files(lecture, say)}
    offered["actions"] = [_adding(say), Popover(say("export.label"), asks=_OFFER)]
    if needs_model(view):
        offered["sentence"] = _sentence(view, config, runner, say.language)
    return offered


def _sentence(
    view: View, config: Config | None, runner: Runner, language: str
) -> dict[str, object]:
    loaded = runner.loaded(choose_model(view.model, view.text)) if config else None
    examples = examples_for(view.model, config, language, loaded is not None and loaded.can_chat)
    continues = config is not None and config.purpose == "continue"
    return {
        "tasks": list(loaded.tasks) if loaded else [],
        "tokens": view.token_count,
        "reads_pairs": config is not None and config.purpose == "fill",
        "most_tokens": MOST_CONTINUED if continues else None,
        "examples": {name: x.model_dump(exclude_defaults=True) for name, x in examples.items()},
    }


def _adding(say: Strings) -> Popover:
    title = Entry(say("lecture.step_title"), "title", None, most=LONGEST_TITLE)
    note = Entry(say("lecture.step_note"), "note", None, most=LONGEST_NOTE, lines=4)
    form = Form(
        [title, note], say("lecture.add_step"), {"command": "edit", "does": "add"}, once=True
    )
    return Popover(say("lecture.add"), [form])


def images_wanted(lecture: Lecture) -> Changes:
    """For an ask that needs images which only the browser has. The page puts them in its place."""
    are_apart = any(step.image for step in lecture.steps) and not lecture.images
    return {"images": MOST_IMAGE_BYTES} if are_apart else {}


def _lecture_files(lecture: Lecture, say: Strings) -> list[Panel]:
    wanted, working = images_wanted(lecture), [Text("label", say("export.working"))]
    saving = {"command": "download", "kind": "toml", **wanted}
    download = Button(say("lecture.download"), saving, once=True)
    export = Popover(say("export.lecture"), working, {**_OFFER, **wanted})
    opening = Upload(say("lecture.open"), MOST_BYTES)
    return [opening, download, export] if lecture.steps else [opening]
