"""The real app, started as a user starts it, in real Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from headscope.cli import main
from headscope.viz.shell.audience import KEY_COOKIE
from headscope.viz.shell.presenter_key import presenter_key
from tests.browser.charts import go_to, settle

expect.set_options(timeout=20_000)
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--font-render-hinting=none",  # or the shell, unlike Chromium, rounds each letter's width
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",  # nothing else can be reached
]
SVG = b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><circle r="1"/></svg>'
SCREEN = {"width": 1366, "height": 768}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@pytest.fixture(scope="session")
def browser():
    # The shell has no window of its own to draw for each page, so it is much quicker.
    shell = os.environ.get("CHROMIUM", "chromium-headless-shell")
    names = [shell, "chromium", "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium is not on PATH; install it, or name it in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """Runs a command that ends with its port option, from a folder far from the code."""

    @contextmanager
    def serve(*command, port=None, log=None, **environment):
        port = port or free_port()
        folder = tmp_path_factory.mktemp("server")
        log = log or folder / "log"
        environment = os.environ | {"OMP_NUM_THREADS": "1"} | environment
        with log.open("w") as output:
            process = subprocess.Popen(
                [*command, str(port)], cwd=folder, env=environment, stdout=output, stderr=output
            )
        try:
            for _ in range(600):
                assert process.poll() is None, log.read_text()
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()
        assert "Traceback" not in log.read_text(), log.read_text()

    return serve


@pytest.fixture(scope="session")
def headscope(browser, serving):
    command = Path(sys.executable).with_name("headscope")
    here = {"PYTHONPATH": str(Path(__file__).parents[2])}  # whichever checkout was installed
    return lambda *flags, **more: serving(command, *flags, "--no-browser", "--port", **here, **more)


@pytest.fixture(scope="session")
def address(headscope):
    with headscope() as url:
        yield url


@pytest.fixture(scope="session")
def usual_browser(browser):
    """Shared, so that its cache saves each test from fetching the scripts again."""
    return with_key(browser.new_context(viewport=SCREEN))


def with_key(context):
    """As after opening the link that the command prints. A cookie holds for every port."""
    context.add_cookies([{"name": KEY_COOKIE, "value": presenter_key(), "url": "http://127.0.0.1"}])
    return context


def watched(page, problems):
    """A script error or a foreign host is a problem."""

    def check(request):
        if urlsplit(request.url).hostname not in ("127.0.0.1", None):
            problems.append(request.url)

    page.on("request", check)
    page.on("pageerror", lambda error: problems.append(error.stack))
    return page


@pytest.fixture
def new_page(browser, usual_browser):
    """With options, in a browser of its own, which lacks the presenter's key."""
    pages, problems = [], []

    def make(**options):
        own = {"viewport": SCREEN} | options
        page = browser.new_page(**own) if options else usual_browser.new_page()
        pages.append(watched(page, problems))
        return page

    yield make
    for page in pages:
        if not page.is_closed() and page.url.startswith("http"):
            # Or closing would store its unanswered asks, for the next test to ask again.
            page.evaluate("localStorage.clear(); void (Storage.prototype.setItem = () => {})")
        page.close()
    assert problems == []


@pytest.fixture(scope="session")
def spare_pages():
    return []


@pytest.fixture
def kept_page(request, browser, address, spare_pages):
    """The app, already open, since loading it costs more than most tests do."""
    if spare_pages:
        page, problems = spare_pages.pop()
    else:
        page = watched(browser.new_page(viewport=SCREEN, reduced_motion="reduce"), problems := [])
        with_key(page.context)
        page.goto(f"{address}/?page=lecture")
        page.wait_for_selector(".hs-stage > *")
    failures = request.session.testsfailed
    yield page
    if problems or request.session.testsfailed > failures:
        page.close()
    else:
        page.evaluate("document.fullscreenElement && document.exitFullscreen()")
        page.evaluate("localStorage.removeItem('headscope.detail')")
        page.mouse.up()
        page.mouse.move(0, 0)
        page.set_viewport_size(SCREEN)
        go_to(page, page="lecture")  # which has none of the other pages' boxes or pictures
        spare_pages.append((page, problems))
    assert problems == []


@pytest.fixture
def page(request, new_page):
    is_kept = request.node.get_closest_marker("kept_page")
    return request.getfixturevalue("kept_page") if is_kept else new_page()


@pytest.fixture
def visit(request, page, address):
    def go(**query):
        if request.node.get_closest_marker("kept_page"):
            go_to(page, **query)
            settle(page)
            return
        page.goto(f"{address}/?{urlencode(query)}")
        page.wait_for_selector(".hs-stage > *")

    return go


@pytest.fixture
def own_lecture(page, visit):
    def load(*steps):
        visit(page="lecture")
        text = "\n[[step]]\n".join(["format = 3", *steps])
        lecture = {"name": "a.toml", "mimeType": "text/plain", "buffer": text.encode()}
        image = {"name": "a.svg", "mimeType": "image/svg+xml", "buffer": SVG}
        page.locator("input[type=file]").set_input_files([lecture, image])
        expect(page.locator(".hs-row .hs-entry-title")).to_have_count(len(steps))

    yield load
    page.evaluate("localStorage.clear()")


@pytest.fixture
def type_sentence(page):
    def enter(text, label="Sentence"):
        box = page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.press("Enter")

    return enter


@pytest.fixture(scope="session")
def live_lecture(tmp_path_factory, tiny_t5):
    """handout.toml as a page that carries ko-en. Its last step is on a model of another design."""
    folder = tmp_path_factory.mktemp("course")
    text = Path(__file__).with_name("handout.toml").read_text(encoding="utf-8")
    (folder / "a.toml").write_text(text.replace("LARGER", tiny_t5.name), encoding="utf-8")
    (file := folder / "week 3" / "index.html").parent.mkdir()
    flags = ["--live", "--model", "ko-en", "--model", tiny_t5.name, "-o", str(file)]
    assert main(["export", "--lecture", str(folder / "a.toml"), *flags]) == 0
    return file
