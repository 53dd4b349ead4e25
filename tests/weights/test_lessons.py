"""Each step's picture shows what its words say. New weights may need other sentences or heads."""

import pytest

from headscope.model.bundled import bundled_models, choose_model
from headscope.viz.lessons import LISTED, NAMES, lesson
from tests.weights.lessons import BERT, BOTH, CHAT, GPT


@BOTH
@pytest.mark.parametrize("name", ["attention", "transformer", "gpt"])
def test_a_lesson_has_10_to_18_steps_and_then_exercises(name, language):
    steps = lesson(language, name).steps
    taught = sum(not each.has_answer for each in steps)
    assert 10 <= taught <= 18
    assert [each.has_answer for each in steps[taught:]] == [True] * 3
    assert all(each.title and 0 < len(each.note) < 240 for each in steps)
    assert all(x.view.plain and x.view.measure == "weights" for x in steps if x.view)


@BOTH
def test_no_step_on_a_bundled_model_has_a_warning(show, language):
    steps = (each for name in LISTED for each in lesson(language, name).steps if each.view)
    for view in (each.view for each in steps if each.view.model in ("auto", *bundled_models())):
        if view.page != "learning" and not view.target and not view.no_residual:  # it never ends
            assert show(**dict(view) | {"language": language, "page": "inside"}).texts("note") == []


@pytest.mark.parametrize(("language", "reads_english"), [("en", "en-de"), ("ko", "en-ko")])
@pytest.mark.parametrize("name", NAMES)
def test_a_lesson_uses_bundled_models_and_in_korean_no_german(name, language, reads_english):
    used = {choose_model(view.model, view.text) for view in lesson(language, name).views}
    assert used - {GPT, BERT, CHAT} <= {"ko-en", reads_english}
