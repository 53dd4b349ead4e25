"""A chat model only continues a text. Its template makes that text out of a question."""

import json
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile

import psutil

from headscope.model.tokens.text import MOST_CHARACTERS

MOST_SECONDS, MOST_MEMORY = 10, 200_000_000  # for one rendering
_RENDERER = Path(__file__).with_name("chat_renderer.py")
_STAND_IN = "\ue000"  # a question that no template treats specially
_RENDERERS = threading.BoundedSemaphore(2)  # a class must not start a process each at once


class TemplateError(Exception):
    """Its message says what is wrong with the template."""


@dataclass(frozen=True)
class Conversation:
    text: str
    typed: tuple[range, ...]  # the characters that came from the person, not from the template

    def is_typed(self, start: int, end: int) -> bool:
        """Whether any of those characters is."""
        return any(start < each.stop and end > each.start for each in self.typed)

    def answered(self, answer: str) -> "Conversation":
        """With an answer of the person's own."""
        text = self.text + answer
        return Conversation(text, (*self.typed, range(len(self.text), len(text))))


@dataclass(frozen=True)
class ChatTemplate:
    source: str  # in Jinja
    variables: tuple[tuple[str, str], ...] = ()  # such as ("bos_token", "<s>")
    fault: str = ""  # why it could not be read. The model still continues prompts

    def around(self, question: str) -> Conversation:
        """Up to where the answer begins."""
        if self.fault:
            raise TemplateError(self.fault)
        text, other = _rendered(self, question)
        if _STAND_IN not in other:
            raise TemplateError("it leaves the question out")
        # What is the same for another question is the template's.
        before, after = other.partition(_STAND_IN)[0], other.rpartition(_STAND_IN)[2]
        start = _shared_length(text, before)
        end = len(text) - _shared_length(text[start:][::-1], after[::-1])
        copies = re.compile(re.escape(question.strip())).finditer(text, start, end)
        found = tuple(range(*each.span()) for each in copies)
        is_all_typed = text[start:end].strip() == question.strip() or not found
        return Conversation(text, (range(start, end),) if is_all_typed else found)


def _shared_length(one: str, other: str) -> int:
    """Of their common beginning."""
    shortest = min(len(one), len(other))
    return next((at for at in range(shortest) if one[at] != other[at]), shortest)


@lru_cache(maxsize=256)
def _rendered(template: ChatTemplate, question: str) -> list[str]:
    """For the question, and for the stand-in."""
    request = {
        "source": template.source,
        "variables": dict(template.variables),
        "questions": [question, _STAND_IN],
        "most": MOST_CHARACTERS,
    }
    with _RENDERERS:
        printed = _within_limits(json.dumps(request).encode())
    reply = json.loads(printed) if printed else {"fault": "it stopped Python"}
    if "fault" in reply:
        raise TemplateError(reply["fault"])
    return list(reply["texts"])


def _within_limits(request: bytes) -> bytes:
    """What the renderer prints. Files, unlike pipes, cannot make either side wait."""
    with TemporaryFile() as given, TemporaryFile() as printed:
        given.write(request)
        given.seek(0)
        command = [sys.executable, "-P", str(_RENDERER)]
        with subprocess.Popen(command, stdin=given, stdout=printed) as renderer:
            try:
                _watch(renderer)
            finally:
                renderer.kill()
        printed.seek(0)
        return printed.read()


def _watch(renderer: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + MOST_SECONDS
    while renderer.poll() is None:
        if time.monotonic() > deadline:
            raise TemplateError(f"it takes more than {MOST_SECONDS} seconds")
        if _memory_of(renderer.pid) > MOST_MEMORY:
            raise TemplateError(f"it needs more than {MOST_MEMORY / 1e6:g} MB of memory")
        time.sleep(0.02)


def _memory_of(pid: int) -> int:
    """With its children, since on Windows an environment's python.exe only starts the real one."""
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(pid)
        return sum(each.memory_info().rss for each in [process, *process.children()])
    return 0
