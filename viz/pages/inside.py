"""The pictures that follow one token through one layer."""

from dataclasses import replace

from headscope.model.analysis.flow import drift
from headscope.model.analysis.words import word_spans
from headscope.model.config import side_of
from headscope.viz.figures import arithmetic, layer
from headscope.viz.figures.place import Place
from headscope.viz.pages import equations
from headscope.viz.pages.context import same_word
from headscope.viz.pages.controls import Drawing, head_menu, kind_menu, layer_menu, token_menu
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Chart, Menu, Panel
from headscope.viz.view import PARTS_OUT


def projections(scene: Scene) -> Drawing:
    place, is_cross = scene.place, scene.view.kind == "cross"
    design, is_turned = scene.trace.config.design, place.record.angles is not None
    about = []
    if not scene.view.plain:
        about.append(_caption(place, "projections_cross" if is_cross else "projections"))
    weight = place.record.weights[place.head, place.query, place.key]
    match = {"key": place.columns[place.key].text, "weight": weight}
    return Drawing(
        Chart(arithmetic.projections_figure(place), scene.title(place, one_head=True)),
        " ".join([*about, _caption(place, "match", **match), *_departures(place)]),
        _head_menus(place),
        [] if scene.view.plain else equations.projections(design, is_cross, is_turned),
    )


def heads(scene: Scene) -> Drawing:
    place = scene.place
    return Drawing(
        Chart(
            arithmetic.heads_figure(place, not scene.view.plain), scene.title(place, one_head=True)
        ),
        " ".join([_caption(place, "heads"), *_surprises(scene)]),
        _head_menus(place),
        [equations.multi_head(scene.trace.config.design)],
    )


def rest(scene: Scene) -> Drawing:
    place, design = scene.place, scene.trace.config.design
    changes = scene.trace.interventions
    formulas = [equations.residual(design, changes)]
    if not scene.view.plain:
        formulas.append(equations.feed_forward(design, changes))
    caption = _caption(place, "rest_pre_norm" if design.pre_norm else "rest")
    if out := [scene.say(f"parts.{name}") for name in PARTS_OUT if getattr(changes, name)]:
        colours = "own_colours" if layer.has_own_colours(scene.trace) else "shared_colours"
        caption = " ".join([_caption(place, "rest_changed"), *out, scene.say(f"inside.{colours}")])
    return Drawing(
        Chart(layer.rest_figure(place, not scene.view.plain), _layer_title(scene)),
        caption,
        _layer_menus(place),
        formulas,
    )


def feed_forward(scene: Scene) -> Drawing:
    place = scene.place
    units = place.stack.layers[place.layer].feed_forward.hidden[place.query]
    changes = scene.trace.interventions
    caption = _caption(place, "feed_forward", count=(units > 0).sum(), width=len(units))
    return Drawing(
        Chart(layer.feed_forward_figure(place), _layer_title(scene)),
        scene.say("parts.no_feed_forward") if changes.no_feed_forward else caption,
        _layer_menus(place),
        [equations.feed_forward(scene.trace.config.design, changes)],
    )


def through_the_layers(scene: Scene) -> Drawing:
    """A token's vector, compared with the same word in other sentences or with its own input."""
    say, part = scene.say, scene.view.part
    drawing = _drift(scene) if part == "drift" else same_word(scene)
    choices = [
        Button(say(f"context.against_{name}"), {"part": name}, name == part)
        for name in ("context", "drift")
    ]
    choice = Menu(say("context.against"), choices)
    return replace(drawing, controls=[choice, *drawing.controls])


def _drift(scene: Scene) -> Drawing:
    place = scene.place
    last, (stacks, _, tokens) = drift(place.stack)[:, -1], _layer_menus(place)
    facts = {"own": last[place.query], "mean": last.mean(), "layers": len(place.stack.layers)}
    chart = Chart(layer.drift_figure(place), _layer_title(scene).rpartition(" · ")[0])
    return Drawing(chart, _caption(place, "drift", **facts), [stacks, tokens], [equations.DRIFT])


def _caption(place: Place, name: str, **facts: object) -> str:
    return place.say(f"inside.caption_{name}", query=place.rows[place.query].text, **facts)


def _departures(place: Place) -> list[str]:
    say, group = place.say, place.trace.config.stacks[place.kind].group
    first = place.head // group * group + 1
    sentences = []
    if place.trace.config.design.query_key_norm:
        sentences.append(say("inside.head_norm"))
    if place.record.angles is not None:
        sentences.append(say("inside.turned"))
    if group > 1:
        sentences.append(say("inside.shared", first=first, last=first + group - 1))
    return sentences


def _surprises(scene: Scene) -> list[str]:
    """Why these numbers may not be the ones expected."""
    place = scene.place
    reasons = {
        "not_the_mean": place.is_mean,
        "by_token": _differs_in_explorer(scene),
        "discarded": place.is_off,
    }
    return [scene.say(f"inside.{name}", head=place.head + 1) for name in reasons if reasons[name]]


def _differs_in_explorer(scene: Scene) -> bool:
    """Whether the explorer merges or reweights these cells."""
    view, record = scene.view, scene.place.record
    sides = record.query_tokens, record.key_tokens
    is_merged = view.words and any(len(word_spans(tokens)) < len(tokens) for tokens in sides)
    is_rolled_out = view.measure == "rollout" and view.kind == scene.trace.kinds[0]
    return is_merged or is_rolled_out or view.measure == "norm"


def _head_menus(place: Place) -> list[Panel]:
    queries = token_menu(place, "query", place.say("explorer.focus_query"), place.rows)
    return [kind_menu(place), layer_menu(place), head_menu(place), queries]


def _layer_menus(place: Place) -> list[Panel]:
    say, sides = place.say, dict.fromkeys(map(side_of, place.trace.kinds))
    options = [Button(say(f"map.{s}"), {"kind": s}, s == side_of(place.kind)) for s in sides]
    tokens = token_menu(place, "query", say("inside.token"), place.rows)
    return [Menu(say("inside.stack"), options), layer_menu(place), tokens]


def _layer_title(scene: Scene) -> str:
    stack = scene.say(f"map.{side_of(scene.view.kind)}")
    return f"{scene.model} · {stack} · {scene.say('inside.layer', layer=scene.layer + 1)}"
