"""The plainest Runner: it just calls the model."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from headscope.model.ablation.alignment import alignment_scores
from headscope.model.ablation.hiding import batches_of_words, without_each
from headscope.model.ablation.importance import importances
from headscope.model.ablation.lens import logit_lens
from headscope.model.ablation.neighbours import Neighbours, nearest_words
from headscope.model.ablation.repetition import repeated_words
from headscope.model.ablation.rescoring import rescore
from headscope.model.ablation.unit_examples import UnitExamples, batches_of_sentences, with_batch
from headscope.model.ablation.unit_outputs import Writers, promoted, writers
from headscope.model.ablation.word_map import WordMap, word_map
from headscope.model.analysis.roles import FIXED_SENTENCES, role_shares
from headscope.model.analysis.units import Unit
from headscope.model.config import Side
from headscope.model.interventions import Head, heads_of
from headscope.model.text_model import TextModel
from headscope.model.tokens.tokenizer import Token, Tokens
from headscope.model.toy.runs import ToyTraining
from headscope.model.trace import Floats, Lens, Search, Trace
from headscope.viz.pages import toys
from headscope.viz.pages.model_access import ModelAccess
from headscope.viz.pages.runner import Progress, Request, Roles
from headscope.viz.text.unit_sentences import unit_sentences

Result = TypeVar("Result")


class LocalRunner(ModelAccess):
    def run(self, request: Request) -> Trace:
        given = request.text, request.target, request.interventions
        names = ("task", "forced", "sampling", "tokens", "chat")
        how = {name: getattr(request, name) for name in names}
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
        while batch := self._batch(request, lambda: next(batches, None)):
            falls |= batch
            tell(len(falls) / total)
        return falls

    def neighbours(self, request: Request, side: Side, tokens: Tokens) -> Neighbours:
        return self._work(request, lambda loaded: nearest_words(loaded, side, tokens))

    def without_each_word(self, request: Request, trace: Trace, tell: Progress) -> Floats:
        """(word, token of the answer): log-probabilities, for each of `words_to_hide`."""
        model = self.loaded(request.model, request.untrained).model
        batches, rows = batches_of_words(model, trace), [np.empty((0, len(trace.answer)))]
        for done, words in enumerate(batches, 1):
            rows.append(self._batch(request, partial(without_each, model, trace, words)))
            tell(done / len(batches))
        return np.concatenate(rows)

    def unit_examples(
        self, request: Request, side: Side, language: str, tell: Progress
    ) -> UnitExamples:
        """Of the request, only the model and the task count."""
        loaded, found = self.loaded(request.model, request.untrained), UnitExamples()
        batches = batches_of_sentences(loaded, [*unit_sentences(language)], request.task)
        for done, batch in enumerate(batches):
            tell(done / len(batches))
            work = partial(with_batch, found, loaded, side, batch)
            found = self._batch(Request(request.model, "a"), work)
        return found

    def writers(self, request: Request, trace: Trace, count: int) -> Writers:
        model = self.loaded(request.model, request.untrained).model
        return self._batch(request, partial(writers, model, trace, count))

    def promoted(
        self, request: Request, units: Sequence[Unit], count: int
    ) -> dict[Unit, list[Token]]:
        loaded = self.loaded(request.model, request.untrained)
        return self._batch(request, partial(promoted, loaded, units, count))

    def word_map(
        self, request: Request, side: Side, words: Tokens, spare: Tokens, among: list[int] | None
    ) -> WordMap:
        return self._work(request, lambda loaded: word_map(loaded, side, words, spare, among))

    def usual_alignment(self, model: str, task: str, texts: tuple[str, ...]) -> Floats:
        def measure(loaded: TextModel) -> Floats:
            scores = [alignment_scores(loaded.model, x) for x in self._run_all(loaded, texts, task)]
            return np.asarray(np.mean(scores, axis=0))

        return self._work(Request(model, "a"), measure)

    def usual_roles(self, model: str, task: str) -> Roles:
        """Over the fixed sentences, if the language has some; induction on random words."""
        loaded, request = self.loaded(model), Request(model, "a")
        is_translator = loaded.model.config.purpose == "translate"
        language = loaded.source_language or ("" if is_translator else "en")
        texts = FIXED_SENTENCES.get(language, ())
        traces = self._work(request, lambda t: self._run_all(t, texts, task)) if texts else []
        repeated = self._work(request, repeated_words)
        roles = {kind: role_shares(traces, kind) for kind in repeated.kinds}
        for kind in roles.keys() - {"cross"}:
            roles[kind]["induction"] = role_shares([repeated], kind)["induction"]
        return roles

    def trained(self, names: Sequence[str], tell: Progress) -> list[ToyTraining]:
        return toys.train(names, tell, self._training_batch)

    # The server's Runner overrides these, to queue the work and to run texts in batches.

    def _work(self, request: Request, work: Callable[[TextModel], Result]) -> Result:
        return work(self.loaded(request.model, request.untrained))

    def _batch(self, request: Request, batch: Callable[[], Result]) -> Result:
        return batch()

    def _training_batch(self, batch: Callable[[], None]) -> None:
        batch()

    def _run_all(self, loaded: TextModel, texts: Sequence[str], task: str) -> list[Trace]:
        return [loaded.run(text, task=task) for text in texts]
