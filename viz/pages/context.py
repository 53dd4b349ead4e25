"""One word in several sentences: how far the words around it move its vector."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from headscope.model.analysis.flow import cosines, stages
from headscope.model.analysis.words import word_spans
from headscope.model.errors import InputError
from headscope.model.tokens.tokenizer import Token, Tokens, detokenize
from headscope.model.trace import Trace
from headscope.viz.figures.meaning import context_figure
from headscope.viz.figures.writing import with_bold
from headscope.viz.pages.controls import Drawing
from headscope.viz.pages.scene import Scene
from headscope.viz.panels import Button, Chart, Entry, Menu, Panel, Text
from headscope.viz.text import read_table
from headscope.viz.text.direction import isolated
from headscope.viz.text.examples import presets
from headscope.viz.text.glosses import find_words, without_particles
from headscope.viz.text.labels import labels, rival_labels, shorten, visible
from headscope.viz.text.sentences import sentences
from headscope.viz.view import INTERVENTIONS, defaults

MOST_OTHERS = 4
_AROUND = 45  # characters on either side of the word


@dataclass(frozen=True)
class Occurrences:
    """A token of the sentence, and where the other sentences have it."""

    at: int
    found: list[tuple[Trace, int]]
    notes: list[str]  # on the sentences that cannot be used


def occurrences(scene: Scene) -> Occurrences:
    view, say, own = scene.view, scene.say, scene.trace.typed
    typed = sentences(view.others)
    notes = [say("context.too_many", most=MOST_OTHERS)] if len(typed) > MOST_OTHERS else []
    runs: list[Trace] = []
    for text in typed[:MOST_OTHERS]:
        try:
            runs.append(_read(scene, text))
        except InputError as error:
            notes.append(f"“{isolated(shorten(text, 30))}”: {say.refusal(error)}")

    at = _chosen(own, runs, view.query if view.kind == scene.trace.kinds[0] else None)
    word = labels(own, say)[at].text
    places = [(run, _place(own[at], run.typed)) for run in runs]
    lacking = (shorten(_marked(run.typed), 60) for run, place in places if place is None)
    notes += [say("context.lacks", sentence=sentence, word=word) for sentence in lacking]
    return Occurrences(at, [(run, place) for run, place in places if place is not None], notes)


def by_itself(scene: Scene, at: int) -> list[tuple[Trace, int]]:
    """The token in a run of its word alone, if that has it."""
    own = scene.trace.typed
    with suppress(InputError):
        alone = _read(scene, _word_around(own, at))
        return [(alone, n) for n, x in enumerate(alone.typed) if x.id == own[at].id][:1]
    return []


def same_word(scene: Scene) -> Drawing:
    say, side, own = scene.say, scene.trace.kinds[0], scene.trace.typed
    compared = occurrences(scene)
    at, found, caption = compared.at, compared.found, "caption"
    if not found:  # so that the page never opens empty
        found, caption = by_itself(scene, at), "caption_alone"
    if not found:
        found, caption = [(scene.trace, at)], "caption_none"

    spellings = [run.typed[place] for run, place in found if run.typed[place].id != own[at].id]
    word, *others = (name.text for name in rival_labels((), [own[at], *spellings], say))
    if others:
        caption = "caption_other_token"
    else:
        word = labels(own, say)[at].text

    stack = scene.trace.stack(side)
    vectors = stages(stack, at)
    lines = [
        (_marked(run.typed, place), cosines(vectors, stages(run.stack(side), place)))
        for run, place in found
    ]
    ends = ", ".join(f"{line[-1]:.2f}" for _, line in lines)
    facts = {"word": word, "others": ", ".join(dict.fromkeys(others)), "ends": ends}
    return Drawing(
        Chart(
            context_figure(_marked(own, at), lines, bool(stack.positions.any()), say), scene.model
        ),
        say(f"context.{caption}", layers=len(vectors) - 2, **facts),
        [token_choice(scene, at), others_box(scene), *example_button(scene)],
        above=[Text("note", " ".join(compared.notes))] if compared.notes else [],
        hint=say("context.hint_alone") if caption == "caption_alone" else "",
    )


def token_choice(scene: Scene, chosen: int) -> Menu:
    say, side = scene.say, scene.trace.kinds[0]
    options = [
        Button(
            f"{say('inside.token')} {at}: {shorten(name.text, 24)}",
            {"kind": side, "query": at},
            at == chosen,
        )
        for at, name in enumerate(labels(scene.trace.typed, say))
    ]
    return Menu(say("inside.token"), options)


def others_box(scene: Scene) -> Entry:
    say = scene.say
    return Entry(
        say("context.others"), "others", scene.view.others, hint=say("context.hint"), most=1000
    )


def example_button(scene: Scene) -> list[Panel]:
    """A lecture's step has none."""
    if scene.view.step:
        return []
    return [Button(scene.say("experiments.preset"), defaults(*INTERVENTIONS) | example(scene))]


