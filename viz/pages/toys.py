"""The Learning page's training runs, which all visitors share."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from headscope.model.toy.runs import ToyTraining
from headscope.viz.pages.runner import Progress

_toys: dict[str, ToyTraining] = {}  # finished or not, they last as long as the process
_training = threading.Lock()


def train(
    names: Sequence[str], tell: Progress, run_batch: Callable[[Callable[[], None]], None]
) -> list[ToyTraining]:
    """Whoever asks carries the same runs further, so no step is lost when someone leaves."""
    for name in names:
        while _share_done(name) < 1:
            run_batch(partial(_advance, name))
            tell(sum(map(_share_done, names)) / len(names))
    return [_toys[name] for name in names]


def are_trained(names: Sequence[str]) -> bool:
    return all(_share_done(name) >= 1 for name in names)


def _share_done(name: str) -> float:
    return _toys[name].share_done if name in _toys else 0


def _advance(name: str) -> None:
    with _training:
        if name not in _toys:
            _toys[name] = ToyTraining(name)
        _toys[name].advance()
