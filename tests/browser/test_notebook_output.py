"""One output, in a bare page with no server and no network."""

import html
import io
import re
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import headscope
from headscope.model.analysis.words import merge_weights, word_spans
from headscope.model.trace import Patches
from headscope.viz.pages.pictures import PICTURES
from headscope.viz.view import PICTURE_FIELDS
from headscope.viz.web import assets
from tests.browser.charts import show_detail

SCORES = np.exp(np.random.default_rng(0).normal(size=(2, 3, 16, 16)) * 2)
WEIGHTS = SCORES / SCORES.sum(-1, keepdims=True)
PIECES = "un ##believ ##able dog ##s <img> &amp; </script> bit ##e a cat ##s on it ##s".split()
TRACE = headscope.from_attention(WEIGHTS, PIECES)

# Each chart as Plotly draws it, and as we do: every block's box, every label, and cells' colours.
BOTH = """async charts => {
    const read = async root => {
        const origin = root.getBoundingClientRect();
        const box = each => each.getBoundingClientRect();
        const texts = [...root.querySelectorAll("text")].filter(each => each.textContent.trim());
        return {
            blocks: [...root.querySelectorAll(".nsewdrag")].map(box)
                .map(({x, y, width, height}) => [x - origin.x, y - origin.y, width, height]),
            texts: texts.map(each => each.textContent.replace(/[\\s\\u200b]/g, "")),
            heatmaps: root.querySelectorAll(".hm").length,
        };
    };
    return Promise.all(charts.map(async ours => {
        const theirs = top.document.body.appendChild(top.document.createElement("div"));
        const {data, layout} = top.structuredClone({data: ours.data, layout: ours.layout});
        await top.Plotly.newPlot(theirs, data, layout);
        const both = [await read(ours), await read(theirs)];
        top.Plotly.purge(theirs);
        theirs.remove();
        return both;
    }));
}"""


def put(page, output):
    page.evaluate("html => document.body.innerHTML = html", output)
    frame = page.frame_locator("iframe")
    frame.locator(".hs-stage > *").first.wait_for(state="attached")
    return frame


def test_every_picture_is_drawn_as_plotly_would(page, opening, tiny_t5, tiny_llama, tiny_bert):
    page.add_script_tag(content=assets.plotly_script(False).decode())
    traces = [opening, tiny_t5.run("He ate"), tiny_llama.run("He ate"), tiny_bert.run("He [MASK]")]
    # The experiments all have one kind of chart, but for this.
    pictures = [x for x in PICTURES if x.page != "experiments" or x.name == "scaling"]
    for picture in pictures:
        if not (trace := next(filter(picture.applies, traces), None)) or picture.page == "heads":
            continue
        named = {PICTURE_FIELDS[picture.page]: picture.name} if picture.name else {}
        frame = put(page, headscope.show(trace, page=picture.page, **named)._repr_html_())
        charts = frame.locator(".hs-plot").evaluate_all(BOTH)
        if not charts and picture.name != "changes":
            expect(frame.locator(".hs-surface text").first).to_be_attached()
        for ours, theirs in charts:
            # Each chooses its own round numbers for an axis.
            labels = [
                Counter(t for t in x["texts"] if not re.fullmatch(r"−?\d+(\.\d)?", t))
                for x in (ours, theirs)
            ]
            assert not labels[0] - labels[1], picture
            assert not labels[1] - labels[0], picture
            assert ours["heatmaps"] == theirs["heatmaps"], picture
            np.testing.assert_allclose(
                ours["blocks"], theirs["blocks"], atol=30, err_msg=f"{picture}"
            )


def cell_of(frame, row, column, count=16):
    box = frame.locator(".nsewdrag").bounding_box()
    across, down = ((at + 0.5) / count for at in (column, row))
    return box["x"] + box["width"] * across, box["y"] + box["height"] * down


def test_the_explorer_is_pointed_at_zoomed_merged_and_saved(page):
    frame = put(page, headscope.show(TRACE, layer=2, head=3)._repr_html_())
    expect(frame.locator(".xtick")).to_contain_text(["<img>", "&amp;", "</script>"])
    page.mouse.move(*cell_of(frame, 5, 2))
    expect(frame.locator(".hs-over")).to_have_text(f"<img>-able{WEIGHTS[1, 2, 5, 2]:.3f}")
    pixels = frame.locator(".hm canvas").evaluate(
        """c => [...Array(256).keys()].map(at => c.getContext("2d").getImageData(
            (at % 16 + 0.5) * c.width / 16, ((at >> 4) + 0.5) * c.height / 16, 1, 1).data[0])"""
    )
    assert (np.diff(np.array(pixels)[WEIGHTS[1, 2].ravel().argsort()]) <= 0).all()
    assert max(pixels) - min(pixels) > 150

    page.mouse.down()
    page.mouse.move(*cell_of(frame, 8, 4), steps=3)
    page.mouse.up()
    expect(frame.locator(".xtick")).to_have_text(["-able", "dog", "-s"])
    expect(frame.locator(".ytick")).to_have_count(4)

    show_detail(frame)
    frame.get_by_label("Merge subwords").check()
    spans = word_spans(TRACE.source)
    expect(frame.locator(".xtick")).to_have_count(len(spans))
    shown = frame.locator(".hs-plot").evaluate("plot => plot.data[0].z")
    np.testing.assert_allclose(shown, merge_weights(WEIGHTS[1, 2], spans, spans), atol=1e-4)

    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        with page.expect_download() as download:
            frame.get_by_label(f"Save as {kind}").click()
        assert download.value.path().read_bytes().startswith(start)


