"""A lecturer's own course: written, served, handed out and printed."""

import io
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image, features
from playwright.sync_api import expect
from pypdf import PdfReader

from headscope.cli import main
from headscope.viz.lecture import read_lecture
from headscope.viz.text import strings
from tests.browser.charts import choose, download, show_detail
from tests.unpacked import unpacked

COURSE = r"""
format = 2
[[step]]
title = "Words"
note = '''
- **bold** and $\sqrt{d_k}$ <b>raw</b>
- ![remote](https://example.org/a.png)
'''
answer = "SECRET one"
[[step]]
title = "Photo"
image = "a.png"
[[step]]
title = "Explorer"
note = "%s LAST"
controls = []
answer = "SECRET three"
view = { query = 2 }
[[step]]
title = "Pair"
answer = "SECRET two"
reveal = true
view = { page = "experiments", experiment = "positions", no_encoder_positions = true }
""" % ("A long note that a screen would scroll. " * 49)


def noise(width, height):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "a.png").write_bytes(noise(40, 30))
    (folder / "a.toml").write_text(COURSE, encoding="utf-8")
    return folder / "a.toml"


def expect_first_two_steps(page, answers):
    expect(page.locator(".hs-words li strong")).to_have_text("bold")
    expect(page.locator(".hs-words")).to_contain_text("<b>raw</b>")
    expect(page.locator(".hs-words msqrt")).to_be_visible()
    expect(page.locator(".hs-stage").locator("img, .hs-plot")).to_have_count(0)
    expect(page.get_by_text("SECRET")).to_have_count(answers)
    page.keyboard.press("PageDown")
    expect(page.get_by_alt_text("Photo")).to_have_js_property("naturalWidth", 40)


def test_a_course_is_written_in_the_editor(page, visit, course):
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda x: sent.append(len(x))))
    visit(page="lecture", lecture="own")
    page.locator("input[type=file]").set_input_files([course.with_name("a.png"), course])
    thumbnails = page.locator(".hs-thumbnail")
    expect(thumbnails.nth(1).locator("img")).to_have_js_property("naturalWidth", 40)
    expect(thumbnails.nth(2)).to_contain_text("피자")

    choose(page, "+ Text")
    row = page.locator(".hs-row").nth(4)
    expect(row.get_by_label("Title")).to_be_focused()
    formula = row.get_by_label("Formula")
    formula.fill(r"\frac{1}{")
    expect(page.locator(".hs-toast")).to_contain_text("not complete LaTeX")
    row.get_by_label("Task").fill("A *task*")
    expect(row.locator(".hs-thumbnail em")).to_have_text("task")
    expect(formula).to_have_value(r"\frac{1}{")
    formula.fill(r"\frac{1}{2}")
    row.get_by_label("Answer", exact=True).fill("Half")
    row.get_by_label("The step's number").fill("1")
    expect(thumbnails.first.locator("mfrac")).to_have_count(1)

    for name, data in (("notes.png", b"words"), ("photo.png", noise(2400, 600))):
        with page.expect_file_chooser() as chooser:
            choose(page, "+ Image")
        chooser.value.set_files({"name": name, "mimeType": "image/png", "buffer": data})
        expect(page.locator(".hs-toast")).to_contain_text("step 6" if data[1:4] == b"PNG" else name)
    choose(page, "Remove step 6")
    choose(page, "Undo")
    expect(page.locator(".hs-row")).to_have_count(6)
    page.reload()
    expect(thumbnails.nth(5).locator("img")).to_have_js_property("naturalWidth", 1920)
    assert max(sent) < 20_000

    lecture = read_lecture(download(page, "Download as a file"), "a.toml")
    first = lecture.steps[0]
    assert (first.formula, first.to_try, first.answer) == (r"\frac{1}{2}", "A *task*", "Half")
    assert [image.mime for image in lecture.images] == ["image/png", "image/jpeg"]
    choose(page, "Export as a web page")
    pages = page.get_by_role("button", name="Download the page")
    expect(pages).to_have_count(2)
    for button, answers in zip(pages.all(), (True, False), strict=True):
        with page.expect_download() as waiting:
            button.click()
        held = unpacked(waiting.value.path().read_bytes())
        assert (b"SECRET" in held, lecture.images[1].embedded().encode() in held) == (answers, True)


def test_whatever_image_is_accepted_can_be_saved(page, visit):
    def saved_as(kind, size=(8, 8), mode="RGB"):
        Image.new(mode, size).save(file := io.BytesIO(), kind)
        return file.getvalue()

    svg = b'<!-- <a> --><svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>'
    files = [  # each is named photo.jpg
        (saved_as("BMP"), "image/jpeg"),
        (saved_as("PNG", (7100, 7100), "1"), "image/jpeg"),
        (svg, "image/svg+xml"),
        *((saved_as(kind), f"image/{kind}") for kind in ("png", "jpeg", "gif", "webp")),
    ]
    if "avif" in features.get_supported_modules():
        files.append((saved_as("AVIF"), "image/jpeg"))
    visit(page="lecture", lecture="own")
    for count, (data, _) in enumerate(files, start=1):
        with page.expect_file_chooser() as chooser:
            choose(page, "+ Image")
        chooser.value.set_files({"name": "photo.jpg", "mimeType": "image/jpeg", "buffer": data})
        expect(page.locator(".hs-row")).to_have_count(count)
    lecture = read_lecture(download(page, "Download as a file"), "a.toml")
    images = [lecture.image_of(step) for step in lecture.steps]
    assert [image.mime for image in images] == [mime for _, mime in files]
    assert [image.data for image in images[2:7]] == [data for data, _ in files[2:7]]


