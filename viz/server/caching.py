"""What many ask for is computed once."""

import threading
from collections.abc import Callable, Hashable, MutableMapping
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from cachetools.keys import hashkey

from headscope.viz.server.queueing import Caller, current

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def shared(
    cache: MutableMapping[Any, Any], key: Callable[..., Hashable] = hashkey
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Like cachetools' `cached` with a condition, for work that waits in a lane.

    One who waits for another's result holds no turn, and may leave. The presenter does not wait
    for a visitor, who may be far back in the queue.
    """
    lock = threading.Lock()
    begun: dict[Hashable, tuple[Caller, threading.Event]] = {}

    def decorate(compute: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(compute)
        def once(*given: Arguments.args, **named: Arguments.kwargs) -> Result:
            name, caller = key(*given, **named), current()
            own = caller, threading.Event()
            while True:
                with lock:
                    if name in cache:
                        result: Result = cache[name]
                        return result
                    first, done = begun.setdefault(name, own)
                    if first is caller or (caller.goes_first and not first.goes_first):
                        begun[name] = own
                        break
                caller.release()
                caller.wait_for(done, behind=first)
            try:
                result = compute(*given, **named)
                with lock:
                    cache[name] = result
                return result
            finally:
                with lock:
                    if begun.get(name) is own:
                        del begun[name]
                own[1].set()

        return once

    return decorate
