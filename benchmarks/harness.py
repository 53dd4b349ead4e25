"""What all parts share: a server on loopback, a browser, a stopwatch in it, and sentences."""

import os
import random
import secrets
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import BrowserType, Page, WebSocket, sync_playwright

from headscope.model.bundled import CHECKPOINTS
from headscope.model.errors import InputError
from headscope.model.loading import hub
from headscope.model.text_model import TextModel
from headscope.model.training.pairs import read_pairs
from headscope.viz.shell.audience import KEY_COOKIE
from headscope.viz.shell.presenter_key import KEY_VARIABLE

Figures = Iterator[tuple[str, str]]
T5, GPT, BERT = "google-t5/t5-small", "openai-community/gpt2", "google-bert/bert-base-uncased"
# Servers inherit it, so none reads or writes the key in the user's configuration folder.
KEY = os.environ[KEY_VARIABLE] = os.environ.get(KEY_VARIABLE) or secrets.token_urlsafe(16)
THIS_CHECKOUT = Path(__file__).resolve().parents[1]
checkout = THIS_CHECKOUT  # whose server `serving` starts

# From the press of a key or a button until the frame after the new picture is painted. The stage
# sends hs-placed for whatever the server drew; the explorer's own moves are drawn in the event.
_STOPWATCH = """needsServer => { window.lap = new Promise(done => {
    let started;
    const first = {capture: true, once: true}, stop = () => done(performance.now() - started);
    const painted = () => requestAnimationFrame(() => setTimeout(stop));
    const begin = event => {
        if (started) return;
        started = event.timeStamp;
        const last = event.type === "keydown" ? "keydown" : "click";
        if (!needsServer) addEventListener(last, painted, {once: true});
    };
    for (const type of ["keydown", "pointerup"]) addEventListener(type, begin, first);
    if (needsServer) addEventListener("hs-placed", painted, first);
})}"""


@dataclass(frozen=True)
class Server:
    port: int
    process: psutil.Process

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6

    @property
    def processor_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])


@contextmanager
def serving(*flags: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "headscope", "--no-browser", "--port", str(port), *flags]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    with subprocess.Popen(
        command, cwd=checkout, env=environment, stdout=subprocess.PIPE
    ) as process:
        try:
            assert process.stdout
            if not process.stdout.readline():  # the line with its address
                raise RuntimeError("the server did not start")
            yield Server(port, psutil.Process(process.pid))
        finally:
            process.kill()


@contextmanager
def chromium() -> Iterator[Page]:
    with sync_playwright() as playwright:
        yield _launch(playwright.chromium)


def another_browser(beside: Page) -> Page:
    """It closes with the first."""
    assert beside.context.browser
    return _launch(beside.context.browser.browser_type)


def _launch(kind: BrowserType) -> Page:
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-headless-shell"]
    program = next(filter(None, map(shutil.which, names)), None)
    only_loopback = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    browser = kind.launch(executable_path=program, args=[only_loopback])
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    page.context.add_cookies([{"name": KEY_COOKIE, "value": KEY, "url": "http://127.0.0.1"}])
    page.set_default_timeout(300_000)
    return page


def visit(page: Page, url: str) -> None:
    page.goto(url)
    page.wait_for_selector(".hs-plot .main-svg")


def timed(page: Page, action: Callable[[], object], needs_server: bool = True) -> float:
    """In milliseconds. The pause before it is a person's, and lets the last action settle."""
    time.sleep(0.5)
    page.evaluate(_STOPWATCH, needs_server)
    action()
    return float(page.evaluate("window.lap"))


def enter(page: Page, text: str, target: str = "") -> float:
    # The second box is hidden while it is empty, and only a visible one can be filled.
    page.locator(".hs-entry-target").evaluate("(box, text) => { box.value = text }", target)
    page.locator(".hs-entry-text").fill(text)
    return timed(page, lambda: page.keyboard.press("Enter"))


def sentences(loaded: TextModel, tokens: int, count: int, seed: int = 0) -> list[str]:
    """Different English texts of exactly that many tokens, joined from short sentences."""
    rng, found = random.Random(seed), dict[str, None]()
    pool = [source for source, _ in read_pairs(CHECKPOINTS / "en-de" / "held-out.tsv")]
    extra = 2 * len(loaded.read("I")) - len(loaded.read("I I"))  # its own tokens, and T5's prefix
    sizes = {text: len(loaded.read(text)) - extra for text in pool}
    while len(found) < count:
        chosen, total = [], extra
        for text in rng.sample(pool, len(pool)):
            if total + sizes[text] <= tokens:
                chosen.append(text)
                total += sizes[text]
        # After a space, a byte-level model may cut a sentence's first word differently.
        if total == tokens and _length(loaded, " ".join(chosen)) == tokens:
            found[" ".join(chosen)] = None
    return list(found)


def _length(loaded: TextModel, text: str) -> int | None:
    try:
        return len(loaded.read(text))
    except InputError:  # too long
        return None


def fetch(name: str) -> None:
    if not hub.downloaded_folder(name):
        hub.download(hub.look_up(name), lambda _: None)


def counting_bytes(page: Page) -> list[int]:
    """Fills with the size of each message from the server."""
    received: list[int] = []

    def count(socket: WebSocket) -> None:
        socket.on("framereceived", lambda frame: received.append(len(frame)))

    page.on("websocket", count)
    return received
