"""The Learning page. weights/test_toy.py holds its claims, so only one run is trained in full."""

import numpy as np
import pytest
from playwright.sync_api import expect

from headscope.model.toy import training
from headscope.model.toy.language import SHORT
from headscope.viz.export.page import live_page, standalone_page
from headscope.viz.lecture import Lecture, Step
from headscope.viz.pages import local_runner
from headscope.viz.text import strings
from headscope.viz.view import View
from tests.browser.charts import as_lecturer, choose, download, drawn, open_page, settle
from tests.browser.test_legibility import faults_at_each

VARIANTS = ("alone", "mask", "positions", "recurrent", "padding")


def grab_slider(page, share):
    """Drags it from its right end, and does not let go."""
    box = page.get_by_role("slider").bounding_box()
    middle = box["y"] + box["height"] / 2
    page.mouse.move(box["x"] + box["width"] - 6, middle)
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] * share, middle, steps=2)


def test_the_slider_moves_everything_while_it_is_held(page, visit, tmp_path):
    visit(text=" ")
    expect(page.locator(".hs-refusal")).to_be_visible()
    open_page(page, "Learning")
    picture = page.locator(".hs-surface")
    expect(picture).to_contain_text("It writes: big dogs chased white ducks ✓", timeout=90_000)
    choose(page, "Play")
    expect(picture).not_to_contain_text("After 400 steps")
    page.get_by_role("slider").fill("20")
    choose(page, "Numbers")
    outputs = page.locator(".hs-outputs")
    expect(outputs).to_contain_text("✓ big dogs chased white ducks")
    expect(page.locator(".hs-refusal, .hs-translation, .hs-form")).to_have_count(0)
    assert page.locator(".hs-bar").bounding_box()["height"] < 45  # one line
    settle(page)
    assert len(drawn(page, "The toy writes", "y")) == 401
    frame, learned = page.locator(".hs-chart").bounding_box(), drawn(page, "weights")

    grab_slider(page, 0)
    expect(outputs).to_contain_text("✗")
    assert len(drawn(page, "The toy writes", "y")) == 1
    assert drawn(page, "weights").max() < 0.5 < learned.max()
    assert page.locator(".hs-chart").bounding_box() == frame
    assert "frame=0" not in page.url
    page.mouse.up()
    page.wait_for_url("**frame=0*")

    as_lecturer(page, "Export")
    (tmp_path / "a.html").write_bytes(download(page, "its controls"))
    page.goto((tmp_path / "a.html").as_uri())
    expect(page.locator(".hs-slider")).to_have_text("Training step: 0")
    page.get_by_role("slider").fill("20")
    expect(outputs).to_contain_text("✓ big dogs chased white ducks")
    np.testing.assert_array_equal(drawn(page, "weights"), learned)


@pytest.fixture(scope="module")
def brief():
    """A Runner whose toys stop after 40 steps."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(training, "STEPS", 40)
        patch.setattr("headscope.viz.pages.toys._toys", {})
        yield local_runner.LocalRunner()


@pytest.mark.parametrize(("export", "language"), [(standalone_page, "en"), (live_page, "ko")])
def test_an_export_shows_each_runs_own_numbers(page, tmp_path, brief, export, language):
    say, file = strings(language), tmp_path / "a.html"
    views = [View(page="learning", learning=name, text="The cat sleeps.") for name in VARIANTS]
    lecture = Lecture(step=[Step(title=view.learning, view=view) for view in views])
    file.write_bytes(export(lecture, brief, say).as_file())
    page.goto(f"{file.as_uri()}?step=1&page=learning&text=The cat sleeps.&frame=39")
    expect(page.locator(".hs-slider")).to_contain_text(": 20")

    for name in VARIANTS[:-1]:
        expect(page.locator(".hs-title")).to_have_text(name)
        assert faults_at_each(page, [(1366, 768)]) == []
        page.get_by_role("slider").fill("1")
        [run] = brief.trained([name.replace("alone", "plain")], print)
        frame = run.frames[1]
        label = say(f"learning.{'first' if name == 'alone' else 'second'}_{name}")
        np.testing.assert_allclose(drawn(page, label, "y"), run.losses[:21], atol=1e-4)
        if name != "recurrent":
            written = " ".join(frame.written[SHORT]) or say("learning.nothing")
            expect(page.locator(".hs-outputs > *").nth(-2)).to_have_text(f"✗ {written}")
        if name == "alone":
            weights = frame.attention["cross"][:5]
            np.testing.assert_allclose(drawn(page, "weights"), weights, atol=1e-4)
        if name == "mask":
            expect(page.locator(".hs-caption")).to_contain_text(f" {frame.share_right():.0%} ")
        expect(page.locator(".hs-note")).to_have_count(0)
        page.keyboard.press("PageDown")

    expect(page.locator(".hs-title")).to_have_text("padding")
    assert faults_at_each(page, [(1366, 768)]) == []
    assert np.isnan(drawn(page, "weights")).sum(1).tolist() == [4, 0]


def test_an_exports_illustrations_go_through_their_stages(page, tmp_path, brief):
    names = {"bands": "After 20 steps", "residual": "At step 20", "chain": "2 of 3"}
    steps = [Step(title=name, view=View(page="learning", learning=name)) for name in names]
    file = tmp_path / "a.html"
    file.write_bytes(standalone_page(Lecture(step=steps), brief, strings("en")).as_file())
    for number, earlier in enumerate(names.values(), 1):
        page.goto(f"{file.as_uri()}?step={number}")
        page.wait_for_selector(".hs-surface text")
        assert faults_at_each(page, [(390, 844), (1366, 768)]) == []
        choose(page, "Previous stage")
        expect(page.locator(".hs-drawn")).to_contain_text(earlier)
