import pytest

from headscope.viz.lecture import Step
from headscope.viz.lessons import steps_of
from tests.weights.lessons import BERT, GPT


@pytest.fixture
def step(show):
    def shown(name, language="en", **changes):
        whose, key = name.split(".")
        view = Step(view=steps_of(whose, language)[key]["view"]).view
        return show(**dict(view) | {"language": language} | changes)

    return shown


@pytest.fixture
def big(step, published):
    def shown(name, **changes):
        view = steps_of("gpt", "en")[name]["view"]
        for model in {GPT, BERT} & {*view.values()}:
            published(model)
        return step(f"gpt.{name}", **changes)

    return shown
