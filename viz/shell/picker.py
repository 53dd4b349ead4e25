"""Choosing a model, and downloading one once the user has agreed to."""

from functools import partial

from headscope.model.bundled import AUTO, bundled_models, choose_model, local_folder
from headscope.model.errors import InputError
from headscope.model.loading.families import describe
from headscope.model.names import full_name
from headscope.viz.pages.downloads import SUGGESTED, missing_models
from headscope.viz.panels import Button, Entry, Form, Group, Panel, Text
from headscope.viz.server import queueing
from headscope.viz.server.runner import check_room
from headscope.viz.shell import navigation
from headscope.viz.shell.messages import RUNNER, Ask, Reply
from headscope.viz.text import Strings
from headscope.viz.text.examples import suited


def pick(reply: Reply, ask: Ask) -> None:
    """Lists the models, or opens the one with that `name`, perhaps `beside` the one in use.

    On any failure, nothing changes.
    """
    from headscope.model.loading import hub  # slow to import

    say, name = reply.say, full_name(ask.get("name", "").strip())
    again = {"command": "pick", "beside": bool(ask.get("beside"))}
    if not name or not RUNNER.may_choose(name):
        return reply.emit(**{"dialog" if again["beside"] else "menu": _list(reply, again)})
    try:
        if not local_folder(name) and hub.is_id(name) and not hub.downloaded_folder(name):
            offer = hub.look_up(name)
            check_room(offer.config, name)
            if not ask.get("agreed"):
                facts = {"name": name, "shape": say.shape(offer.config), "size": offer.size / 1e6}
                agree = again | {"name": name, "agreed": True}
                question = Text("label", say("picker.confirm", **facts))
                # The dialog would cover the progress bar. A failure opens it again.
                answer = Button(say("picker.download"), agree, once=True, closes=True)
                return reply.emit(dialog=_list(reply, again, question, answer))
            hub.download(offer, partial(reply.progress, say("picker.downloading", name=name)))
        if name != AUTO:
            name = RUNNER.offer(name)
    except InputError as error:
        return reply.emit(dialog=_list(reply, again, Text("refusal", say.refusal(error))))
    view = reply.state.view
    if again["beside"]:
        navigation.change(reply, {"beside": name, "page": "experiments", "experiment": "models"})
    else:
        loaded = RUNNER.loaded(choose_model(name, view.text))
        reads = "" if name == AUTO else loaded.source_language
        example = suited(view, name, loaded.model.config, reads, say.language, loaded.can_chat)
        navigation.change(reply, {"model": name, "chat": loaded.can_chat, **example})
    return reply.emit(dialog=[])


def fetch(reply: Reply, _: Ask) -> None:
    """The lecture's models, whose sizes the page has stated."""
    from headscope.model.loading import hub

    for name in filter(RUNNER.may_choose, missing_models(reply.lecture.views)):
        label = reply.say("picker.downloading", name=name)
        hub.download(hub.look_up(name), partial(reply.progress, label))
    step = reply.state.view.step
    navigation.change(reply, {"step": step} if step else {})


def _list(reply: Reply, again: Ask, *first: Panel) -> list[Panel]:
    say, field = reply.say, "beside" if again["beside"] else "model"
    title = say("picker.beside" if again["beside"] else "picker.title")
    menu: list[Panel] = [Text("title", title), Group("controls", first)]
    for name, cells in _rows(say).items():
        use = None if name == getattr(reply.state.view, field) else again | {"name": name}
        button = Button(say("picker.use" if use else "picker.in_use"), use, once=True)
        menu.append(Group("model", [*(Text("label", cell) for cell in cells), button]))
    role = queueing.current().role
    if role == "owner":
        other = Entry(say("picker.other"), "name", None, most=1000)
        menu.append(Form([other], say("picker.use"), again))
    else:
        menu.append(
            Text("about", say("picker.needs_key" if role == "local" else "picker.visitors"))
        )
    return menu


def _rows(say: Strings) -> dict[str, tuple[str, str, str]]:
    from headscope.model.loading import hub

    rows = {AUTO: (say("app.auto"), say("picker.auto"), "")}
    for name in RUNNER.offered:
        folder = local_folder(name) or hub.downloaded_folder(name)
        try:
            shape = say.shape(describe(folder, name).config) if folder else ""
            about = f"{_languages(name, say)} · {shape}"
        except InputError as error:
            about = say.refusal(error)
        where = say("picker.bundled" if name in bundled_models() else "picker.here")
        rows[name] = name, about, where
    for name, (layers, heads, width, size) in SUGGESTED.items():
        if not RUNNER.may_choose(name):
            continue
        shape = say("picker.shape", layers=layers, heads=heads, d_model=width)
        is_here = hub.downloaded_folder(name)
        where = say("picker.here") if is_here else say("picker.to_download", size=size)
        rows[name] = name, f"{_languages(name, say)} · {shape}", where
    return rows


def _languages(name: str, say: Strings) -> str:
    if known := say.table["languages"].get(name):
        return known
    loaded = RUNNER.loaded(name)
    if loaded.can_chat:
        return say("picker.chat")
    if (config := loaded.model.config).purpose != "translate":
        return say(f"picker.{'headless' if config.design.output == 'none' else config.purpose}")
    return f"{loaded.source_language or '?'} → {loaded.target_language or '?'}"
