import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from headscope.cli import main
from headscope.viz.lecture import Lecture, Step
from headscope.viz.lessons import lesson
from headscope.viz.view import View
from tests.browser.charts import (
    as_lecturer,
    choose,
    click_at,
    download,
    drawn,
    explored,
    go_to,
    show_detail,
)
from tests.browser.test_legibility import faults_at_each

MARKUP = "</script><b>굵게</b> <!--"


@pytest.fixture
def open_file(page):
    """With every request blocked, and none made."""
    requests = []

    def go(file):
        page.route(
            lambda url: url != file.as_uri(),
            lambda route: requests.append(route.request.url) or route.abort(),
        )
        page.goto(file.as_uri())

    yield go
    assert requests == []


def test_a_sentence_from_the_app_works_from_disk(page, visit, open_file, tmp_path, opening):
    visit(layer=2, head=3)
    as_lecturer(page, "Export")
    assert "피자" in download(page, "spreadsheet").decode("utf-8-sig")
    (tmp_path / "a.html").write_bytes(download(page, "one web page"))

    open_file(tmp_path / "a.html")
    choose(page, "Encoder self-attention")
    page.keyboard.press("Shift+ArrowRight")
    np.testing.assert_allclose(explored(page), opening.weights("encoder")[1, 3], atol=1e-4)
    expect(page.locator(".hs-presenter")).to_contain_text("need the running Headscope app")
    page.keyboard.press("PageDown")
    expect(page.locator(".hs-plot")).to_contain_text("All 256 positions")
    expect(page.locator(".hs-formulas")).to_contain_text("sin")
    assert download(page, "Save as PNG").startswith(b"\x89PNG")

    go_to(page, step=1)
    click_at(page, page.locator(".nsewdrag"))
    page.get_by_role("combobox", name="Query").select_option(index=1)
    np.testing.assert_allclose(
        drawn(page, "weights")[:, 0], opening.weights("cross")[1, 2, 1], atol=1e-6
    )
    go_to(page, step=1, page="inside", part="whiteboard")
    choose(page, "Mask the future")
    np.testing.assert_array_equal(drawn(page, "weights")[0], [1, np.nan, np.nan])
    go_to(page, step=1, page="decoding")
    choose(page, "Next token")
    shares = [share for _, share in opening.predictions[1].candidates]
    np.testing.assert_allclose(drawn(page, "next", "x"), shares, atol=1e-6)
    # What needs the model is hidden.
    expect(page.get_by_role("combobox", name="Continue from")).to_have_count(0)
    expect(page.locator(".hs-caption")).not_to_contain_text("Click another bar")
    expect(page.get_by_role("textbox")).to_have_count(0)


def test_the_whole_lesson_is_small_and_every_step_is_drawn(page, open_file, tmp_path):
    file = tmp_path / "lesson.html"
    assert main(["export", "--lecture", "lesson", "--language", "ko", "-o", str(file)]) == 0
    assert file.stat().st_size < 10e6
    open_file(file)
    choose(page, "슬라이드")
    for step in lesson("ko").steps:
        expect(page.locator(".hs-title")).to_have_text(step.title)
        expect(page.locator(".main-svg, .hs-illustration, table").first).to_be_visible()
        assert faults_at_each(page, [(1366, 768)]) == [], step.title
        page.keyboard.press("Shift+PageDown")


def test_markup_in_an_exported_lecture_stays_text(page, open_file, tmp_path):
    formula = r"\href{javascript:alert(1)}{x} \text{<img src=x>}"
    step = Step(title=MARKUP, note=MARKUP, formula=formula, view=View(text=MARKUP, words=True))
    source, file = tmp_path / "a.toml", tmp_path / "a.html"
    source.write_text(Lecture(title=MARKUP, step=[step]).to_toml(), encoding="utf-8")
    assert main(["export", "--lecture", str(source), "-o", str(file)]) == 0
    open_file(file)
    expect(page.locator(".hs-title, .hs-prose, .hs-heading")).to_have_text([MARKUP] * 3)
    expect(page).to_have_title(MARKUP)
    expect(page.locator(".hs-slide").locator("img, [href]")).to_have_count(0)


@pytest.mark.parametrize("name", ["attention", "inside"])
def test_a_chart_is_saved_with_its_labels_and_its_source(page, visit, name):
    visit(page=name, layer=2, head=3)
    if name == "attention":
        show_detail(page)
    words = "".join(ElementTree.fromstring(download(page, "Save as SVG")).itertext())
    assert "ko-en · Encoder-decoder attention · Layer 2, head 3" in words
    assert "피자" in words
    assert struct.unpack(">II", download(page, "Save as PNG")[16:24]) == (2400, 1350)


@pytest.mark.kept_page
@pytest.mark.parametrize(
    ("fields", "button"),
    [
        ({"page": "inside", "part": "heads"}, "one web page"),
        ({"page": "decoding", "decoding": "beams"}, "runs the model"),
    ],
)
def test_an_export_opens_on_the_picture_that_was_on_screen(
    page, visit, new_page, tmp_path, fields, button
):
    visit(text="비가 온다", **fields)
    caption = page.locator(".hs-caption").inner_text()
    as_lecturer(page, "Export")
    (tmp_path / "a.html").write_bytes(download(page, button))
    page.keyboard.press("Escape")
    exported = new_page()
    exported.goto((tmp_path / "a.html").as_uri())
    expect(exported.locator(".hs-caption")).to_have_text(caption)
