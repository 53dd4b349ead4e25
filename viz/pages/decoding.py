"""The pictures of how a translation is written, and how it is learned."""

import math
from statistics import fmean

from headscope.model.config import LENGTH_PENALTY
from headscope.model.trace import Hypothesis
from headscope.viz.figures import decoding as figures
from headscope.viz.figures.lens import lens_figure
from headscope.viz.figures.writing import number
from headscope.viz.pages.controls import Drawing, head_menu, layer_menu
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import (
    Button,
    Chart,
    Entry,
    Menu,
)
from headscope.viz.text.labels import answer_of, labels, rival_labels, shorten
from headscope.viz.view import MOST_BEAMS, SAMPLING, defaults

_LENS_WIDTH = 10  # positions; each costs a pass through the output layer for every layer


def lens(scene: Scene) -> Drawing:
    scene = _in_the_decoder(scene)
    trace, say, query = scene.trace, scene.say, scene.view.query
    positions = range(len(trace.predictions)) if trace.decoder else trace.blanks
    wanted = trace.prompt_length - 1 if query is None else query
    chosen = positions.index(wanted) if wanted in positions else 0
    first = max(0, min(chosen - _LENS_WIDTH // 2, len(positions) - _LENS_WIDTH))
    shown = range(first, min(first + _LENS_WIDTH, len(positions)))
    found = scene.runner.lens(scene.request, trace, shown)

    names = labels(trace.stack(trace.kinds[-1]).tokens, say)
    label = say("inside.token")
    options = [
        Button(
            f"{label} {at}: {shorten(names[at].text, 24)}", {"query": at}, at == positions[chosen]
        )
        for at in positions
    ]
    column = [layer[chosen - first] for layer in found.choices]
    settled = max((n for n, token in enumerate(column, 1) if token.id != column[-1].id), default=0)
    facts = {"read": names[positions[chosen]].text, "token": rival_labels((), column, say)[-1].text}
    figure = lens_figure(found, [names[positions[at]] for at in shown], chosen - first, say)
    return Drawing(
        Chart(figure, scene.model),
        say("decoding.caption_lens", layer=settled + 1, **facts),
        [Menu(label, options)],
    )


def beams(scene: Scene) -> Drawing:
    view, say, count = scene.view, scene.say, scene.view.beams
    ignored = {
        "own": view.target.strip() or view.prefix or scene.request.sampling,
        "mask": view.no_mask,
    }
    remarks = [say(f"decoding.ignores_{name}") for name, is_set in ignored.items() if is_set]
    own = scene.after(defaults("target", "prefix", "no_mask", *SAMPLING))
    greedy, search = own.trace, scene.runner.search(own.request, own.trace, count)
    found = answer_of(greedy, say, search.finished[0].tokens)
    options = [
        Button(say("decoding.beam_count", count=each), {"beams": each}, each == count)
        for each in range(2, MOST_BEAMS + 1)
    ]
    caption = say(
        "decoding.caption_same" if found == answer_of(greedy, say) else "decoding.caption_other",
        found=shorten(found, 200),
        score=number(search.finished[0].score),
        greedy=number(Hypothesis(greedy.answer_tokens, greedy.log_probability).score),
    )
    longest = max(len(search.steps), len(greedy.answer))
    return Drawing(
        Chart(figures.beams_figure(search, greedy, say), own.model),
        " ".join([caption, *remarks]),
        [Menu(say("decoding_tabs.beams"), options)],
        [rf"\mathrm{{score}}(y) = \log P(y \mid x) \,/\, |y|^{{{LENGTH_PENALTY}}}"],
        hint=say("decoding.hint_steps") if longest > figures.STEPS_IN_VIEW else "",
    )


def training(scene: Scene) -> Drawing:
    view, trace, say = scene.view, scene.trace, scene.say
    place = scene.after({"kind": "decoder"}).place
    # Outside a presentation, the top bar has a box of its own.
    entry = [Entry(say("decoding.target"), "target", view.target)] if view.step else []
    whose = "training" if trace.target_given else "chosen_target" if view.prefix else "own_target"
    losses = [loss for loss in trace.losses if math.isfinite(loss)]
    loss = "mean_loss" if len(losses) == len(trace.predictions) else "infinite_loss"
    given = r"y_1, \dots, y_{t-1}"
    if trace.source:
        given += ", x"
    may_compare = whose == "own_target" and trace.source and not view.no_mask
    caption = say(f"decoding.caption_{'unmasked' if view.no_mask else whose}")
    return Drawing(
        Chart(figures.training_figure(place), scene.title(place)),
        f"{caption} {say(f'decoding.{loss}', mean=fmean(losses or [0]))}",
        [layer_menu(place), head_menu(place, with_mean=True), *entry],
        [rf"\mathrm{{loss}}_t = -\ln P(y_t \mid {given})"],
        hint=say("decoding.hint_own_target") if may_compare else "",
    )


def _in_the_decoder(scene: Scene) -> Scene:
    return scene.after({"kind": scene.trace.kinds[-1]}) if scene.view.kind == "encoder" else scene
