"""From a message to its reply: each ask in turn, then the screen that they lead to."""

import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from urllib.parse import urlencode

import segno

from headscope.model.errors import InputError
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import LISTED, lesson
from headscope.viz.pages import downloads
from headscope.viz.pages.compose import compose
from headscope.viz.pages.lecture import around_step, gives_away, in_place_of_a_picture, list_panels
from headscope.viz.pages.scene import Scene, scene_of
from headscope.viz.pages.top_bar import top_bar
from headscope.viz.panels import Panel, Text
from headscope.viz.server import memory, queueing
from headscope.viz.server.caching import shared
from headscope.viz.shell import editing, files, navigation, picker
from headscope.viz.shell.messages import RUNNER, Ask, Message, Reply
from headscope.viz.shell.served import IMAGES, SERVED
from headscope.viz.text import Strings
from headscope.viz.view import defaults
from headscope.viz.web.packing import pack, setting

_LONGEST_ADDRESS = 500  # characters, which a QR code can hold in any script
_COMMANDS: dict[str, Callable[[Reply, Ask], None]] = {
    "change": navigation.change,
    "move": navigation.move,
    "layer": navigation.fetch_layer,
    "turn": navigation.turn,
    "visit": navigation.visit,
    "complete": navigation.complete,
    "edit": editing.edit,
    "open": editing.open_file,
    "thumbnail": editing.thumbnail,
    "offer": files.offer,
    "download": files.download,
    "pick": picker.pick,
    "fetch": picker.fetch,
}


def reply_to(
    message: Message,
    language: str,
    progress: Callable[[str, float], object],
    caller: queueing.Caller | None = None,
    class_address: str = "",
) -> bytes:
    """`Reply` in outbox.js, packed."""
    with queueing.on_behalf_of(caller or queueing.Caller()):
        return _answer(Reply(message.model_copy(), language, progress), class_address)


def _answer(reply: Reply, class_address: str) -> bytes:
    asks = reply.state.asks
    for reply.serial, ask in asks:
        with _noted(reply):
            navigation.check_model(reply)
            details = {name: value for name, value in ask.items() if name != "command"}
            _COMMANDS[ask.get("command", "change")](reply, details)
    navigation.check_model(reply)
    if reply.lacks_layer and not reply.state.stale:
        with _noted(reply):
            navigation.send_layer(reply)
    screen = _screen(reply, class_address) if reply.state.stale else None
    state = reply.state.model_dump(include={"view", "before"}, exclude_defaults=True)
    address = urlencode(reply.state.view.to_query(), errors="replace")
    answer = {"serial": reply.serial, "state": state, "address": address, "events": reply.events}
    return pack(answer | {"screen": screen})


def warm_up() -> None:
    """While the browser is starting, do what its first screen and first clicks will need."""
    later = [{"page": "inside"}, {"page": "decoding"}]
    for ask in [{}, *later, *({"model": name, "text": "Hello."} for name in RUNNER.offered)]:
        reply_to(Message(asks=[(0, ask)]), "en", lambda *_: None)
        time.sleep(0 if ask else 1)  # the first screen has the cores to itself


def _screen(reply: Reply, class_address: str) -> dict[str, object]:
    state, say = reply.state, reply.say
    page: Sequence[Panel | bytes] = []  # bytes: panels that are already packed
    lecture = Lecture()
    with _explained(reply) as failures:
        if state.view.step or state.view.page == "lecture":
            lecture = reply.lecture
        views = lecture.views
        step = dict(lecture.numbered()).get(state.view.step or 0)
        if state.view.page == "lecture":
            ids = state.own.read(say)[1] if state.view.lecture == "own" else ()
            titles = _titles(say)
            page = list_panels(state.view, lecture, titles, ids, state.can_undo, state.saved, say)
            page = [*downloads.offer(views, RUNNER, say), *page]
        elif step and not step.view:
            address = f"{IMAGES}/{step.image}" if lecture.images else ""
            page = in_place_of_a_picture(step, address, say)
        elif step and step.view and downloads.offer([step.view], RUNNER, say):
            page = downloads.offer(views, RUNNER, say)  # another model would belie the step's words
        else:
            page = [_picture(reply, lecture)]
    for failure in failures:
        page = [Text("refusal", failure)]
    if reply.dropped:
        reply.emit(note=say("note.dropped", names=", ".join(reply.dropped)[:200]))
    if state.view.step and state.view.step <= len(lecture.steps):
        above, below = around_step(state.view, lecture, say)
    else:
        above, below = top_bar(state.view, lecture, RUNNER, say), []
    invitation = _invitation(class_address) if class_address and below else None
    return setting(say) | {"above": above, "panels": [*page, *below], "invitation": invitation}


@lru_cache(maxsize=8)
def _invitation(address: str) -> dict[str, str]:
    """`Invitation` in presenter.js."""
    code = segno.make_qr(address[:_LONGEST_ADDRESS]).svg_data_uri(light="#fff", omitsize=True)
    return {"address": address, "code": code}


def _titles(say: Strings) -> dict[str, str]:
    served = SERVED.lecture(say.language).title or say("lecture.class")
    titles: dict[str, str] = {"class": served} if SERVED.source else {}
    titles.update((x, lesson(say.language, x).title) for x in LISTED if x != SERVED.source)
    return titles


def _picture(reply: Reply, lecture: Lecture) -> bytes:
    view, say = reply.state.view, reply.say
    scene = scene_of(view, RUNNER, say)
    reply.state.view = view.changed(defaults(*scene.dropped))[0]
    if reply.dropped is not None:
        reply.dropped += scene.dropped
    is_known = reply.complete or RUNNER.knows_importance(scene.request)
    working = "learning.working" if view.page == "learning" else "heads.working"
    progress = partial(reply.progress, say(working))
    scene = replace(scene, sketch=view.page == "heads" and not is_known, progress=progress)
    if (view.page, scene.view.kind) == ("attention", "cross") and not view.step:
        scene = _hurried(reply, scene)
    return _packed(scene, gives_away(view, lecture))


def _hurried(reply: Reply, scene: Scene) -> Scene:
    """The opening head goes into the View, so that other pages and the link show it too."""
    if (usual := RUNNER.spares_alignment(scene.request)) is None:
        return scene
    view, layer = scene.view, replace(scene, usual_alignment=usual).layer
    head = int(usual[layer].argmax()) + 1 if view.head == "best" else view.head
    reply.state.view = view.changed({"layer": layer + 1, "head": head})[0]
    return replace(scene, view=reply.state.view, usual_alignment=usual)


def _key(scene: Scene, hides_caption: bool) -> tuple[object, ...]:
    """The role decides whether a stronger model is offered for download."""
    is_hurried = scene.usual_alignment is not None
    return scene.view, scene.say, scene.sketch, is_hurried, hides_caption, queueing.current().role


@shared(memory.page_cache(), _key)
def _packed(scene: Scene, hides_caption: bool) -> bytes:
    queueing.wait_to_draw()
    return pack(compose(scene, hides_caption))


@contextmanager
def _noted(reply: Reply) -> Iterator[None]:
    with _explained(reply) as failures:
        yield
    for failure in failures:
        reply.emit(note=failure)
        reply.state.stale = True


@contextmanager
def _explained(reply: Reply) -> Iterator[list[str]]:
    """Whatever goes wrong becomes a sentence in the list, and the page still gets its reply."""
    failures: list[str] = []
    try:
        yield failures
    except InputError as error:
        failures.append(reply.say.refusal(error))
    except Exception:
        logging.getLogger("headscope").exception("A page could not be answered")
        failures.append(reply.say("app.failed"))
