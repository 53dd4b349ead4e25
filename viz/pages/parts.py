"""The experiment that takes a part out. web/pictures/parts.js draws its two runs."""

from dataclasses import dataclass, replace

from headscope.model.analysis.flow import lengths_by_layer, likeness_by_layer
from headscope.model.config import Side, side_of
from headscope.model.errors import OverflowInLayerError
from headscope.viz.pages.comparing import unchanged
from headscope.viz.pages.packed import Packed, labelled, on_a_fixed_target, predicting
from headscope.viz.pages.scene import BareScene, Scene, scene_of


@dataclass(frozen=True)
class Overflowed(BareScene):
    """Without the norm the run stopped, so there is no Trace. How far it got is still drawn."""

    overflow: OverflowInLayerError
    with_norm: Scene


def overflowed(scene: BareScene, overflow: OverflowInLayerError) -> Overflowed:
    with_norm = scene_of(scene.view.changed({"no_norm": False})[0], scene.runner, scene.say)
    view = with_norm.view.changed({"no_norm": True})[0]
    return Overflowed(
        view, scene.runner, with_norm.say, overflow, with_norm, dropped=with_norm.dropped
    )


def two_runs(scene: Scene) -> Packed:
    plain, side = unchanged(scene), side_of(scene.trace.kinds[0])
    is_same = plain.request == scene.request
    before = None if is_same else _packed(plain, side)
    comparison = {"before": before, "after": None, "is_same": is_same}
    return {"trace": _packed(scene, side), "comparison": comparison}


def until_the_overflow(scene: Overflowed) -> Packed:
    """In place of `two_runs`. The changed run has the sentence, some lengths, and no answer."""
    side, plain = scene.overflow.side, unchanged(scene.with_norm)
    named = replace(plain, view=scene.view, trace=scene.with_norm.trace)
    stopped: Packed = labelled(named) | {"translation": None, "unsure": []}
    stopped["wording"][scene.say.language]["notes"] = []
    lengths = scene.overflow.lengths
    stopped["by_layer"] = {"side": side, "likeness": [], "lengths": lengths, "overflows": True}
    return {
        "view": scene.view.model_dump(),
        "changes": named.changes,
        "trace": stopped,
        "comparison": {"before": _packed(plain, side), "after": None, "is_same": False},
    }


def _packed(run: Scene, side: Side) -> Packed:
    """`ByLayer` in parts.js. Two runs continue a prompt differently, so only the prompt counts."""
    trace, stack = run.trace, run.trace.stack(side)
    count = len(stack.tokens if trace.encoder else trace.typed)
    by_layer = {
        "side": side,
        "likeness": likeness_by_layer(stack, count),
        "lengths": lengths_by_layer(stack, count),
    }
    return predicting(run, labelled(run)) | on_a_fixed_target(run) | {"by_layer": by_layer}
