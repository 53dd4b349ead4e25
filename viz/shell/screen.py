"""From a message to its reply: each ask in turn, then the screen that they lead to."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from urllib.parse import urlencode

import segno

from headscope.model.bundled import bundled_models
from headscope.model.errors import InputError, OverflowInLayerError
from headscope.viz.lecture import Lecture
from headscope.viz.lessons import LISTED, lesson
from headscope.viz.pages import downloads, learning, toys
from headscope.viz.pages.content import content_of, scene_for
from headscope.viz.pages.lecture import list_panels
from headscope.viz.pages.offers import offers
from headscope.viz.pages.pictures import picture_for
from headscope.viz.pages.presenting import in_place_of_a_picture, onward, presented
from headscope.viz.pages.scene import BareScene, Scene
from headscope.viz.panels import Button, Group, Panel, Text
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
    # No first screen opens with en-ko unasked, so no other model waits for it.
    models = sorted(RUNNER.offered, key=lambda name: name == "en-ko")
    for ask in [{}, *later, *({"model": name, "text": "Hello."} for name in models)]:
        reply_to(Message(asks=[(0, ask)]), "en", lambda *_: None)
        time.sleep(0 if ask else 1)  # the first screen has the cores to itself


def _screen(reply: Reply, class_address: str) -> dict[str, object]:
    """`Screen` in web/page/page.js."""
    state, say = reply.state, reply.say
    panels: list[Panel] = []  # in place of a picture
    content, asks = None, None
    lecture = Lecture()
    with _explained(reply) as failures:
        if state.view.step or state.view.page == "lecture":
            lecture = reply.lecture
        views = lecture.views
        step = dict(lecture.numbered()).get(state.view.step or 0)
        if state.view.page == "lecture":
            ids = state.own.read(say)[1] if state.view.lecture == "own" else ()
            titles = _titles(say)
            panels = list_panels(state.view, lecture, titles, ids, state.can_undo, state.saved, say)
            panels = [*downloads.offer(views, RUNNER, say), *panels]
        elif step and not step.view:
            address = f"{IMAGES}/{step.image}" if lecture.images else ""
            panels = in_place_of_a_picture(step, address, say)
        elif step and step.view and downloads.offer([step.view], RUNNER, say):
            # Another model would belie the step's words.
            panels = downloads.offer(views, RUNNER, say)
        elif _waits_for_training(reply):
            asks = {"command": "complete"}
        else:
            try:
                content = _content(reply)
            except OverflowInLayerError as error:  # the line that has Undo needs a run
                undo = Button(say("parts.put_back"), {"no_norm": False})
                panels = [Text("refusal", say.refusal(error)), Group("controls", [undo])]
    for failure in failures:
        panels = [Text("refusal", failure)]
    if reply.dropped:
        reply.emit(note=say("note.dropped", names=", ".join(reply.dropped)[:200]))

    screen = {
        "language": say.language,
        "setting": None if say.language in state.tables else setting(say.language),
        "view": state.view.model_dump(),
        "models": bundled_models(),
        "asks": asks,
        "body": {"reworded": say.reworded, "content": content, "panels": panels},
    }
    if not state.view.step or state.view.step > len(lecture.steps):
        return screen | {"offers": offers(state.view, lecture, RUNNER, say)}
    invitation = _invitation(class_address) if class_address else None
    shown = presented(state.view, lecture, say) | {"onward": onward(state.view, lecture, say)}
    return screen | {"step": shown, "invitation": invitation}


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


def _waits_for_training(reply: Reply) -> bool:
    """A link or a step first gets all that is around its picture, since training takes a while."""
    is_opening = reply.dropped is not None and not reply.complete
    return is_opening and not toys.are_trained(learning.runs_shown(reply.state.view))


def _content(reply: Reply) -> bytes:
    view, say = reply.state.view, reply.say
    scene = scene_for(view, RUNNER, say)
    reply.state.view = view.changed(defaults(*scene.dropped))[0]
    if reply.dropped is not None:
        reply.dropped += scene.dropped
    if not isinstance(scene, Scene):
        return _packed(replace(scene, progress=partial(reply.progress, say("learning.working"))))
    is_known = reply.complete or RUNNER.knows_importance(scene.request)
    # A slow picture says what it is doing, in the strings' section of its name or of its page.
    picture = picture_for(scene.view, scene.trace)
    words = say.table.get(picture.name or picture.page, {})
    progress = partial(reply.progress, words.get("working", ""))
    return _packed(replace(scene, sketch=view.page == "heads" and not is_known, progress=progress))


def _key(scene: BareScene) -> tuple[object, ...]:
    """The role decides whether a stronger model is offered for download."""
    return scene.view, scene.say, scene.sketch, queueing.current().role


@shared(memory.page_cache(), _key)
def _packed(scene: BareScene) -> bytes:
    queueing.wait_to_draw()
    return pack(content_of(scene))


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
