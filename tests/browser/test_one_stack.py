"""GPT and BERT in the real app."""

import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from headscope.model.loading import load
from headscope.model.sampling import Sampling
from tests.browser.charts import choose, drawn, explored, go_to, open_page, settle, show_detail
from tests.browser.test_legibility import FAULTS, SIZES, faults_at_each
from tests.tiny import TEXT, write_llama


@pytest.fixture
def pick(page, visit):
    def open_folder(loaded):
        visit()
        choose(page, "Model: auto")
        page.get_by_label("Another model: its").fill(loaded.name)
        page.keyboard.press("Enter")
        expect(page.locator(".hs-about")).to_contain_text(Path(loaded.name).name)

    return open_folder


def assert_explorer_is_in_its_own_words(page):
    settle(page)
    assert page.evaluate(FAULTS) == []
    show_detail(page)
    page.get_by_text("How to read this").click()
    words = page.get_by_test_id("stMain").evaluate(
        """main => [main.innerText, ...[...main.querySelectorAll("*")].flatMap(each =>
            ["title", "aria-label", "placeholder"].map(name => each.getAttribute(name)))].join()"""
    )
    assert not re.search("translat|source|Ġ", words, re.IGNORECASE)
    page.get_by_text("How to read this").click()


@pytest.mark.kept_page
def test_a_prompt_is_continued_sampled_and_sent_layer_by_layer(page, pick, tiny_gpt):
    pick(tiny_gpt)
    expect(page.get_by_role("textbox", name="Prompt")).to_have_value(re.compile("When Mary"))
    go_to(page, model=tiny_gpt.name, text=TEXT)
    assert_explorer_is_in_its_own_words(page)

    open_page(page, "Decoding")
    choose(page, "Sample")
    page.get_by_role("slider").nth(1).press("Home")
    page.keyboard.press("ArrowRight")
    expect(page).to_have_url(re.compile("top_k=2"))
    first = tiny_gpt.run(TEXT, sampling=Sampling(top_k=2, seed=1), tokens=8).answer[0]
    two = np.array([share for _, share in first.candidates[:2]])
    np.testing.assert_allclose(drawn(page, "next", "x")[:3], [*two / two.sum(), 0], atol=1e-5)
    choose(page, "Next token")
    expect(page.locator(".hs-chart")).to_contain_text("cached")

    long = f"{TEXT} " * 36
    weights = tiny_gpt.run(long, tokens=64).weights("decoder")
    assert weights.size > 1e6
    go_to(page, model=tiny_gpt.name, text=long, tokens=64, layer=1, head=2)
    choose(page, "Layer 3, head 4")
    expect(page.locator(".hs-awaiting")).to_have_count(0)
    np.testing.assert_allclose(np.nan_to_num(explored(page)), weights[2, 3], atol=1e-4)


@pytest.mark.kept_page
def test_a_word_is_hidden_and_its_candidates_are_drawn(page, pick, tiny_bert):
    pick(tiny_bert)
    go_to(page, model=tiny_bert.name, text="He ate", target="the bread")
    assert_explorer_is_in_its_own_words(page)
    open_page(page, "Blanks")
    choose(page, "bread")
    expect(page.get_by_label("The pair's second sentence")).to_have_value("the [MASK]")
    [blank] = tiny_bert.run("He ate", "the [MASK]").predictions
    shares = [share for _, share in blank.candidates]
    np.testing.assert_allclose(drawn(page, "blank", "x"), shares, atol=1e-5)


@pytest.mark.kept_page
def test_the_head_numbers_of_a_deep_model_can_be_read(page, pick, tmp_path):
    shape = {"num_hidden_layers": 30, "num_attention_heads": 9, "num_key_value_heads": 3}
    deep = load(write_llama(tmp_path, hidden_size=36, **shape))
    pick(deep)
    go_to(page, model=deep.name, text=TEXT, layer=2, head=8)
    assert faults_at_each(page, SIZES[:1]) == []
    choose(page, "More detail")
    assert faults_at_each(page, SIZES) == []
    expect(page.locator(".hs-head-number", has_text="8")).to_be_visible()
