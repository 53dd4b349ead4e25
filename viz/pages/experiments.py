"""Every experiment: its switches, and what it found."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from headscope.model.analysis.flow import cosines
from headscope.model.config import Kind
from headscope.model.errors import InputError
from headscope.model.interventions import shuffled_order
from headscope.model.trace import Trace
from headscope.viz.figures.comparison import saturation_figure
from headscope.viz.pages import equations, parts
from headscope.viz.pages.comparing import Outcome, comparison
from headscope.viz.pages.controls import formulas
from headscope.viz.pages.packed import Packed
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Chart, Entry, Group, Panel
from headscope.viz.text.notes import notes_on
from headscope.viz.view import INTERVENTIONS, defaults


def _order(scene: Scene) -> Outcome:
    view, say, typed = scene.view, scene.say, scene.after({"shuffle": None})
    finding = None
    if view.shuffle is not None and scene.trace.typed == typed.trace.typed:
        finding = say("experiments.same_order")
    elif view.shuffle is not None and scene.trace.encoder and not view.no_residual:
        # Without residual sums all tokens end alike, so the cosine would say nothing of order.
        first, second = (each.trace.stack("encoder").output for each in (typed, scene))
        lowest = cosines(first[shuffled_order(typed.trace.source, view.shuffle)], second).min()
        blind = "blind" if scene.trace.predictions else "blind_alone"
        name = blind if view.no_encoder_positions else "sees"
        finding = say(f"experiments.{name}", cosine=lowest)
    again = Button(say("switch.shuffle"), {"shuffle": {"add": 1}})
    switch = _switch(scene, f"no_{scene.trace.kinds[0]}_positions")
    return Outcome([switch, again], finding, (typed, scene), same="unshuffled")


def _scaling(scene: Scene) -> Outcome:
    from headscope.model.sandbox import saturation  # it needs torch

    say, record = scene.say, scene.trace.attention(scene.view.kind)[0]
    figure = saturation_figure(saturation(True), saturation(False), record.keys.shape[-1], say)
    aside: list[Panel] = [
        formulas(equations.attention_of(record)),
        Chart(figure, say("experiments.simulated")),
    ]
    finding = None
    if not scene.trace.interventions.other_scaling:
        finding = say("experiments.still_scaled")
    elif scene.scaling == "add_scaling":
        finding = say("experiments.about_added_scaling")
    flip = _switch(scene, "other_scaling", scene.scaling)
    return Outcome([flip], finding, right=[Group("aside", aside)])


def _untrained(scene: Scene) -> Outcome:
    draw = Button(scene.say("switch.untrained"), {"untrained": {"add": 1}})
    if scene.view.untrained is None:
        return Outcome([draw], scene.say("experiments.still_trained"))
    return Outcome([draw], fixed=bool(scene.trace.decoder))


def _two_sentences(scene: Scene) -> Outcome:
    view, say, second, notes = scene.view, scene.say, scene, []
    try:
        if view.second.strip():
            same_model = view.model_dump(include={"task", "off"}) | {"model": scene.request.model}
            second = scene.after({"text": view.second, "target": ""} | same_model)
            translator = scene.runner.loaded(scene.request.model)
            notes = notes_on(translator, second.trace, say, changed=True).sentences
    except InputError as error:  # the box has to stay, so that the sentence can be mended
        notes = [say.refusal(error)]
    label = say("experiments.second")
    named = [f"{label}: {' '.join(notes)}"] if notes else []
    box = Entry(label, "second", view.second)
    finding = "" if second.request == scene.request else None
    return Outcome([box], finding, pair=(scene, second), same="type_second", notes=named)


def _switch(scene: Scene, name: str, label: str = "") -> Button:
    is_on = getattr(scene.view, name)
    return Button(scene.say(f"switch.{label or name}"), {name: {"flip": True}}, is_on)


@dataclass(frozen=True)
class Experiment:
    name: str
    # None: it is in web/pictures/switches.js, so that a live page can run it too.
    run: Callable[[Scene], Outcome] | None = None
    starts: dict[str, Any] = field(default_factory=dict)  # the changes that opening it makes
    needs: str = ""  # a kind of attention
    lacks: str = ""
    kind: Kind | None = None  # the only one that shows its effect
    keeps: str = ""  # an intervention that is its own subject, and so is left as it is
    sends: Callable[[Scene], Packed] | None = None  # for a picture that is not two heatmaps

    @property
    def opening(self) -> dict[str, Any]:
        """Opening an experiment ends the one before."""
        return defaults(*(name for name in INTERVENTIONS if name != self.keeps)) | self.starts

    def applies(self, trace: Trace) -> bool:
        kinds = trace.kinds
        return trace.has_vectors and self.needs in ("", *kinds) and self.lacks not in kinds

    def compute(self, scene: Scene) -> Packed:
        if self.sends:
            return self.sends(scene)
        return comparison(scene, self.run(scene) if self.run else None, self.kind)


_SHUFFLED = {"no_encoder_positions": True, "shuffle": 1, "kind": "encoder"}
_UNMASKED = {"no_mask": True, "kind": "decoder"}
EXPERIMENTS = [
    Experiment("heads", keeps="off"),
    Experiment("positions", starts={"no_encoder_positions": True}, needs="encoder"),
    Experiment("positions", starts={"no_decoder_positions": True}, lacks="encoder"),
    Experiment("order", _order, _SHUFFLED, needs="encoder"),
    Experiment("order", _order, {"shuffle": 1}, lacks="encoder"),
    Experiment("mask", starts=_UNMASKED, needs="decoder", kind="decoder"),
    Experiment("scaling", _scaling, {"other_scaling": True}),
    Experiment("parts", starts={"no_residual": True}, sends=parts.two_runs),
    Experiment("untrained", _untrained, {"untrained": 1}),
    Experiment("compare", _two_sentences),
]
