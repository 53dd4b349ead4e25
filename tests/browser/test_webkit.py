"""A hand-out's main path in Safari's engine."""

import os

import pytest

from benchmarks.webkit import ENTER, is_installed, webkit

TYPED = "개가 웃었다"


def test_a_live_page_draws_its_steps_and_translates_a_sentence(live_lecture, ko_en, opening):
    if not is_installed():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("install webkit2gtk-driver and xvfb")
    with webkit() as window:
        window.goto(live_lecture.as_uri())
        assert window.until("$('.hs-translation')?.textContent") == opening.translation
        assert window.until("$('.hs-plot .main-svg')?.getBoundingClientRect().width") > 200
        assert window.until("!$('#without-scripts')")

        # The driver has no keys for Hangul.
        window.until(f"$('.hs-presenter input').value = {TYPED!r}")
        window.type(".hs-presenter input", ENTER)
        translation = ko_en.run(TYPED).translation
        window.until(f"$('.hs-translation').textContent === {translation!r}")

        window.click(".hs-paging ~ .hs-paging")
        window.until("$('.hs-title').textContent === 'Recorded'")
        assert window.until("$('.hs-formula math')?.getBoundingClientRect().width") > 50
