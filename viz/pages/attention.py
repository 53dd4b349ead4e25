"""The page for all three kinds of attention. Its controls are inside the explorer."""

from viz.explorer.packing import pack
from viz.panels import Explorer, Panel
from viz.runs import Run
from viz.text import Strings
from viz.view import View


def panels(view: View, run: Run, say: Strings) -> list[Panel]:
    return [Explorer(pack(run, view, say))]