def test_a_saved_heatmap_is_as_dark_as_its_weights_are_large(page):
    frame = put(page, headscope.show(TRACE, layer=2, head=3)._repr_html_())
    frame.locator(".hs-heatmap").hover()
    with page.expect_download() as download:
        frame.get_by_label("Save as SVG").click()
    reds = re.findall(r'<path d="[^"]*" fill="rgb\((\d+)', download.value.path().read_text("utf-8"))
    assert np.corrcoef(np.array(reds, dtype=float), WEIGHTS[1, 2].ravel())[0, 1] < -0.98


def test_every_peak_among_1500_columns_is_seen(page):
    peaks = np.arange(12) * 123 + 37
    weights = np.full((12, 1500), 0.85 / 1499)
    weights[np.arange(12), peaks] = 0.15
    frame = put(page, headscope.from_attention(cross=weights)._repr_html_())
    box = frame.locator(".nsewdrag").bounding_box()
    greens = np.array(Image.open(io.BytesIO(page.screenshot(clip=box))))[:, 4:-4, 1]
    rows = greens[((np.arange(12) + 0.5) / 12 * len(greens)).astype(int)]
    np.testing.assert_allclose(rows.argmin(1) + 4, peaks / 1500 * box["width"], atol=5)
    assert (np.median(rows, axis=1) - rows.min(1) > 100).all()


def test_a_patch_is_reached_by_mouse_touch_and_keys_and_lights_where_it_looks(new_page):
    page = new_page(has_touch=True)
    white = np.full((30, 50, 3), 255, dtype=np.uint8)
    trace = replace(TRACE, patches=Patches(white, rows=3, columns=5, first=1))
    frame = put(page, headscope.show(trace, layer=2, head=3)._repr_html_())
    expect(frame.locator(".hs-caption")).to_contain_text("row 2, column 3")
    box = frame.locator("image").bounding_box()

    def middle_of(row, column):
        down, across = (row + 0.5) / 3, (column + 0.5) / 5
        return box["x"] + box["width"] * across, box["y"] + box["height"] * down

    def assert_lit(weights):
        picture = np.array(Image.open(io.BytesIO(page.screenshot(clip=box))))[..., 0]
        rows = np.array_split(picture, 3)
        lights = [np.median(patch) for row in rows for patch in np.array_split(row, 5, axis=1)]
        wanted = 255 * (0.1 + 0.9 * np.sqrt(weights[1:] / weights[1:].max()))
        np.testing.assert_allclose(lights, wanted, atol=3)

    page.mouse.move(*middle_of(0, 3))
    assert_lit(WEIGHTS[1, 2, 4])
    page.touchscreen.tap(*middle_of(2, 0))
    assert_lit(WEIGHTS[1, 2, 11])
    page.keyboard.press("ArrowUp")
    assert_lit(WEIGHTS[1, 2, 6])
    frame.get_by_label("Layer 1, head 3", exact=True).click()
    page.keyboard.press("ArrowRight")
    assert_lit(WEIGHTS[0, :, 6].mean(0))
    frame.get_by_role("button", name=re.compile(r"^un \d")).click()
    assert_lit(WEIGHTS[0, :, 0].mean(0))
    with page.expect_download() as download:
        frame.get_by_label("Save as PNG").click()
    assert np.array(Image.open(download.value.path()))[..., 0].mean() < 240
    heatmap = put(page, headscope.show(trace, page="attention")._repr_html_())
    expect(heatmap.locator(".hs-heatmap")).to_be_visible()


@pytest.mark.parametrize("sandbox", ["allow-scripts", "allow-scripts allow-same-origin"])
def test_it_needs_nothing_outside_a_host_that_isolates_it(page, sandbox):
    inner = html.escape(TRACE._repr_html_())
    page.set_content(f'<iframe sandbox="{sandbox}" width="1000" height="600" srcdoc="{inner}">')
    frame = page.frame_locator("iframe").frame_locator("iframe")
    frame.get_by_label("Layer 2, head 1", exact=True).click()
    page.keyboard.press("ArrowRight")
    expect(frame.locator(".hs-main h3")).to_contain_text("Layer 2, head 2")
