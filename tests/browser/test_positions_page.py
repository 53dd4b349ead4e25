import re

import numpy as np
import pytest
from playwright.sync_api import expect

TYPED = "나는 오늘 오늘 학교에 갔다"


def plotted(page, field="z"):
    """What Plotly drew, after decoding the figure's arrays."""
    traces = page.locator(".js-plotly-plot").evaluate(
        """(plot, field) => plot._fullData.filter(trace => trace[field]).map(
            trace => Array.from(trace[field], row => row.length ? Array.from(row) : row))""",
        field,
    )
    return [np.array(trace) for trace in traces]


def open_picture(page, name, shows):
    page.get_by_text(name, exact=True).click()
    expect(page.locator(".js-plotly-plot")).to_contain_text(shows)


@pytest.mark.kept_page
def test_every_picture_shows_the_typed_sentences_trace(page, visit, type_sentence, ko_en):
    trace = ko_en.run(TYPED)
    table, stack = trace.position_table, trace.encoder
    visit()
    type_sentence(TYPED)
    expect(page.locator(".hs-translation")).to_have_text(trace.translation)

    page.get_by_text("Positional encoding", exact=True).click()
    expect(page.locator(".hs-plot")).to_contain_text("All 256 positions")
    whole, own = plotted(page)
    np.testing.assert_array_equal(whole, table)
    np.testing.assert_array_equal(own, stack.positions)
    names = [token.text for token in stack.tokens[:-1]] + [r"\[end\]"]
    ticks = [re.compile(rf"{name}\s+{position}(/.*/)?$") for position, name in enumerate(names)]
    expect(page.locator("g.y2tick")).to_have_text(ticks)

    open_picture(page, "Waves", "sine, period")
    np.testing.assert_array_equal(plotted(page, "y"), table[:64, [16, 17, 48, 49]].T)

    open_picture(page, "Similarity", "pair by pair")
    cosines = table[:64] @ table[:64].T / (table.shape[1] / 2)  # sin² + cos² = 1 for each pair
    np.testing.assert_allclose(plotted(page)[0], cosines, atol=1e-5)

    open_picture(page, "Embedding + position", "Input to the first layer")
    expected = [term[:, :48] for term in (stack.embeddings, stack.positions, stack.input)]
    np.testing.assert_allclose(plotted(page), expected, atol=1e-6)


@pytest.mark.kept_page
def test_the_sliders_change_the_formula_but_not_the_model(page, visit, opening):
    visit(page="positions", picture="formula", length=6, width=4, base=100)
    page.get_by_role("slider").first.press("ArrowRight")
    expect(page.locator(".js-plotly-plot")).to_contain_text("not the model: 7 positions, d = 4")
    pos = np.arange(7)
    expected = [np.sin(pos), np.cos(pos), np.sin(pos / 10), np.cos(pos / 10)]
    np.testing.assert_allclose(plotted(page)[0].T, expected, atol=1e-6)
    open_picture(page, "The model's table", "All 256 positions")
    np.testing.assert_array_equal(plotted(page)[0], opening.position_table)
