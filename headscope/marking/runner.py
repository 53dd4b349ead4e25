"""The process in which one notebook runs: each cell unchanged, in IPython, as Run All would.

It logs what happens at once, in lines of JSON, since a cell may end it at any moment.
"""

import json
import signal
import sys
import threading
from pathlib import Path
from typing import Any, TextIO

from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

from headscope import homework
from headscope.model.errors import one_line

_INSTALLING_MAGICS = ("pip", "uv", "conda", "mamba", "micromamba")


class Shell(InteractiveShell):
    """It has no windows, and skips the lines that begin with `!`."""

    def system(self, cmd: str) -> None:
        pass

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        return SList()

    def enable_gui(self, gui: object = None) -> None:
        pass

    def ask_exit(self) -> None:
        raise SystemExit  # `exit()` ends its cell, and no more


class MarkersChecker(homework.Checker):
    """What the notebook gets as its `check`."""

    def __init__(self, answers: dict[str, Any], language: str, log: TextIO) -> None:
        super().__init__(answers, language)
        self.called: set[int] = set()
        self._log = log

    def __call__(self, exercise: int) -> homework.Verdict:
        self.called.add(exercise)
        _write(self._log, exercise=int(exercise), passed=False, message="")  # until it is known
        verdict = super().__call__(exercise)
        _write(self._log, exercise=int(exercise), **vars(verdict))
        return verdict


def run(
    cells: list[str], language: str, seconds: float, unfinished: list[int], log: TextIO
) -> None:
    """The checks of the `unfinished` exercises have hung an earlier run, so none is added."""
    shell = _shell()
    check = MarkersChecker(shell.user_ns, language, log)
    homework.checker = lambda *_, **__: check
    shell.user_ns["check"] = check  # even if the cell that makes it fails
    for number, code in enumerate(cells, start=1):
        _write(log, begins=number)
        error = _run_cell(shell, code, seconds)
        if isinstance(error, KeyboardInterrupt):
            _write(log, cell=number, cause="slow", seconds=seconds)
        elif isinstance(error, Exception):
            words = f"{type(error).__name__}: {one_line(error)}"
            _write(log, cell=number, cause="failed", error=words)
    for exercise in sorted(homework.EXERCISES.keys() - check.called - {*unfinished}):
        _write(log, begins=len(cells) + 1)
        shell.user_ns["_markers_check"] = check
        _run_cell(shell, f"_markers_check({exercise})", seconds)
    _write(log, done=True)


def _shell() -> Any:
    settings = Config({"HistoryManager": {"enabled": False}})
    shell: Any = Shell.instance(config=settings, xmode="Minimal")
    shell.display_formatter.active_types = ["text/plain"]
    for name in _INSTALLING_MAGICS:
        shell.register_magic_function(lambda _: None, "line", name)
    sys.path.insert(1, "")  # a notebook imports from its own folder
    return shell


def _run_cell(shell: Any, code: str, seconds: float) -> BaseException | None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    timer = threading.Timer(seconds, _interrupt)
    timer.start()
    result = shell.run_cell(code, store_history=True)
    timer.cancel()
    error: BaseException | None = result.error_before_exec or result.error_in_exec
    return error


def _interrupt() -> None:
    if sys.platform == "win32":
        signal.raise_signal(signal.SIGINT)
    else:  # only a signal to its own thread wakes a cell that sleeps
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _write(log: TextIO, **event: object) -> None:
    log.write(json.dumps(event) + "\n")
    log.flush()


if __name__ == "__main__":
    job, events = map(Path, sys.argv[1:])
    with events.open("a", encoding="utf-8") as opened:
        run(**json.loads(job.read_bytes()), log=opened)
