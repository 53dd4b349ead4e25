"""While the presenter's reply is made, visitors' work pauses wherever it can.

Going first in a queue is not enough: Python would still share its time among all the threads.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_CLAIM = 1.0  # seconds
_LONGEST_PAUSE = 3.0  # which outlasts the arrival of a whole hall's messages
_SHORTEST_PAUSE = 0.02
_claims: list[float] = []  # when each ends at the latest


@contextmanager
def claimed() -> Iterator[None]:
    _claims.append(end := time.monotonic() + _LONGEST_CLAIM)
    try:
        yield
    finally:
        _claims.remove(end)


def pauses(since: float) -> Iterator[float]:
    """The seconds for a visitor to sleep, one after another."""
    while time.monotonic() < min(since + _LONGEST_PAUSE, max(_claims, default=0)):
        yield _SHORTEST_PAUSE
