"""Runs a notebook in a process of its own, and ends that if a cell cannot be stopped otherwise."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

from headscope.homework import EXERCISES
from headscope.marking.environment import environment_in

_STARTING = 300  # seconds to import torch, which count against no cell
_GRACE = 3  # seconds for a cell to heed its interrupt
_CELLS_OF_TIME = 20  # a whole notebook may take as long as this many cells
_MOST_RUNS = 4


@dataclass(frozen=True)
class Limits:
    seconds: float  # for each cell
    memory: int  # bytes
    keep_environment: bool = False
    cancelled: threading.Event = field(default_factory=threading.Event)


@dataclass
class Outcome:
    # Each exercise's last check. One that did not finish has no message.
    verdicts: dict[int, tuple[bool, str]] = field(default_factory=dict)
    # By cell, from 1: the `cause`, which is a key of homework.en.toml, and that text's values.
    stops: dict[int, dict[str, Any]] = field(default_factory=dict)
    is_whole: bool = False


def run_notebook(cells: list[str], language: str, limits: Limits) -> Outcome:
    """A cell that takes its process with it is left out of another run, so it stops only itself."""
    outcome, cells = Outcome(), [*cells]
    unfinished: list[int] = []
    for _ in range(_MOST_RUNS):
        job = {"cells": cells, "language": language, "seconds": limits.seconds}
        cell, cause = _run_once(job | {"unfinished": unfinished}, limits, outcome)
        if outcome.is_whole or cause == "given_up":
            break
        if not cell:
            raise RuntimeError("its Python did not start; run: pip install 'ipython>=8.12'")
        if cell <= len(cells):  # or else it was a check after the last cell
            cells[cell - 1] = ""
            outcome.stops[cell] = {"cause": cause, "cell": cell, "seconds": limits.seconds}
        unfinished = [number for number, (_, message) in outcome.verdicts.items() if not message]
    return outcome


def _run_once(job: dict[str, Any], limits: Limits, outcome: Outcome) -> tuple[int, str]:
    """Returns the last cell that began, and why the process ended."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as name:
        folder = Path(name)
        (work := folder / "work").mkdir()
        (log := folder / "log").touch()
        (given := folder / "job").write_text(json.dumps(job))
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "headscope.marking.runner", given, log],
            cwd=work,
            env=environment_in(folder, limits.keep_environment),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        try:
            return _watch(process, log, limits, outcome)
        finally:
            _end(process)


def _watch(
    process: subprocess.Popen[bytes], log: Path, limits: Limits, outcome: Outcome
) -> tuple[int, str]:
    cell, unread = 0, b""
    cell_ends = notebook_ends = time.monotonic() + _STARTING
    with log.open("rb") as events:
        while not limits.cancelled.wait(0.1):
            has_ended, now = process.poll() is not None, time.monotonic()
            *lines, unread = (unread + events.read()).split(b"\n")
            for event in map(json.loads, lines):
                if "begins" in event:
                    notebook_ends = notebook_ends if cell else now + _CELLS_OF_TIME * limits.seconds
                    cell, cell_ends = event["begins"], now + limits.seconds + _GRACE
                else:
                    _record(event, outcome)
            if has_ended or outcome.is_whole:
                return cell, "ended"
            if now > cell_ends:
                return cell, "slow"
            if _memory_of(process) > limits.memory:
                return cell, "memory"
            if now > notebook_ends:
                break
    return cell, "given_up"


def _record(event: dict[str, Any], outcome: Outcome) -> None:
    """One of the lines that runner.py writes."""
    if event.get("exercise") in EXERCISES:
        outcome.verdicts[event["exercise"]] = event["passed"], event["message"]
    elif "cause" in event:
        outcome.stops[event["cell"]] = event
    elif "done" in event:
        outcome.is_whole = True


def _family_of(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    if process.poll() is None:
        with suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            return [parent, *parent.children(recursive=True)]
    return []


def _memory_of(process: subprocess.Popen[bytes]) -> int:
    with suppress(psutil.Error):
        return sum(each.memory_info().rss for each in _family_of(process))
    return 0


def _end(process: subprocess.Popen[bytes]) -> None:
    """With whatever it has started."""
    for each in _family_of(process):
        with suppress(psutil.Error):
            each.kill()
    if sys.platform != "win32":  # those that have lost their parent
        with suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()
