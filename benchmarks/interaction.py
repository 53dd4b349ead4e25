"""One lecturer with a bundled model."""

import time
from functools import partial
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks.harness import Figures, chromium, enter, sentences, serving, timed, visit
from headscope.model.loading import load
from headscope.model.trace import size_in_bytes

_PAGES = ("Positional encoding", "Inside a layer", "Decoding", "Experiments", "Attention")


def starting() -> Figures:
    seconds = []
    for _ in range(3):
        with chromium() as page:
            started = time.perf_counter()
            with serving() as server:
                visit(page, server.url)
                seconds.append(time.perf_counter() - started)
    yield "Command to first chart", f"{median(seconds):.1f} s"


def entering() -> Figures:
    texts = sentences(load("en-de"), 15, 15)
    with serving() as server, chromium() as page:
        visit(page, server.url)
        yield "Enter to painted attention, 15 tokens", _ms([enter(page, text) for text in texts])


def using() -> Figures:
    translator = load("en-de")
    texts = sentences(translator, 15, 35)
    with serving() as server, chromium() as page:
        visit(page, server.url)
        enter(page, texts[0])
        yield from _switching(page, 15)
        _press(page, ".hs-tab-encoder")
        yield "Enter to painted encoder attention", _ms([enter(page, t) for t in texts[20:]])
        _press(page, ".hs-tab-cross")

        laps: dict[str, list[float]] = {}
        for text in texts[15:20]:
            enter(page, text)
            laps.setdefault("a cell's arithmetic", []).append(_open_a_cell(page))
            for name, lap in _open_the_table(page).items():
                laps.setdefault(name, []).append(lap)
            for name in _PAGES:
                laps.setdefault(name, []).append(_open_page(page, name))
        for name, each in laps.items():
            yield f"Opening {name}", _ms(each)

        [long] = sentences(translator, 128, 1)
        visit(page, f"{server.url}/?{urlencode({'text': long, 'target': long})}")
        yield from _switching(page, 128)


def lengths() -> Figures:
    translator = load("en-de")
    for tokens in (15, 150, 256):
        texts = sentences(translator, tokens, 5)
        with serving() as server, chromium() as page:
            visit(page, server.url)
            laps = [enter(page, text) for text in texts]
            traces = [translator.run(text) for text in texts]
            written = median(len(trace.predictions) for trace in traces)
            size = median(map(size_in_bytes, traces)) / 1e6
            memory = f"Trace {size:.0f} MB; server {server.megabytes:.0f} MB after 5"
            yield f"{tokens} tokens in, {written:.0f} out", f"{_ms(laps)}; {memory}"


def _switching(page: Page, tokens: int) -> Figures:
    kinds = [partial(_press, page, f".hs-tab-{kind}") for kind in ("encoder", "decoder", "cross")]
    for name, actions in {
        "kind": kinds * 3,
        "layer": [partial(page.keyboard.press, "ArrowDown")] * 9,
        "head": [partial(page.keyboard.press, "ArrowRight")] * 9,
    }.items():
        yield f"Switching {name}, {tokens} tokens", _ms([timed(page, a, False) for a in actions])


def _press(page: Page, selector: str) -> None:
    page.locator(selector).click()


def _open_a_cell(page: Page) -> float:
    box = page.locator(".nsewdrag").bounding_box()
    assert box
    return timed(page, lambda: page.mouse.click(box["x"] + 50, box["y"] + 50))


def _open_page(page: Page, name: str) -> float:
    return timed(page, page.locator(".hs-tabs-page").get_by_text(name, exact=True).click)


def _open_the_table(page: Page) -> dict[str, float]:
    _open_page(page, "Attention")
    page.get_by_role("button", name="More detail").click()
    first = timed(page, page.get_by_role("button", name="Find a head").click)
    page.evaluate("localStorage.removeItem('headscope.detail')")
    started = time.perf_counter()
    page.wait_for_function("document.querySelector('.hs-table').ariaBusy === 'false'")
    whole = first + (time.perf_counter() - started) * 1000
    return {"Find a head": first, "Find a head, until importance is filled in": whole}


def _ms(laps: list[float]) -> str:
    return f"{median(laps):.0f} ms"
