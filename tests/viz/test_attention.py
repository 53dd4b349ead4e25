"""Where the explorer opens."""

import numpy as np
import pytest

from headscope.model.config import KINDS
from headscope.viz.pages.local_runner import LocalRunner
from tests.shown import Explorer


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("place", [{}, {"layer": 2}, {"layer": 2, "head": 3}])
def test_alignment_is_only_measured_when_it_decides_the_head(show_tiny, kind, place):
    measured = []

    class Counting(LocalRunner):
        def alignment(self, request, trace):
            measured.append(request)
            return super().alignment(request, trace)

    [explorer] = show_tiny(runner=Counting(), kind=kind, **place).find(Explorer)
    assert (
        bool(measured)
        == ("cross" in explorer.header["best"])
        == (kind == "cross" and "head" not in place)
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_explorer_and_the_other_pages_open_at_the_same_place(show_tiny, kind):
    shown = show_tiny(kind=kind, text="Why, the old cat ate the bread today?")
    [explorer], scene = shown.find(Explorer), shown.scene
    best, rows = explorer.header["best"][kind], shown.grid(kind)["openingRows"]
    assert (best["layer"], best["heads"][scene.layer]) == (scene.layer + 1, scene.place.head + 1)
    places = [
        [
            scene.after({"layer": layer + 1, "head": head}).place.query
            for head in (1, 2, 3, 4, "mean")
        ]
        for layer in range(len(shown.trace.attention(kind)))
    ]
    assert places == rows
    assert len(np.unique(rows)) > 1
