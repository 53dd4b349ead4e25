from itertools import combinations

import numpy as np
import pytest

from headscope.viz.figures.palette import SIGNED
from headscope.viz.pages import packed
from tests.shown import Illustration
from tests.tiny import TEXT

FLOW = {"page": "overview", "overview": "flow"}
LONG = " ".join([TEXT] * 6)
PHONE = (370, 736)


def columns(shown, side):
    """Where each drawn token's column is."""
    strips = [x for x in shown.marks("vector") if x.facts["side"] == side]
    cells = {x.facts["token"]: [] for x in strips}
    for cell in strips:
        cells[cell.facts["token"]].append(cell.attributes["x"] + cell.attributes["width"] / 2)
    return {token: np.mean(middles) for token, middles in cells.items()}


def assert_widths_are_weights(bands, weights):
    """A band for several tokens has their sum. Returns the width of a weight of 1."""
    scales = [
        x.attributes["stroke-width"] / weights[x.facts["query"], x.facts["keys"]].sum()
        for x in bands
    ]
    np.testing.assert_allclose(scales, scales[0], rtol=1e-4)
    return float(scales[0])


def words(shown, name):
    return [mark.text for mark in shown.marks(name) if mark.tag == "text"]


@pytest.mark.parametrize("text", [TEXT, LONG])
def test_a_band_joins_its_tokens_and_is_as_wide_as_their_mean_weight(show_tiny, text):
    shown = show_tiny(**FLOW, text=text, target=text, layer=2, query=4)
    bands = {side: shown.marks(f"band {side}") for side in ("encoder", "decoder")}
    bands["cross"], scales = shown.marks("cross"), []
    for kind, marks in bands.items():
        scales.append(assert_widths_are_weights(marks, shown.trace.weights(kind)[1].mean(0)))
        keys = columns(shown, "decoder" if kind == "decoder" else "encoder")
        queries = columns(shown, "encoder" if kind == "encoder" else "decoder")
        for band in (x for x in marks if len(x.facts["keys"]) == 1):
            start, end = band.points[[0, -1], 0]
            assert start == pytest.approx(keys[band.facts["keys"][0]], abs=0.1)
            aside = scales[-1] / 2 if kind == "cross" else 0.1  # these arrive side by side
            assert end == pytest.approx(queries[band.facts["query"]], abs=aside)
    np.testing.assert_allclose(scales, scales[0], rtol=1e-4)
    # No token's weight is lost where columns are left out.
    drawn = sum(band.attributes["stroke-width"] for band in bands["cross"])
    assert drawn == pytest.approx(scales[0], rel=0.06)
    assert {band.facts["query"] for band in bands["cross"]} == {4}
    assert max(columns(shown, "decoder")) == 4


def test_only_attention_crosses_between_columns(show_tiny):
    shown = show_tiny(**FLOW, query=3)
    assert all(len({*spine.points[:, 0]}) == 1 for spine in shown.marks("spine"))
    for side in ("encoder", "decoder"):
        xs = np.array([*columns(shown, side).values()])
        boxes = [each.attributes for each in shown.marks(f"feed_forward {side}")]
        holds = [(box["x"] < xs) & (xs < box["x"] + box["width"]) for box in boxes]
        np.testing.assert_array_equal(holds, np.eye(len(xs)))


@pytest.mark.parametrize("model", ["tiny", "tiny_gpt", "tiny_bert"])
def test_strips_have_the_colours_of_the_real_vectors(show, request, model):
    shown = show(**FLOW, model=request.getfixturevalue(model).name, text=TEXT, layer=2)
    stops = np.array([[int(colour[at : at + 2], 16) for at in (1, 3, 5)] for colour in SIGNED])
    levels = set()
    for cell in shown.marks("vector"):
        stack = shown.trace.stack(cell.facts["side"])
        stream = stack.layers[1].stream
        rows = {"input": stack.input, "attention": stream[1], "cross": stream[2]}
        rows |= {"feed_forward": stream[-1], "output": stack.output}
        value = rows[cell.facts["level"]][cell.facts["token"], int(cell.key.split()[-1])]
        expected = [
            np.interp(value / cell.facts["limit"], np.linspace(-1, 1, 5), x) for x in stops.T
        ]
        drawn = [*map(int, cell.attributes["fill"][4:-1].split())]
        np.testing.assert_allclose(drawn, expected, atol=1)
        levels.add(cell.facts["level"])
    assert len(levels) == (5 if model == "tiny" else 4)


