"""The overview's two illustrations in a live page, where no Python makes their data."""

import re

import numpy as np
from playwright.sync_api import expect

from tests.browser.charts import choose
from tests.shown import Illustration

TYPED = "개가 개를 보고 웃었다."
WIDTHS = "bands => bands.map(each => +each.getAttribute('stroke-width'))"


def test_a_live_page_follows_a_typed_sentence(page, live_lecture, ko_en, type_sentence, show):
    page.goto(f"{live_lecture.as_uri()}?page=overview&overview=flow&layer=3")
    picture = page.locator(".hs-surface")
    expect(picture).to_contain_text("pizza")
    type_sentence(TYPED)
    expect(page.locator(".hs-translation")).to_have_text(ko_en.run(TYPED).translation)

    shown = show(page="overview", overview="flow", text=TYPED, layer=3, query=2)
    words = {name: shown.marks(name)[-1].text for name in ("answer 2", "most")}
    picture.get_by_text(words["answer 2"], exact=True).last.click()
    expect(picture).to_have_accessible_name(next(shown.find(Illustration)).description)
    expect(picture).to_contain_text(words["most"])
    page.wait_for_selector(".hs-surface:not([data-moving])")
    drawn = picture.locator("path:has(title)").evaluate_all(WIDTHS)
    widths = [x.attributes["stroke-width"] for x in shown.marks("band") + shown.marks("cross")]
    np.testing.assert_allclose(drawn / np.max(drawn), widths / np.max(widths), atol=2e-3)

    page.keyboard.press("PageUp")
    expect(picture).to_have_accessible_name(re.compile("gives a probability"))
    choose(page, "Size and cost")
    size = show(page="overview", overview="size", text=TYPED)
    expect(page.locator(".hs-caption")).to_have_text(size.texts("caption")[0])
