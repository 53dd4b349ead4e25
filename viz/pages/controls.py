"""What a picture's function returns, and the controls that several pictures share."""

from collections.abc import Sequence
from dataclasses import dataclass

from headscope.viz.figures.place import Place
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Formula, Group, Menu, Panel
from headscope.viz.text.labels import Label, shorten


@dataclass(frozen=True)
class Drawing:
    picture: Panel
    caption: str = ""
    controls: Sequence[Panel] = ()
    formulas: Sequence[str] = ()  # LaTeX
    above: Sequence[Panel] = ()  # between those and the picture
    hint: str = ""  # what to click or type; it ends the caption wherever that would work


def formulas(*latex: str) -> Group:
    return Group("formulas", [*map(Formula, latex)])


def sides(scene: Scene) -> list[Panel]:
    """The choice of source or target, for a model that has both."""
    if "cross" not in scene.trace.kinds:
        return []
    buttons = [
        Button(scene.say(f"side.{side}"), {"side": side}, scene.view.side == side)
        for side in ("source", "target")
    ]
    return [Group("choice", buttons, scene.say("side.label"))]


def kind_menu(place: Place) -> Menu:
    say, kinds = place.say, place.trace.kinds
    options = [Button(say(f"kind.{kind}"), {"kind": kind}, kind == place.kind) for kind in kinds]
    return Menu(say("kind.label"), options)


def layer_menu(place: Place) -> Menu:
    options = [
        Button(place.say("inside.layer", layer=n + 1), {"layer": n + 1}, n == place.layer)
        for n in range(len(place.stack.layers))
    ]
    return Menu(place.say("explorer.layer_axis"), options)


def head_menu(place: Place, with_mean: bool = False) -> Menu:
    say, layer = place.say, {"layer": place.layer + 1}
    chosen = "mean" if with_mean and place.is_mean else place.head + 1
    names: dict[int | str, str] = {
        head: say("inside.head", head=head) for head in range(1, len(place.record.weights) + 1)
    }
    names |= {"mean": say("inside.mean")} if with_mean else {}
    options = [Button(text, layer | {"head": head}, head == chosen) for head, text in names.items()]
    return Menu(say("explorer.head_axis"), options)


def token_menu(place: Place, name: str, label: str, names: list[Label]) -> Menu:
    """For the query or the key."""
    chosen, held = getattr(place, name), {"query": place.query}
    options = [
        Button(f"{label} {at}: {shorten(each.text, 24)}", held | {name: at}, at == chosen)
        for at, each in enumerate(names)
    ]
    return Menu(label, options)
