"""A hand-out's main path in Safari's engine."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from benchmarks.webkit import ENTER, is_installed, webkit

TYPED = "개가 웃었다"


@pytest.fixture
def stalling(live_lecture):
    """The page's address on a host that sends its last 5 MB only once the event is set."""
    page, may_finish = live_lecture.read_bytes(), threading.Event()

    class Host(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write(page[:-5_000_000])
            may_finish.wait()
            self.wfile.write(page[-5_000_000:])

    with ThreadingHTTPServer(("127.0.0.1", 0), Host) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}/", may_finish
        may_finish.set()
        server.shutdown()


def test_a_live_page_draws_before_its_model_arrives_and_then_translates(stalling, ko_en, opening):
    if not is_installed():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install webkit2gtk-driver and xvfb")
    address, may_finish = stalling
    with webkit() as window:
        window.goto(address)
        assert window.until("$('.hs-translation')?.textContent") == opening.translation
        assert window.until("$('.hs-plot .main-svg')?.getBoundingClientRect().width") > 200
        assert window.until("!$('#without-scripts')")
        assert window.until("document.readyState") == "loading"
        may_finish.set()

        # The driver has no keys for Hangul.
        window.until(f"$('.hs-presenter input').value = {TYPED!r}")
        window.type(".hs-presenter input", ENTER)
        translation = ko_en.run(TYPED).translation
        window.until(f"$('.hs-translation').textContent === {translation!r}")

        window.click(".hs-paging ~ .hs-paging")
        window.until("$('.hs-title').textContent === 'Recorded'")
        assert window.until("$('.hs-formula math')?.getBoundingClientRect().width") > 50
