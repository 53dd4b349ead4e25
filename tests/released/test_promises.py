"""The files here were written by release 0.1.0. They are never written again."""

import json
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qsl

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from headscope.cli import main
from headscope.model.loading import load
from headscope.model.training import learner
from headscope.model.training.loop import train
from headscope.viz.lecture import read_lecture
from headscope.viz.lessons import lesson
from headscope.viz.view import PICTURE_FIELDS, View

HERE = Path(__file__).parent
TOY = HERE / "toy"


def recorded(name, key):
    entries = json.loads((HERE / f"{name}.json").read_text(encoding="utf-8"))
    return pytest.mark.parametrize("old", entries, ids=[ascii(each[key])[:70] for each in entries])


@recorded("commands", "arguments")
def test_a_command_prints_the_same(old, capsys, request):
    if "google-t5/t5-small" in old["arguments"]:
        request.getfixturevalue("t5")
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


@recorded("links", "link")
def test_a_link_draws_the_same_numbers(old, show, request):
    if "t5" in old["link"]:
        request.getfixturevalue("t5")
    view, dropped = View().changed(dict(parse_qsl(old["link"])))
    shown = show(**dict(view) | {"language": view.language or "en"})
    assert (dropped, shown.trace.translation) == ([], old["translation"])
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
    part = eval(old["of"], {"trace": ko_en.run("비가 온다"), "translator": ko_en})
    for name, shape in old["names"].items():
        value = getattr(part, name)
        assert shape is None or list(value.shape) == shape


def test_the_released_program_runs_in_a_checkout():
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
    assert read_lecture(lecture.to_toml().encode(), file.name) == lecture


@pytest.mark.skipif(torch.__version__ < "2.5", reason="the release stored bytes, which it refuses")
def test_a_stopped_run_resumes_to_the_weights_that_the_release_reached(tmp_path, monkeypatch):
    monkeypatch.setattr(learner, "fastest_dtype", lambda _: torch.float32)
    folder = train(TOY / "recipe.toml", TOY, shutil.copytree(TOY / "stopped", tmp_path / "run"))
    resumed, expected = map(load_file, (folder / "model.safetensors", TOY / "finished.safetensors"))
    stopped = load_file(TOY / "stopped" / "model.safetensors")
    for name in ("model.shared.weight", "model.decoder.layers.1.fc1.weight"):
        error, moved = ((each[name] - expected[name]).abs().sum() for each in (resumed, stopped))
        assert error < moved / 5
    assert load(str(folder)).run("two five one").translation == "zwei fünf eins"


def test_each_step_of_the_released_lesson_opens_its_topic():
    file = HERE / "files/lesson.ko.toml"
    old, new = read_lecture(file.read_bytes(), file.name).steps, lesson("ko").steps

    def topic(step):
        view = step.view
        picture = getattr(
            view, PICTURE_FIELDS.get(view.page, "kind" * (view.page == "attention") or "page")
        )
        return view.page, picture.replace("drift", "context"), step.core, bool(step.answer)

    assert [*map(topic, new)] == [*map(topic, old)]
