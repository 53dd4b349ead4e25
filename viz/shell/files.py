"""The asks for files to take away."""

import re
from contextlib import suppress

from headscope.model.errors import InputError
from headscope.viz.export.numbers import head_npz, weights_csv
from headscope.viz.export.page import (
    live_page,
    one_picture_lecture,
    sentence_lecture,
    standalone_page,
)
from headscope.viz.export.site import carried_models, weight_bytes
from headscope.viz.images import unembedded
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import NAMES
from headscope.viz.pages.content import needs_model, scene_for
from headscope.viz.pages.offers import images_wanted
from headscope.viz.pages.parts import Overflowed
from headscope.viz.pages.pictures import picture_for
from headscope.viz.pages.scene import Scene, scene_of
from headscope.viz.panels import Button, Panel, Text
from headscope.viz.server import memory
from headscope.viz.server.caching import shared
from headscope.viz.shell.messages import RUNNER, Ask, Reply
from headscope.viz.text import Strings
from headscope.viz.view import View

_WITHOUT_WEIGHTS = 2  # MB of a live page, roughly


def offer(reply: Reply, ask: Ask) -> None:
    """The Export menu. A lecture's page is built first, so that a step that fails can be named."""
    say, view = reply.say, reply.state.view

    def button(label: str, kind: str, **more: object) -> Button:
        return Button(label, {"command": "download", "kind": kind, **more}, once=True)

    def live(kind: str, views: list[View], **more: object) -> list[Button]:
        with suppress(InputError):  # no model that a page can run
            weights = weight_bytes(carried_models(views, (), RUNNER), RUNNER) * 4 / 3e6
            return [button(say("export.live", size=weights + _WITHOUT_WEIGHTS), kind, **more)]
        return []

    def pages(lecture: Lecture, **more: object) -> list[Panel]:
        size, more = len(_page(lecture, say)) / 1e6, more | {**images_wanted(reply.lecture)}
        running = live("live_lecture", lecture.views, **more) if lecture.views else []
        return [button(say("export.ready", size=size), "lecture", **more), *running]

    if not needs_model(view):
        menu = [button(say("learning.html"), "html"), Text("about", say("export.pictures"))]
        return reply.emit(menu=menu)
    try:
        if view.page == "lecture":
            lecture = _whole(reply, ask)
            offered = pages(lecture)
            if any(step.has_answer for step in lecture.steps):
                students = pages(lecture, answers=False)
                offered = [Text("label", say("export.with_answers")), *offered]
                offered += [Text("label", say("export.no_answers")), *students]
            return reply.emit(menu=[*offered, Text("about", say("export.printing"))])
        scene = scene_of(view, RUNNER, say)
    except InputError as error:
        reason = say.refusal(error) if view.page == "lecture" else say("export.nothing")
        return reply.emit(menu=[Text("label", reason)])
    menu = [
        button(say("export.html"), "html"),
        *live("live", [view]),
        Text("label", scene.title(scene.place)),
        button(say("export.csv"), "csv"),
        button(say("export.npz", head=scene.place.head + 1), "npz"),
        Text("about", say("export.pictures")),
    ]
    return reply.emit(menu=menu)


def download(reply: Reply, ask: Ask) -> None:
    state, say, kind = reply.state, reply.say, ask["kind"]
    if kind in ("toml", "lecture", "live_lecture"):
        lecture, is_own = _whole(reply, ask), state.view.lecture == "own"
        name = _named("lecture", lecture.title)
        name = f"{state.view.lecture}-{say.language}" if state.view.lecture in NAMES else name
        if ask.get("answers") is False:
            lecture, name = lecture.without_answers(), f"{name}-students"
        if kind == "live_lecture":
            return reply.emit(name=f"{name}-live.html", file=_page(lecture, say, is_live=True))
        if kind == "lecture":
            return reply.emit(name=f"{name}.html", file=_page(lecture, say))
        state.saved, state.stale = state.saved or is_own, True
        text = lecture.without_paths(RUNNER.offered).to_toml()
        return reply.emit(name=f"{name}.toml", file=text.encode(), saved=is_own)
    scene = scene_for(state.view, RUNNER, say)
    if isinstance(scene, Overflowed):
        raise scene.overflow  # there is no run to export
    if not isinstance(scene, Scene):
        title = picture_for(scene.view, None).title(say)
        lecture = one_picture_lecture(scene.view, say)
        return reply.emit(name=f"{_named(title, lecture.title)}.html", file=_page(lecture, say))
    if kind == "live":
        page = _page(scene.view, say, is_live=True)
        return reply.emit(name=f"{_named('live', state.view.text)}.html", file=page)
    if kind == "html":
        lecture = sentence_lecture(scene)
        name = _named(picture_for(scene.view, scene.trace).title(say), lecture.title)
        return reply.emit(name=f"{name}.html", file=_page(lecture, say))
    place = scene.place
    head = "mean" if place.is_mean and kind == "csv" else f"head{place.head + 1}"
    name = f"{place.kind}-layer{place.layer + 1}-{head}.{kind}"
    if scene.changes:
        name = f"changed-{name}"
    return reply.emit(name=name, file=weights_csv(place) if kind == "csv" else head_npz(place))


def _whole(reply: Reply, ask: Ask) -> Lecture:
    """With the images that came with the ask. One that is lost must not cost the words too."""
    lecture, sent = reply.lecture, ask.get("images")
    if not images_wanted(lecture):
        return lecture
    sent = sent if isinstance(sent, dict) else {}
    steps = [*lecture.steps]
    for number, step in lecture.numbered():
        if step.image and step.image not in sent:
            steps[number - 1] = step.model_copy(update={"image": ""})
            reply.emit(note=reply.say("lecture.image_lost", step=number))
    lecture = lecture.model_copy(update={"steps": (*steps,)})
    return lecture.with_images(lambda name: unembedded(sent[name]))


def _named(kind: str, words: str) -> str:
    return "-".join(re.findall(r"\w+", f"{kind} {words}"))[:60]


@shared(memory.page_cache())
def _page(shown: Lecture | View, say: Strings, is_live: bool = False) -> bytes:
    if is_live or isinstance(shown, View):
        return live_page(shown, RUNNER, say).as_file()
    return standalone_page(shown, RUNNER, say).as_file()
