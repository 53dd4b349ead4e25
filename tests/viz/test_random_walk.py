"""A seeded walk through links and clicks. Every claim on screen is checked against the runs."""

import random
import re
from collections import Counter
from itertools import combinations

import numpy as np
import torch

from headscope.viz.pages.content import scene_for
from headscope.viz.pages.pictures import PICTURES
from headscope.viz.panels import Button, Group, Menu
from headscope.viz.shell.messages import RUNNER
from headscope.viz.text import strings
from headscope.viz.view import PARTS_OUT, PICTURE_FIELDS, View, defaults
from tests.shown import Chip, Shown
from tests.tiny import TEXT

CLICKS = 2  # after each link
# A link names a picture without the changes that its tab would make, and adds some of these.
FIELDS = [
    *({"off": names} for names in (["encoder.1.2"], ["decoder.2.1"], ["cross"], ["cross.1.1"])),
    *({name: True} for name in ("no_encoder_positions", "no_decoder_positions", "no_mask")),
    *({"kind": kind, "layer": 1, "head": 1} for kind in ("encoder", "decoder", "cross")),
    {"other_scaling": True},
    *({name: True} for name in PARTS_OUT),
    {"shuffle": 2},
    {"shuffle": 1, "text": "a"},
    {"untrained": 1},
    {"prefix": [50]},
    {"temperature": 2, "seed": 1},
    {"temperature": 0},
    {"target": "He ate."},
    {"second": "The man ate."},
    {"head": "mean"},
    {"measure": "rollout"},
    {"measure": "norm"},
    {"words": True},
]
PLACES = [
    {"page": each.page, PICTURE_FIELDS[each.page]: each.name}
    for each in PICTURES
    if each.page == "experiments" and each.name != "models"
] + [
    {"page": "inside", "part": "cell"},
    {"page": "inside", "part": "heads"},
    {"page": "inside", "part": "rest"},
    {"page": "inside", "part": "feed_forward"},
    {"page": "overview", "overview": "map", "block": 5},
    {"page": "decoding", "decoding": "steps"},
    {"page": "positions", "picture": "sum"},
]
# States that chance seldom reaches.
RARE = [
    {"page": "inside", "measure": "rollout", "kind": "cross"},
    {"page": "inside", "measure": "rollout", "kind": "encoder"},
    {"page": "inside", "part": "heads", "words": True},
    {"page": "inside", "off": ["cross"], "head": "mean"},
    {"page": "positions", "picture": "sum", "no_encoder_positions": True},
    {"page": "experiments", "untrained": 1},
    {"page": "experiments", "off": ["cross"], "temperature": 2, "seed": 1},
    {"page": "experiments", "experiment": "untrained", "off": ["cross.3.1"]},
    {"page": "experiments", "experiment": "order", "shuffle": 1},
    {"page": "experiments", "experiment": "order", "shuffle": 1, "text": "a"},
    {"page": "experiments", "experiment": "compare", "second": "The man ate."},
    {"page": "experiments", "experiment": "parts"},
    *({"page": "experiments", "experiment": "parts", name: True} for name in PARTS_OUT),
    {"page": "inside", "part": "rest"},
    {"page": "overview", "overview": "map", "block": 5},
]


