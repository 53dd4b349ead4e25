"""The plainest Runner: it just calls the model."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeVar

import numpy as np

from headscope.model.ablation.alignment import alignment_scores
from headscope.model.ablation.importance import importances
from headscope.model.ablation.lens import logit_lens
from headscope.model.ablation.neighbours import Neighbours, nearest_words
from headscope.model.ablation.repetition import repeated_words
from headscope.model.ablation.rescoring import rescore
from headscope.model.ablation.untrained import untrained as with_random_weights
from headscope.model.analysis.roles import FIXED_SENTENCES, role_shares
from headscope.model.bundled import AUTO, bundled_models, local_folder
from headscope.model.config import Side
from headscope.model.interventions import Head, heads_of
from headscope.model.loading import load
from headscope.model.text_model import TextModel
from headscope.model.tokens.tokenizer import Tokens
from headscope.model.toy.runs import ToyTraining
from headscope.model.trace import Floats, Lens, Search, Trace
from headscope.viz.pages.runner import Progress, Request, Roles

Result = TypeVar("Result")

_toys: dict[str, ToyTraining] = {}  # finished or not, they last as long as the process
_training = threading.Lock()


class LocalRunner:
    def __init__(self) -> None:
        self.offered, self._load = bundled_models(), cache(load)

    def offer(self, name: str) -> None:
        """Add a model to the menu. Only the person at this computer can cause this."""
        self.loaded(name)
        if name not in self.offered:
            self.offered.append(name)

    def may_open(self, name: str) -> bool:
        """Whether a link or a lecture may name this model. Neither opens a folder or downloads."""
        if name == AUTO or name in self.offered:
            return True
        from headscope.model.loading import hub  # slow to import

        return hub.downloaded_folder(name) is not None and local_folder(name) is None

    def may_choose(self, name: str) -> bool:
        return False

    def loaded(self, name: str, untrained: int | None = None) -> TextModel:
        if untrained is None:
            return self._load(name)
        trained = self.loaded(name)
        return replace(trained, model=with_random_weights(trained.model, untrained))

    def run(self, request: Request) -> Trace:
        given = request.text, request.target, request.interventions
        how = {name: getattr(request, name) for name in ("task", "forced", "sampling", "tokens")}
        return self._work(request, lambda loaded: loaded.run(*given, **how))

    def alignment(self, request: Request, trace: Trace) -> Floats:
        return self._work(request, lambda loaded: alignment_scores(loaded.model, trace))

    def search(self, request: Request, trace: Trace, beams: int) -> Search:
        return self._work(request, lambda t: t.search_from(trace, beams))

    def lens(self, request: Request, trace: Trace, shown: range) -> Lens:
        return self._work(request, lambda loaded: logit_lens(loaded, trace, shown))

    def log_probability(self, request: Request, trace: Trace, target: Tokens) -> float:
        """Of another run's translation, in this run's model and on its source."""
        given = trace, target, trace.interventions
        return float(self._work(request, lambda t: rescore(t.model, *given)).sum())

    def importance(self, request: Request, trace: Trace, tell: Progress) -> dict[Head, float]:
        total = sum(len(heads_of(trace.config, kind)) for kind in trace.kinds)
        batches = importances(self.loaded(request.model, request.untrained).model, trace)
        falls: dict[Head, float] = {}
        while batch := self._sweep(lambda: next(batches, None)):
            falls |= batch
            tell(len(falls) / total)
        return falls

    def neighbours(self, request: Request, side: Side, tokens: Tokens) -> Neighbours:
        return self._work(request, lambda loaded: nearest_words(loaded, side, tokens))

    def usual_alignment(self, model: str, task: str, texts: tuple[str, ...]) -> Floats:
        def measure(loaded: TextModel) -> Floats:
            scores = [alignment_scores(loaded.model, x) for x in self._run_all(loaded, texts, task)]
            return np.asarray(np.mean(scores, axis=0))

        return self._work(Request(model, "a"), measure)

    def usual_roles(self, model: str, task: str) -> Roles:
        """Over the fixed sentences, if the language has some; induction on random words."""
        loaded, request = self.loaded(model), Request(model, "a")
        is_translator = loaded.model.config.purpose == "translate"
        texts = FIXED_SENTENCES.get(loaded.source_language or "en" * (not is_translator), ())
        traces = self._work(request, lambda t: self._run_all(t, texts, task)) if texts else []
        repeated = self._work(request, repeated_words)
        roles = {kind: role_shares(traces, kind) for kind in repeated.kinds}
        for kind in roles.keys() - {"cross"}:
            roles[kind]["induction"] = role_shares([repeated], kind)["induction"]
        return roles

    def trained(self, toys: Sequence[str], tell: Progress) -> list[ToyTraining]:
        """Whoever asks carries the same runs further, so no step is lost when someone leaves."""

        def share_done(name: str) -> float:
            return _toys[name].share_done if name in _toys else 0

        for name in toys:
            while share_done(name) < 1:
                self._sweep(partial(_advance, name))
                tell(sum(map(share_done, toys)) / len(toys))
        return [_toys[name] for name in toys]

    # A server does these three in its own way.

    def _work(self, request: Request, work: Callable[[TextModel], Result]) -> Result:
        return work(self.loaded(request.model, request.untrained))

    def _sweep(self, one_batch: Callable[[], Result]) -> Result:
        return one_batch()

    def _run_all(self, loaded: TextModel, texts: Sequence[str], task: str) -> list[Trace]:
        return [loaded.run(text, task=task) for text in texts]


def _advance(toy: str) -> None:
    with _training:
        if toy not in _toys:
            _toys[toy] = ToyTraining(toy)
        _toys[toy].advance()
