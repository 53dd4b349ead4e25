"""Streamlit starts a visitor's next run while the last is still ending, and they share a state."""

from collections import UserDict

from headscope.viz.shell import components
from headscope.viz.text import strings


def test_two_runs_may_give_up_their_place_in_the_queue_at_once(monkeypatch):
    class Shared(UserDict):
        def __getitem__(self, key):
            value = super().__getitem__(key)
            if interrupting:
                interrupting.pop()(None)
            return value

    state, interrupting = Shared(), []
    monkeypatch.setattr(components.st, "session_state", state)
    first, second = (components._waiting(None, strings("en"), lambda: 7.0) for _ in range(2))
    first(0)
    assert [*state.data.values()] == [7.0]
    interrupting.append(second)
    first(None)
    assert not any(state.data.values())
