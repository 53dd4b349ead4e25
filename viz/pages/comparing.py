"""The two runs of an experiment: `Comparison` in web/pictures/experiments.js, which draws them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from headscope.model.config import Kind
from headscope.model.trace import Trace
from headscope.viz.pages.packed import Packed, on_a_fixed_target, with_arrays
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Panel
from headscope.viz.text.examples import presets
from headscope.viz.view import INTERVENTIONS, SAMPLING, defaults

# A chosen or sampled token changes the sentence and not the model, so both runs have it.
_UNCHANGED = defaults(*{*INTERVENTIONS} - {"prefix", *SAMPLING})


@dataclass(frozen=True)
class Outcome:
    """What an experiment's function returns. By default, the unchanged run is beside this one."""

    switches: Sequence[Panel]
    finding: str | None = None  # None: the experiment's own line in the strings
    pair: tuple[Scene, Scene] | None = None  # each is then headed by its sentence
    fixed: bool = False  # the changed model reads the original's translation, not its own
    same: str = "same"  # the heading while there is nothing to compare
    notes: Sequence[str] = ()
    right: Sequence[Panel] = ()


def unchanged(scene: Scene) -> Scene:
    return scene.after(_UNCHANGED)


def comparison(scene: Scene, outcome: Outcome | None, kind: Kind | None) -> Packed:
    """`kind` is the only one that shows the effect. With no `outcome`, the browser has its own."""
    plain = unchanged(scene)
    before, after = outcome.pair if outcome and outcome.pair else (plain, scene)
    is_same = before.request == after.request
    reads_original = bool(outcome and outcome.fixed and not is_same)
    if reads_original and not plain.trace.target_given:
        after = _reading(after, plain.trace)

    # The unchanged run decides the head, so that it stays put while switches move.
    deciding = plain.after({"kind": kind or scene.view.kind})
    view = deciding.view
    best = {} if view.layer and view.head != "best" else deciding.opening_heads([view.kind])

    def packed(run: Scene, is_fixed: bool = False) -> Packed:
        trace = with_arrays(run, {view.kind: ["weights"]}, deciding.layer) | {"best": best}
        return trace | on_a_fixed_target(run, is_fixed)

    preset = presets(scene.say.language).get(view.experiment)
    compared: Packed = {
        "before": None if before.request == scene.request else packed(before),
        "after": None if after is scene and not reads_original else packed(after, reads_original),
        "is_same": is_same,
        "preset": preset if "cross" in scene.trace.kinds else None,
    }
    if outcome:
        compared["outcome"] = vars(outcome) | {"pair": outcome.pair is not None, "kind": kind}
    if not is_same and _typed(before) == _typed(after) and plain.trace.predictions:
        compared["log_probabilities"] = _log_probabilities(plain, after)
    return {"trace": packed(scene), "comparison": compared}


def _reading(scene: Scene, original: Trace) -> Scene:
    """The same model, made to read the original's answer."""
    if original.encoder:
        return scene.after({"target": original.translation, "query": None, "key": None})
    # As text, a continuation would lose its line breaks and be cut into other tokens.
    forced = tuple(token.id for token in original.answer_tokens)
    request = replace(scene.request, forced=forced, tokens=len(forced), sampling=None)
    return replace(scene, request=request, trace=scene.runner.run(request))


def _typed(run: Scene) -> tuple[str, str]:
    """For an encoder alone, the second box is part of the input."""
    return run.request.text, "" if run.trace.decoder else run.request.target


def _log_probabilities(plain: Scene, after: Scene) -> list[float]:
    """Of the unchanged run's answer, in both models. Empty if a token of it is ruled out."""
    trace = plain.trace
    if any(prediction.is_ruled_out for prediction in trace.predictions):
        return []
    changed = after.runner.log_probability(after.request, after.trace, trace.answer_tokens)
    return [trace.log_probability, max(changed, -1e9)]  # JSON has no infinity