def test_a_served_lecture_keeps_its_answers_for_the_lecturer(headscope, new_page, course):
    """Without the key, this browser is what the far end of `ssh -R` looks like."""
    with headscope("--lecture", course, "--no-answers", HEADSCOPE_PRESENTER_KEY="ours") as url:
        page = new_page(locale="en")
        for path, answers in (("/", 0), ("/presenter/ours", 1)):
            page.goto(url + path)
            expect(page.locator(".hs-row .hs-heading").first).to_have_text("Words")
            expect(page.locator(".hs-row").get_by_role("textbox")).to_have_count(0)
            choose(page, "Present")
            expect_first_two_steps(page, answers)
        headers = page.request.get(page.get_by_alt_text("Photo").evaluate("x => x.src")).headers
        assert "immutable" in headers["cache-control"]
        assert "sandbox" in headers["content-security-policy"]
        page.close()


@pytest.mark.parametrize("flags", [[], ["--live", "--no-answers"]], ids=["plain", "live"])
def test_a_hand_out_prints_as_a_deck(page, course, tmp_path, flags):
    file, has_answers = tmp_path / "a.html", not flags
    assert main(["export", "--lecture", str(course), *flags, "-o", str(file)]) == 0
    assert (b"SECRET" in unpacked(file.read_bytes())) == has_answers
    page.goto(file.as_uri())
    page.wait_for_selector("html[data-printable]", state="attached")
    if flags:  # a typed sentence must not bring a picture into these steps
        page.get_by_label("Type another sentence").fill("비가 온다")
        page.keyboard.press("Enter")
        expect(page).to_have_url(re.compile("carried"))
    expect_first_two_steps(page, int(has_answers))

    page.set_viewport_size({"width": 390 if flags else 1366, "height": 768})
    pages = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    texts = [" ".join(each.extract_text().split()) for each in pages]
    assert [text.split()[0] for text in texts] == ["Words", "Photo", "Explorer", "Pair"]
    assert all(each.mediabox.width > 1.7 * each.mediabox.height for each in pages)
    assert [len(each.images) for each in pages] == [0, 1, 0, 0]
    assert all(word in texts[2] for word in ("LAST", "pizza", "0.98"))
    assert [texts[3].count(word) for word in ("Weight", "SECRET")] == [2, has_answers]
    assert ("looks most" in texts[2]) == has_answers  # these captions would give an answer away
    assert "probability" not in texts[3]
    expect(page.locator(".hs-deck")).to_have_count(0)


def test_a_large_heatmap_prints_as_large_as_its_axes(page, tmp_path):
    lecture, file = tmp_path / "a.toml", tmp_path / "a.html"
    lecture.write_text(
        "format = 3\n[[step]]\nview = { page = 'positions', picture = 'similarity' }"
    )
    assert main(["export", "--lecture", str(lecture), "-o", str(file)]) == 0
    page.goto(file.as_uri())
    page.wait_for_selector("html[data-printable]", state="attached")
    [paper] = PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True))).pages
    [cells], points_wide = paper.images, {}

    def measure(operator, operands, matrix, _):
        if operator == b"Do":
            points_wide[operands[0]] = matrix[0]

    paper.extract_text(visitor_operand_before=measure)
    pixels_wide = cells.image.width / 2  # it is painted twice as sharp
    assert points_wide[f"/{Path(cells.name).stem}"] == pytest.approx(pixels_wide * 72 / 96, abs=1)


def test_a_saved_picture_has_its_sentence_its_row_and_its_pair(page, visit, opening):
    def saved():
        root = ElementTree.fromstring(download(page, "Save as SVG"))

        return root, " ".join(root.itertext())

    visit(layer=4, head=5, query=3)
    show_detail(page)
    root, words = saved()
    assert f"철수는 오늘 피자를 먹었다 → {opening.translation}" in words
    assert page.locator(".hs-caption").inner_text() in words
    assert strings("en")("explorer.links_cross") in words  # the bands are there too
    assert not any(each.tag.endswith("}image") for each in root.iter())
    # Drawn by the browser, the cells are as dark as the weights are large.
    page.set_content(ElementTree.tostring(root, "unicode").replace("ns0:", ""))
    cells = page.locator(".barlayer .point path").evaluate_all(
        "all => all.map(one => [one.getBoundingClientRect().y, ...one.style.fill.match(/\\d+/)])"
    )
    tops, reds = np.array(cells, dtype=float).T.reshape(2, 7, 8)
    assert np.corrcoef(reds.ravel(), opening.weights("cross")[3, 4].ravel())[0, 1] < -0.99
    outline = page.locator(".shapelayer path").last.evaluate("x => x.getBoundingClientRect().y")
    assert abs(tops[:, 0] - outline).argmin() == 3

    visit(page="experiments", experiment="positions", no_encoder_positions=1)
    root, words = saved()
    assert sum(each.get("class") == "main-svg" for each in root.iter()) == 2
    assert all(strings("en")(f"experiments.{name}") in words for name in ("original", "changed"))
    assert "철수는 오늘 피자를 먹었다" in words
