"""The asks that change what is on screen."""

from urllib.parse import parse_qsl

from headscope.model.bundled import AUTO, choose_model
from headscope.model.errors import InputError
from headscope.model.tokens.hangul import has_hangul
from headscope.viz.lessons import LISTED
from headscope.viz.pages.attention import layer_weights
from headscope.viz.pages.downloads import SUGGESTED
from headscope.viz.pages.scene import config_of, scene_of, usual_head
from headscope.viz.shell.messages import RUNNER, Ask, Reply
from headscope.viz.shell.served import SERVED
from headscope.viz.view import LONGEST_IN_A_LINK, PRESENTING, View, defaults


def change(reply: Reply, changes: Ask) -> None:
    state = reply.state
    view = _after(state.view, changes)
    if changes == {"page": "lecture"} and view.lecture != "class" and _has_own_steps(reply):
        view = view.after({"lecture": "own"})
    if "step" not in changes:
        _show(reply, _in_another_model(state.view, view, changes))
    elif view.step is None:  # it ends at the list of steps, with the sentence from before it
        kept = {"page": "lecture", "lecture": view.lecture, "language": view.language}
        if view.lecture == "tour":  # whoever clicked "Start here" has never seen that list
            kept = {"language": view.language}
        _show(reply, state.before.changed(kept | defaults("step", "core", "carried", "read"))[0])
    else:
        state.before = state.before if state.view.step else state.view
        _show(reply, view, opens_step=True)


def move(reply: Reply, changes: Ask) -> None:
    """The explorer has drawn this one by itself."""
    reply.state.view = _after(reply.state.view, changes)


def fetch_layer(reply: Reply, changes: Ask) -> None:
    """The explorer has moved to a layer that it was not sent."""
    move(reply, changes)
    reply.lacks_layer = True


def send_layer(reply: Reply) -> None:
    """Only the one where the asks have ended, since a held key passes through dozens."""
    scene = scene_of(reply.state.view, RUNNER, reply.say)
    view = scene.view
    weights = layer_weights(scene.trace, view.kind, view.measure, scene.layer)
    reply.emit(layer={"kind": view.kind, "layer": scene.layer + 1, "weights": weights})


def turn(reply: Reply, ask: Ask) -> None:
    view = reply.state.view
    route = [number for number, _ in reply.lecture.route(view)]
    if view.step in route and 0 <= (place := route.index(view.step) + ask["by"]) < len(route):
        change(reply, {"step": route[place]})


def visit(reply: Reply, ask: Ask) -> None:
    """On arriving, and when Back or Forward has changed the address."""
    address = dict(parse_qsl(ask["address"].removeprefix("?"), keep_blank_values=True))
    address = _for_the_class(reply, address) if SERVED.source else address
    overlong = [name for name, text in address.items() if len(text) > LONGEST_IN_A_LINK]
    view, dropped = View().changed({name: address[name] for name in address.keys() - overlong})
    opens_step = address.keys() <= {*PRESENTING, "language"}
    if opens_step and view.read and not view.step:
        view = view.changed({"step": 1})[0]
    _show(reply, view, opens_step)
    reply.dropped = overlong + dropped


def _for_the_class(reply: Reply, address: dict[str, str]) -> dict[str, str]:
    """The bare address opens the served lecture, and so does a link to the lecturer's own."""
    if address.keys() <= {"language"}:
        address = address | {"page": "lecture"}
    lacks_own = View().changed(address)[0].lecture == "own" and not _has_own_steps(reply)
    is_lost = lacks_own and "step" in address
    return address | {"lecture": "class"} if is_lost or "lecture" not in address else address


def _has_own_steps(reply: Reply) -> bool:
    try:
        return bool(reply.state.own.read(reply.say)[0].steps)
    except InputError:
        return True  # its page says what is wrong with it


def complete(reply: Reply, _: Ask) -> None:
    reply.complete = reply.state.stale = True


def _after(view: View, changes: Ask) -> View:
    """One stack has one kind whatever the View says, so naming it must not let go of the token."""
    changed = view.after(changes)
    if changed.kind == view.kind or changed.model != view.model:
        return changed
    config = config_of(view, RUNNER)
    return (
        view.after(changes | {"kind": view.kind}) if config and len(config.stacks) == 1 else changed
    )


def _in_another_model(before: View, view: View, changes: Ask) -> View:
    """Heads of the same number do different work in two models, so the new one opens at its own.

    An example names its whole place, and a typed sentence keeps a self-attention head.
    """
    model = choose_model(view.model, view.text)
    if model == choose_model(before.model, before.text) or "kind" in changes:
        return view
    usual = None
    if view.kind == "cross" and config_of(view, RUNNER):
        usual = usual_head(model, RUNNER)
    if not usual and "head" in changes:
        return view
    return view.changed(usual or defaults("layer", "head"))[0]


def _show(reply: Reply, view: View, opens_step: bool = False) -> None:
    state = reply.state
    if view.lecture == "class" and not SERVED.source:
        reply.emit(note=reply.say("lecture.none_served"))
        view = view.after({"lecture": LISTED[0], "step": None, "page": "lecture"})
    if (view.page, view.lecture, view.step) == ("lecture", "lesson", None):  # it has no list
        view = view.after({"lecture": LISTED[0]})
    state.view, state.stale, reply.dropped, reply.complete = view, True, None, False
    if view.step and view.step > len(reply.lecture.steps):
        cause = "no_step" if reply.lecture.steps else "not_shared"
        reply.emit(note=reply.say(f"note.{cause}", step=view.step))
        state.view = view.after({"step": None})
    elif view.step and opens_step:
        state.view = reply.lecture.view_of(view.step, view)
        if view.carried:
            model = model_for_typed(state.view.model, view.text, reply.say.language)
            state.view = state.view.changed({"model": model})[0]
        else:
            reply.dropped = []


def model_for_typed(model: str, text: str, language: str) -> str:
    """In Korean, English goes to en-ko and Korean to ko-en, unless another model was chosen.

    This is for a sentence that is carried into a step. typing.js does the same as it is typed.
    """
    if language != "ko" or model not in (AUTO, "ko-en", "en-ko"):
        return model
    if not has_hangul(text):
        return "en-ko"
    return AUTO if model == AUTO else "ko-en"


def check_model(reply: Reply) -> None:
    """A View comes from the page, so it is trusted no more than a link."""
    state = reply.state
    for name, *with_it in (("model", "task"), ("beside",)):
        if not RUNNER.may_open(
            model := getattr(state.view, name) or (AUTO if name == "beside" else "")
        ):
            if not (state.view.step and model in SUGGESTED):  # or the step offers its download
                reply.emit(note=reply.say(f"note.{name}_not_open", model=model[:80]))
            state.view = state.view.changed(defaults(name, *with_it))[0]
            state.stale = True
