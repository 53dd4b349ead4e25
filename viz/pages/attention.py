"""The page for all three kinds of attention. Its controls are inside the explorer."""

from viz.explorer.packing import explorer
from viz.panels import Panel
from viz.scene import Scene


def panels(scene: Scene) -> list[Panel]:
    return [explorer(scene)]
