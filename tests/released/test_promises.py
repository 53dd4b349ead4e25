"""What release 0.2.0 (b62967d) documents, prints and draws, and what it and 0.1.0 stored.

The releases wrote these files themselves. Stored lectures and checkpoints are never written again.
"""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

import headscope
from headscope.cli import main
from headscope.model.loading import load
from headscope.model.training import learner
from headscope.model.training.loop import train
from headscope.viz.lecture import read_lecture
from headscope.viz.lessons import lesson
from headscope.viz.pages.pictures import PICTURES
from headscope.viz.view import PICTURE_FIELDS, View
from tests.released.formats import in_format_3

HERE = Path(__file__).parent
TOY = HERE / "toy"
LARGE = ("openai-community/gpt2", "google-bert/bert-base-uncased")


def recorded(name, key):
    """A test for each entry. One that names a large model is slow."""
    entries = []
    for each in json.loads((HERE / f"{name}.json").read_text(encoding="utf-8")):
        marks = [pytest.mark.slow] if any(model in str(each[key]) for model in LARGE) else []
        entries.append(pytest.param(each, id=ascii(each[key])[:70], marks=marks))
    return pytest.mark.parametrize("old", entries)


def download_models_in(words, request):
    if "t5-small" in words:
        request.getfixturevalue("t5")
    for model in LARGE:
        if model in words:
            request.getfixturevalue("published")(model)


@recorded("commands", "arguments")
def test_a_command_prints_the_same(old, capsys, request):
    download_models_in(" ".join(old["arguments"]), request)
    assert main([each.replace("{toy}", str(TOY)) for each in old["arguments"]]) == old["status"]
    printed = capsys.readouterr().out
    if isinstance(old["output"], str):
        assert printed == old["output"]
        return
    new, expected = json.loads(printed), dict(old["output"])
    assert new.pop("model") == expected.pop("model").replace("{toy}", str(TOY))
    attention = new.pop("attention")
    for kind, last_heads in expected.pop("attention").items():
        np.testing.assert_allclose(np.array(attention[kind])[:, -1], last_heads, atol=1e-4)
    assert new == expected


@recorded("flags", "command")
def test_every_flag_is_still_there(old, capsys):
    with pytest.raises(SystemExit):
        main([*old["command"].split(), "--help"])
    assert set(old["flags"]) <= set(capsys.readouterr().out.replace(",", " ").split())


@recorded("parameters", "name")
def test_a_link_may_have_every_documented_value(old):
    assert [value for value in old["values"] if View().changed({old["name"]: value})[1]] == []


@recorded("links", "link")
def test_a_link_draws_the_same_numbers(old, show, request):
    download_models_in(old["link"], request)
    view, dropped = View().changed(dict(parse_qsl(old["link"])))
    shown = show(**dict(view) | {"language": view.language or "en"})
    assert dropped == []
    if view.page != "learning":  # which has no sentence
        assert shown.trace.translation == old["translation"]
    if old["explorer"]:
        place = shown.scene.place
        head = "mean" if place.is_mean else place.head + 1
        assert {"kind": place.kind, "layer": place.layer + 1, "head": head} == old["explorer"]
    heatmaps = [each for each in shown.traces() if each.type == "heatmap"]
    # Weighted by place, so that the same numbers in another order give another sum.
    sums = [np.nansum(abs(m.z.ravel()) * np.linspace(1, 2, m.z.size)) for m in heatmaps]
    now = [[m.name, [*m.z.shape], total] for m, total in zip(heatmaps, sums, strict=True)]
    for name, shape, total in old["heatmaps"]:  # a picture may have gained others
        assert [name, shape, pytest.approx(total, rel=1e-4, abs=2e-3)] in now


@recorded("names", "of")
def test_a_trace_holds_all_that_it_held(old, ko_en):
    part = eval(
        old["of"], {"trace": ko_en.run("비가 온다"), "translator": ko_en, "headscope": headscope}
    )
    for name, shape in old["names"].items():
        value = getattr(part, name)
        assert shape is None or list(value.shape) == shape


