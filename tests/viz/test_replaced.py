"""What one click replaces is named, and one click brings it back."""

import pytest

from headscope.viz.pages.pictures import PICTURES
from headscope.viz.panels import Button
from headscope.viz.text.examples import examples_for
from headscope.viz.view import INTERVENTIONS, PRESENTING, View, defaults
from tests.shown import in_node

OWN = View(page="experiments", text="I am tired.", off=["cross.2.3"], layer=2, head=3)
TABS = {each.name: each.opens for each in reversed(PICTURES) if each.page == "experiments"}
EXAMPLES = [
    each.model_dump(exclude={*PRESENTING}) for each in examples_for("auto", None, "en").values()
]
HEADS = "your choice of heads to switch off"
BRING_BACK = None


def after(view, *clicks):
    answer = in_node("en", view=view.model_dump(), clicks=clicks)
    return View(**answer["view"]), answer["note"]


@pytest.mark.parametrize("place", [{}, {"page": "inside", "part": "context"}], ids=str)
def test_an_example_can_be_taken_back_even_after_undo(show_tiny, place):
    own = OWN.changed(place)[0]
    buttons = show_tiny(text=own.text, **{"page": "experiments"} | place).find(Button)
    [example] = [each.changes for each in buttons if each.label == "Show me an example"]
    clicks = example, defaults(*INTERVENTIONS)
    assert after(own, *clicks)[1] == f"Replaced: “I am tired.”, {HEADS}"
    assert after(own, *clicks, BRING_BACK) == (own, None)


@pytest.mark.parametrize("click", [*TABS.values(), *EXAMPLES[:2], {"model": "en-ko"}])
def test_everything_comes_back(click):
    own = OWN.changed({"target": "Müde.", "other_scaling": True, "no_mask": True, "seed": 4})[0]
    assert after(own, click, BRING_BACK) == (own, None)


def test_ones_own_work_stays_one_click_away_through_many_examples():
    clicks = TABS["mask"], *EXAMPLES, *TABS.values()
    assert after(OWN, *clicks, BRING_BACK) == (OWN, None)


def test_newer_work_of_ones_own_is_what_comes_back():
    clicks = EXAMPLES[0], {"off": {"toggle": "cross.1.1"}}
    assert after(OWN, *clicks, EXAMPLES[1], BRING_BACK)[0] == after(OWN, *clicks)[0]


def test_an_experiment_says_that_it_has_ended_the_one_before():
    clicks = TABS["mask"], TABS["scaling"], TABS["untrained"]
    assert after(View(), *clicks)[1] == "Replaced: the experiment before"
    assert after(View(), *clicks, BRING_BACK)[0] == after(View(), *clicks[:2])[0]


def test_heads_off_leaves_the_heads_off():
    view, note = after(OWN.changed({"experiment": "compare"})[0], TABS["heads"])
    assert (view, note) == (OWN, None)
    assert after(OWN, TABS["mask"], TABS["heads"])[1] == f"Replaced: {HEADS}"


@pytest.mark.parametrize(
    ("view", "clicks"),
    [
        (View(), [EXAMPLES[1]]),
        (OWN, [{"text": "Hi.", "target": ""}]),
        (OWN, [defaults(*INTERVENTIONS)]),
        (OWN, [EXAMPLES[0], {"text": "Hi.", "target": ""}]),
        (OWN, [EXAMPLES[0], {"page": "heads"}]),
    ],
    ids=["nothing to lose", "typing", "undo", "typing on", "another page"],
)
def test_there_is_no_note(view, clicks):
    assert after(view, *clicks)[1] is None
