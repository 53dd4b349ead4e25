import base64
import gzip
import json
import re

import numpy as np
import pytest

import headscope
from headscope import InputError, Interventions
from headscope.model.notes import NOTES
from headscope.model.sampling import Sampling
from headscope.viz.notebook import outputs
from headscope.viz.notebook.scenes import scene_for
from headscope.viz.text import read_table
from tests.tiny import TEXT

TOKENS = ["the", "<b>", "the"]
MINE = headscope.from_attention([[1, 0, 0], [0.75, 0.25, 0], [0.125, 0.25, 0.625]], TOKENS)


def stored(page):
    planes = gzip.decompress(base64.b64decode(re.search('"numbers">(.*?)<', page.html)[1]))
    packed, half = bytearray(len(planes)), (len(planes) + 1) // 2
    packed[::2], packed[1::2] = planes[:half], planes[half:]
    return json.loads(packed[4 : 4 + int.from_bytes(packed[:4], "little")])


def test_a_trace_prints_in_a_few_lines(trace):
    assert len(repr(trace).splitlines()) == 6
    assert f"weights('cross'): {trace.weights('cross').shape}" in repr(trace)
    assert repr(MINE).splitlines()[1] == "  input:  the <b> the"


def test_a_table_and_a_figure_count_from_one(trace):
    place, wanted = {"kind": "cross", "layer": 2, "head": 3}, trace.weights("cross")[1, 2]
    assert (headscope.table(trace, **place).to_numpy() == wanted).all()
    cells = headscope.figure(trace, **place).to_dict()["data"][0]["z"]
    assert base64.b64decode(cells["bdata"]) == wanted.tobytes()
    mean = headscope.table(trace, "Encoder", np.int64(1), "MEAN")
    np.testing.assert_allclose(mean, trace.weights("encoder")[0].mean(0))


def test_repeated_tokens_stay_apart_and_markup_stays_text():
    table = headscope.table(MINE)
    assert [*table.index] == [*table.columns] == ["[0] the", "[1] <b>", "[2] the"]
    axis = headscope.figure(MINE).layout.xaxis
    assert [*axis.ticktext] == ["<b>[0] the</b>", "<b>&lt;b&gt;</b>", "<b>[2] the</b>"]


@pytest.mark.parametrize(
    ("asked", "cure"),
    [
        ({"layer": 0}, "count from 1"),
        ({"head": 0}, "count from 1"),
        ({"layer": 4}, "only 1 to 3"),
        ({"kind": "encoder", "head": 5}, "only 1 to 4"),
        ({"query": 999}, "only 0 to"),
        ({"layers": 1}, "did you mean layer?"),
        ({"kind": "self"}, "encoder, decoder, cross"),
        ({"part": "cells"}, "arrows, cell"),
        ({"page": "lecture"}, "choose from overview"),
        ({"decoding": "blanks"}, "no such picture"),
        ({"off": ["cross.0.1"]}, "counting from 1"),
        ({"off": ["cross.9.1"]}, "does not fit"),
    ],
)
def test_a_parameter_that_cannot_be_used_is_refused(trace, asked, cure):
    with pytest.raises(InputError, match=re.escape(cure)):
        headscope.show(trace, **asked)


@pytest.mark.parametrize("asked", [{"part": "cell"}, {"measure": "norm"}, {"no_mask": True}])
def test_weights_alone_say_what_they_cannot_show(asked):
    with pytest.raises(InputError, match="only attention weights"):
        headscope.show(MINE, **asked)


def test_weights_alone_give_the_table_of_heads_and_own_up_to_short_rows():
    drawing = stored(headscope.show(MINE, page="heads"))["body"]["content"]["drawing"]
    assert [name for name, _ in drawing["picture"]["columns"]][-1] == "Entropy"
    assert "Click" not in drawing["caption"] + drawing["hint"]
    [note] = stored(headscope.show(headscope.from_attention([[0.5, 0.25], [0.5, 0.5]])))["notes"]
    assert "0.75" in note


def test_an_output_says_how_the_weights_were_read_in_either_language():
    padded = headscope.from_attention(np.full((2, 3, 3, 3), 1 / 3), ["a", "b", "[PAD]"])
    for language, word in (("en", "Padding"), ("ko", "패딩")):
        output = stored(headscope.show(padded, language=language))
        assert word in output["notes"][0]
        assert re.search("2 × 3.* axes=", output["hint"])
    korean = read_table("notes.ko.toml")
    for name in NOTES | korean:
        assert {*re.findall("{.*?}", NOTES[name])} == {*re.findall("{.*?}", korean[name])}


def test_a_kind_that_is_too_large_is_left_out_unless_it_is_asked_for(monkeypatch):
    monkeypatch.setattr(outputs, "_MOST_WEIGHTS", 50)
    trace = headscope.from_attention(encoder=np.eye(8), decoder=np.eye(2), cross=np.eye(2, 8))
    output = stored(headscope.show(trace))
    assert [*output["body"]["content"]["trace"]["attention"]] == ["decoder", "cross"]
    assert 'trace.weights("encoder")' in output["notes"][0]
    with pytest.raises(InputError, match="64 weights are too many"):
        headscope.show(trace, kind="encoder")


def test_a_picture_is_of_the_trace_itself_and_another_run_differs_only_as_asked(tiny):
    changes, sampling = Interventions({("cross", 0, 1)}, shuffle=2), Sampling(seed=3)
    trace = tiny.run(TEXT, None, changes, sampling=sampling)
    assert scene_for(trace, {"part": "cell"}).trace.decoder is trace.decoder
    other = scene_for(trace, {"other_scaling": True}).trace
    wanted = Interventions(frozenset(changes.heads_off), other_scaling=True, shuffle=2)
    direct = tiny.run(TEXT, None, wanted, sampling=sampling)
    assert other.interventions == wanted
    assert (other.weights("cross") == direct.weights("cross")).all()


def test_an_output_is_small_and_is_saved_as_html_only(tmp_path):
    page = headscope.show(MINE)
    assert len(page._repr_html_()) < 150_000
    page.save(tmp_path / "a.html")
    assert (tmp_path / "a.html").read_text(encoding="utf-8") == page.html
    with pytest.raises(InputError, match=r"name it a\.html"):
        page.save(tmp_path / "a.png")


@pytest.mark.parametrize("name", ["notebook", "homework"])
def test_both_languages_have_the_same_texts_and_placeholders(name):
    def outline(table):
        is_text = isinstance(table, str)
        return (
            {*re.findall("{.*?}", table)} if is_text else {n: outline(x) for n, x in table.items()}
        )

    assert outline(read_table(f"{name}.en.toml")) == outline(read_table(f"{name}.ko.toml"))
