"""Who is served when. Events order the threads, so nothing here depends on speed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest

from headscope.viz.pages.runner import Request
from headscope.viz.server import batching, queueing
from headscope.viz.server.caching import shared
from headscope.viz.server.queueing import Caller, Lane, attending
from headscope.viz.shell.messages import RUNNER


class GoneError(Exception):
    pass


class Person:
    """Returns from being made once the work is done or has to wait."""

    def __init__(self, work, since=0, goes_first=False):
        self.ahead, self.has_left, settled = None, False, threading.Event()

        def tell(ahead):
            if self.has_left:
                raise GoneError
            if ahead is not None:
                self.ahead = ahead
                settled.set()

        def ask():
            with attending(Caller("presenter" if goes_first else "visitor", since, tell)):
                return work()

        self.reply = ThreadPoolExecutor(1).submit(ask)
        self.reply.add_done_callback(lambda _: settled.set())
        assert settled.wait(30)

    def result(self):
        return self.reply.result(30)


@contextmanager
def occupied(lane):
    """By a visitor's job that lasts as long as the block."""
    started, release = threading.Event(), threading.Event()

    def hold():
        with attending(Caller("visitor")):
            lane.run(lambda: started.set() or release.wait(30))

    threading.Thread(target=hold).start()
    assert started.wait(30)
    try:
        yield
    finally:
        release.set()


@pytest.fixture
def lane(monkeypatch):
    monkeypatch.setattr(queueing, "_BETWEEN_LOOKS", 0.02)
    return Lane(seats=1, threads=1, longest_turn=3)


def jobs(lane, done, names):
    return lambda: [lane.run(partial(done.append, name)) for name in names]


def test_each_is_served_whole_in_the_order_of_first_coming(lane):
    done = []
    with occupied(lane):
        people = [Person(jobs(lane, done, name * 3), since=ord(name)) for name in "bca"]
        assert people[-1].ahead == 1
    for person in people:
        person.result()
    assert "".join(done) == "aaabbbccc"


def test_a_very_long_turn_gives_way(lane):
    done = []
    with occupied(lane):
        people = Person(jobs(lane, done, "aaaaaaa"), 1), Person(jobs(lane, done, "b"), 2)
    for person in people:
        person.result()
    assert "".join(done) == "aaabaaaa"


@pytest.mark.parametrize("looks_in_time", [True, False])
def test_the_work_of_one_who_has_left_is_never_begun(lane, monkeypatch, looks_in_time):
    monkeypatch.setattr(queueing, "_BETWEEN_LOOKS", 0.02 if looks_in_time else 30)
    done = []
    with occupied(lane):
        gone, staying = Person(jobs(lane, done, "a"), 1), Person(jobs(lane, done, "b"), 2)
        gone.has_left = True
        if looks_in_time:
            assert isinstance(gone.reply.exception(30), GoneError)
    staying.result()
    assert done == ["b"]


def test_the_presenter_waits_for_no_visitor_even_for_the_same_result(lane):
    done = []
    compute = shared({})(lambda: lane.run(lambda: done.append("once") or len(done)))
    with occupied(lane):
        visitor = Person(compute)
        assert Person(compute, since=9, goes_first=True).result() == 1
        assert not visitor.reply.done()
    visitor.result()


def test_what_many_wait_for_is_computed_once_though_the_first_has_left(lane):
    done = []
    compute = shared({})(lambda: lane.run(lambda: done.append("once") or len(done)))
    with occupied(lane):
        first, *others = [Person(compute, since) for since in range(4)]
        first.has_left = True
    assert [person.result() for person in others] == [1, 1, 1]


@pytest.mark.parametrize("name", ["SLOW", "SWEEPS"])
def test_slow_work_holds_up_no_short_sentence(lane, monkeypatch, tiny, name):
    monkeypatch.setattr(queueing, "QUICK", lane)

    def slow():
        request = Request(tiny.name, "today " * (60 if name == "SLOW" else 2), "Today.")
        return RUNNER.importance(request, RUNNER.run(request), lambda _: None)

    with occupied(getattr(queueing, name)):
        waiting = Person(slow)
        assert Person(partial(RUNNER.run, Request(tiny.name, f"He ate {name}."))).result()
        assert not waiting.reply.done()
    assert waiting.result()


@pytest.mark.parametrize("seats", [1, 3])
def test_sentences_that_wait_together_share_batches_and_get_their_own_results(
    monkeypatch, tiny, seats
):
    things = ["bread", "a dog", "a cat", "the old pizza", "a man", "the cat"]
    texts, batches = [f"The man bit {what}{'.' * seats}" for what in things], []
    guess, lane = batching.guess_together, Lane(seats, threads=1)
    monkeypatch.setattr(queueing, "QUICK", lane)
    monkeypatch.setattr(batching, "_LARGEST_BATCH", 3)
    monkeypatch.setattr(
        batching, "guess_together", lambda *a: batches.append(len(a[1])) or guess(*a)
    )
    with ExitStack() as holders:
        for _ in range(seats):
            holders.enter_context(occupied(lane))
        people = [Person(partial(RUNNER.run, Request(tiny.name, text))) for text in texts]
    for text, person in zip(texts, people, strict=True):
        assert person.result().predictions == tiny.run(text).predictions
    assert batches == [3, 3]
