"""What an exported page works out for itself, held to what the app's Python does."""

import json
import random
import subprocess
from itertools import product
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import pytest

from headscope.model.bundled import bundled_models
from headscope.viz.shell.navigation import model_for_typed
from headscope.viz.view import LONGEST_IN_A_LINK, View, link_fields, rules
from headscope.viz.web.packing import pack

SITE = {"fields": link_fields(), "longest": LONGEST_IN_A_LINK}
ASKS = [
    *({"text": text} for text in ("a", "b & c=d")),
    *({"target": target} for target in ("", "x")),
    *({"model": model} for model in ("auto", "en-de")),
    *({"kind": kind} for kind in ("encoder", "decoder", "cross")),
    *({"off": {"toggle": f"cross.{n}.2", "among": [2, 3]}, "layer": n} for n in (1, 2)),
    *({"dimensions": {"toggle": 3, "on": on}} for on in (True, False)),
    {"off": {"toggle": "cross"}},
    {"query": 2},
    {"query": 1, "key": 3},
    {"kind": "cross", "prefix": [5, 6], "query": 1},
    {"text": "a", "target": "x"},
    {"head": "mean"},
    {"no_mask": {"flip": True}},
    {"seed": {"add": 1}},
    {"seed": 1_000_000},
    {"numbers": {"at": 4, "put": -1.5}},
]


def in_node(name, calls):
    packed, script = pack({"name": name, "calls": calls}), Path(__file__).with_name("twins.mjs")
    return json.loads(subprocess.check_output(["node", script], input=packed))


@pytest.fixture(scope="module")
def walk():
    draw, view, steps = random.Random(0), View(), []
    for ask in draw.choices(ASKS, k=400):
        steps.append((view, ask, view := view.after(ask)))
    return steps


def test_an_ask_changes_a_view_alike(walk):
    answers = in_node("after", [(view.model_dump(), ask, rules()) for view, ask, _ in walk])
    for (view, ask, expected), found in zip(walk, answers, strict=True):
        found, expected = (
            {**x, "off": set(x["off"])} for x in (dict(View(**found)), dict(expected))
        )
        assert found == expected, (view.to_query(), ask)


def test_a_typed_sentence_goes_to_the_same_model():
    models = ["auto", *bundled_models(), "google-t5/t5-small", ".../en-ko"]
    texts = ["Hello.", "비가 온다", "I like 김치.", "ㅋㅋ", "\u1107\u1175", "Я устал.", "12", ""]
    cases = [*product(models, texts, ["en", "ko"])]
    answers = in_node("modelForTyped", [(*case, bundled_models()) for case in cases])
    assert answers == [model_for_typed(*case) for case in cases]


def test_links_are_written_alike(walk):
    views = [view for *_, view in walk]
    links = in_node("linkTo", [(x.model_dump(), View().model_dump(), SITE) for x in views])
    assert [dict(parse_qsl(x, keep_blank_values=True)) for x in links] == [
        view.to_query() for view in views
    ]


def test_links_are_read_or_refused_alike():
    values = [*"0 1 2 7 -1 1.5 257 1000001 true no nan mean encoder cell ko 1,2 cross.1.2".split()]
    values += ["", "label", "cross.0.1", "__proto__", "a" * 1001, ",".join("1" * 18)]
    values += ["MEAN", " Encoder ", "KO", "Cell", "True", " OFF", "Y", "Cross.1.2, decoder, "]
    values += [" 2 ", "2.0", "02", "+2", "2.", ".5", "1E1", "0x2", "Infinity", "1, 2"]
    pairs = [(name, value) for name in (*View.model_fields, "constructor") for value in values]
    answers = in_node("readLink", [(urlencode([pair]), SITE) for pair in pairs])
    for (name, value), found in zip(pairs, answers, strict=True):
        view, dropped = View().changed({name: value})
        assert (View(**found["given"]), found["dropped"]) == (view, dropped), (name, value)
