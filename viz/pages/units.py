"""What a feed-forward unit does: `Units` in web/pictures/units.js."""

from dataclasses import asdict

import numpy as np

from headscope.model.analysis.units import Example, Unit
from headscope.model.analysis.words import word_spans
from headscope.model.config import Side, side_of
from headscope.model.tokens.hangul import has_hangul, romanise
from headscope.model.tokens.tokenizer import Token, spelled
from headscope.model.trace import Floats, Trace
from headscope.viz.pages.packed import Packed, labelled, packed_record
from headscope.viz.pages.scene import Scene
from headscope.viz.text import Strings
from headscope.viz.text.labels import labels, visible
from headscope.viz.text.unit_sentences import unit_sentences

_SHOWN_UNITS, _PROMOTED_TOKENS = 3, 5
_A_WORD = Token(-1, "a")  # after which a token that continues a word is labelled so
_ALL_LAYERS_UP_TO = 120  # layers times tokens; beyond that, another layer is asked of the server


def strongest(scene: Scene) -> Packed:
    """For every token, so that the browser can go from one to another by itself."""
    if scene.view.kind == "cross" and scene.view.query is None:
        scene = scene.after({"kind": "encoder"})  # its units are the easier to read
    view, trace, runner, request = scene.view, scene.trace, scene.runner, scene.request
    side = side_of(view.kind)
    activated = [layer.feed_forward.activated for layer in trace.stack(side).layers]
    opening = (view.layer or (len(activated) + 1) // 2) - 1
    is_small = len(activated) * len(activated[0]) <= _ALL_LAYERS_UP_TO
    sent = range(len(activated)) if is_small else [opening]

    language = runner.loaded(request.model).source_language
    language = language or ("ko" if has_hangul(request.text) else "en")
    examples = runner.unit_examples(request, side, language, scene.progress)
    firing_most = {layer: _firing_most(trace, layer, activated[layer]) for layer in sent}
    writers = runner.writers(request, trace, _SHOWN_UNITS) if side == "decoder" else []
    every = [unit for rows in firing_most.values() for row in rows for unit in row]
    every += [unit for row in writers for unit, _ in row]
    units = [*dict.fromkeys(every)]
    promoted = runner.promoted(request, units, _PROMOTED_TOKENS) if writers else {}
    indices = {unit: index for index, unit in enumerate(units)}

    def described(unit: Unit) -> dict[str, object]:
        tokens = (labels((_A_WORD, x), scene.say)[-1].text for x in promoted.get(unit, ()))
        found = [_in_its_sentence(each, scene.say) for each in examples.of(unit)]
        return asdict(unit) | {"examples": found, "promotes": [*tokens]}

    def firing(unit: Unit, position: int, added: float | None = None) -> dict[str, object]:
        activation = activated[unit.layer][position, unit.number]
        return {"unit": indices[unit], "activation": activation, "added": added}

    packed = labelled(scene)
    by_layer: list[object] = [None] * len(activated)
    for layer, rows in firing_most.items():
        by_layer[layer] = [[firing(unit, at) for unit in row] for at, row in enumerate(rows)]
        for kind in {view.kind, side}:  # which tells the page that it has this layer
            packed["attention"][kind][layer] = packed_record(trace.attention(kind)[layer], ())
    found = {
        "side": side,
        "width": activated[0].shape[1],
        "sentences": examples.sentences,
        "opening": {"layer": opening, "query": _opening_token(trace, side, activated[opening])},
        "units": [*map(described, units)],
        "strongest": by_layer,
        "writers": [[firing(x, at, added) for x, added in row] for at, row in enumerate(writers)],
    }
    return {"trace": packed, "units": found}


def _firing_most(trace: Trace, layer: int, activated: Floats) -> list[list[Unit]]:
    """For each position. Only a gated unit can fire far below zero."""
    strengths = np.abs(activated) if trace.config.design.gated else activated
    best = np.argsort(-strengths, axis=1, kind="stable")[:, :_SHOWN_UNITS]
    return [
        [Unit(layer, n, bool(activated[at, n] < 0)) for n in numbers if strengths[at, n] > 0]
        for at, numbers in enumerate(best.tolist())
    ]


def _opening_token(trace: Trace, side: Side, activated: Floats) -> int:
    """The end of a prompt; or else a whole word, not a short one, whose units fire strongly."""
    if trace.config.purpose == "continue":
        return trace.prompt_length - 1
    tokens = trace.stack(side).tokens
    whole = {span.start for span in word_spans(tokens) if len(span) == 1}
    whole -= {at for at in whole if len(tokens[at].text.encode()) <= len("the")}
    strengths = np.sort(np.abs(activated), axis=1)[:, -_SHOWN_UNITS:].sum(1)
    return max(range(len(tokens)), key=lambda at: (tokens[at].is_word, at in whole, strengths[at]))


def _in_its_sentence(example: Example, say: Strings) -> dict[str, object]:
    sentence, at = example.sentence, example.position
    token = sentence[at]
    before, after = spelled(sentence[:at]), spelled(sentence[at + 1 :])
    text = token.text
    if token.is_special or token.part or not text:
        text = labels((token,), say)[0].text
        before, after = f"{before} ", f" {after.lstrip()}"
    elif token.starts_word:
        before += " "
    return {
        "before": visible(before.lstrip()),
        "token": visible(text),
        "after": visible(after.rstrip()),
        "gloss": "" if token.is_special else _gloss(example, say),
        "activation": example.activation,
    }


def _gloss(example: Example, say: Strings) -> str:
    """Of the Korean word that holds the token, for a reader of English."""
    text = example.sentence[example.position].text
    if say.language == "ko" or not has_hangul(text):
        return ""
    sentence = spelled(example.sentence).strip()
    index = max(len(spelled(example.sentence[: example.position + 1]).split()) - 1, 0)
    if glosses := unit_sentences("ko").get(sentence):
        is_first = example.sentence[example.position].starts_word or not example.position
        return glosses[index] if is_first else say("units.within", gloss=glosses[index])
    return f"/{''.join(romanise(text))}/" if say.romanize else ""