class Run:
    """What is true of the View's run, from its Trace and its weights alone."""

    def __init__(self, shown, model):
        self.shown, self.model = shown, model
        self.view, self.trace = shown.scene.view, shown.trace
        self.off = self.trace.interventions.heads_off

    def has_positions(self, side):
        return side not in self.trace.kinds or bool(self.trace.stack(side).positions.any())

    def sees_the_future(self):
        return bool(self.trace.decoder) and np.triu(self.trace.weights("decoder"), 1).any()

    def is_scaled(self):
        return self.trace.attention(self.view.kind)[0].scaled

    def last_sublayer(self):
        """Its input, its output, and what went on."""
        layer = self.trace.stack(self.trace.kinds[0]).layers[0]
        return layer.stream[-2], layer.feed_forward.output, layer.stream[-1]

    def is_computed(self, adds, normalises):
        """Whether the first layer's last sublayer is what those two steps make of it."""
        side = self.trace.kinds[0]
        before, output, after = self.last_sublayer()
        weights = self.shown.scene.runner.loaded(self.view.model, self.view.untrained).model
        norm = getattr(weights, side).layers[0].around_feed_forward.norm
        normalised = (lambda x: norm(torch.tensor(x)).numpy()) if normalises else (lambda x: x)
        summed = before + output if adds else output
        if not self.trace.config.design.pre_norm:
            return np.allclose(normalised(summed), after, atol=1e-4)
        read = self.trace.stack(side).layers[0].feed_forward.input
        return np.allclose(summed, after) and np.allclose(normalised(before), read, atol=1e-4)

    def last_vectors(self):
        stack = self.trace.stack(self.trace.kinds[0])
        return stack.layers[-1].stream[-1][: len(self.trace.typed)]

    def is_trained(self):
        ours = self.trace.attention(self.view.kind)[0].w_o
        return np.array_equal(ours, self.model.run(TEXT).attention(self.view.kind)[0].w_o)

    def is_shuffled(self):
        return self.trace.typed != self.model.run(self.view.text, self.view.target).typed

    def is_sampled(self):
        return (
            not self.trace.target_given
            and bool(self.view.temperature != 0)
            and any(len(each.chances) for each in self.trace.predictions)
        )

    def open_head_is_off(self):
        place = self.shown.scene.place
        return (place.kind, place.layer, place.head) in self.off

    def explorer_differs(self):
        attention = Shown(**self.view.model_dump(exclude={"language"}) | {"page": "attention"})
        grid = attention.grid(self.view.kind, self.view.words)
        cells, raw = np.array(grid["weights"])[:, -1], self.trace.weights(self.view.kind).mean(1)
        return cells.shape != raw.shape or not np.allclose(cells, raw, atol=1e-3)

    def is_unchanged(self):
        plain = self.model.run(self.view.text, self.view.target, tokens=1)
        rows = plain.weights(plain.kinds[0])
        size = rows.shape[-1] if plain.encoder else plain.prompt_length
        ours = self.trace.weights(plain.kinds[0])
        return np.allclose(rows[..., :size, :size], ours[..., :size, :size], atol=1e-4)


# Words that are on screen only if the function holds. It gets the run, and the pattern's groups.
CLAIMS = {
    r"(\d+) of the heads off": lambda run, count: len(run.off) == int(count),
    "No head is off": lambda run: not run.off,
    "decoder never sees the source": lambda run: all(
        np.allclose(each.head_outputs, 0) for each in run.trace.attention("cross")
    ),
    r"Head \d is switched off": Run.open_head_is_off,
    "bag of tokens|no encoder positions": lambda run: not run.has_positions("encoder"),
    "still has a clue|no decoder positions": lambda run: not run.has_positions("decoder"),
    "Attention alone cannot see order": lambda run: not run.has_positions("encoder"),
    r"as it did before.*lowest cosine (\S+)\)": lambda run, cosine: float(cosine) > 0.999,
    "With positions on": lambda run: run.has_positions("encoder") and run.is_shuffled(),
    "left these tokens in the same order": lambda run: not run.is_shuffled(),
    "still have their positions|Switch the positions off": lambda run: (
        run.has_positions("encoder") and run.has_positions("decoder")
    ),
    "switched positions off": lambda run: not run.shown.scene.side.positions.any(),
    "The mask hides later tokens": lambda run: not run.sees_the_future(),
    r"(\d+)% of the decoder's weight now falls": lambda run, share: (
        abs(100 * np.triu(run.trace.weights("decoder"), 1).sum(-1).mean() - int(share)) <= 0.5
        and run.view.no_mask
    ),
    "Sharper is not better|no division by": lambda run: not run.is_scaled(),
    "still scale their scores": Run.is_scaled,
    "with random parameters|untrained parameters": lambda run: not run.is_trained(),
    "Both sides have the trained parameters": Run.is_trained,
    r"\(a sample\)|sample's probability|sampled \(seed": Run.is_sampled,
    "no residual sums|residual sums are taken out": lambda run: any(
        run.is_computed(False, normalises) for normalises in (True, False)
    ),
    "no normalisation|normalisation is taken out": lambda run: any(
        run.is_computed(adds, False) for adds in (True, False)
    ),
    "no feed-forward|Feed-forward is taken out": lambda run: not run.last_sublayer()[1].any(),
    "added to its input.* normalised|normalises a copy": lambda run: run.is_computed(True, True),
    "units are above zero|widened to": lambda run: run.last_sublayer()[1].any(),
    "Choose a part": lambda run: run.is_computed(True, True) and run.last_sublayer()[1].any(),
    r"mean similarity of (\d\.\d\d) \(": lambda run, said: is_the_mean_cosine(run, float(said)),
    r"mean length of ([\d.]+), ": lambda run, said: (
        abs(np.linalg.norm(run.last_vectors(), axis=1).mean() - float(said)) <= 0.5
    ),
    "on two sentences": lambda run: bool(run.view.second),
    "Nothing is changed yet": Run.is_unchanged,
    "merged or reweighted cells": Run.explorer_differs,
    "A mean has no arithmetic": lambda run: run.view.head == "mean",
    r"gives “.*” a weight of (\d\.\d\d)": lambda run, weight: is_the_cells(run, float(weight)),
}


