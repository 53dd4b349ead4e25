"""The model menu."""

import re
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from playwright.sync_api import expect

from headscope.model.tokens.tokenizer import detokenize
from tests.browser.charts import choose, explored, open_page
from tests.mock_hub import mock_hub

SENTENCE = "I know that he ate an apple yesterday."


def test_t5_is_picked_and_every_page_tells_the_truth_about_it(page, visit, t5):
    visit(layer=2, head=3)
    choose(page, "Model: auto")
    page.locator(".hs-model", has_text=t5.name).get_by_role("button").click()
    trace = t5.run(SENTENCE)  # the Korean example gives way to one that T5 can read
    expect(page.locator(".hs-translation")).to_have_text(trace.translation)
    link = dict(parse_qsl(urlsplit(page.url).query))
    usual = int(link["layer"]) - 1, int(link["head"]) - 1
    assert usual != (1, 2)  # another model opens at a head of its own
    np.testing.assert_allclose(explored(page), trace.weights("cross")[usual], atol=1e-4)
    expect(page.locator(".xtick").first).to_have_text(re.compile(r"translate\s*prefix"))

    page.get_by_role("combobox", name="Task").select_option(label="Into French")
    french = detokenize(t5.translate(SENTENCE, task="fr"))
    expect(page.locator(".hs-translation")).to_have_text(french)

    stage = page.locator(".hs-stage")
    for name, truth in {
        "Overview": "Decoder × 6",
        "Positional encoding": "has no sinusoids",
        "Decoding": "Next token's probability",
        "Experiments": "Layer 6",
        "Find a head": "Measure importance",
        "Inside a layer": "Which key fits the query?",
    }.items():
        open_page(page, name)
        expect(stage).to_contain_text(truth, timeout=60_000)
    choose(page, "Numbers")
    expect(stage).to_contain_text("Dot product")
    expect(stage.locator("msqrt")).to_have_count(0)
    choose(page, "Add and normalise")
    expect(page.locator(".hs-formulas")).to_contain_text("RMSNorm")


def test_a_download_needs_consent_and_a_failure_keeps_the_model(page, headscope, tmp_path, opening):
    def ask_for(name):
        page.get_by_label("Another model: its").fill(name)
        page.keyboard.press("Enter")

    with (
        mock_hub() as hub,
        headscope(HF_ENDPOINT=hub.url, HF_HUB_CACHE=str(tmp_path)) as url,
    ):
        page.goto(f"{url}/?model=tests/whole")
        expect(page.locator(".hs-note")).to_contain_text("tests/whole is not open here")
        assert hub.requests == []

        choose(page, "Model: auto")
        ask_for("tests/bart")
        expect(page.locator(".hs-refusal")).to_contain_text("model_type is bart")
        expect(page.locator(".hs-translation")).to_have_text(opening.translation)

        ask_for("tests/whole")
        expect(page.get_by_role("dialog")).to_contain_text(
            re.compile(r"4 \+ 4 layers.* takes 1\d MB")
        )
        assert not any("GET" in each and "safetensors" in each for each in hub.requests)
        hub.sends_weights.clear()
        choose(page, "Download")
        try:
            expect(page.get_by_role("dialog")).to_have_count(0)  # it would cover the progress
        finally:
            hub.sends_weights.set()
        expect(page.locator(".hs-about")).to_contain_text("tests/whole")
        expect(page.locator(".hs-translation")).to_contain_text("Apfel")
