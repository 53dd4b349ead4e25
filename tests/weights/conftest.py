import pytest

from headscope.viz.lecture import Step
from headscope.viz.lessons import steps_of


@pytest.fixture
def step(show):
    def shown(name, language="en", **changes):
        whose, key = name.split(".")
        view = Step(view=steps_of(whose, language)[key]["view"]).view
        return show(**dict(view) | {"language": language} | changes)

    return shown
