"""Serving others. Everything here stays on loopback."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
import segno
from playwright.sync_api import expect

from benchmarks.visitors import visiting
from headscope.viz.lessons import lesson
from headscope.viz.server.queueing import QUICK
from tests.browser.charts import as_lecturer, choose, download, open_page
from tests.browser.conftest import free_port
from tests.browser.test_starting import expect_working_app

ROOT = Path(__file__).resolve().parents[2]
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr crit; events {{}}
http {{
  access_log off; client_body_temp_path body; proxy_temp_path proxy;
  fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
  {upstream}
  server {{ listen 127.0.0.1:{port}; {location} }}
}}
"""
# `streamlit run app.py` under macOS's limit on files. It notes each sentence that it translates,
# and holds back those that begin with "Hold" for as long as the file `held` is there.
HELD_BACK = """import os, resource, sys, time
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
os.chdir(sys.argv.pop(1))
from headscope.model.inference import Translator
from streamlit.web.cli import main

def run(self, text, *more, plain=Translator.run, **named):
    with open("begun", "a", encoding="utf-8") as begun:
        print(text, file=begun)
    while text.startswith("Hold") and os.path.exists("held"):
        time.sleep(0.05)
    return plain(self, text, *more, **named)

Translator.run = run
main()
"""


@pytest.fixture
def nginx(tmp_path):
    """As docs/serving.md sets it up, with its two blocks and only their ports changed."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx is not installed")
    manual = (ROOT / "docs/serving.md").read_text("utf-8")
    [location, upstream] = re.findall(r"```nginx\n(.*?)```", manual, re.DOTALL)

    @contextmanager
    def proxy(*ports):
        port, ours = free_port(), iter(ports)
        several = re.sub(r"(?<=127\.0\.0\.1:)\d+", lambda _: f"{next(ours, ports[0])}", upstream)
        assert len(re.findall(r"server 127\.0\.0\.1:", several)) == several.count("server ") == 2
        to_all = location.replace("http://127.0.0.1:8501", "http://headscope")
        text = NGINX.format(upstream=several, port=port, location=to_all)
        (tmp_path / "nginx.conf").write_text(text)
        with subprocess.Popen([program, "-e", "stderr", "-p", tmp_path, "-c", "nginx.conf"]) as it:
            try:
                yield f"http://127.0.0.1:{port}/nlp/headscope"
            finally:
                it.kill()

    return proxy


def enter(page, text):
    box = page.get_by_role("textbox", name="Sentence", exact=True)
    box.fill(text)
    box.press("Enter")


def expect_to_be(standing, page):
    choose(page, "Model: auto")
    expect(page.locator(".hs-model").first).to_be_visible()
    any_model = page.get_by_role("dialog").get_by_role("textbox")
    expect(any_model).to_have_count(int(standing == "owner"))
    page.keyboard.press("Escape")


@pytest.mark.slow
def test_a_class_carries_on_when_its_replica_is_killed(new_page, headscope, nginx, t5, opening):
    student, lecturer = new_page(locale="en-GB"), new_page(locale="en-US")
    ports, steps = (free_port(), free_port()), lesson("en", "attention").steps
    with nginx(*ports) as url, ExitStack() as replicas:

        def replica(port):
            return headscope("--public-url", url, port=port, HEADSCOPE_PRESENTER_KEY="ours")

        with replica(ports[0]):  # the only one so far, so both are on it
            student.goto(f"{url}?model={t5.name}")  # downloaded, but not named with --model
            expect(student.locator(".hs-note")).to_contain_text("is not open here")
            expect(student.locator(".hs-translation")).to_have_text(opening.translation)
            expect_to_be("visitor", student)
            assert student.request.get(f"{url}/presenter/guessed").status == 403
            choose(student, "Layer 3, head 4")
            as_lecturer(student, "Add to lecture")
            choose(student, "Add this view")
            expect(student.get_by_text("Added to your lecture")).to_be_visible()

            lecturer.goto(f"{url}/presenter/ours")
            expect_to_be("visitor", lecturer)  # the key gives no rights through a proxy
            assert lecturer.url == f"{url}/"
            open_page(lecturer, "Lecture")
            choose(lecturer, "Present")
            choose(lecturer, "Class address")
            expect(lecturer.locator(".hs-invitation")).to_have_text(url)
            code = segno.make_qr(url).svg_data_uri(light="#fff", omitsize=True)
            expect(lecturer.locator(".hs-invitation img")).to_have_attribute("src", code)
            lecturer.keyboard.press("Escape")

            other = replicas.enter_context(replica(ports[1]))
            assert student.request.get(f"{other}/healthy").ok
            enter(student, "비가 온다")  # and the first is killed with these two unanswered
            lecturer.keyboard.press("Shift+PageDown")

        lecturer.keyboard.press("Shift+PageDown")
        expect(lecturer.locator(".hs-title")).to_have_text(steps[2].title, timeout=90_000)
        expect(student.locator(".hs-plot")).to_contain_text("온다", timeout=90_000)
        open_page(student, "Lecture")
        assert b"head = 4" in download(student, "Download as a file")

        lecturer.goto(f"{other}/nlp/headscope/")
        expect_to_be("owner", lecturer)


@pytest.fixture(scope="module")
def hall(browser, serving, tmp_path_factory):
    folder = tmp_path_factory.mktemp("hall")
    command = [sys.executable, "-c", HELD_BACK, folder, "run", ROOT / "app.py"]
    with serving(*command, "--server.port", PYTHONPATH=str(ROOT)) as url:
        yield url, folder


def test_streamlit_run(page, hall, opening):
    expect_working_app(page, hall[0], opening)


def test_a_queue_is_shown_kept_and_passed_by_the_presenter(new_page, hall, en_de):
    (url, folder), steps = hall, lesson("en").steps
    student, lecturer = new_page(locale="en-GB"), new_page()
    proxied = {"X-Forwarded-For": "127.0.0.1"}
    student.set_extra_http_headers(proxied)
    student.goto(url)
    expect_to_be("visitor", student)
    lecturer.goto(f"{url}/?step=1")
    expect(lecturer.locator(".hs-title")).to_have_text(steps[0].title)
    expect(lecturer.get_by_role("button", name="Class address")).to_have_count(0)

    async def ask_and_leave(texts):
        async with visiting(url, len(texts)) as visitors:
            for visitor, text in zip(visitors, texts, strict=True):
                await visitor.send({"text": text})
                while text.startswith("Hold") and text not in begun():
                    await asyncio.sleep(0.05)

    def begun():
        return (folder / "begun").read_text("utf-8").splitlines()

    (folder / "held").touch()
    held = [f"Hold {number}." for number in range(QUICK.slots)]
    in_a_thread(ask_and_leave([*held, "I have left."]))
    enter(student, "I changed my mind.")
    expect(student.locator(".stProgress")).to_contain_text(f"ahead of you: {len(held)}")
    expect(student.locator(".hs-explorer")).to_have_css("opacity", "0.3")
    enter(student, "The cat is asleep.")

    lecturer.keyboard.down("Shift")
    for _ in range(12):  # as when the key is held
        lecturer.keyboard.down("PageDown")
    expect(lecturer.locator(".hs-title")).to_have_text(steps[12].title)
    expect(student.locator(".hs-explorer")).to_have_css("opacity", "0.3")

    (folder / "held").unlink()
    translation = en_de.run("The cat is asleep.").translation
    expect(student.locator(".hs-translation")).to_have_text(translation)
    expect(student.locator(".hs-explorer")).to_have_css("opacity", "1")
    expect(student.locator(".stProgress")).to_have_count(0)
    assert not {"I have left.", "I changed my mind."} & {*begun()}


def test_more_visitors_fit_than_the_usual_limit_on_files_allows_and_none_lingers(hall):
    url, folder = hall
    [server] = (each for each in psutil.Process().children() if str(folder) in each.cmdline())

    async def come_and_go():
        before = server.num_fds()
        async with visiting(url, 80) as visitors:
            assert all(b'"picture": {"page": "attention"' in visitor.reply for visitor in visitors)
            assert server.num_fds() > 256
        while server.num_fds() > before + 8:
            await asyncio.sleep(0.05)

    in_a_thread(come_and_go())


def in_a_thread(coroutine):
    """Playwright has this thread's event loop."""
    with ThreadPoolExecutor() as pool:
        pool.submit(asyncio.run, asyncio.wait_for(coroutine, 60)).result()
