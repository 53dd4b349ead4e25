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

expect.set_options(timeout=20_000)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="session")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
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
    def serve(*command, **environment):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        folder = tmp_path_factory.mktemp("server")
        environment = os.environ | {"OMP_NUM_THREADS": "1"} | environment
        with (folder / "log").open("w") as log:
            process = subprocess.Popen(
                [*command, str(port)], cwd=folder, env=environment, stdout=log, stderr=log
            )
        try:
            for _ in range(600):
                assert process.poll() is None, (folder / "log").read_text()
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()
            process.wait()
        assert "Traceback" not in (folder / "log").read_text(), (folder / "log").read_text()

    return serve


@pytest.fixture(scope="session")
def address(browser, serving):
    with serving(Path(sys.executable).with_name("headscope"), "--no-browser", "--port") as url:
        yield url


@pytest.fixture
def page(browser):
    """Fails its test on a script error, or on a request that would leave this machine."""
    context = browser.new_context(viewport={"width": 1366, "height": 768})
    problems = []

    def refuse(route):
        problems.append(route.request.url)
        route.abort()

    context.route(lambda url: urlsplit(url).hostname not in ("127.0.0.1", None), refuse)
    page = context.new_page()
    page.on("pageerror", lambda error: problems.append(error.stack))
    yield page
    context.close()
    assert problems == []


@pytest.fixture
def visit(page, address):
    def go(**query):
        page.goto(f"{address}/?{urlencode(query)}")
        page.wait_for_selector(".js-plotly-plot .main-svg, .refusal")

    return go


@pytest.fixture
def type_sentence(page):
    def enter(text, label="Sentence"):
        box = page.get_by_role("textbox", name=label, exact=True)
        box.fill(text)
        box.press("Enter")

    return enter
