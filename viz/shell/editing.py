"""The asks that change a visitor's own lecture. The page keeps the earlier ones, for Undo."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PureWindowsPath
from unicodedata import normalize
from urllib.parse import parse_qsl

from headscope.model.bundled import AUTO
from headscope.model.errors import InputError
from headscope.viz.images import from_base64
from headscope.viz.lecture import MOST_STEPS, Lecture, read_lecture
from headscope.viz.pages.content import content_of, scene_for
from headscope.viz.shell import navigation
from headscope.viz.shell.messages import RUNNER, Ask, Own, Reply
from headscope.viz.step import MOST_MINUTES
from headscope.viz.view import View

_TYPED = ("title", "note", "formula", "try", "answer", "reading", "minutes")


def edit(reply: Reply, ask: Ask) -> None:
    """An ask for a step that is gone does nothing."""
    say, view = reply.say, reply.state.view
    lecture, ids = reply.state.own.read(say)
    title, steps = lecture.title, dict(zip(ids, lecture.document()["step"], strict=True))
    words = {name: ask[name] for name in (*_TYPED, "markdown", "image") if name in ask}
    order, added, copied = [*ids], [], Lecture()
    match ask["does"], ask.get("id", -1):
        case "rename", _:
            title = words["title"]
        case "add", _:
            named = {"title": words["title"].strip() or say(f"page.{view.page}")}
            added = [words | named | {"markdown": True, "view": view}]
        case "add_slide", _:
            added = [words | {"markdown": True, "view": None}]
        case "copy", _:
            copied = reply.lecture
            title, added = title or copied.title, copied.document()["step"]
        case _, step if step not in steps:
            return None
        case "write", step:
            steps[step] |= words
            if "minutes" in words:
                steps[step]["minutes"] = words["minutes"].strip() or 0  # the box may be emptied
        case "remove", step:
            order.remove(step)
        case "up" | "down" as way, step:
            at = order.index(step)
            order.insert(max(at - 1, 0) if way == "up" else at + 1, order.pop(at))
        case "place", step:
            if not ask["place"].strip().isdecimal():
                return _refuse(reply, say("lecture.no_place"))
            order.insert(max(int(ask["place"][:9]) - 1, 0), order.pop(order.index(step)))
    new = dict(enumerate(added, start=max(ids, default=-1) + 1))
    try:
        edited = Lecture.checked({"title": title, "step": [*map(steps.get, order), *added]})
    except InputError as error:
        if error.cause == "wrong_in_step" and "formula" in words:  # as it is while it is typed
            return _refuse(reply, say("lecture.no_formula"))
        if error.cause == "wrong_in_step" and "minutes" in words:
            return _refuse(reply, say("lecture.no_minutes", most=MOST_MINUTES))
        raise
    # Typing on in one box is one change.
    box = f"{ask.get('id')} {[*words]}" if words.keys() & _TYPED and not added else ""
    _keep(reply, Own(text=edited.stored(), ids=(*order, *new)), copied, box=box)
    if ask["does"] in ("add", "add_slide"):
        reply.emit(added=say("lecture.added", step=len(edited.steps)))
    return None


def open_file(reply: Reply, ask: Ask) -> None:
    """The files that were chosen with it have no folders, so an image is found by its last name."""
    chosen = {normalize("NFC", name): data for name, data in ask.get("beside", {}).items()}

    def beside(name: str) -> bytes | None:
        data = chosen.get(normalize("NFC", PureWindowsPath(name).name))
        return None if data is None else from_base64(data)

    try:
        lecture = read_lecture(from_base64(ask["data"]), ask["name"][:80], beside)
        # No draft may pass for a new step's.
        first = max(reply.state.own.ids, default=MOST_STEPS) + 1
        ids = range(first, first + len(lecture.steps))
        _keep(reply, Own(text=lecture.stored(), ids=(*ids,)), lecture, saved=True)
    except InputError as error:
        reply.emit(note=f"{reply.say.refusal(error)} {reply.say('lecture.kept')}")
        reply.state.stale = True


def thumbnail(reply: Reply, ask: Ask) -> None:
    """The picture at an address. One that cannot be drawn says why when it is presented."""
    given = dict(parse_qsl(ask["address"].removeprefix("?"), keep_blank_values=True))
    view = View().changed(given | {"step": 1})[0]
    body = None
    if RUNNER.may_open(view.model) and RUNNER.may_open(view.beside or AUTO):
        with suppress(InputError):
            scene = replace(scene_for(view, RUNNER, reply.say), sketch=view.page == "heads")
            body = {"reworded": scene.say.reworded, "content": content_of(scene)}
    reply.emit(thumbnail=body)


def _refuse(reply: Reply, reason: str) -> None:
    """What is half typed stays in its box, and no note moves the page meanwhile."""
    reply.emit(refused=reason)
    reply.state.stale = True


def _keep(reply: Reply, own: Own, brought: Lecture, box: str = "", saved: bool = False) -> None:
    own.read(reply.say)  # which refuses one that could not be opened again
    state = reply.state
    state.own, state.can_undo, state.saved = own, True, saved
    images = {image.name: image.embedded() for image in brought.images}
    reply.emit(own=own.model_dump(), box=box, saved=saved, images=images)
    navigation.change(reply, {"lecture": "own"} if state.view.page == "lecture" else {})
