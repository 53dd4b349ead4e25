"""The main path of the app and of a live page, in Firefox."""

import os
import shutil

import numpy as np
import pytest

from tests.browser.firefox import ENTER, RIGHT, started

pytestmark = pytest.mark.slow

TYPED = "개가 웃었다"


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Firefox is not on PATH")
    with started(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.mark.parametrize("host", ["address", "live_lecture"])
def test_from_a_new_sentence_to_a_cell_and_the_stepper(request, firefox, ko_en, host):
    place, trace = request.getfixturevalue(host), ko_en.run(TYPED)
    firefox.goto(f"{place if host == 'address' else place.as_uri()}?kind=encoder&layer=2&head=1")
    firefox.click(".hs-entry-text")
    firefox.until("$('.hs-entry-text').select() ?? true")
    firefox.type(TYPED + ENTER)
    firefox.until(f"$('.hs-translation').textContent === {trace.translation!r}")

    firefox.click("[data-head='2/2']")
    firefox.type(RIGHT)
    firefox.until("$('.hs-main h3').textContent.startsWith('Layer 2, head 3')")
    weights = firefox.until("$('.hs-heatmap[aria-busy=false] .hs-plot')?.data[0].z")
    np.testing.assert_allclose(weights, trace.weights("encoder")[1, 2], atol=1e-3)

    firefox.click(".nsewdrag")
    caption = firefox.until("$('.hs-drawn .hs-caption')?.textContent")
    query, key = firefox.until(
        """location.search.includes("key=") &&
        ["query", "key"].map(name => +new URLSearchParams(location.search).get(name))"""
    )
    assert f"{trace.weights('encoder')[1, 2, query, key]:.2f}" in caption
    assert firefox.until("$('.hs-formula math').getBoundingClientRect().width") > 50

    tabs = "[...$('.hs-tabs-page').children]"
    firefox.until(f"{tabs}.find(tab => tab.innerText === 'Decoding').click() ?? true")
    firefox.until("$('.hs-chip-next')")
    firefox.click(".hs-drawn .hs-controls > .hs-button:nth-of-type(2)")
    firefox.until(f"$('.hs-chip-next b').textContent === {trace.predicted_tokens[1].text!r}")
    assert firefox.errors == []
