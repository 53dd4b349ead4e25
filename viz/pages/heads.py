"""The table of all heads, for finding one that is worth a look."""

from bisect import bisect
from dataclasses import dataclass

import numpy as np

from headscope.model.analysis.roles import ROLES, entropies, role_shares
from headscope.model.analysis.words import merge_weights, word_spans
from headscope.model.config import Kind
from headscope.model.interventions import Head
from headscope.model.trace import Floats
from headscope.viz.figures.place import Place
from headscope.viz.figures.writing import number
from headscope.viz.pages.controls import Drawing, kind_menu
from headscope.viz.pages.runner import is_full_size
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Changes, Menu, Panel, Table, Text
from headscope.viz.text.labels import Label, labels, shorten

_DIGITS = {"entropy": 2, "link": 2, "importance": 3}  # the other measures are shares
_LISTED_TOKENS = 10  # of the answer, in the caption
_COMPLETE = {"command": "complete"}
Cell = tuple[str, float | None]


@dataclass(frozen=True)
class _Link:
    controls: list[Panel]
    weights: Floats | None = None  # (layer, head), once both words are chosen
    caption: str = ""


def table(scene: Scene) -> Drawing:
    view, trace, say, link = scene.view, scene.trace, scene.say, _link(scene)
    measures = {kind: _measures(scene, kind) for kind in trace.kinds}
    if link.weights is not None:
        measures[view.kind]["link"] = link.weights
    names = [n for n in (*ROLES, "entropy", "link") if any(n in each for each in measures.values())]
    names = [name for name in names if name in ("sink", "link") or not view.plain]
    controls, asks, falls = [*link.controls], None, None
    if trace.predictions and not scene.sketch:
        falls = scene.runner.importance(scene.request, trace, scene.progress)
    elif trace.predictions and _waits_for_a_click(scene):
        about = say("heads.measure_cost", heads=sum(x["entropy"].size for x in measures.values()))
        controls.append(Button(say("heads.measure"), _COMPLETE, about=about, once=True))
    elif trace.predictions:
        asks = _COMPLETE
    has_importance = falls is not None or asks is not None

    rows, opens = [], []
    for order, (kind, found) in enumerate(measures.items()):
        for layer, head in np.ndindex(*found["entropy"].shape):
            is_off = (kind, layer, head) in trace.interventions.heads_off
            row: list[Cell] = [
                (say(f"kind.{kind}"), order),
                (f"{layer + 1}", layer),
                (say("heads.off", head=head + 1) if is_off else f"{head + 1}", head),
                *(_cell(n, found[n].item(layer, head) if n in found else None) for n in names),
            ]
            if has_importance:
                row.append(_importance_cell(falls, (kind, layer, head), is_off))
            rows.append(row)
            opens.append({"page": "attention", "kind": kind, "layer": layer + 1, "head": head + 1})
    names = ["kind", "layer", "head", *names]
    if has_importance:
        names.append("importance")
    columns = [(say(f"heads.{n}"), say.table["heads"].get(f"{n}_is", "")) for n in names]
    sorted_by = names.index(
        next(n for n in ("link", "importance", "previous", "head") if n in names)
    )
    caption = _caption(scene, link, has_importance)
    return Drawing(
        Table(columns, rows, opens, sorted_by, asks), caption, controls, hint=say("heads.hint")
    )


def _waits_for_a_click(scene: Scene) -> bool:
    """A full-size model's importance takes many seconds, but a lecture's step may speak of it."""
    return is_full_size(scene.trace.config) and not scene.view.step


def _importance_cell(falls: dict[Head, float] | None, head: Head, is_off: bool) -> Cell:
    if is_off:
        return _cell("importance", None)
    return ("…", None) if falls is None else _cell("importance", falls[head])


def _caption(scene: Scene, link: _Link, has_importance: bool) -> str:
    say, answer = scene.say, scene.trace.answer_tokens
    sentences = [link.caption or say("heads.caption_roles")]
    if has_importance:
        tokens = [label.text for label in labels(answer, say)]
        if len(tokens) > _LISTED_TOKENS:
            tokens = [*tokens[: _LISTED_TOKENS - 2], "…", tokens[-1]]
        sentences.append(say("heads.caption_importance", tokens=" · ".join(tokens)))
    return " ".join([*sentences, say("heads.caption_counting")])


def _measures(scene: Scene, kind: Kind) -> dict[str, Floats]:
    shares = role_shares([scene.trace], kind)
    found: dict[str, Floats] = {role: shares[role] for role in shares if role != "induction"}
    if kind != "cross" and not scene.request.changes_the_model:  # few sentences repeat themselves
        usual = scene.runner.usual_roles(scene.request.model, scene.request.task)
        if usual:
            found["induction"] = usual[kind]["induction"]
    return found | {"entropy": entropies(scene.trace, kind)}


def _cell(name: str, value: float | None) -> Cell:
    if value is None:
        return "–", None
    return number(value, _DIGITS[name]) if name in _DIGITS else f"{value:.0%}", float(value)


def _link(scene: Scene) -> _Link:
    """Which heads link this word to that one?"""
    view, trace, say = scene.view, scene.trace, scene.say
    record = trace.attention(view.kind)[0]
    # An encoder-decoder row goes by the word predicted, which is the one that it aligns.
    predicted = trace.predicted_tokens if view.kind == "cross" else ()
    tokens = {"query": predicted or record.query_tokens, "key": record.key_tokens}
    spans = {name: word_spans(each) for name, each in tokens.items()}
    weights = merge_weights(trace.weights(view.kind), spans["query"], spans["key"])
    sides = {
        name: (labels(tokens[name], say, spans[name]), [span.start for span in spans[name]])
        for name in tokens
    }
    held: Changes = view.model_dump(include={*sides})
    at = {n: bisect(sides[n][1], token) - 1 for n, token in held.items() if token is not None}

    def menu(name: str, words: list[Label], starts: list[int]) -> list[Panel]:
        options = [Button(say(f"heads.any_{name}"), {**held, name: None}, name not in at)]
        options += [
            Button(shorten(word.text, 24), {**held, name: start}, n == at.get(name))
            for n, (word, start) in enumerate(zip(words, starts, strict=True))
        ]
        return [Text("label", say(f"heads.ask_{name}")), Menu(say(f"heads.any_{name}"), options)]

    controls = [panel for name, side in sides.items() for panel in menu(name, *side)]
    if len(trace.kinds) > 1:
        controls.append(kind_menu(Place(trace, say, view.kind)))
    if len(at) < len(sides):
        return _Link(controls)
    facts = {name: shorten(sides[name][0][n].text, 24) for name, n in at.items()}
    row, column = spans["query"][at["query"]], spans["key"][at["key"]]
    if record.mask is not None and record.mask[row[-1], column.start]:
        return _Link(controls, caption=say("heads.caption_masked", **facts))
    linked = weights[..., at["query"], at["key"]]
    layer, head = divmod(int(linked.argmax()), linked.shape[1])
    facts |= {"layer": f"{layer + 1}", "head": f"{head + 1}", "weight": number(linked.max())}
    return _Link(controls, linked, say("heads.caption_link", **facts))