def test_the_documented_programs_run(tiny_bert, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    programs = json.loads((HERE / "programs.json").read_text(encoding="utf-8"))
    readme, commands, notebook, any_model, by_hand = (each["code"] for each in programs)
    # What the pages leave to the reader.
    names = {"AutoModel": AutoModel, "name": tiny_bert.name, "text": "The dog"}
    names["tokenizer"] = AutoTokenizer.from_pretrained(tiny_bert.name)
    names["tokens"] = ["[CLS]", "the", "dog", "[SEP]"]
    for program in (commands, notebook, any_model, readme, by_hand):
        exec(program, names)
    assert capsys.readouterr().out == "Cheolsu ate pizza today. (8, 7, 8)\n"
    assert not names["blind"].encoder.positions.any()
    assert (tmp_path / "attention.html").stat().st_size > 10_000
    [weights] = (each.z for each in names["figure"].data if each.name == "weights")
    np.testing.assert_allclose(weights, [[0.9, 0.1], [0.6, 0.4]], atol=1e-6)


def test_the_documented_imports_run_in_a_checkout():
    program = """
from model.interventions import Interventions
from model.loading import load

translator = load("ko-en")
trace = translator.run("철수는 오늘 피자를 먹었다")
print(trace.translation, trace.attention("cross")[-1].weights.shape)

blind = translator.run("철수는 오늘 피자를 먹었다", None, Interventions(no_encoder_positions=True))
assert not blind.encoder.positions.any()
"""
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=HERE.parents[1])
    assert printed.decode().strip() == "Cheolsu ate pizza today. (8, 7, 8)"


@pytest.mark.parametrize("file", sorted((HERE / "files").iterdir()), ids=lambda file: file.name)
def test_a_lecture_opens_whole(file):
    lecture = read_lecture(file.read_bytes(), file.name)
    assert tomllib.loads(lecture.to_toml()) == in_format_3(file.read_text(encoding="utf-8"))


OLD_TORCH = pytest.mark.skipif(
    torch.__version__ < "2.5", reason="0.1 stored bytes, which it refuses"
)


@pytest.mark.parametrize("suffix", [pytest.param("", marks=OLD_TORCH), "-0.2"], ids=["0.1", "0.2"])
def test_a_stopped_run_resumes_to_the_weights_that_the_release_reached(
    suffix, tmp_path, monkeypatch
):
    monkeypatch.setattr(learner, "fastest_dtype", lambda _: torch.float32)
    folder = shutil.copytree(TOY / f"stopped{suffix}", tmp_path / "run")
    stopped = load_file(TOY / f"stopped{suffix}" / "model.safetensors")
    train(TOY / f"recipe{suffix}.toml", TOY, folder)
    resumed = load_file(folder / "model.safetensors")
    expected = load_file(TOY / f"finished{suffix}.safetensors")
    for name in ("model.shared.weight", "model.decoder.layers.1.fc1.weight"):
        error, moved = ((each[name] - expected[name]).abs().sum() for each in (resumed, stopped))
        assert error < moved / (5 if torch.__version__ >= "2.4" else 1)  # 2.2 only comes nearer
    assert load(str(folder)).run("two five one").translation == "zwei fünf eins"


def test_each_step_of_the_released_lesson_opens_its_topic():
    file = HERE / "files/lesson.ko.toml"
    old, new = read_lecture(file.read_bytes(), file.name).steps, lesson("ko").steps
    numbers = {(each.page, each.name): each.numbers for each in PICTURES if each.numbers}
    redrawn = {("experiments", "parts"): ("inside", "rest")}  # the residual sums

    def topic(step):
        view = step.view
        field = "kind" if view.page == "attention" else PICTURE_FIELDS.get(view.page, "page")
        picture = getattr(view, field).replace("drift", "context")
        if view.page == "attention" and step.has_answer:
            picture = "any kind"  # counting weights no longer needs the mask
        place = view.page, numbers.get((view.page, picture), picture)
        return redrawn.get(place, place), step.core, step.has_answer

    assert [*map(topic, new)] == [*map(topic, old)]
