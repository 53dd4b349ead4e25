"""A View made concrete: checked against its model, run, and with every default filled in."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from headscope.model.analysis.openings import link_scores, opening_rows
from headscope.model.analysis.roles import FIXED_SENTENCES
from headscope.model.bundled import choose_model
from headscope.model.config import Config, Kind
from headscope.model.errors import InputError
from headscope.model.interventions import UNCHANGED, Head, Interventions, heads_of, switches_lacking
from headscope.model.sampling import sampling_of
from headscope.model.trace import Floats, StackTrace, Trace
from headscope.viz.figures.place import Place
from headscope.viz.pages.runner import Progress, Request, Runner
from headscope.viz.text import Strings, strings
from headscope.viz.text.labels import labels
from headscope.viz.view import INTERVENTIONS, SAMPLING, View, defaults

if TYPE_CHECKING:
    from headscope.model.text_model import TextModel


@dataclass(frozen=True)
class BareScene:
    """What a picture that needs no model is given."""

    view: View
    runner: Runner
    say: Strings
    _: KW_ONLY
    dropped: tuple[str, ...] = ()  # the fields that this model or this sentence cannot honour
    standalone: bool = False  # for an exported page, which cannot ask for more
    sketch: bool = False  # what is slow to compute is left for a second drawing
    progress: Progress = lambda _: None


@dataclass(frozen=True)
class Scene(BareScene):
    """What every other picture is given."""

    request: Request
    trace: Trace
    chat_fault: InputError | None = None  # why the text was run as it is, though a chat was asked

    def after(self, changes: Mapping[str, Any]) -> "Scene":
        view = self.view.after(changes)
        if view == self.view:
            return self
        scene = scene_of(view, self.runner, self.say)
        return replace(scene, standalone=self.standalone, progress=self.progress)

    def in_language(self, language: str) -> "Scene":
        say = strings(language).about(self.trace.config)
        return replace(self, say=say.glossing(self.view.glosses, self.view.romanize))

    def head_scores(self, kind: Kind) -> Floats:
        """(layer, head): the highest is the one that this kind opens at."""
        if kind != "cross":
            return link_scores(self.trace, kind)
        return self.runner.alignment(self.request, self.trace)

    def opening_heads(self, kinds: Iterable[Kind]) -> dict[Kind, dict[str, Any]]:
        return {kind: opening_head(self.head_scores(kind)) for kind in kinds}

    @cached_property
    def layer(self) -> int:
        view = self.view
        return view.layer - 1 if view.layer else int(self.head_scores(view.kind).max(1).argmax())

    @cached_property
    def place(self) -> Place:
        view, layer = self.view, self.layer
        # Even beside a mean, some pictures need one head.
        chosen = view.head if isinstance(view.head, int) else None
        head = chosen - 1 if chosen else int(self.head_scores(view.kind)[layer].argmax())
        place = Place(self.trace, self.say, view.kind, layer, head, is_mean=view.head == "mean")
        query, key = view.query, view.key
        if query is None:
            query = _opening_row(place)
        if key is None:
            key = int(place.record.weights[head, query].argmax())
        return replace(place, query=query, key=key)

    @property
    def side(self) -> StackTrace:
        """The stack that reads the chosen side's sentence."""
        first = self.trace.encoder if self.view.side == "source" else self.trace.decoder
        return first or self.trace.stack(self.view.kind)

    @property
    def changes(self) -> str:
        """The run's interventions in words; empty if it has none."""
        view, off = self.view, self.trace.interventions.heads_off
        facts = {"heads": len(off), "untrained": view.untrained, "tokens": len(view.prefix)}
        listed = [
            self.say(f"changed.{self.scaling if name == 'other_scaling' else name}", **facts)
            for name, default in defaults(*INTERVENTIONS).items()
            if getattr(view, name) != default and name not in SAMPLING
        ]
        if (sampling := self.request.sampling) and sampling.temperature:
            listed.append(self.say("changed.sampled", seed=sampling.seed))
        return self.say("changed.marker", changes=", ".join(listed)) if listed else ""

    @property
    def scaling(self) -> str:
        """What the strings call a change of this model's scaling."""
        return "other_scaling" if self.trace.config.design.scale_scores else "add_scaling"

    @property
    def model(self) -> str:
        """As a saved picture names it, where no marker says that it was changed."""
        return f"{self.trace.model} ({self.changes})" if self.changes else self.trace.model

    def title(self, place: Place, one_head: bool = False) -> str:
        """Such as "ko-en · Encoder self-attention · Layer 2, head 3"."""
        name = "title_mean" if place.is_mean and not one_head else "title_head"
        head = self.say(f"explorer.{name}", layer=place.layer + 1, head=place.head + 1)
        return f"{self.model} · {self.say(f'kind.{place.kind}')} · {head}"