def example(scene: Scene) -> dict[str, Any]:
    """The changes to the View that show a word with two meanings."""
    purpose = scene.trace.config.purpose
    if purpose == "translate":
        return presets(scene.say.language)["context"]
    changes = presets("en")["context"]  # the model stays, and may not read Korean
    if purpose == "continue":
        changes = changes | read_table("presets.toml")["context"]["as_prompts"]
    return changes | {"model": scene.view.model, "chat": False}


def around(tokens: Tokens, at: int) -> tuple[str, str, str]:
    """The text before that token, its own, and the text after it."""
    pieces = [visible(_spelling(token)) for token in tokens]
    before, after = "".join(pieces[:at]), "".join(pieces[at + 1 :])
    return shorten(before[::-1], _AROUND)[::-1], pieces[at], shorten(after, _AROUND)


def _read(scene: Scene, text: str) -> Trace:
    kept = scene.view.model_dump(include={"task", "off"}) | {"model": scene.request.model}
    return scene.after({"text": text, "target": "", "tokens": 1} | kept).trace


def _place(token: Token, tokens: Tokens) -> int | None:
    """Where the token's word is, even as Play for play or in 배가 for 배; or else the token."""
    copies = [at for at, each in enumerate(tokens) if each.id == token.id]
    if token.is_word and not token.part:
        for word in (token.text, without_particles(token.text)):
            if holders := _holders(word, tokens):
                return next((at for at in holders if at in copies), holders[0])
    return copies[0] if copies else None


def _holders(word: str, tokens: Tokens) -> list[int]:
    """The tokens that hold some of that word, those with the most of it first."""
    pieces = list(map(_spelling, tokens))
    owners = [at for at, piece in enumerate(pieces) for _ in piece]
    found = find_words("".join(pieces), [word])
    counts = Counter(at for at, each in zip(owners, found, strict=True) if each)
    return [at for at, _ in counts.most_common()]


def _spelling(token: Token) -> str:
    return "" if token.is_special or token.role == "prefix" or token.in_template else token.spelling


def _chosen(own: Tokens, runs: list[Trace], query: int | None) -> int:
    """By default, the longest of the words that most of the other sentences have."""
    if query is not None and query < len(own):
        return query

    def merit(at: int) -> tuple[bool, int, int]:
        shared = sum(_place(own[at], run.typed) is not None for run in runs)
        is_typed_word = own[at].is_word and not own[at].in_template
        return is_typed_word, shared, 0 if own[at].part else len(own[at].text)

    return max(reversed(range(len(own))), key=merit)


def _word_around(tokens: Tokens, at: int) -> str:
    [span] = (each for each in word_spans(tokens) if at in each)
    return detokenize(tokens[span.start : span.stop])


def _marked(tokens: Tokens, at: int | None = None) -> str:
    """In Plotly's markup, with that token in bold; or else as plain text."""
    if at is None:
        return "".join(visible(_spelling(token)) for token in tokens).strip()
    return with_bold(*around(tokens, at))
