"""A hand-out where students open it: on a static host, and in a course site's frame."""

import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from headscope.cli import main
from tests.browser.charts import choose

LECTURE = """
format = 3
title = "Week 3"
[[step]]
title = "<b>Pizza</b>"
note = "THE NOTE, with $x^2$ and <script>alert(1)</script>"
reading = "THE READING"
choices = [{ text = "This", why = "THE REASON", right = true }]
controls = []
view = { layer = 2 }
"""
TYPED = "비가 온다"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("host")
    (folder / "a.toml").write_text(LECTURE, encoding="utf-8")
    for output in ("site/", "one.html"):
        flags = ["--live", "-o", f"{folder}/{output}"]
        assert main(["export", "--lecture", str(folder / "a.toml"), *flags]) == 0
    return folder


@pytest.fixture(scope="module")
def host(folder):
    handler = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def framed(page, folder, host, allowed):
    frame = f'<iframe src="one.html" sandbox="{allowed}" width="1300" height="700"></iframe>'
    (folder / f"frame{len(allowed)}.html").write_text(frame)
    page.goto(f"{host}/frame{len(allowed)}.html")
    return page.frame_locator("iframe")


def test_a_model_is_fetched_when_it_is_needed_and_again_after_a_failure(page, folder, host, ko_en):
    site, asked = folder / "site", []
    assert max(file.stat().st_size for file in site.iterdir()) < 25 * 2**20
    page.on("request", lambda request: asked.append(request.url.rpartition("/")[2]))
    page.goto(f"{host}/site/index.html")
    expect(page.locator(".hs-plot .main-svg").first).to_be_visible()
    page.wait_for_selector("html[data-printable]", state="attached")
    assert sum((site / name).stat().st_size for name in asked if (site / name).is_file()) < 3e6

    held = []
    page.route("**/*.bin", lambda route: held.append(route))
    page.get_by_label("Type another sentence").fill(TYPED)
    with page.expect_request("**/*.bin"):
        page.keyboard.press("Enter")
    expect(page.locator(".hs-fetching")).to_contain_text("Fetching the model ko-en (12 MB)")
    held[0].fulfill(status=404)
    expect(page.locator(".hs-refusal")).to_contain_text("could not be fetched (HTTP 404)")
    page.unroute("**/*.bin")
    choose(page, "Try again")
    expect(page.locator(".hs-translation")).to_have_text(ko_en.run(TYPED).translation)
    expect(page.locator(".hs-fetching")).to_be_hidden()


def test_a_site_that_is_opened_from_disk_says_what_to_do(page, folder, tmp_path):
    page.goto((shutil.copytree(folder / "site", tmp_path / "site") / "index.html").as_uri())
    expect(page.locator(".hs-refusal")).to_contain_text("only from a web server")


def test_without_scripts_the_words_are_shown_and_an_exercise_answers(page, folder, host):
    frame = framed(page, folder, host, "")
    expect(frame.get_by_role("heading")).to_have_text(["Week 3", "1. <b>Pizza</b>"])
    for words in ("open it in a browser", "<script>alert(1)</script>", "THE READING"):
        expect(frame.get_by_text(words)).to_be_visible()
    expect(frame.locator("math")).to_be_visible()
    expect(frame.get_by_text("THE REASON")).to_be_hidden()
    frame.locator("summary").click()
    expect(frame.get_by_text("THE REASON")).to_be_visible()


def test_enter_works_in_a_frame_that_forbids_forms(page, folder, host, ko_en):
    frame = framed(page, folder, host, "allow-scripts")
    for label, text in (("Type another sentence", TYPED), ("Sentence", "개가 웃었다")):
        if label == "Sentence":
            choose(frame, "Leave")
        frame.get_by_role("textbox", name=label, exact=True).fill(text)
        page.keyboard.press("Enter")
        expect(frame.locator(".hs-translation")).to_have_text(ko_en.run(text).translation)


def test_on_a_phone_only_the_first_row_of_the_bar_stays_on_screen(page, tmp_path):
    lecture, file = tmp_path / "a.toml", tmp_path / "a.html"
    lecture.write_text(
        "format = 3\n[[step]]\nview = { page = 'experiments', experiment = 'parts' }"
    )
    assert main(["export", "--lecture", str(lecture), "-o", str(file)]) == 0
    page.set_viewport_size({"width": 360, "height": 600})
    page.goto(f"{file.as_uri()}?step=1")
    notice = page.get_by_text("A saved page.")  # which takes several lines
    expect(page.locator(".hs-presenter select")).to_be_in_viewport(ratio=1)
    expect(notice).not_to_be_in_viewport()
    page.locator(".hs-stage").evaluate("stage => stage.scrollTo(0, stage.scrollHeight)")
    expect(notice).to_be_in_viewport(ratio=1)
