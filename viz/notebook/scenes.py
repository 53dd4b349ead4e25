"""A Trace and a link's parameters as a Scene. What a link would drop with a note is refused."""

import difflib
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from headscope.model.analysis.openings import link_scores
from headscope.model.errors import InputError
from headscope.model.folder_names import own_names
from headscope.model.interventions import heads_of
from headscope.model.trace import Floats, Trace
from headscope.viz.notebook.wording import wording
from headscope.viz.pages.pictures import PICTURES, picture_for, pictures_of
from headscope.viz.pages.runner import Request, Roles
from headscope.viz.pages.scene import Scene, head_name, scene_of
from headscope.viz.text import Strings
from headscope.viz.view import INTERVENTIONS, PICTURE_FIELDS, PRESENTING, View

if TYPE_CHECKING:
    from headscope.viz.pages.runner import Runner

_NAMES = [name for name in View.model_fields if name not in PRESENTING]
_NEED_THE_MODEL = {
    "text",
    "target",
    "model",
    "task",
    "chat",
    "tokens",
    "second",
    "beside",
    *INTERVENTIONS,
}
_ONLY_WEIGHTS = (
    "{what} needs the model, and this Trace has only attention weights, which give "
    'page="attention" and page="heads"; for the rest, use headscope.load(...).run(...)'
)


def scene_for(trace: Trace, parameters: Mapping[str, Any]) -> Scene:
    if not isinstance(trace, Trace):
        raise InputError(
            f"a Trace is needed, and this is a {type(trace).__name__}; make one with "
            "headscope.load(...).run(text), headscope.capture(model, inputs) or "
            "headscope.from_attention(attentions, tokens)"
        )
    asked = _checked(parameters)
    view = _view_of(trace).after(asked)
    say = wording(trace.config, view.language or "en")
    if trace.call is None:
        scene = _of_weights(trace, view, asked, say)
    else:
        from headscope.viz.notebook.runner import runner_for  # it needs torch

        opens = picture_for(view, trace).starts or {}
        if not any(getattr(view, name) for name in INTERVENTIONS):  # as its tab would
            view = view.changed({**opens, **asked})[0]
        names = own_names([trace.model, view.model, view.beside])
        runner = runner_for(trace, _view_of(trace).renamed(names), folders=[*names])
        scene = scene_of(view.renamed(names), runner, say)
    _check_fit(scene, asked)
    return replace(scene, standalone=True)


def _checked(parameters: Mapping[str, Any]) -> dict[str, Any]:
    asked = {n: x.item() if isinstance(x, np.generic) else x for n, x in parameters.items()}
    for name, value in asked.items():
        if name not in _NAMES:
            near = difflib.get_close_matches(name, _NAMES, 1)
            cure = f"did you mean {near[0]}?" if near else f"there are {', '.join(_NAMES)}"
            raise InputError(f"there is no parameter {name}; {cure}")
        if name in ("layer", "head") and isinstance(value, int) and value < 1:
            raise InputError(
                f"{name}={value}: here layers and heads count from 1, as in the pictures, "
                f"so the first is {name}=1"
            )
    pages = [page for page, field in PICTURE_FIELDS.items() if field in asked]
    asked = ({"page": pages[0]} if pages else {}) | asked
    unusable = ["page"] if asked.get("page") == "lecture" else View().changed(asked)[1]
    for name in unusable:
        raise InputError(f"{name}={asked[name]!r} cannot be used; {_choices(name)}")
    return View().changed(asked)[0].model_dump(include={*asked})


def _choices(name: str) -> str:
    named = {"page": [each.page for each in PICTURES]}
    named |= {f: [x.name for x in PICTURES if x.page == page] for page, f in PICTURE_FIELDS.items()}
    options = named.get(name) or View.model_json_schema()["properties"][name].get("enum")
    if name == "off":
        return 'name heads as kind.layer.head, counting from 1, as in off=["cross.2.3"]'
    if options:
        return f"choose from {', '.join(dict.fromkeys(options))}"
    return "docs/links.md gives each parameter's values"


def _view_of(trace: Trace) -> View:
    """The link that would make this Trace."""
    fields: dict[str, Any] = {"kind": "encoder" if trace.patches else trace.kinds[-1]}
    if call := trace.call:
        off = {*trace.interventions.heads_off}
        whole = [kind for kind in trace.kinds if off >= {*heads_of(trace.config, kind)}]
        off &= {head for kind in trace.kinds for head in heads_of(trace.config, kind)}
        names = [*whole, *(head_name(head) for head in sorted(off) if head[0] not in whole)]
        switches = {n: x for n, x in vars(trace.interventions).items() if n in INTERVENTIONS}
        fields |= {"text": call.text, "target": call.target, "task": call.task, "off": names}
        fields |= {"model": trace.model, "prefix": call.forced, "chat": call.chat}
        fields["tokens"] = call.tokens or (None if call.chat else 1)
        fields |= switches | (asdict(call.sampling) if call.sampling else {})
    return View().changed(fields)[0]


class _NoModel:
    """The Runner of a Trace that has nothing behind it."""

    def __init__(self) -> None:
        self.offered: list[str] = []

    def alignment(self, request: Request, trace: Trace) -> Floats:
        return link_scores(trace, "cross")

    def usual_roles(self, model: str, task: str) -> Roles:
        return {}

    def __getattr__(self, name: str) -> NoReturn:
        raise InputError(_ONLY_WEIGHTS.format(what="this picture"))


def _of_weights(trace: Trace, view: View, asked: Mapping[str, Any], say: Strings) -> Scene:
    beyond = [name for name in asked if name in _NEED_THE_MODEL]
    if view.page not in ("attention", "heads"):
        beyond.append("page")
    if view.measure == "norm" and not trace.has_vectors:
        beyond.append("measure")
    if beyond:
        raise InputError(_ONLY_WEIGHTS.format(what=f"{beyond[0]}={asked[beyond[0]]!r}"))
    runner: Runner = _NoModel()
    say = say.glossing(view.glosses, view.romanize)
    return Scene(view, runner, say, Request(trace.model, ""), trace)


def _check_fit(scene: Scene, asked: Mapping[str, Any]) -> None:
    trace, kind = scene.trace, asked.get("kind", scene.view.kind)
    if kind not in trace.kinds:
        raise InputError(f"kind={kind!r}: this Trace has only {', '.join(trace.kinds)}")
    if scene.chat_fault:
        raise scene.chat_fault
    records = trace.attention(kind)
    heads, queries, keys = records[0].weights.shape
    ranges = {"layer": (1, len(records)), "head": (1, heads)}
    ranges |= {"query": (0, queries - 1), "key": (0, keys - 1)}
    for name, number in View().changed(asked)[0].model_dump(include={*ranges}).items():
        first, last = ranges[name]
        if isinstance(number, int) and number > last:
            raise InputError(f"{name}={number}: {kind} attention has only {first} to {last}")
    if unfit := [name for name in scene.dropped if name in asked]:
        raise InputError(f"{unfit[0]}={asked[unfit[0]]!r} does not fit {trace.model}")
    if scene.view.measure == "rollout" and (kind == "cross" or kind != trace.kinds[0]):
        raise InputError(f"measure='rollout' follows the stack that reads the input, not {kind}")
    shown, field = picture_for(scene.view, trace), PICTURE_FIELDS.get(scene.view.page, "")
    if shown.page != scene.view.page or asked.get(field, shown.name) not in (
        shown.name,
        *shown.other_names,
    ):
        names = ", ".join(each.name for each in pictures_of(trace, scene.view.page)) or "none"
        raise InputError(f"{trace.model} has no such picture; for this page it has {names}")
