"""While the browser is starting, do what its first screen and first clicks will need."""

import time

from viz import models
from viz.pages.compose import compose
from viz.scene import Scene, resolve
from viz.text import strings
from viz.view import View


def warm_up() -> None:
    _compose(View())
    time.sleep(1)  # the first screen has the cores to itself
    _compose(View(page="inside"))
    _compose(View(page="decoding"))
    for name in models.offered():
        _compose(View(model=name, text="Hello."))


def _compose(view: View) -> None:
    compose(Scene(*resolve(view)[:2], strings("en")))
