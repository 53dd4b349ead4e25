"""A student with the page that runs the model, beside the same actions in the app."""

import json
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

import psutil
from playwright.sync_api import Page

from benchmarks import webkit
from benchmarks.harness import (
    Figures,
    another_browser,
    chromium,
    enter,
    sentences,
    serving,
    timed,
    visit,
)
from headscope.cli import main
from headscope.model.loading import load

_SLICE = 0.005  # seconds for which a throttled page runs, before it waits for three times as long
_PICTURE = ".hs-surface"
# An export paints nothing before its first picture, unless that takes over 2 s: see plain.py.
_FIRST_PAINT = """new Promise(done => new PerformanceObserver((list) => {
    const [paint] = list.getEntriesByName("first-contentful-paint");
    if (paint) done(paint.startTime);
}).observe({type: "paint", buffered: true}))"""
_VISIT = 'history.pushState(null, "", %s), dispatchEvent(new PopStateEvent("popstate"))'


def using() -> Figures:
    opening, *texts = sentences(load("en-de"), 15, 23)
    with TemporaryDirectory() as folder:
        files = {model: Path(folder, f"{model}.html") for model in ("ko-en", "en-de")}
        for (model, file), text in zip(files.items(), ("비가 온다", opening), strict=True):
            main(["export", text, "--live", "-o", str(file)])
            yield f"Live page with {model}", f"{file.stat().st_size / 1e6:.1f} MB"
        address = files["en-de"].as_uri()
        yield "Opening it to the first picture", _ms([_open(address) for _ in range(3)])

        with serving() as server, chromium() as live:
            app = another_browser(live)
            visit(live, address)
            visit(app, server.url)
            for page in (live, app):
                enter(page, opening + "!")  # which waits for the model
            laps = [[enter(page, text) for page in (live, app)] for text in texts[:15]]
            yield "Enter to painted attention, 15 tokens", _beside(*zip(*laps, strict=True))
            with _throttled(live):
                slow = [enter(live, text) for text in texts[15:]]
            yield "The same, throttled fourfold", _ms(slow)
            yield "Another cell", _beside(_cells(live), _cells(app))
            yield "Another decoding step", _beside(_steps(live), _steps(app))


def in_webkit() -> Figures:
    """The lesson with both of its models."""
    if not webkit.is_installed():
        yield "A lesson in WebKit", "not measured: install webkit2gtk-driver and xvfb"
        return
    with TemporaryDirectory() as folder, _hosting(folder) as host:
        for output in ("one.html", "site/"):
            main(["export", "--lecture", "attention", "--live", "-o", f"{folder}/{output}"])
        on_disk = Path(folder, "one.html").as_uri()
        places = {"static site": f"{host}/site/", "one file": f"{host}/one.html", "disk": on_disk}
        for place, address in places.items():
            laps = [(_open_in_webkit(address), _open(address)) for _ in range(5)]
            webkits, chromiums = zip(*laps, strict=True)
            yield f"A lesson's first picture, {place}", f"{_ms(webkits)}; Chromium {_ms(chromiums)}"
        sizes = [_megabytes_in_webkit(on_disk) for _ in range(3)]
        yield "Its memory in WebKit, after running both models", f"{median(sizes):.0f} MB"


class _Connection(SimpleHTTPRequestHandler):
    """Sends each file at 100 Mbit/s."""

    def copyfile(self, source: Any, outputfile: Any) -> None:
        with suppress(ConnectionError):  # a browser is closed as soon as it has been timed
            while chunk := source.read(125_000):
                outputfile.write(chunk)
                time.sleep(0.01)

    def log_message(self, *args: object, **named: object) -> None:
        pass


@contextmanager
def _hosting(folder: str) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Connection, directory=folder)) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _open(address: str) -> float:
    with chromium() as page:
        page.goto(address, wait_until="commit")
        page.wait_for_selector(_PICTURE)
        return float(page.evaluate(_FIRST_PAINT))


def _open_in_webkit(address: str) -> float:
    with webkit.webkit() as window:
        window.goto(address)
        window.until(f"$('{_PICTURE}')")
        return float(window.until(_FIRST_PAINT))


def _megabytes_in_webkit(address: str) -> float:
    with webkit.webkit() as window:
        window.goto(address)
        window.until(f"$('{_PICTURE}')")
        for text, typed in (("비가 온다", "rain"), ("It is raining.", "regnet")):
            link = urlencode({"text": text, "model": "auto"})
            window.until(_VISIT % json.dumps(f"?{link}"))
            window.until(f"$('.hs-translation')?.textContent.includes('{typed}')")
        return window.megabytes


@contextmanager
def _throttled(page: Page) -> Iterator[None]:
    """Its processes run a quarter of the time. Chromium's own throttle would spare the worker."""
    assert page.context.browser
    session = page.context.browser.new_browser_cdp_session()
    listed = session.send("SystemInfo.getProcessInfo")["processInfo"]
    ids = {each["id"] for each in listed if each["type"] == "renderer"}
    # Only our own: an id that Chromium lists may be 0, or one that is in use again.
    renderers = [each for each in psutil.Process().children(recursive=True) if each.pid in ids]
    assert renderers
    is_over = threading.Event()

    def hold_back() -> None:
        while not is_over.is_set():
            for order, seconds in ((signal.SIGSTOP, 3 * _SLICE), (signal.SIGCONT, _SLICE)):
                for each in renderers:
                    with suppress(psutil.NoSuchProcess):
                        each.send_signal(order)
                time.sleep(seconds)

    thread = threading.Thread(target=hold_back)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _cells(page: Page) -> list[float]:
    timed(page, page.get_by_text("Inside a layer", exact=True).click)
    timed(page, page.get_by_role("button", name="Numbers").click)
    box = page.locator(".x2y2 > .nsewdrag").bounding_box()  # the keys
    assert box
    rows = [box["y"] + box["height"] * (row + 0.5) / 13 for row in range(2, 11)]
    return [timed(page, partial(page.mouse.click, box["x"] + 20, y)) for y in rows]


def _steps(page: Page) -> list[float]:
    timed(page, page.get_by_text("Decoding", exact=True).click)
    while (back := page.get_by_role("button", name="Previous token")).is_enabled():
        back.click()
    return [timed(page, page.get_by_role("button", name="Next token").click) for _ in range(7)]


def _ms(laps: Sequence[float]) -> str:
    return f"{median(laps):.0f} ms"


def _beside(live: Sequence[float], app: Sequence[float]) -> str:
    return f"{_ms(live)}; the app {_ms(app)}"
