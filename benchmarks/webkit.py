"""Debian's WebKitGTK, which has Safari's engine, over WebDriver on a screen of its own.

Playwright drives only its own patched build. The tests use this too.
"""

import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

ENTER = "\ue007"
_PATIENCE = 120  # seconds


def is_installed() -> bool:
    return bool(shutil.which("WebKitWebDriver") and shutil.which("Xvfb"))


class WebKit:
    """One window."""

    def __init__(self, port: int, driver: psutil.Process) -> None:
        self._port, self._driver, self._path = port, driver, "/session"
        program = next(Path("/usr/lib").glob("*/webkit2gtk-4.*/MiniBrowser"))
        browser = {"binary": str(program), "args": ["--automation"]}
        wanted = {"webkitgtk:browserOptions": browser, "pageLoadStrategy": "none"}
        self._path += "/" + self._send("", capabilities={"alwaysMatch": wanted})["sessionId"]
        self._send("/window/rect", width=1366, height=768)

    def _send(self, command: str, **body: object) -> Any:
        connection = http.client.HTTPConnection("127.0.0.1", self._port, timeout=_PATIENCE)
        try:
            connection.request("POST", self._path + command, json.dumps(body))
            response = connection.getresponse()
            value = json.load(response)["value"]
        finally:
            connection.close()
        if response.status != http.client.OK:
            raise RuntimeError(f"WebKit refused {command}: {value}")
        return value

    def goto(self, url: str) -> None:
        self._send("/url", url=url)
        self.until(f"location.href.startsWith({json.dumps(url.partition('?')[0])})")

    def until(self, expression: str) -> Any:
        """Its value, once that is true. `$` finds an element."""
        script = f"const $ = x => document.querySelector(x); return ({expression}) || null"
        deadline = time.monotonic() + _PATIENCE
        while time.monotonic() < deadline:
            if (value := self._send("/execute/sync", script=script, args=[])) is not None:
                return value
            time.sleep(0.05)
        raise TimeoutError(expression)

    def click(self, selector: str) -> None:
        self._send(f"/element/{self._element(selector)}/click")

    def type(self, selector: str, keys: str) -> None:
        self._send(f"/element/{self._element(selector)}/value", text=keys)

    def _element(self, selector: str) -> str:
        [reference] = self.until(f"$({json.dumps(selector)})").values()
        return str(reference)

    @property
    def megabytes(self) -> float:
        """Resident, in the process that holds the page and its workers."""
        pages = [x for x in self._driver.children(recursive=True) if "WebProcess" in x.name()]
        return max(each.memory_info().rss for each in pages) / 1e6


@contextmanager
def webkit() -> Iterator[WebKit]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with ExitStack() as stack:
        home = stack.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1400x900x24"]
        screen = stack.enter_context(_running(command, {}))
        assert screen.stdout
        display = f":{int(screen.stdout.readline())}"
        # With no graphics card, compositing would be emulated, at a cost that no phone has.
        settings = {"DISPLAY": display, "HOME": home, "WEBKIT_DISABLE_COMPOSITING_MODE": "1"}
        command = ["WebKitWebDriver", "--host=127.0.0.1", f"--port={port}"]
        driver = stack.enter_context(_running(command, settings))
        while driver.poll() is None and not _listens(port):
            time.sleep(0.05)
        yield WebKit(port, psutil.Process(driver.pid))


@contextmanager
def _running(command: list[str], settings: dict[str, str]) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.PIPE) as process:
        try:
            yield process
        finally:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(process.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):
                        child.kill()
            process.terminate()


def _listens(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
