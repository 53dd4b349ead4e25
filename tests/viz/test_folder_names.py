"""Nothing that is taken away holds the path of a model's folder."""

import io
import re
import shutil
import zipfile
from pathlib import Path

import pytest

import headscope
from headscope.cli import main
from headscope.model.bundled import bundled_models
from headscope.model.folder_names import folder_called, own_name, own_names
from headscope.viz.lecture import Lecture, Step, read_lecture
from headscope.viz.pages.local_runner import LocalRunner
from headscope.viz.pages.scene import scene_of
from headscope.viz.shell import files
from headscope.viz.shell.messages import RUNNER, Message, Own, Reply
from headscope.viz.text import strings
from headscope.viz.view import View
from tests.tiny import TEXT
from tests.unpacked import unpacked

USER = b"minji-kim"


@pytest.fixture(scope="module")
def folders(tmp_path_factory, tiny, tiny_t5):
    home = tmp_path_factory.mktemp("home") / USER.decode()
    return [str(shutil.copytree(x.name, home / to)) for x, to in ((tiny, "mine"), (tiny_t5, "t5"))]


def downloaded(kind, **state):
    reply = Reply(Message(asks=[(0, {})], **state), "en", print)
    files.download(reply, {"kind": kind})
    [event] = reply.events
    return event["name"].encode(), event["file"]


def two_models(folders):
    return View(
        model=folders[0], beside=folders[1], text=TEXT, page="experiments", experiment="models"
    )


@pytest.mark.parametrize("kind", ["html", "live", "csv", "npz", "toml", "lecture", "live_lecture"])
def test_no_download_holds_the_path(monkeypatch, folders, kind):
    monkeypatch.setattr(RUNNER, "offered", [*bundled_models(), *folders])
    view = two_models(folders)
    own = Own(text=Lecture(step=(Step(view=view),)).stored())
    name, file = downloaded(kind, view=view.after({"lecture": "own"}), own=own)
    if kind == "npz":
        archive = zipfile.ZipFile(io.BytesIO(file))
        file = b"".join(map(archive.read, archive.namelist())).replace(b"\0", b"")
    elif name.endswith(b".html"):
        file = unpacked(file)
    assert USER not in name + file
    assert kind in ("csv", "npz") or b'"mine"' in file


def test_a_downloaded_lecture_opens_wherever_its_folders_are_offered(folders, tmp_path):
    own = Own(text=Lecture(step=(Step(view=two_models(folders)),)).stored())
    _, data = downloaded("toml", view=View(lecture="own"), own=own)  # with neither folder open
    assert read_lecture(data, "a.toml").models == ["mine", "t5"]
    (file := tmp_path / "a.toml").write_bytes(data)
    export = ["export", "--lecture", str(file), "-o", str(page := tmp_path / "a.html")]
    assert main(export) == 2
    assert main([*export, "--model", folders[0], "--model", folders[1]]) == 0
    assert USER not in unpacked(page.read_bytes())


def test_no_caption_or_notebook_output_holds_the_path(folders):
    scene = scene_of(View(model=folders[0], text=TEXT), LocalRunner(), strings("en"))
    assert scene.title(scene.place).startswith("mine · ")
    trace = headscope.load(folders[0]).run(TEXT)
    assert trace.model == folders[0]
    assert headscope.figure(trace).layout.title.text.startswith("mine · ")
    assert repr(trace).startswith("Trace of mine\n")
    for asked in ({}, {"page": "overview"}, {"experiment": "models", "beside": folders[1]}):
        html = headscope.show(trace, **asked).html.encode()
        assert USER not in unpacked(html)
        assert re.search(rb"\bmine\b", unpacked(html))


@pytest.mark.parametrize(
    "names",
    [
        {"/home/kim/final/": "final", "~/other": "other", "../third": "third"},
        {r"C:\Users\kim\final": "final", "C:/Users/kim/other": "other"},
        {"/home/kim/runs/ko-en": ".../ko-en", "/a/gpt2": ".../gpt2", "/a/auto": ".../auto"},
        {"/home/kim/a/final": ".../a/final", "/home/kim/b/final": ".../b/final"},
    ],
)
def test_an_own_name_means_its_folder_and_no_other_model(names):
    offered = ["ko-en", "openai-community/gpt2", *names]
    assert own_names(offered) == names
    assert [folder_called(name, offered) for name in names.values()] == [*names]
    assert [own_name(name) for name in names.values()] == [*names.values()]
    assert not any(folder_called(name, offered) for name in ("ko-en", "gpt2", "auto", "", "kim"))


def test_a_name_that_two_folders_share_opens_neither():
    assert folder_called("final", ["/a/final", "/b/final"]) is None


def test_a_folder_here_is_not_taken_for_an_offered_one_of_its_name(folders, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(folders[1], Path("mine"))
    runner = LocalRunner()
    there, here = map(runner.offer, [folders[0], "mine"])
    configs = [runner.loaded(name).model.config for name in (there, here)]
    assert configs == [headscope.load(name).model.config for name in folders]