def test_the_stages_carry_the_same_marks_upwards(show_tiny):
    stages = [show_tiny(**FLOW, query=2, stage=stage) for stage in range(9)]
    assert not stages[0].marks("vector")
    heights = [x.marks("vector rising encoder 0 0")[0].attributes["y"] for x in stages[1:5]]
    assert (np.diff(heights) < 0).all()
    firsts = {
        name: next(at for at, shown in enumerate(stages) if shown.marks(name))
        for name in ("band encoder", "band decoder", "cross", "bar", "feedback")
    }
    assert [*firsts.values()] == [2, 5, 6, 7, 8]
    assert stages[-1].marks() == show_tiny(**FLOW, query=2).marks()


def test_a_word_of_the_answer_is_chosen_among_its_candidates_and_fed_back(show_tiny, trace):
    click = show_tiny(**FLOW, kind="encoder").marks("answer 2")[0].changes
    shown, prediction = show_tiny(**FLOW, **click), trace.predictions[2]
    shares = [bar.attributes["width"] / bar.facts["longest"] for bar in shown.marks("bar")]
    np.testing.assert_allclose(shares, [share for _, share in prediction.candidates[:4]], atol=1e-6)
    assert words(shown, "next") == words(shown, "candidate 0") == [prediction.token.text]
    assert words(show_tiny(**FLOW, query=3), "token decoder")[-1] == prediction.token.text
    assert not show_tiny(**FLOW, query=len(trace.predictions) - 1).marks("feedback")


def test_a_given_token_is_fed_back_however_unlikely(show_tiny):
    shown = show_tiny(**FLOW, target="Q Z", query=1)
    prediction, bar = shown.trace.predictions[1], shown.marks("bar")[-1]
    assert prediction.token not in dict(prediction.candidates)
    assert bar.attributes["width"] / bar.facts["longest"] == pytest.approx(prediction.probability)
    assert "You gave" in " ".join(words(shown, "headline"))


def test_gpt_has_one_stack_and_stops_at_its_limit(show, tiny_gpt):
    shown = show(**FLOW, model=tiny_gpt.name, text=TEXT, tokens=2)
    last = shown.trace.prompt_length - 1
    assert (columns(shown, "encoder"), max(columns(shown, "decoder"))) == ({}, last)
    assert_widths_are_weights(shown.marks("band"), shown.trace.weights("decoder")[0].mean(0))
    assert shown.marks("feedback")
    assert not show(**FLOW, model=tiny_gpt.name, text=TEXT, tokens=2, query=last + 1).marks("next")


def test_a_chat_keeps_its_columns_for_the_question(show, tiny_chat):
    shown = show(**FLOW, model=tiny_chat.name, text="Why old?", chat=True, tokens=2)
    typed = shown.trace.typed
    question = {at for at, token in enumerate(typed) if not token.in_template}
    assert {*columns(shown, "decoder")} == question | {len(typed) - 1}
    assert words(shown, "token").count("[template]") == 2
    assert_widths_are_weights(shown.marks("band"), shown.trace.weights("decoder")[0].mean(0))