def is_the_cells(run, weight):
    place = run.shown.scene.place
    return abs(place.record.weights[place.head, place.query, place.key] - weight) < 0.0051


def is_the_mean_cosine(run, said):
    pairs = combinations(torch.tensor(run.last_vectors()), 2)
    cosines = [torch.cosine_similarity(a, b, 0) if a.any() or b.any() else 1 for a, b in pairs]
    return abs(np.mean(cosines) - said) < 0.0051


def check_columns(run, seen):
    """An experiment's headings, against the cells beneath them and a run of our own."""
    shown, view = run.shown, run.view
    columns = [each for each in groups(shown.panels) if each.style == "column"]
    (left, answer, chart), (right, _, other) = (each.children for each in columns)
    if left.text == "Unchanged model":
        plain = run.model.run(view.text, view.target, tokens=shown.scene.request.tokens)
        assert not plain.target_given
        assert letters(plain.translation).startswith(letters(answer.text)) or not plain.encoder
        assert not run.is_sampled()
        assert "Changed" not in chart.source
        seen["Unchanged model"] += 1
    if "its result is discarded" in right.text:
        layer, head = re.search(r"Layer (\d), head (\d)", other.source).groups()
        kind = "decoder" if view.experiment == "mask" else view.kind
        assert (kind, int(layer) - 1, int(head) - 1) in run.off
    if right.text.startswith(("Nothing is changed", "Not shuffled", "Type a second")):
        np.testing.assert_array_equal(*(each.z for each in shown.traces("weights")))


def letters(text):
    return re.sub(r"\W", "", text)


def groups(panels):
    for panel in panels:
        if isinstance(panel, Group):
            yield panel
            yield from groups(panel.children)


def check(shown, model, seen):
    run = Run(shown, model)
    words = " ".join(text for style in ("caption", "label", "note") for text in shown.texts(style))
    for pattern, holds in CLAIMS.items():
        if found := re.search(pattern, words):
            assert holds(run, *found.groups()), f"“{found[0]}” at {run.view.to_query()}"
            seen[pattern] += 1
    if run.view.page == "experiments" and run.view.experiment not in ("models", "parts"):
        check_columns(run, seen)
    if "drawn" in [chip.note for chip in shown.find(Chip)]:
        assert run.is_sampled(), run.view.to_query()


def opened(view):
    """As in the app, what the model cannot honour is left out."""
    dropped = scene_for(view, RUNNER, strings("en")).dropped
    return Shown(**view.changed(defaults(*dropped))[0].model_dump(exclude={"language"}))


def clicks(shown):
    """Each control counts once, or the many heads would take every click."""
    choices = [menu.options for menu in shown.find(Menu)]
    for group in groups(shown.panels):
        buttons = [each for each in group.children if isinstance(each, Button)]
        choices += [buttons] if group.style == "grid" else [[each] for each in buttons]
    usable = [[x.changes for x in each if x.changes and is_quick(x.changes)] for each in choices]
    return [each for each in usable if each]


def is_quick(changes):
    """Not what would open a second model, or train a toy."""
    return not changes.keys() & {"command", "learning"} and changes.get("experiment") != "models"


def random_link(chance):
    link = dict(chance.choice(PLACES))
    for fields in chance.sample(FIELDS, chance.randint(0, 3)):
        link |= fields
    return link


def test_every_claim_on_the_way_is_true(tiny, tiny_gpt, tiny_bert):
    chance, seen = random.Random(22), Counter()
    starts = [(tiny, link) for link in RARE]
    for model, count in ((tiny, 50), (tiny_gpt, 15), (tiny_bert, 15)):
        starts += [(model, random_link(chance)) for _ in range(count)]
    for model, link in starts:
        shown = opened(View(**{"model": model.name, "text": TEXT, "tokens": 3} | link))
        check(shown, model, seen)
        for _ in range(CLICKS):
            click = chance.choice(chance.choice(clicks(shown)))
            shown = opened(shown.scene.view.after(click | {"model": model.name}))
            check(shown, model, seen)
    # A claim that has been reworded would otherwise go unchecked.
    assert {*CLAIMS, "Unchanged model"} - seen.keys() == set()
