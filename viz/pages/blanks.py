"""An encoder's guesses for the words that are hidden from it."""

import re

from headscope.viz.figures.blanks import blanks_figure
from headscope.viz.pages.controls import Drawing
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Chart, Group, Menu, Panel, Text
from headscope.viz.text.labels import rival_labels, shorten

_BLANK = "[MASK]"  # every model reads this as its own mask token
_WORD = re.compile(r"\[mask\]|<mask>|(\w+)", re.IGNORECASE)
_AT_ONCE = 4


def candidates(scene: Scene) -> Drawing:
    view, trace, say = scene.view, scene.trace, scene.say
    words = [
        Button(shorten(word[0], 24), {name: text[: word.start()] + _BLANK + text[word.end() :]})
        for name, text in (("text", view.text), ("target", view.target))
        for word in _WORD.finditer(text)
        if word[1]
    ]
    label = say("decoding.hide")
    if not trace.blanks:
        choices = Group("column", [Text("heading", label), Group("chips", [*words])])
        return Drawing(Group("columns", [choices]), say("decoding.caption_no_blank"))

    bar: list[Panel] = [Menu(label, [Button(label, None, pressed=True), *words])]
    first = sum(at < (view.query or 0) for at in trace.blanks[:-1]) // _AT_ONCE * _AT_ONCE
    if len(trace.blanks) > _AT_ONCE:
        name, count = say("page.decoding"), len(trace.blanks)
        pages = [
            Button(_span(n + 1, min(n + _AT_ONCE, count)), {"query": trace.blanks[n]}, n == first)
            for n in range(0, count, _AT_ONCE)
        ]
        bar += [Text("label", name), Menu(name, pages)]
    shown = range(len(trace.blanks))[first : first + _AT_ONCE]
    best = trace.predictions[first]
    rivals = [best.token, *(token for token, _ in best.candidates)]
    name = rival_labels(trace.source[: trace.blanks[first]], rivals, say)[0].text
    facts = {"token": name, "probability": best.probability}
    caption = say(f"decoding.caption_{'blanks' if len(trace.blanks) > 1 else 'blank'}", **facts)
    return Drawing(Chart(blanks_figure(trace, shown, say), scene.model), caption, bar)


def _span(first: int, last: int) -> str:
    return f"{first}–{last}" if last > first else f"{first}"
