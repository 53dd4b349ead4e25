"""The Runner behind a notebook's pictures, for those that run the model again."""

from dataclasses import replace
from functools import cache
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from headscope.model.ablation.unit_examples import UnitExamples
from headscope.model.config import Side
from headscope.model.folder_names import folder_called
from headscope.model.loading import OPEN, load
from headscope.model.text_model import TextModel
from headscope.model.trace import Floats, Trace
from headscope.viz.pages.local_runner import LocalRunner
from headscope.viz.pages.runner import Progress, Request, Roles
from headscope.viz.pages.scene import scene_of
from headscope.viz.text import strings
from headscope.viz.view import View

# `load(name).run(text)` leaves nobody holding the model, and the next picture would open it again.
_latest: LRUCache[str, TextModel] = LRUCache(1)
_roles: LRUCache[tuple[str, str], Roles] = LRUCache(32)
_examples: LRUCache[tuple[object, ...], UnitExamples] = LRUCache(8)
_alignments: WeakKeyDictionary[Trace, Floats] = WeakKeyDictionary()


class _Replaying(LocalRunner):
    """The first request is answered by the Trace that it was given, whenever it is made."""

    def __init__(self, trace: Trace, name: str, folders: list[str]) -> None:
        super().__init__()
        self.offered += folders
        self._original = trace
        self._given = trace if name == trace.model else replace(trace, model=name)
        self._traces = dict[Request, Trace]()
        self._load = cache(_opened)

    def may_open(self, name: str) -> bool:
        return True

    def run(self, request: Request) -> Trace:
        if request not in self._traces:
            self._traces[request] = super().run(request) if self._traces else self._given
        return self._traces[request]

    def alignment(self, request: Request, trace: Trace) -> Floats:
        key = self._original if trace is self._given else trace
        if key not in _alignments:
            _alignments[key] = super().alignment(request, trace)
        return _alignments[key]

    def usual_roles(self, model: str, task: str) -> Roles:
        key = folder_called(model, self.offered) or model, task
        if key not in _roles:
            _roles[key] = super().usual_roles(model, task)
        return _roles[key]

    def unit_examples(
        self, request: Request, side: Side, language: str, tell: Progress
    ) -> UnitExamples:
        model = folder_called(request.model, self.offered) or request.model
        key = model, request.untrained, request.task, side, language
        if key not in _examples:
            _examples[key] = super().unit_examples(request, side, language, tell)
        return _examples[key]


def runner_for(trace: Trace, view: View, folders: list[str]) -> LocalRunner:
    """`view` is the Trace's own. It and later Views call the `folders` by their own names."""
    runner = _Replaying(trace, view.model, folders)
    scene_of(view, runner, strings("en"))
    return runner


def _opened(name: str) -> TextModel:
    _latest[name] = OPEN.get(name) or load(name)
    return _latest[name]
