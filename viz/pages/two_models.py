"""One sentence in two models."""

from pathlib import Path

from headscope.model.bundled import AUTO, choose_model
from headscope.model.config import Side
from headscope.model.errors import InputError
from headscope.model.tokens.published import ANY_BLANK
from headscope.viz.figures.comparison import attention_figure
from headscope.viz.pages.controls import Drawing, head_menu, kind_menu, layer_menu
from headscope.viz.pages.scene import Scene, scene_of
from headscope.viz.panels import Button, Chart, Group, Panel, Text
from headscope.viz.text.labels import answer_of, shorten, visible
from headscope.viz.text.notes import notes_on
from headscope.viz.view import INTERVENTIONS, defaults

_KNOWN: dict[Side, tuple[str, str]] = {
    "decoder": ("GPT-2", "openai-community/gpt2"),
    "encoder": ("BERT", "google-bert/bert-base-uncased"),
}
_PICK = {"command": "pick", "beside": True}


def side_by_side(scene: Scene) -> Drawing:
    scene = scene.after({"tokens": 1})  # so that a decoder reads just the sentence
    view, say = scene.view, scene.say
    offers = [button for side in _KNOWN for button in offer(side, scene)]
    choose = [] if view.step else [*offers, Button(say("experiments.other_model"), _PICK)]
    name = view.beside or AUTO  # a bundled model needs no download
    try:
        # Beside en-ko, `auto` would be German, which its readers have not asked for.
        is_unasked = not view.beside and scene.request.model == "en-ko"
        if is_unasked or choose_model(name, view.text) == scene.request.model:
            raise InputError(say("experiments.choose_model"))
        fresh = defaults("task", "chat", "query", "key", *INTERVENTIONS) | {"model": name}
        texts, notes = _texts_for(choose_model(name, view.text), scene)
        other = scene_of(view.changed(fresh | texts)[0], scene.runner, say)
    except InputError as error:
        empty = Group("column", [Text("heading", say.refusal(error))])
        columns = Group("columns", [_column(scene), empty])
        return Drawing(columns, say("experiments.about_models"), choose)

    is_alike = scene.trace.kinds == other.trace.kinds
    if not is_alike:  # each shows the stack that reads the sentence
        scene, other = (each.after({"kind": each.trace.kinds[0]}) for each in (scene, other))
    place = scene.place
    kinds = [kind_menu(place)] if is_alike else []
    bar = [*choose, *kinds, layer_menu(place), head_menu(place, True)]
    masks = {each.place.record.mask is None for each in (scene, other)}
    caption = say("experiments.square_and_triangle" if len(masks) > 1 else "experiments.unrelated")
    pieces = {tuple(token.text for token in each.trace.typed) for each in (scene, other)}
    if len(pieces) > 1:
        caption += f" {say('experiments.own_tokens')}"
    loaded = scene.runner.loaded(other.request.model)
    notes += notes_on(loaded, other.trace, say, changed=True).sentences
    above: list[Panel] = [Text("note", " ".join(notes))] if notes else []
    return Drawing(Group("columns", [_column(scene), _column(other)]), caption, bar, above=above)


def _texts_for(model: str, scene: Scene) -> tuple[dict[str, str], list[str]]:
    """What the second model reads, and notes on where that is not what was typed."""
    view, say, trace = scene.view, scene.say, scene.trace
    loaded = scene.runner.loaded(model)
    name, fills = loaded.name, loaded.model.config.purpose == "fill"
    texts, notes = {"text": view.text, "target": ""}, []
    if trace.config.purpose != "fill":
        if trace.target_given:
            notes.append(say("experiments.first_box_only", model=name))
        if fills and ANY_BLANK.search(view.text):
            notes.append(say("experiments.no_blanks", model=trace.model))
    elif fills:
        texts["target"] = view.target
    else:
        if scene.request.target:
            texts["text"] = f"{scene.request.text} {scene.request.target}"
            notes.append(say("experiments.pair_as_one", model=name))
        if trace.blanks:
            texts["text"] = _without_blanks(texts["text"], scene)
            text = shorten(visible(texts["text"]), 160)
            notes.append(say("experiments.blanks_filled", model=name, text=text))
    return texts, notes


def _without_blanks(text: str, scene: Scene) -> str:
    """With the unchanged model's guesses, or with dots if it makes none."""
    trace = scene.after(defaults(*INTERVENTIONS)).trace
    return trace.translation if trace.predictions else ANY_BLANK.sub("...", text)


def offer(side: Side, scene: Scene) -> list[Panel]:
    """A button that puts the best-known model with only that stack beside this one."""
    label, name = _KNOWN[side]
    if scene.view.step or name == scene.request.model or not scene.runner.may_choose(name):
        return []
    text, is_shown = scene.say("experiments.beside", model=label), name == scene.view.beside
    return [Button(text, _PICK | {"name": name}, is_shown and scene.view.page == "experiments")]


def _column(scene: Scene) -> Group:
    place, trace = scene.place, scene.trace
    title = scene.title(place)
    label = Text("label", title.replace(trace.model, Path(trace.model).name))
    # A blank line keeps the two pictures level.
    answer = Text("heading", shorten(answer_of(trace, scene.say), 160) or "\N{NO-BREAK SPACE}")
    return Group("column", [label, answer, Chart(attention_figure(place), title)])
