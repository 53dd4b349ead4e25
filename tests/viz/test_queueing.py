"""Who is served when. Events order the threads, so nothing here depends on speed."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

import pytest
import torch

from headscope.viz.pages.runner import Request
from headscope.viz.server import batching, queueing, runner
from headscope.viz.server.caching import shared
from headscope.viz.server.queueing import Caller, Lane, on_behalf_of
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
            with on_behalf_of(Caller("presenter" if goes_first else "visitor", since, tell)):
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
        with on_behalf_of(Caller("visitor")):
            lane.run(lambda: started.set() or release.wait(30))

    threading.Thread(target=hold).start()
    assert started.wait(30)
    try:
        yield
    finally:
        release.set()


@pytest.fixture
def lane(monkeypatch):
    monkeypatch.setattr(queueing, "_POLL_INTERVAL", 0.02)
    return Lane(slots=1, threads=1, longest_turn=3)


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
    monkeypatch.setattr(queueing, "_POLL_INTERVAL", 0.02 if looks_in_time else 30)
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


def test_work_waits_only_behind_work_of_its_own_cost(lane, monkeypatch, tiny):
    def importance(request):
        return RUNNER.importance(request, RUNNER.run(request), lambda _: None)

    monkeypatch.setattr(queueing, "QUICK", lane)
    monkeypatch.setattr(queueing, "LARGE", Lane(slots=1, threads=1))
    costs = [*queueing.IMPORTANCE]
    lanes = {*map(queueing.lane_for, costs), *queueing.IMPORTANCE.values(), queueing.TRAINING}
    assert len(lanes) == 9
    for cost in costs:
        monkeypatch.setattr(runner, "is_full_size", lambda _, cost=cost: cost.is_full_size)
        request = Request(tiny.name, "today " * (49 if cost.is_long else 2), f"{cost.is_full_size}")
        for own, work in (
            (queueing.lane_for(cost), RUNNER.run),
            (queueing.IMPORTANCE[cost], importance),
        ):
            with ExitStack() as holders:
                for other in lanes - {own}:
                    holders.enter_context(occupied(other))
                with occupied(own):
                    person = Person(partial(work, request))
                    assert person.ahead == 1
                assert person.result()


def test_those_served_together_divide_the_threads():
    lane = Lane(slots=2, threads=2)
    assert lane.run(torch.get_num_threads) == 2
    with occupied(lane):
        assert lane.run(torch.get_num_threads) == 1


@pytest.mark.parametrize("slots", [1, 3])
def test_sentences_that_wait_together_share_batches_and_get_their_own_results(
    monkeypatch, tiny, slots
):
    things = ["bread", "a dog", "a cat", "the old pizza", "a man", "the cat"]
    texts, batches = [f"The man bit {what}{'.' * slots}" for what in things], []
    guess, lane = batching.guess_translations, Lane(slots, threads=1)
    monkeypatch.setattr(queueing, "QUICK", lane)
    monkeypatch.setattr(batching, "_LARGEST_BATCH", 3)
    monkeypatch.setattr(
        batching, "guess_translations", lambda *a: batches.append(len(a[1])) or guess(*a)
    )
    with ExitStack() as holders:
        for _ in range(slots):
            holders.enter_context(occupied(lane))
        people = [Person(partial(RUNNER.run, Request(tiny.name, text))) for text in texts]
    for text, person in zip(texts, people, strict=True):
        assert person.result().predictions == tiny.run(text).predictions
    assert batches == [3, 3]


def test_prompts_share_a_batch_with_those_that_want_as_many_tokens(lane, monkeypatch, tiny_gpt):
    texts = ["Why", "The old cat ate the bread", "He bit a dog", "Yes, the man sleeps", "Hello"]
    requests = [
        Request(tiny_gpt.name, text, tokens=n)
        for text, n in zip(texts, [8, 3, 8, 3, 8], strict=True)
    ]
    batches, guess = [], batching.guess_continuations

    def counted(model, prompts, tokens):
        batches.append((len(prompts), tokens))
        return guess(model, prompts, tokens)

    monkeypatch.setattr(queueing, "QUICK", lane)
    monkeypatch.setattr(batching, "guess_continuations", counted)
    with occupied(lane):
        people = [Person(partial(RUNNER.run, each), since) for since, each in enumerate(requests)]
    for request, person in zip(requests, people, strict=True):
        shared_run, alone = person.result(), tiny_gpt.run(request.text, tokens=request.tokens)
        assert (shared_run.predictions, shared_run.call) == (alone.predictions, alone.call)
    assert batches == [(3, 8), (2, 3)]
