"""The runs that all visitors share. Each is computed once, in its turn, and kept within a bound."""

import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from cachetools import LRUCache, cached

from headscope.model.ablation.unit_examples import UnitExamples
from headscope.model.bundled import AUTO, local_folder
from headscope.model.config import Config, Side
from headscope.model.errors import InputError
from headscope.model.folder_names import folder_called, own_name
from headscope.model.inference import Translator
from headscope.model.interventions import Head
from headscope.model.loading import load
from headscope.model.loading.families import MOST_BYTES, describe, memory_needed
from headscope.model.text_model import TextModel
from headscope.model.trace import Floats, Search, Trace, size_in_bytes
from headscope.viz.pages.downloads import SUGGESTED
from headscope.viz.pages.local_runner import LocalRunner, Result
from headscope.viz.pages.runner import Progress, Request, Roles, is_full_size
from headscope.viz.server import batching, memory, queueing
from headscope.viz.server.caching import shared

_MODEL_BYTES = memory.bound(0.6, MOST_BYTES)
_UNTRAINED_BYTES = min(100_000_000, _MODEL_BYTES // 4)  # besides the newest
_SHORT_SENTENCE = 48  # tokens

_models: LRUCache[tuple[str, int | None], TextModel] = LRUCache(
    _MODEL_BYTES, getsizeof=lambda loaded: memory_needed(loaded.model.config)
)
_traces: LRUCache[object, Trace] = memory.cache(memory.bound(0.2, 300_000_000), size_in_bytes)
_loading = threading.Condition()
_alignments: LRUCache[Request, Floats] = LRUCache(1024)
_importances: LRUCache[Request, dict[Head, float]] = LRUCache(256)


def check_room(config: Config, name: str) -> None:
    if (needed := memory_needed(config)) > _MODEL_BYTES:
        raise InputError("too_large", name=name, needed=needed / 1e9, limit=_MODEL_BYTES / 1e9)


def _folder_of(name: str) -> Path | None:
    if folder := local_folder(name):
        return folder
    from headscope.model.loading import hub  # slow to import

    return hub.downloaded_folder(name)


def _examples_key(_: object, request: Request, side: Side, language: str, *__: object) -> Hashable:
    """Every sentence and every intervention shares a model's examples."""
    return request.model, request.untrained, request.task, side, language


class SharedRunner(LocalRunner):
    """Its caches belong to the process. No key holds a Trace, which would keep that alive."""

    def __init__(self) -> None:
        super().__init__()
        # By model, and by the number of tokens that continue a prompt.
        self._batchers: dict[tuple[str, int | None], batching.Batcher] = defaultdict(
            batching.Batcher
        )

    def may_open(self, name: str) -> bool:
        is_allowed = self.may_choose(name) or folder_called(name, self.offered) is not None
        return is_allowed and super().may_open(name)

    def may_choose(self, name: str) -> bool:
        role = queueing.current().role
        if role == "owner" or name in (AUTO, *self.offered):
            return True
        return role == "local" and name in SUGGESTED and not local_folder(name)

    @cached(_models, lambda _, name, untrained: (name, untrained), condition=_loading)
    def _loaded(self, name: str, untrained: int | None) -> TextModel:
        if untrained is None:
            if folder := _folder_of(name):
                check_room(describe(folder, name).config, name)
            return replace(load(name), name=own_name(name))
        with _loading:  # seeds are endless, so they must not crowd out real models
            keys = [key for key in _models if key[1] is not None]
            while sum(_models.getsizeof(_models[key]) for key in keys) > _UNTRAINED_BYTES:
                del _models[keys.pop(0)]
        return super()._loaded(name, untrained)

    @shared(_traces)
    def run(self, request: Request) -> Trace:
        cost, loaded = self._cost(request), self.loaded(request.model)
        text, task, tokens = request.text, request.task, request.tokens
        is_plain = request == Request(request.model, text, task=task, tokens=tokens)
        if cost.is_long or not is_plain or queueing.current().goes_first:
            return super().run(request)
        if isinstance(loaded, Translator):
            guess_all = partial(batching.guess_translations, loaded.model)
        elif tokens and tokens > 1:
            guess_all = partial(batching.guess_continuations, loaded.model, tokens=tokens)
        else:  # it takes a single pass, with no decoding steps to share
            return super().run(request)
        batcher, lane = self._batchers[request.model, tokens], queueing.lane_for(cost)
        with batcher.waiting(loaded.read(text, task), guess_all) as guess:
            return lane.run(lambda: batching.run_guessed(loaded, text, task, guess(), tokens))

    @shared(_alignments, lambda _, request, trace: request)
    def alignment(self, request: Request, trace: Trace) -> Floats:
        return super().alignment(request, trace)

    @shared(LRUCache(32))
    def usual_alignment(self, model: str, task: str, texts: tuple[str, ...]) -> Floats:
        return super().usual_alignment(model, task, texts)

    @shared(LRUCache(32), lambda _, request, trace, beams: (request, beams))
    def search(self, request: Request, trace: Trace, beams: int) -> Search:
        return super().search(request, trace, beams)

    @shared(_importances, lambda _, request, *__: request)
    def importance(self, request: Request, trace: Trace, tell: Progress) -> dict[Head, float]:
        return super().importance(request, trace, tell)

    @shared(LRUCache(64), lambda _, request, *__: request)
    def without_each_word(self, request: Request, trace: Trace, tell: Progress) -> Floats:
        return super().without_each_word(request, trace, tell)

    @shared(LRUCache(24), _examples_key)
    def unit_examples(
        self, request: Request, side: Side, language: str, tell: Progress
    ) -> UnitExamples:
        return super().unit_examples(request, side, language, tell)

    def knows_importance(self, request: Request) -> bool:
        return request in _importances

    @shared(LRUCache(32))
    def usual_roles(self, model: str, task: str) -> Roles:
        return super().usual_roles(model, task)

    def _work(self, request: Request, work: Callable[[TextModel], Result]) -> Result:
        return self._lane(request).run(partial(super()._work, request, work))

    def _batch(self, request: Request, batch: Callable[[], Result]) -> Result:
        """The caller keeps the turn from batch to batch, and is dropped between two if gone."""
        return queueing.IMPORTANCE[self._cost(request)].run(batch)

    def _training_batch(self, batch: Callable[[], None]) -> None:
        queueing.TRAINING.run(batch)

    def _run_all(self, loaded: TextModel, texts: Sequence[str], task: str) -> list[Trace]:
        if not isinstance(loaded, Translator):
            return super()._run_all(loaded, texts, task)
        guesses = batching.guess_translations(
            loaded.model, [loaded.read(text, task) for text in texts]
        )
        pairs = zip(texts, guesses, strict=True)
        return [batching.run_guessed(loaded, text, task, guess) for text, guess in pairs]

    def _lane(self, request: Request) -> queueing.Lane:
        return queueing.lane_for(self._cost(request))

    def _cost(self, request: Request) -> queueing.Cost:
        # Reading the text first also means that a refusal never has to queue.
        loaded = self.loaded(request.model)
        text, task = request.text, request.task
        read = loaded.read_chat(text) if request.chat else loaded.read(text, task)
        longest = max(len(read), len(request.forced), len(request.target) // 4)
        return queueing.Cost(is_full_size(loaded.model.config), longest > _SHORT_SENTENCE)
