"""Hebrew and Arabic keep their place in a caption or a label. The browser's layout is the judge."""

from itertools import pairwise

import pytest

from tests.browser.charts import go_to, settle

# For each element with such text, the top and the left of every word, number and arrow.
PLACES = r"""selector => [...document.querySelectorAll(selector)]
    .filter(each => /[\u0590-\u06ff]/.test(each.textContent))
    .map(each => {
        const [walker, places] = [document.createTreeWalker(each, NodeFilter.SHOW_TEXT), []];
        while (walker.nextNode()) {
            const node = walker.currentNode;
            for (const {0: word, index} of node.data.matchAll(/[\p{L}\p{N}]+|→/gu)) {
                const range = new Range();
                range.setStart(node, index);
                range.setEnd(node, index + word.length);
                const {x, y, height} = range.getBoundingClientRect();
                places.push({word, x, top: y, bottom: y + height});
            }
        }
        return places;
    })"""


@pytest.mark.kept_page
@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_parts_of_a_caption_or_a_label_run_from_left_to_right(page, language):
    texts = {"model": "en-de", "text": "שלום مرحبا", "target": "אני كتاب", "language": language}
    for place in ({}, {"page": "inside"}, {"page": "decoding", "decoding": "training"}):
        go_to(page, **texts, **place, kind="decoder", layer=1, head=1, query=2, key=2, words=1)
        settle(page)
        found = page.evaluate(PLACES, ".hs-caption, .ytick text")
        assert found
        for places in found:
            for one, other in pairwise(places):
                is_next_line = other["top"] > (one["top"] + one["bottom"]) / 2
                assert is_next_line or one["x"] < other["x"], [each["word"] for each in places]
