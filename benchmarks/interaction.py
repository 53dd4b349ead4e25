"""One lecturer with a bundled model."""

import time
from collections.abc import Callable
from functools import partial
from statistics import median
from urllib.parse import urlencode

from playwright.sync_api import Page

from benchmarks.harness import Figures, chromium, enter, sentences, serving, timed, visit
from headscope.model.loading import load
from headscope.model.trace import size_in_bytes

_PAGES = ("Positional encoding", "Inside a layer", "Decoding", "Experiments", "Attention")
Action = Callable[[], object]
# Counts the frames from the first in which the bands move until they are at rest.
_FRAME_COUNTER = """() => { window.rate = new Promise(done => {
    const surface = document.querySelector(".hs-bands svg"), times = [];
    requestAnimationFrame(function count() {
        const isMoving = surface.hasAttribute("data-moving");
        if (isMoving || times.length) times.push(performance.now());
        if (isMoving || !times.length) requestAnimationFrame(count);
        else done(1000 * (times.length - 1) / (times.at(-1) - times[0]));
    });
})}"""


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


def switching() -> Figures:
    translator = load("en-de")
    [short], [long] = sentences(translator, 15, 1), sentences(translator, 128, 1)
    with serving() as server, chromium() as page:
        for tokens, view in ((15, {"text": short}), (128, {"text": long, "target": long})):
            visit(page, f"{server.url}/?{urlencode(view)}")
            for name, actions in _switches(page).items():
                laps = [timed(page, action, False) for action in actions]
                yield f"Switching {name}, {tokens} tokens", _ms(laps)


def motion() -> Figures:
    """The bands, with 40 tokens on each side."""
    first, *others = sentences(load("en-de"), 40, 6)
    with serving() as server, chromium() as page:
        visit(page, f"{server.url}/?{urlencode({'text': first, 'target': first})}")
        typing: list[Action] = [partial(enter, page, text, text) for text in others]
        for name, actions in (_switches(page) | {"sentence": typing}).items():
            rates = [_frames_a_second(page, action) for action in actions]
            result = f"{median(rates):.0f} frames a second; at worst {min(rates):.0f}"
            yield f"Motion to another {name}, 40 tokens", result


def using() -> Figures:
    translator = load("en-de")
    texts = sentences(translator, 15, 35)
    with serving() as server, chromium() as page:
        visit(page, server.url)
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


def _switches(page: Page) -> dict[str, list[Action]]:
    kinds = ("encoder", "decoder", "cross") * 3
    return {
        "kind": [partial(_press, page, f".hs-tab-{kind}") for kind in kinds],
        "layer": [partial(page.keyboard.press, "ArrowDown")] * 9,
        "head": [partial(page.keyboard.press, "ArrowRight")] * 9,
    }


def _frames_a_second(page: Page, action: Action) -> float:
    time.sleep(2)  # until the page has laid out its other heatmaps
    page.evaluate(_FRAME_COUNTER)
    action()
    return float(page.evaluate("window.rate"))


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
