"""All costly work waits its turn here: the presenter first, then visitors as they came.

A turn covers drawing as well as inference, and lasts until the reply is done. Python runs one
thread at a time, so replies that all ran at once would all be late, the presenter's among them.
Nobody holds one turn while waiting for another, so the lanes cannot lock each other.
"""

import ctypes
import platform
import random
import threading
import time
from bisect import insort
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple, TypeVar

import torch

from headscope.viz.server import presenter_priority
from headscope.viz.server.role import Role, has_key

Result = TypeVar("Result")
_POLL_INTERVAL = 1.0  # seconds, roughly; between checks that a waiting reply is still wanted

_lock = threading.Lock()


@dataclass(eq=False)
class Caller:
    """Whoever a reply is for. Outside any request, that is the program itself."""

    role: Role = "owner"
    since: float = field(default_factory=time.monotonic)
    # Is told how many are ahead, and None before each job. It raises to drop the work.
    tell: Callable[[int | None], object] = lambda _: None
    lane: "Lane | None" = None  # in which it waits or has its turn
    jobs: int = 0  # in this turn

    @property
    def goes_first(self) -> bool:
        return has_key(self.role)

    def wait_for(self, event: threading.Event, behind: "Caller") -> None:
        while not event.is_set():
            self.tell(lane.ahead_of(behind) if (lane := behind.lane) else 0)
            # Or those who came together would all poll together, and hold up the presenter.
            event.wait(_POLL_INTERVAL * random.uniform(0.4, 2))

    def release(self) -> None:
        if self.lane:
            self.lane.leave(self)


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def current() -> Caller:
    return _caller.get() or Caller()


@contextmanager
def on_behalf_of(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        with presenter_priority.claimed() if caller.goes_first else nullcontext():
            yield
    finally:
        _caller.reset(token)
        caller.release()


class Lane:
    """A queue that serves `slots` callers at a time, who divide its `threads` among them.

    After `longest_turn` jobs, a caller goes behind whoever is waiting by then.
    """

    def __init__(self, slots: int, threads: int, longest_turn: int = 8, trims: bool = False):
        self.slots, self._threads, self._longest_turn = slots, threads, longest_turn
        self._trims = trims and platform.libc_ver()[0] == "glibc"
        self._workers = ThreadPoolExecutor(slots)
        self._active: set[Caller] = set()
        self._waiting: list[Caller] = []
        self._admissions: dict[Caller, threading.Event] = {}

    def run(self, work: Callable[[], Result]) -> Result:
        if not (caller := _caller.get()):
            with on_behalf_of(Caller()):
                return self.run(work)
        lane = self.enter(caller)
        try:
            return lane._workers.submit(copy_context().run, lane._run_in_worker, work).result()
        finally:
            if self._trims:  # glibc would keep the hundreds of MB that the work has freed
                ctypes.CDLL(None).malloc_trim(0)

    def enter(self, caller: Caller) -> "Lane":
        """Returns the lane that admitted the caller: the presenter waits for no visitor's job."""
        if caller.lane is self and caller.jobs >= self._longest_turn and self._waiting:
            caller.release()
            caller.since = time.monotonic()
        if caller.lane is not self:
            caller.release()
            with _lock:
                is_full = len(self._active) == self.slots
                has_visitors = not all(each.goes_first for each in self._active)
                lane = _RESERVED if caller.goes_first and is_full and has_visitors else self
                admission = lane._join(caller)
            caller.wait_for(admission, caller)
        if not caller.goes_first:
            for pause in presenter_priority.pauses(time.monotonic()):
                time.sleep(pause)
        caller.tell(None)
        caller.jobs += 1
        return caller.lane or self

    def leave(self, caller: Caller) -> None:
        with _lock:
            if self._admissions.pop(caller, None):
                self._waiting.remove(caller)
            self._active.discard(caller)
            caller.lane = None
            self._admit()

    def ahead_of(self, caller: Caller) -> int:
        with _lock:
            is_waiting = caller in self._admissions
            return self._waiting.index(caller) + len(self._active) if is_waiting else 0

    def _run_in_worker(self, work: Callable[[], Result]) -> Result:
        threads = max(1, self._threads // len(self._active))
        if torch.get_num_threads() != threads:  # which also sets a new thread up, so it comes first
            torch.set_num_threads(threads)
        return work()

    def _join(self, caller: Caller) -> threading.Event:
        caller.lane, caller.jobs = self, 0
        admission = self._admissions[caller] = threading.Event()
        insort(self._waiting, caller, key=lambda each: (not each.goes_first, each.since))
        self._admit()
        return admission

    def _admit(self) -> None:
        while self._waiting and len(self._active) < self.slots:
            self._active.add(first := self._waiting.pop(0))
            self._admissions.pop(first).set()


def wait_to_draw() -> None:
    """Drawing is costly too, so it waits in the quick lane unless the caller has a turn already."""
    if (caller := _caller.get()) and not caller.lane:
        QUICK.enter(caller)


class Cost(NamedTuple):
    """What makes one run dearer than another."""

    is_full_size: bool  # the model
    is_long: bool  # the text


_CORES = torch.get_num_threads()
# Work of each cost has a lane of its own, so that cheap work never waits behind costly work.
# The bundled models' matrices are too small to gain from a second thread.
QUICK = Lane(slots=3, threads=1)
# Short sentences in a full-size model. In a crowd, one's arithmetic overlaps another's drawing.
LARGE = Lane(slots=min(2, _CORES), threads=_CORES)
SLOW = Lane(slots=1, threads=max(1, _CORES - 1), trims=True)  # long sentences in a small model
LARGE_AND_SLOW = Lane(slots=1, threads=max(1, _CORES - 1), trims=True)
# These take seconds, in many batches.
IMPORTANCE = {
    Cost(*cost): Lane(slots=1, threads=1, longest_turn=32)
    for cost in product([False, True], repeat=2)
}
TRAINING = Lane(slots=1, threads=1, longest_turn=32)
_RESERVED = Lane(slots=2, threads=1)  # for the presenter, when visitors fill a lane


def lane_for(cost: Cost) -> Lane:
    """For a single run."""
    if cost.is_full_size:
        return LARGE_AND_SLOW if cost.is_long else LARGE
    return SLOW if cost.is_long else QUICK
