"""The Runner behind a notebook's pictures, for those that run the model again."""

from functools import cache
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from headscope.model.loading import OPEN, load
from headscope.model.text_model import TextModel
from headscope.model.trace import Floats, Trace
from headscope.viz.pages.local_runner import LocalRunner
from headscope.viz.pages.runner import Request, Roles
from headscope.viz.pages.scene import scene_of
from headscope.viz.text import strings
from headscope.viz.view import View

# `load(name).run(text)` leaves nobody holding the model, and the next picture would open it again.
_latest: LRUCache[str, TextModel] = LRUCache(1)
_roles: LRUCache[tuple[str, str], Roles] = LRUCache(32)
_alignments: WeakKeyDictionary[Trace, Floats] = WeakKeyDictionary()


class _Replaying(LocalRunner):
    """The first request is answered by the Trace that it was given, whenever it is made."""

    def __init__(self, trace: Trace) -> None:
        super().__init__()
        self._given, self._traces = trace, dict[Request, Trace]()
        self._load = cache(_opened)

    def may_open(self, name: str) -> bool:
        return True

    def run(self, request: Request) -> Trace:
        if request not in self._traces:
            self._traces[request] = super().run(request) if self._traces else self._given
        return self._traces[request]

    def alignment(self, request: Request, trace: Trace) -> Floats:
        if trace not in _alignments:
            _alignments[trace] = super().alignment(request, trace)
        return _alignments[trace]

    def usual_roles(self, model: str, task: str) -> Roles:
        if (model, task) not in _roles:
            _roles[model, task] = super().usual_roles(model, task)
        return _roles[model, task]


def runner_for(trace: Trace, view: View) -> LocalRunner:
    """`view` is the Trace's own."""
    runner = _Replaying(trace)
    scene_of(view, runner, strings("en"))
    return runner


def _opened(name: str) -> TextModel:
    _latest[name] = OPEN.get(name) or load(name)
    return _latest[name]
