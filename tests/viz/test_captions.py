"""A caption or a formula is true in every state that shows it."""

import re

import numpy as np
import pytest

from headscope.viz.export.page import sentence_lecture
from headscope.viz.pages.pictures import PICTURES
from headscope.viz.panels import Button, Chart, Formula, Menu
from headscope.viz.view import View
from tests.shown import Chip

TEXT = "My sister reads a book."
RULED_OUT = {"text": "I eat pizza today.", "target": "Ich esse heute pizza."}


def after(show, shown, label):
    """What is on screen after a click on that button or option."""
    buttons = [*shown.find(Button), *(each for menu in shown.find(Menu) for each in menu.options)]
    [button] = [each for each in buttons if each.label.startswith(label)]
    return show(**shown.scene.view.after(button.changes).model_dump(exclude={"language"}))


def test_the_shuffle_starts_from_the_unchanged_models_probability(show, en_de):
    shown = show(
        text=TEXT, page="experiments", experiment="order", no_encoder_positions=True, shuffle=1
    )
    assert f"from {np.exp(en_de.run(TEXT).log_probability):.2f} to" in shown.texts("caption")[0]
    assert f"{TEXT} (Changed: no encoder positions)" in shown.texts("label")


@pytest.mark.parametrize(
    "picture",
    [each for each in PICTURES if each.page not in ("attention", "learning")],
    ids=lambda each: f"{each.page} {each.name}",
)
def test_a_ruled_out_token_is_named_and_never_given_a_number(show, picture):
    view = View(**RULED_OUT, query=3, no_decoder_positions=True).after(picture.opens)
    shown = show(**view.model_dump(exclude={"language", "untrained"}))
    assert "can never write “pizza”" in shown.texts("note")[0]
    assert not re.search(r"\d{4}\.\d|⁻[⁰-⁹¹²³]{4}", " ".join(shown.texts("caption")))


def test_formulas_have_a_bias_exactly_where_the_model_adds_one(show, each_design):
    for part, name in (("projections", "b_Q"), ("heads", "b_O")):
        shown = show(model=each_design.name, text=TEXT, page="inside", part=part, kind="encoder")
        record = shown.scene.place.record
        product = record.head_outputs.swapaxes(0, 1).reshape(len(record.output), -1) @ record.w_o
        has_bias = not np.allclose(product, record.output, atol=1e-2)
        assert (name in next(shown.find(Formula)).latex) == has_bias


def test_the_positional_formula_follows_an_experiment(show, each_design):
    for off in (False, True):
        shown = show(
            model=each_design.name,
            text=TEXT,
            page="positions",
            picture="sum",
            no_encoder_positions=off,
            other_scaling=True,
        )
        latex, record = next(shown.find(Formula)).latex, shown.trace.attention("encoder")[0]
        assert ("+" in latex) != off == ("switched positions off" in shown.texts("caption")[0])
        assert "score" not in latex or ("sqrt" in latex) == record.scaled


def test_a_chosen_token_sets_ones_own_translation_aside_until_undo(show):
    own = show(text=TEXT, target="Meine Schwester schläft.", page="decoding", query=2)
    [_, first, *_] = next(own.find(Menu)).options
    chosen = after(show, own, first.label)
    assert chosen.trace.translation.startswith("Meine Schwester liest")
    assert after(show, chosen, "Undo").trace.translation == "Meine Schwester schläft."


def test_every_picture_owns_up_to_a_chosen_token(show, en_de):
    state = {"text": TEXT, "prefix": [en_de.run(TEXT).predictions[0].candidates[1][0].id]}
    assert "you chose" in show(page="decoding", decoding="training", **state).texts("caption")[0]
    assert "starts afresh" in show(page="decoding", decoding="beams", **state).texts("caption")[0]
    assert len(set(show(page="experiments", **state).texts("heading"))) == 1


