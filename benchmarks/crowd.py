"""A hall of visitors, each with a sentence of their own."""

import asyncio
import math
import random
import statistics
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import combinations
from typing import TypeVar

from benchmarks.harness import GPT, Figures, Server, fetch, sentences, serving
from benchmarks.visitors import COMPLETE, Visitor, visiting
from headscope.model.loading import load

Result = TypeVar("Result")
_HALL, _TOKENS, _ROUNDS = 200, 15, 3
_CLASS, _LARGE_CLASS = 30, 120
_PROMPT_TOKENS = (9, 12, 15, 18)
_SPREAD = 20  # seconds
_SENTENCES = 2000


def whole_hall() -> Figures:
    return _all_at_once(_HALL)


def smaller_crowds() -> Figures:
    for count in (_CLASS, _LARGE_CLASS):
        yield from _all_at_once(count)


def _all_at_once(count: int) -> Figures:
    async def rounds(server: Server) -> tuple[list[float], float, float]:
        texts, peak = _texts(_ROUNDS * count), server.megabytes
        async with visiting(server.url, count) as visitors:
            waits, before = [], server.processor_seconds
            for first in range(_ROUNDS):
                everyone = asyncio.ensure_future(_enter(visitors, texts[first::_ROUNDS]))
                while not (await asyncio.wait([everyone], timeout=0.2))[0]:
                    peak = max(peak, server.megabytes)
                waits.append(everyone.result())
            each = (server.processor_seconds - before) / len(texts)
        return sorted(waits, key=_most)[_ROUNDS // 2], peak, each

    waits, peak, each = _served(rounds)
    costs = f"{peak:,.0f} MB at most, {each * 1000:.0f} ms of processor each"
    yield f"{count} sentences at once", f"{_summary(waits)}; {costs}"


def class_on_gpt() -> Figures:
    """Three measures on one server, since GPT-2 takes long to open."""
    fetch(GPT)
    loaded, [sentence] = load(GPT), _texts(1)
    each_length = math.ceil(_LARGE_CLASS / len(_PROMPT_TOKENS))
    prompts = [text for n in _PROMPT_TOKENS for text in sentences(loaded, n, each_length)]
    prompts = random.Random(0).sample(prompts, _LARGE_CLASS)

    async def lesson(server: Server) -> list[tuple[str, str]]:
        async with (
            visiting(server.url, _LARGE_CLASS, link=f"model={GPT}&text=Hello") as students,
            visiting(server.url, 1) as [other],
        ):
            await other.timed({"text": sentence})
            answers = _last(await _enter(students, prompts))
            memory = f"{server.megabytes:,.0f} MB afterwards"
            cheap = await _find_while_another_does(other, students[-1])
            tables = _last(await asyncio.gather(*map(_open_the_table, students[:_CLASS])))
        return [
            (f"{_LARGE_CLASS} different GPT-2 prompts at once", f"{answers}; {memory}"),
            ("Find a head on en-de, while GPT-2's is under way", f"{cheap:.1f} s"),
            (f"{_CLASS} open Find a head on GPT-2: the tables", tables),
        ]

    yield from _served(lesson, "--model", GPT)


async def _find_while_another_does(visitor: Visitor, another: Visitor) -> float:
    """The seconds until the visitor's table has its importance."""
    await another.timed({"page": "heads"}, "table")
    await another.send(COMPLETE)
    await asyncio.sleep(1)
    seconds = await visitor.timed({"page": "heads"}, "table")
    seconds += await visitor.timed(COMPLETE, "table")
    await another.timed({"page": "attention"})  # which drops the rest of that one's work
    return seconds


async def _open_the_table(visitor: Visitor) -> float:
    seconds = await visitor.timed({"page": "heads"}, "table")
    if visitor.asks_for_importance:
        await visitor.send(COMPLETE)
    return seconds


def spread_out() -> Figures:
    async def trickle(server: Server) -> list[float]:
        rng = random.Random(0)

        async def later(visitor: Visitor, text: str) -> float:
            await asyncio.sleep(rng.uniform(0, _SPREAD))
            return await visitor.timed({"text": text})

        async with visiting(server.url, _HALL) as visitors:
            return await asyncio.gather(*map(later, visitors, _texts(_HALL)))

    yield f"{_HALL} sentences over {_SPREAD} s", _summary(_served(trickle))


def finding_heads() -> Figures:
    async def find(visitor: Visitor) -> tuple[float, float, float]:
        table = await visitor.timed({"page": "heads"}, "table")
        asked = time.perf_counter()
        return table, asked, asked + await visitor.timed(COMPLETE, "table")

    async def everyone(server: Server) -> list[tuple[float, float, float]]:
        async with visiting(server.url, _CLASS) as visitors:
            await _enter(visitors, _texts(len(visitors)))
            return await asyncio.gather(*map(find, visitors))

    found = sorted(_served(everyone), key=lambda times: times[1])
    yield f'{len(found)} open "Find a head": the table', _summary([table for table, *_ in found])
    waits = [done - asked for _, asked, done in found]
    first, middle, last = min(waits), statistics.median(waits), max(waits)
    in_order = statistics.mean(a[2] < b[2] for a, b in combinations(found, 2))
    times = f"first {first:.1f} s, median {middle:.1f} s, last {last:.1f} s"
    yield "The same: importance", f"{times}; {in_order:.0%} of pairs served as they came"


def presenting() -> Figures:
    async def lecture(server: Server) -> list[float]:
        texts, turns = _texts(_HALL), list[float]()
        async with visiting(server.url, _HALL) as hall, visiting(server.url, 1, True) as [owner]:
            await owner.timed({"step": 1}, "step")
            finding = hall[:_CLASS]
            for visitor, text in zip(finding, texts, strict=False):
                await visitor.timed({"text": text, "page": "heads"}, "table")
            importance = [each.timed(COMPLETE, "table") for each in finding]
            everyone = asyncio.gather(*importance, _enter(hall[_CLASS:], texts[_CLASS:]))
            await asyncio.sleep(0.05)  # so the first turn comes just behind all their messages
            while not everyone.done() and len(turns) < 20:
                turns.append(await owner.timed({"command": "turn", "by": 1}, "step"))
                await asyncio.sleep(0.5)
            await everyone
        return turns

    turns = _served(lecture)
    answered = f"{sum(map(math.isfinite, turns))} of {len(turns)} answered"
    times = f"median {statistics.median(turns):.2f} s, slowest {max(turns):.2f} s"
    yield f"The presenter turns a page while {_HALL} wait", f"{answered}; {times}"


def memory() -> Figures:
    translator = load("en-de")
    texts = sentences(translator, 22, _SENTENCES)
    texts[49::50] = sentences(translator, 256, _SENTENCES // 50)

    async def readings(server: Server) -> list[float]:
        taken = []
        for first in range(0, _SENTENCES, 100):  # each hundred from a new visitor
            async with visiting(server.url, 1) as [visitor]:
                for text in texts[first : first + 100]:
                    if not math.isfinite(await visitor.timed({"text": text})):
                        raise RuntimeError(f"no picture for: {text}")
            taken.append(server.megabytes)
        return taken

    taken = _served(readings)
    steps = ", ".join(f"{size:,.0f}" for size in taken[4::5])
    yield "Server memory after each 500 sentences", f"{steps} MB (highest {max(taken):,.0f})"


def _served(measure: Callable[[Server], Awaitable[Result]], *flags: str) -> Result:
    """On a new server, once it has warmed up."""

    async def warmed(server: Server) -> Result:
        async with visiting(server.url, 1) as [visitor]:
            await visitor.timed({"text": "Good morning."})
        await asyncio.sleep(3)
        return await measure(server)

    with serving(*flags) as server:
        return asyncio.run(warmed(server))


def _texts(count: int) -> list[str]:
    return sentences(load("en-de"), _TOKENS, count)


async def _enter(visitors: Sequence[Visitor], texts: Sequence[str]) -> list[float]:
    pairs = zip(visitors, texts, strict=True)
    return await asyncio.gather(*(visitor.timed({"text": text}) for visitor, text in pairs))


def _most(waits: Sequence[float]) -> float:
    return sorted(waits)[math.ceil(0.95 * len(waits)) - 1]


def _last(waits: Sequence[float]) -> str:
    return f"{sum(map(math.isfinite, waits))} answered, the last after {max(waits):.1f} s"


def _summary(waits: Sequence[float]) -> str:
    return f"{sum(map(math.isfinite, waits))} answered, 95% within {_most(waits):.2f} s"
