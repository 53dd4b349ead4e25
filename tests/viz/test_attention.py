"""Where the explorer opens."""

import numpy as np
import pytest

from headscope.model.config import KINDS
from headscope.viz.pages.local_runner import LocalRunner
from headscope.viz.panels import Explorer


@pytest.mark.parametrize("kind", KINDS)
def test_alignment_is_only_measured_where_it_is_shown(show_tiny, kind):
    measured = []

    class Counting(LocalRunner):
        def alignment(self, request, trace):
            measured.append(request)
            return super().alignment(request, trace)

    [explorer] = show_tiny(runner=Counting(), kind=kind).find(Explorer)
    assert bool(measured) == ("cross" in explorer.header["best"]) == (kind == "cross")


@pytest.mark.parametrize("kind", KINDS)
def test_the_explorer_and_the_other_pages_open_at_the_same_place(show_tiny, kind):
    shown = show_tiny(kind=kind, text="Why, the old cat ate the bread today?")
    [explorer], scene = shown.find(Explorer), shown.scene
    best, rows = (
        explorer.header["best"][kind],
        explorer.header["grids"]["tokens"][kind]["openingRows"],
    )
    assert (best["layer"], best["heads"][scene.layer]) == (scene.layer + 1, scene.place.head + 1)
    places = [
        [
            scene.after({"layer": layer + 1, "head": head}).place.query
            for head in (1, 2, 3, 4, "mean")
        ]
        for layer in range(len(shown.trace.attention(kind)))
    ]
    assert places == rows.tolist()
    assert len(np.unique(rows)) > 1