def test_bert_fills_the_blank_that_is_picked(show, tiny_bert, tiny_headless):
    given = FLOW | {"model": tiny_bert.name, "text": "The [MASK] bit the [MASK]."}
    shown = show(**given, **show(**given).marks("answer 1")[0].changes)
    blank, bar = shown.trace.blanks[1], shown.marks("bar")[0]
    assert shown.marks("scores")[0].points[0, 0] == pytest.approx(
        columns(shown, "encoder")[blank], abs=0.1
    )
    share = bar.attributes["width"] / bar.facts["longest"]
    assert share == pytest.approx(shown.trace.predictions[1].probability, abs=1e-6)
    assert not shown.marks("feedback")
    assert not show(**given | {"text": TEXT}).marks("bar")
    assert not show(**given | {"model": tiny_headless.name}).marks("bar")


@pytest.mark.parametrize(
    ("change", "gone"),
    [
        ({"no_feed_forward": True}, ["feed_forward", "vector feed_forward"]),
        ({"no_residual": True}, ["spine attention", "spine cross"]),
        ({"off": ["encoder", "cross"]}, ["band encoder", "cross", "most"]),
        ({"no_mask": True}, ["feedback"]),
    ],
)
def test_a_part_that_is_out_is_not_drawn(show_tiny, change, gone):
    given = FLOW | {"target": TEXT, "query": 2}
    whole, changed = show_tiny(**given), show_tiny(**given, **change)
    assert all(whole.marks(name) and not changed.marks(name) for name in gone)


def test_a_head_that_is_off_adds_nothing_and_no_mask_shows_the_future(show_tiny):
    shown = show_tiny(**FLOW, target=TEXT, query=1, layer=1, off=["decoder.1.2"], no_mask=True)
    bands, on = shown.marks("band decoder"), shown.trace.weights("decoder")[0, [0, 2, 3]]
    scale = assert_widths_are_weights(bands, on.sum(0) / 4)
    others = assert_widths_are_weights(
        shown.marks("cross"), shown.trace.weights("cross")[0].mean(0)
    )
    assert scale == pytest.approx(others, rel=1e-4)
    assert any(band.facts["keys"][0] > band.facts["query"] for band in bands)


@pytest.mark.parametrize("layer", [None, 2, 3])
def test_an_export_and_a_long_text_draw_the_same(show_tiny, monkeypatch, layer):
    """The one is sent more of the Trace, and the other only the layer that is drawn."""
    given = FLOW | {"text": LONG, "target": LONG, "layer": layer, "query": 30}
    usual, stored = show_tiny(**given), show_tiny(**given)
    stored.sent["content"]["trace"] = packed.whole(stored.scene, ["en"])
    monkeypatch.setattr(packed, "_ALL_LAYERS_UP_TO", 0)
    assert usual.marks() == stored.marks() == show_tiny(**given).marks()
    assert next(usual.find(Illustration)).description


@pytest.mark.parametrize("room", [(1320, 540), (1000, 400), PHONE])
@pytest.mark.parametrize("language", ["en", "ko"])
@pytest.mark.parametrize("picture", ["flow", "size"])
def test_no_words_collide_or_leave_the_room(
    show, tiny, tiny_gpt, tiny_bert, picture, language, room
):
    for model, text in ((tiny, LONG), (tiny_gpt, TEXT), (tiny_bert, f"[MASK] {TEXT}")):
        shown = show(language, page="overview", overview=picture, model=model.name, text=text)
        boxes = {}
        for mark in shown.marks(room=room):
            own = mark.attributes
            if mark.tag == "text" and own["transform"].endswith("rotate(0)"):
                [(x, y)], size = mark.points[:1], own["font-size"]
                width = size * sum(0.9 if letter > "\u1100" else 0.48 for letter in mark.text)
                x -= width * {"start": 0, "middle": 0.5, "end": 1}[own["text-anchor"]]
                boxes[mark.key] = np.array([[x, y - size * 0.45], [x + width, y + size * 0.45]])
        assert [key for key, (low, high) in boxes.items() if min(low) < 0 or any(high > room)] == []
        for (one, a), (other, b) in combinations(boxes.items(), 2):
            assert not all(np.maximum(a[0], b[0]) < np.minimum(a[1], b[1])), (one, other)