def scene_of(view: View, runner: Runner, say: Strings) -> Scene:
    dropped: list[str] = []

    def keeping(**fits: bool) -> View:
        unfit = [name for name, does in fits.items() if not does]
        dropped.extend(unfit)
        return view.changed(defaults(*unfit))[0] if unfit else view

    model = choose_model(view.model, view.text)
    loaded = runner.loaded(model)
    config = loaded.model.config
    writable = len(loaded.model.output_bias) if config.decoder else 0
    named, unwritten = _heads_by_name(config), {config.start_id} if config.encoder else set()
    view = keeping(
        task=view.task in ("", *loaded.tasks),
        off=named.keys() >= set(view.off),
        prefix=all(token < writable and token not in unwritten for token in view.prefix),
        **{name: not getattr(view, name) for name in switches_lacking(config)},
    )
    off = frozenset(head for name in view.off for head in named[name])
    changes = Interventions(off, **view.model_dump(include={*vars(UNCHANGED)}))
    # A chosen token sets one's own translation aside, until it is undone.
    text, target = loaded.clean(view.text, "" if view.prefix else view.target)
    writes = config.decoder and not target
    sampling = sampling_of(**view.model_dump(include={*SAMPLING})) if writes else None
    chat_fault = _chat_fault(loaded, text) if view.chat else None
    chat = view.chat and not chat_fault
    tokens = view.token_count if config.purpose == "continue" else None
    request = Request(
        model, text, target, view.task, view.prefix, changes, view.untrained, sampling, tokens, chat
    )
    trace = runner.run(request)
    if view.kind not in trace.kinds:
        view = view.changed({"kind": trace.kinds[-1]})[0]
    records = trace.attention(view.kind)
    heads, queries, keys = records[0].weights.shape
    view = keeping(
        layer=(view.layer or 1) <= len(records),
        head=not isinstance(view.head, int) or view.head <= heads,
        query=(view.query or 0) < queries,
        key=(view.key or 0) < keys,
    )
    say = say.about(config).glossing(view.glosses, view.romanize)
    return Scene(view, runner, say, request, trace, chat_fault, dropped=tuple(dropped))


def _chat_fault(loaded: "TextModel", text: str) -> InputError | None:
    """A fault of the model's template. No other text would mend it, so it refuses no page."""
    try:
        loaded.read_chat(text)
    except InputError as error:
        if error.cause not in ("no_chat", "broken_chat"):
            raise
        return error
    return None


def opening_head(scores: Floats) -> dict[str, Any]:
    """`Best` in packed.js: the best layer and each layer's best head, from 1."""
    layer, heads = scores.max(1).argmax() + 1, scores.argmax(1) + 1
    return {"layer": int(layer), "heads": heads.tolist(), "score": float(scores.max())}


def usual_head(model: str, runner: Runner, task: str = "") -> dict[str, int] | None:
    """The encoder-decoder head that aligns best over the fixed sentences, if it can read any."""
    loaded = runner.loaded(model)
    texts = FIXED_SENTENCES.get(loaded.source_language)
    if not texts or "cross" not in loaded.model.config.stacks:
        return None
    best = opening_head(runner.usual_alignment(model, task, tuple(texts)))
    return {"layer": best["layer"], "head": best["heads"][best["layer"] - 1]}


def _opening_row(place: Place) -> int:
    trace, record = place.trace, place.record
    continues = trace.config.purpose == "continue"
    is_named_by_prediction = place.kind != "encoder" and trace.predictions and not continues
    rows = trace.predicted_tokens if is_named_by_prediction else record.query_tokens
    row_is_word = [label.is_word for label in labels(rows, place.say)]
    key_is_word = [label.is_word for label in place.columns]
    if continues:
        key_is_word[0] = False  # a row that rests on the first token has found nothing
    hidden = np.zeros(place.weights.shape, bool) if record.mask is None else record.mask
    return int(opening_rows(place.weights, (~hidden).sum(1), row_is_word, key_is_word))


def config_of(view: View, runner: Runner) -> Config | None:
    """None if the model cannot be opened, which its page will explain."""
    with suppress(InputError):
        if runner.may_open(view.model):
            return runner.loaded(choose_model(view.model, view.text)).model.config
    return None


def head_name(head: Head) -> str:
    kind, layer, number = head
    return f"{kind}.{layer + 1}.{number + 1}"


@lru_cache(maxsize=16)
def _heads_by_name(config: Config) -> dict[str, list[Head]]:
    whole: dict[str, list[Head]] = {kind: heads_of(config, kind) for kind in config.stacks}
    return whole | {head_name(head): [head] for heads in whole.values() for head in heads}