@pytest.mark.parametrize("picture", ["steps", "beams"])
def test_writing_says_that_it_has_no_mask_to_drop(show, picture):
    for off in (False, True):
        [caption] = show(page="decoding", decoding=picture, no_mask=off).texts("caption")
        assert ("the mask changes nothing" in caption) == off


def test_at_the_length_cap_no_next_step_is_promised(show):
    endless = {"text": "Hi.", "page": "decoding", "untrained": 1}
    last = len(show(**endless).trace.predictions) - 1
    assert "length cap stops" in show(**endless, query=last).texts("caption")[0]
    assert "next step's input" in show(**endless, query=last - 1).texts("caption")[0]


@pytest.mark.parametrize(
    ("fields", "origins"),
    [
        ({}, ["chosen", "chosen"]),
        ({"seed": 1}, ["drawn", "drawn"]),
        ({"seed": 1, "prefix": [50]}, ["yours", "drawn"]),
        ({"prefix": [50]}, ["yours", "chosen"]),
        ({"temperature": 0}, ["chosen", "chosen"]),
        ({"top_k": 1}, ["chosen", "chosen"]),
        ({"seed": 1, "target": "Ja."}, ["yours", "yours"]),
    ],
    ids=str,
)
def test_only_a_token_that_was_drawn_is_called_so(show, fields, origins):
    for step, origin in enumerate(origins):
        shown = show(text=TEXT, page="decoding", query=step, **fields)
        assert [*shown.find(Chip)][-1].note == origin
        assert ("in the draw" in next(shown.find(Chart)).figure.to_json()) == (origin == "drawn")


def test_no_mask_shows_the_attention_that_has_one(show):
    shown = show(page="experiments", experiment="mask", no_mask=True, kind="cross")
    assert [np.isnan(each.z).any() for each in shown.traces("weights")] == [True, False]


def test_the_untrained_example_leaves_no_translation_behind(show):
    example = after(show, show(page="experiments", experiment="untrained"), "Show me an example")
    assert len({each.z.shape for each in example.traces("weights")}) == 1
    assert not after(show, example, "Undo").trace.target_given


def test_different_pictures_are_saved_under_different_names(show):
    opens = [each.opens for each in PICTURES if each.page != "learning"]  # which would train
    views = [View(layer=1, head=1, second="비가 온다").after(each) for each in opens]
    views += [View(page="positions", side="target"), View(page="inside", layer=1, head=1, query=0)]
    pictures = {}
    for view in views:
        for chart in show(**view.model_dump(exclude={"language"})).find(Chart):
            drawn = chart.figure.to_json()
            assert pictures.setdefault(chart.source, drawn) == drawn, chart.source


@pytest.mark.parametrize(
    "fields",
    [
        {"page": "overview", "block": 3},
        {"page": "positions", "picture": "formula", "length": 9},
        {"page": "decoding", "decoding": "beams"},
        {"page": "inside", "part": "heads"},
    ],
)
def test_an_export_begins_with_the_picture_on_screen_and_has_it_once(show, fields):
    first, *others = sentence_lecture(show(**fields).scene).steps
    assert first.view == View(**fields)
    assert first.title not in [step.title for step in others]


def test_the_stepper_goes_on_from_its_own_step_and_not_from_an_encoder_token(show):
    shown = show(text=TEXT, page="decoding", kind="encoder", query=4)
    assert after(show, shown, "▶").scene.view.query == 1


def test_entering_ones_own_translation_again_takes_over_from_a_chosen_token(show):
    shown = show(text=TEXT, target="Ja.", prefix=[50])
    assert "is not used" in shown.texts("note")[0]
    assert shown.scene.view.after({"text": TEXT, "target": "Ja."}).prefix == ()


@pytest.mark.parametrize("part", ["cell", "heads"])
def test_cells_are_called_reweighted_only_where_the_explorer_reweights_them(show_tiny, part):
    for kind in ("encoder", "decoder", "cross"):
        shown = show_tiny(page="inside", part=part, kind=kind, measure="rollout")
        assert ("reweighted" in shown.texts("caption")[0]) == (kind == "encoder")
