"""A picture or an experiment is one function, one entry and its strings."""

import re
import runpy
import textwrap
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

from headscope.viz.export.page import sentence_lecture
from headscope.viz.pages import experiments, inside, pictures
from headscope.viz.pages.comparing import Outcome
from headscope.viz.pages.controls import Drawing
from headscope.viz.panels import Button, Text
from headscope.viz.text import strings
from headscope.viz.view import PICTURE_FIELDS, View


def names_on(page):
    on_page = [each for each in pictures.PICTURES if each.page == page]
    return {name for each in on_page for name in (each.name, *each.other_names)}


@pytest.mark.parametrize(("page", "field"), PICTURE_FIELDS.items())
def test_every_picture_has_a_title_and_a_link_and_nothing_else_does(page, field):
    keys = {key for section in strings("en").table.values() for key in section}
    assert getattr(View(), field) in names_on(page)
    assert {key for key in keys if not View().changed({field: key})[1]} == names_on(page)


def follow_tab(show, page, label):
    """Clicks it, and opens the link that this leads to."""
    shown = show(page=page)
    [tab] = (each for each in shown.find(Button) if each.label == label)
    view, dropped = View().changed(shown.scene.view.after(tab.changes).to_query())
    assert dropped == []
    return show(**view.model_dump(exclude={"language"}))


def test_a_new_picture_has_a_tab_a_link_and_a_step_in_the_export(monkeypatch, show_tiny):
    def draw(scene):
        return Drawing(Text("prose", f"{len(scene.trace.source)} tokens"))

    assert View().changed({"part": "count"})[1] == ["part"]
    entry = pictures.Picture("inside", "count", draw)
    monkeypatch.setattr(pictures, "PICTURES", [*pictures.PICTURES, entry])
    monkeypatch.setitem(strings("en").table["inside_tabs"], "count", "Count")

    assert follow_tab(show_tiny, "inside", "Count").texts("prose") == ["8 tokens"]
    assert "count" in [step.view.part for step in sentence_lecture(show_tiny().scene).steps]


def test_a_new_experiment_has_a_tab_and_a_link(monkeypatch, show_tiny):
    entry = experiments.Experiment("deaf", lambda _: Outcome([]), {"off": ["cross"]})
    monkeypatch.setattr(experiments, "EXPERIMENTS", [*experiments.EXPERIMENTS, entry])
    monkeypatch.setattr(pictures, "PICTURES", runpy.run_path(pictures.__file__)["PICTURES"])
    monkeypatch.setitem(strings("en").table["experiments_tabs"], "deaf", "Deaf")
    monkeypatch.setitem(strings("en").table["experiments"], "about_deaf", "It hears nothing.")

    shown = follow_tab(show_tiny, "experiments", "Deaf")
    assert shown.texts("caption")[0].endswith("It hears nothing.")
    assert len(shown.trace.interventions.heads_off) == 3 * 4
    assert len(shown.traces("weights")) == 2


def test_the_manuals_example_of_a_picture_works(monkeypatch, show):
    manual = (Path(__file__).parents[2] / "docs/code.md").read_text(encoding="utf-8")
    blocks = re.findall(r"^   ```\w+\n(.*?)^   ```", manual, re.MULTILINE | re.DOTALL)
    function, entry, words, test = map(textwrap.dedent, blocks)
    names = dict(vars(inside))
    exec(function + test, names)
    added = eval(entry, {"Picture": pictures.Picture, "inside": SimpleNamespace(**names)})
    monkeypatch.setattr(pictures, "PICTURES", [*pictures.PICTURES, added])
    for section, texts in tomllib.loads(words).items():
        for name, text in texts.items():
            monkeypatch.setitem(strings("en").table[section], name, text)
    names["test_the_shares_sum_to_one"](show)
    assert "receives the most" in show(page="inside", part="received").texts("caption")[0]
