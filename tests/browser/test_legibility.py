"""Every picture at several lengths and widths. legibility.js says what is a fault."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from headscope.viz.pages.pictures import PICTURES
from headscope.viz.view import View
from tests.browser.charts import go_to, settle

FAULTS = Path(__file__).with_name("legibility.js").read_text(encoding="utf-8")
SIZES = [(1366, 768), (1000, 700), (390, 800)]
SENTENCES = {
    "short": {"text": "비", "length": 4, "width": 4},
    "middling": {
        "text": "나는 어제 친구와 함께 도서관에서 재미있는 영화를 봤다",
        "query": 5,
        "key": 3,
    },
    "long": {
        "text": "아버지께서는 도서관에서 오래된 책을 읽으셨고, 나는 집에 갔다. " * 3,
        "query": 13,
    },
}


def faults_at_each(page, sizes):
    faults = []
    for width, height in sizes:
        page.set_viewport_size({"width": width, "height": height})
        settle(page)
        faults += [f"{width} px, {fault}" for fault in page.evaluate(FAULTS)]
    return faults


def walk(page, fields, sizes):
    views = [View().after(x.opens).changed(fields)[0] for x in PICTURES if x.page != "learning"]
    faults = {}
    for at, view in enumerate(dict.fromkeys(views)):
        go_to(page, **view.to_query())
        # There and back, which saves a drawing for each picture.
        if found := faults_at_each(page, sizes[:: (-1) ** at]):
            faults[str(view.changed({"text": ""})[0].to_query())] = found
    return faults


@pytest.mark.parametrize(
    ("length", "sizes"),
    [
        ("short", SIZES[:1]),
        ("middling", SIZES),
        pytest.param("long", SIZES[1:], marks=pytest.mark.slow),
    ],
)
@pytest.mark.kept_page
def test_every_picture_can_be_read(page, visit, length, sizes):
    visit()
    faults = walk(page, SENTENCES[length], sizes)
    assert not faults, str(faults)


@pytest.mark.kept_page
def test_the_relative_bias_can_be_read(page, visit, t5):
    visit(model=t5.name, page="positions", text="I know that he ate an apple yesterday.", head=2)
    assert faults_at_each(page, SIZES) == []


@pytest.mark.kept_page
def test_the_explorer_names_whichever_row_is_in_focus(page, visit):
    visit(text="나는 오늘 학교에 갔다. " * 12, kind="encoder", query=0)
    names = set()
    for _ in range(6):
        page.keyboard.press("Shift+ArrowDown")
        assert page.evaluate(FAULTS) == []
        names.add(page.locator(".hs-row-name").text_content())
    assert {""} < names <= {"", "나는", "오늘", "학교에", "갔다", "."}


@pytest.mark.kept_page
def test_a_chart_draws_all_of_its_numbers_whatever_it_showed_before(page, visit, type_sentence):
    visit(lecture="transformer", step=4)
    for text in ("He reads a big book.", "She wrote a long letter.", "He reads a big book."):
        type_sentence(text, "Type another sentence")
        expect(page.locator(".hs-result")).to_contain_text(text)
        settle(page)
        traces = page.locator(".hs-plot").evaluate("plot => plot.data.filter(x => x.mode)")
        given = [each for trace in traces for each in trace.get("text", []) if each.strip()]
        written = page.locator(".hs-plot .textpoint").all_text_contents()
        assert len(given) > 8
        assert [each for each in written if each.strip()] == given
