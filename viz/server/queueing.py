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
from typing import TypeVar

import torch

from headscope.viz.server import presenter_priority
from headscope.viz.server.role import Role, has_key

Result = TypeVar("Result")
_BETWEEN_LOOKS = 1.0  # seconds, roughly; one who waits then looks if the reply is still wanted
_CROWD = 8
_lock = threading.Lock()


@dataclass(eq=False)
class Caller:
    """Whoever a reply is for. Outside any request, that is the program itself."""

    role: Role = "owner"
    since: float = field(default_factory=time.monotonic)
    # Is told how many are ahead, and None before each job. It raises to drop the work.
    tell: Callable[[int | None], object] = lambda _: None
    lane: "Lane | None" = None  # that it waits or sits in
    jobs: int = 0  # in this turn

    @property
    def goes_first(self) -> bool:
        return has_key(self.role)

    def wait_for(self, event: threading.Event, behind: "Caller") -> None:
        while not event.is_set():
            self.tell(lane.ahead_of(behind) if (lane := behind.lane) else 0)
            # Or those who came together would all look together, and hold up the presenter.
            event.wait(_BETWEEN_LOOKS * random.uniform(0.4, 2))

    def stand_up(self) -> None:
        if self.lane:
            self.lane.leave(self)


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def current() -> Caller:
    return _caller.get() or Caller()


@contextmanager
def attending(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        with presenter_priority.claimed() if caller.goes_first else nullcontext():
            yield
    finally:
        _caller.reset(token)
        caller.stand_up()


class Lane:
    """After `longest_turn` jobs, a caller goes behind whoever is waiting by then."""

    def __init__(self, seats: int, threads: int, longest_turn: int = 8, trims: bool = False):
        self.seats, self._longest_turn = seats, longest_turn
        self._trims = trims and platform.libc_ver()[0] == "glibc"
        self._workers = ThreadPoolExecutor(seats, initializer=_use_threads, initargs=(threads,))
        self._seated: set[Caller] = set()
        self._waiting: list[Caller] = []
        self._admissions: dict[Caller, threading.Event] = {}

    def run(self, work: Callable[[], Result]) -> Result:
        if not (caller := _caller.get()):
            with attending(Caller()):
                return self.run(work)
        lane = self.enter(caller)
        try:
            return lane._workers.submit(copy_context().run, work).result()
        finally:
            if self._trims:  # glibc would keep the hundreds of MB that the work has freed
                ctypes.CDLL(None).malloc_trim(0)

    def enter(self, caller: Caller) -> "Lane":
        """The lane where the caller now sits: the presenter does not wait for a visitor's job."""
        if caller.lane is self and caller.jobs >= self._longest_turn and self._waiting:
            caller.stand_up()
            caller.since = time.monotonic()
        if caller.lane is not self:
            caller.stand_up()
            with _lock:
                is_full = len(self._seated) == self.seats
                has_visitors = not all(each.goes_first for each in self._seated)
                lane = _RESERVED if caller.goes_first and is_full and has_visitors else self
                admission = lane._join(caller)
            caller.wait_for(admission, caller)
        for pause in () if caller.goes_first else presenter_priority.pauses(time.monotonic()):
            time.sleep(pause)
        caller.tell(None)
        caller.jobs += 1
        return caller.lane or self

    def leave(self, caller: Caller) -> None:
        with _lock:
            if self._admissions.pop(caller, None):
                self._waiting.remove(caller)
            self._seated.discard(caller)
            caller.lane = None
            self._admit()

    def is_crowded(self) -> bool:
        """Whether many wait for the reply in hand. The presenter is never hurried."""
        return len(self._waiting) >= _CROWD and not current().goes_first

    def ahead_of(self, caller: Caller) -> int:
        with _lock:
            is_waiting = caller in self._admissions
            return self._waiting.index(caller) + len(self._seated) if is_waiting else 0

    def _join(self, caller: Caller) -> threading.Event:
        caller.lane, caller.jobs = self, 0
        admission = self._admissions[caller] = threading.Event()
        insort(self._waiting, caller, key=lambda each: (not each.goes_first, each.since))
        self._admit()
        return admission

    def _admit(self) -> None:
        while self._waiting and len(self._seated) < self.seats:
            self._seated.add(first := self._waiting.pop(0))
            self._admissions.pop(first).set()


def wait_to_draw() -> None:
    """Any turn will do."""
    if (caller := _caller.get()) and not caller.lane:
        QUICK.enter(caller)


def _use_threads(count: int) -> None:
    torch.get_num_threads()  # torch sets a thread up on first use, which would undo the next line
    torch.set_num_threads(count)


_CORES = torch.get_num_threads()
# The bundled models' matrices are too small to gain from a second thread.
QUICK = Lane(seats=3, threads=1)
LARGE = Lane(seats=1, threads=_CORES)  # short sentences in a full-size model
SLOW = Lane(seats=1, threads=max(1, _CORES - 1), trims=True)  # long sentences
SWEEPS = Lane(seats=1, threads=1, longest_turn=32)  # seconds of work in batches, such as importance
_RESERVED = Lane(seats=2, threads=1)
