"""Every picture. Tabs, links, lessons and exports all go by this table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from headscope.model.trace import Trace
from headscope.viz.pages import (
    attention,
    blanks,
    cause,
    chat,
    decoding,
    heads,
    inside,
    learning,
    meaning,
    overview,
    packed,
    positions,
    senses,
    two_models,
    units,
)
from headscope.viz.pages.changes import since_the_paper
from headscope.viz.pages.controls import Drawing
from headscope.viz.pages.experiments import EXPERIMENTS
from headscope.viz.pages.scene import BareScene, Scene
from headscope.viz.panels import Changes, Formula
from headscope.viz.text import Strings, strings
from headscope.viz.view import INTERVENTIONS, PICTURE_FIELDS, View, defaults


def _has_vectors(trace: Trace) -> bool:
    return trace.has_vectors


def _predicts(trace: Trace) -> bool:
    return bool(trace.predictions)


def _writes(trace: Trace) -> bool:
    return _predicts(trace) and "decoder" in trace.kinds


def _can_chat(trace: Trace) -> bool:
    return trace.can_chat


def _fills(trace: Trace) -> bool:
    return trace.has_vectors and not trace.decoder and trace.config.design.output != "none"


def _translates(trace: Trace) -> bool:
    return _writes(trace) and "cross" in trace.kinds


def _departs(trace: Trace) -> bool:
    return trace.has_vectors and bool(since_the_paper(trace.config, strings("en")))


def _has_positions(*designs: str) -> Callable[[Trace], bool]:
    return lambda trace: trace.has_vectors and trace.config.design.positions in designs


_has_table = _has_positions("sinusoidal", "learned")


@dataclass(frozen=True)
class Picture:
    page: str
    name: str  # its value in a link, and its key in the strings' section of the page's tabs
    # None: the browser draws it, with the function of this name in web/pictures/PAGE.js.
    in_python: Callable[[Scene], Drawing] | None = None
    applies: Callable[[Trace], bool] = _has_vectors
    starts: Changes | None = None  # what else changes when it is opened
    has_sentence: bool = True
    sends: Callable[[Any], packed.Packed] = packed.vectors  # what the browser draws it from
    needs_model: bool = True  # if not, `sends` gets a BareScene
    other_names: tuple[str, ...] = ()  # in a link, for the choices that it has within it
    numbers: str = ""  # the picture that its tab's "Numbers" switch opens
    needs_python: bool = False  # `sends` has more than a Trace, so an export can only record it

    def compute(self, scene: BareScene) -> packed.Packed:
        if self.in_python and isinstance(scene, Scene):
            drawing = self.in_python(scene)
            formulas = [*map(Formula, drawing.formulas)]
            return {
                "trace": packed.summary(scene),
                "drawing": vars(drawing) | {"formulas": formulas},
            }
        return self.sends(scene)

    def title(self, say: Strings) -> str:
        return say(f"{self.page}_tabs.{self.name}" if self.name else f"page.{self.page}")

    @property
    def opens(self) -> Changes:
        field = PICTURE_FIELDS.get(self.page)
        return {**(self.starts or {}), "page": self.page, **({field: self.name} if field else {})}


PICTURES = [
    Picture("overview", "flow", sends=packed.columns, numbers="map"),
    Picture("overview", "map", sends=packed.blocks),
    Picture("overview", "meaning", sends=meaning.meanings, numbers="tokens", needs_python=True),
    Picture("overview", "tokens", overview.tokens),
    Picture("overview", "size", sends=packed.size),
    Picture("overview", "changes", overview.changes, _departs),
    Picture("overview", "gpt", partial(overview.one_stack, "decoder"), _translates),
    Picture("overview", "bert", partial(overview.one_stack, "encoder"), _translates),
    Picture("attention", "", applies=lambda _: True, sends=attention.every_head),
    Picture("positions", "table", applies=_has_positions("sinusoidal"), sends=packed.positions),
    Picture("positions", "table", positions.learned, _has_positions("learned")),
    Picture("positions", "table", positions.rotary, _has_positions("rotary")),
    Picture("positions", "table", positions.relative_bias, _has_positions("relative")),
    Picture("positions", "waves", applies=_has_table, sends=packed.positions),
    Picture("positions", "similarity", applies=_has_table, sends=packed.positions),
    Picture("positions", "sum", applies=_has_table, sends=packed.positions),
    Picture("positions", "formula", has_sentence=False, sends=packed.no_vectors),
    Picture("inside", "arrows", numbers="cell"),
    Picture("inside", "cell"),
    Picture("inside", "projections", inside.projections),
    Picture("inside", "heads", inside.heads),
    Picture("inside", "rest", inside.rest),
    Picture("inside", "units", sends=units.strongest, numbers="feed_forward", needs_python=True),
    Picture("inside", "feed_forward", inside.feed_forward),
    Picture("inside", "senses", sends=senses.senses, numbers="context", needs_python=True),
    Picture("inside", "context", inside.through_the_layers, other_names=("drift",)),
    Picture("inside", "whiteboard", has_sentence=False, sends=packed.no_vectors),
    Picture("decoding", "chat", applies=_can_chat, sends=chat.conversation, needs_python=True),
    Picture("decoding", "steps", applies=_writes, sends=packed.writing),
    Picture("decoding", "blanks", blanks.candidates, _fills),
    Picture("decoding", "cause", applies=_predicts, sends=cause.each_hidden, needs_python=True),
    Picture("decoding", "lens", decoding.lens, _predicts),
    Picture("decoding", "beams", decoding.beams, _writes),
    Picture("decoding", "training", decoding.training, _writes),
    *(
        Picture(
            "learning",
            name,
            has_sentence=False,
            sends=learning.toy,
            needs_model=False,
            numbers=learning.NUMBERS.get(name, ""),
        )
        for name in learning.PICTURES
    ),
    *(
        Picture("experiments", x.name, None, x.applies, x.opening, sends=x.compute)
        for x in EXPERIMENTS
    ),
    Picture("experiments", "models", two_models.side_by_side, starts=defaults(*INTERVENTIONS)),
    Picture("heads", "", heads.table, lambda _: True),
]


def pictures_of(trace: Trace | None, page: str) -> list[Picture]:
    on_page = [each for each in PICTURES if each.page == page]
    return [each for each in on_page if not each.needs_model or (trace and each.applies(trace))]


def picture_for(view: View, trace: Trace | None) -> Picture:
    """The one that the View names; or, if this model has none such, the nearest."""
    offered = pictures_of(trace, view.page) or pictures_of(trace, "attention")
    name = getattr(view, PICTURE_FIELDS.get(view.page, "page"))
    return next((x for x in offered if name in (x.name, *x.other_names)), offered[0])
