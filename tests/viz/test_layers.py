"""Of very many weights, the explorer gets thumbnails first and layers as it needs them."""

import numpy as np
import pytest

from headscope.viz.pages import attention
from headscope.viz.shell import screen
from headscope.viz.shell.messages import RUNNER, Message
from tests.tiny import TEXT


def test_a_thumbnails_pixel_is_the_largest_weight_that_it_covers(monkeypatch, show, tiny_bert):
    monkeypatch.setattr(attention, "_MOST_AT_ONCE", 0)
    shown = show(model=tiny_bert.name, text=f"{TEXT} " * 7, layer=2)
    grid, weights = shown.grid("encoder"), shown.trace.weights("encoder")
    assert [each[0] is not None for each in grid["weights"]] == [False, True, False]
    large = shown.sent["content"]["trace"]["large"]["encoder"]
    rows, columns = ([*large[name], None] for name in ("rows", "columns"))
    assert columns[:2] == [0, 1]
    largest = [
        [weights[2, 1, rows[y] : rows[y + 1], columns[x] : columns[x + 1]].max() for x in range(32)]
        for y in range(32)
    ]
    drawn = grid["thumbnails"][2][1]
    np.testing.assert_allclose(drawn, largest, atol=1e-4)


@pytest.mark.parametrize("how", [{}, {"measure": "norm"}, {"measure": "rollout"}])
def test_quick_asks_get_one_layer_as_a_whole_screen_has_it(monkeypatch, show, tiny_bert, how):
    monkeypatch.setattr(RUNNER, "offered", [tiny_bert.name])
    monkeypatch.setattr(screen, "pack", lambda reply: reply)
    view = {"model": tiny_bert.name, "text": "The dogs bit cats.", **how}
    asks = [{"command": "layer", "layer": 2}, {"command": "layer", "layer": 3}, {"command": "move"}]
    reply = screen.reply_to(Message(view=view, stale=False, asks=[*enumerate(asks)]), "en", print)
    [event], whole = reply["events"], show(**view).grid("encoder")
    assert (event["serial"], event["layer"]["layer"], reply["screen"]) == (2, 3, None)
    sent = event["layer"]["weights"]
    weights = np.frombuffer(sent["$shares"], "<u2").reshape(sent["shape"]) / 65535
    np.testing.assert_allclose(weights, whole["weights"][2][: len(weights)], atol=1e-4)
