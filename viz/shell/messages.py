"""What the page and the server say to each other. outbox.js is the other end.

The server keeps nothing about a visitor. A message holds the last state that the page was given,
and every ask since; so it can be sent again, to any server, and gets the same reply.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Annotated, Any

from pydantic import BaseModel, Field

from headscope.viz.lecture import Lecture, read_stored
from headscope.viz.lessons import lesson
from headscope.viz.pages.scene import config_of
from headscope.viz.server import queueing
from headscope.viz.server.role import has_key
from headscope.viz.server.runner import SharedRunner
from headscope.viz.shell.served import SERVED
from headscope.viz.text import Strings, strings
from headscope.viz.view import View

Ask = dict[str, Any]  # changes to the View, or a `command` with its details
RUNNER = SharedRunner()


class Own(BaseModel, frozen=True):
    """A visitor's lecture, as the browser stores it."""

    text: str = ""
    ids: tuple[int, ...] = ()  # one for each step, so that an ask finds a step that has moved

    def read(self, say: Strings) -> tuple[Lecture, tuple[int, ...]]:
        lecture = _parsed(self.text, say("lecture.own")) if self.text else Lecture()
        fits = len({*self.ids}) == len(self.ids) == len(lecture.steps)
        return lecture, self.ids if fits else tuple(range(len(lecture.steps)))


class Message(BaseModel):
    asks: Annotated[list[tuple[int, Ask]], Field(min_length=1, max_length=200)]  # with serials
    view: View = View()
    before: View = View()  # where a presentation began
    own: Own = Own()
    can_undo: bool = False
    saved: bool = True  # whether the lecture is as it last was in a file
    tables: Annotated[list[str], Field(max_length=10)] = []  # the languages whose words it has
    stale: bool = True  # whether the page has yet to draw this View


@dataclass
class Reply:
    """Begins as the message's state, and each ask changes it in turn."""

    state: Message
    browser_language: str
    progress: Callable[[str, float], object]
    serial: int = 0  # of the ask in hand
    events: list[dict[str, Any]] = field(default_factory=list)  # `Event` in outbox.js
    dropped: list[str] | None = None  # for a View from a link or a file, what was left out
    complete: bool = False  # the page has its sketch, and waits for the rest
    lacks_layer: bool = False  # the explorer waits for a layer's weights

    @property
    def say(self) -> Strings:
        say = strings(self.state.view.language or self.browser_language)
        config = config_of(self.state.view, RUNNER)
        if config and config.purpose == "continue" and self.state.view.chat:
            return say.in_a_chat()
        return say.about(config) if config else say

    @property
    def lecture(self) -> Lecture:
        """The one that the View names."""
        name, say = self.state.view.lecture, self.say
        if name == "own":
            return self.state.own.read(say)[0]
        whole = SERVED.lecture(say.language) if name == "class" else lesson(say.language, name)
        # From the built-in lessons too, since the one that is served may be a copy of theirs.
        is_student = SERVED.withholds and not has_key(queueing.current().role)
        return whole.without_answers() if is_student else whole

    def emit(self, **event: object) -> None:
        self.events.append({"serial": self.serial, **event})


@lru_cache(maxsize=16)
def _parsed(text: str, name: str) -> Lecture:
    return read_stored(text, name)
