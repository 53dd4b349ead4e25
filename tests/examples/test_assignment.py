"""The folder that is handed out."""

import shutil
import zipfile
from importlib import metadata
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from headscope import main
from headscope.assignment import package_files

ROOT = Path(__file__).parents[2]


def test_its_wheel_has_the_files_of_the_one_that_is_built():
    builder = WheelBuilder(str(ROOT))
    built = {Path(file.distribution_path).as_posix() for file in builder.recurse_included_files()}
    assert package_files().keys() == built
    assert not any("solutions" in name for name in built)


def test_one_command_writes_the_notebook_and_a_wheel(tmp_path, monkeypatch, capsys):
    few = {name: file for name, file in package_files().items() if name.endswith(".py")}
    monkeypatch.setattr("headscope.assignment.package_files", lambda: few)
    command = ["homework", str(tmp_path / "week 3"), "--language", "ko"]
    assert main(command) == 0
    notebook, wheel = map(Path, capsys.readouterr().out.splitlines())
    assert notebook.read_bytes() == (ROOT / "examples/homework.ko.ipynb").read_bytes()
    assert wheel.match("headscope-*-any.whl")
    assert "headscope-*-any.whl" in notebook.read_text(encoding="utf-8")

    [packed] = metadata.distributions(path=[str(wheel)])
    assert packed.requires == metadata.requires("headscope")
    assert {str(file) for file in packed.files} == {*zipfile.ZipFile(wheel).namelist()} > {*few}

    notebook.write_text("the lecturer's changes")
    assert main(command) == 2
    assert notebook.read_text() == "the lecturer's changes"


@pytest.mark.parametrize(
    ("before", "after"),
    [("return ...", "return 1"), ('"outputs": []', '"outputs": [{"text": "1"}]')],
)
def test_a_lecturers_own_answers_are_not_handed_out(tmp_path, monkeypatch, capsys, before, after):
    examples = tmp_path / "examples"
    shutil.copytree(ROOT / "examples", examples)
    shutil.copy(examples / "solutions/homework.ipynb", examples / "homework.en-Copy1.ipynb")
    monkeypatch.setattr("headscope.assignment._ROOT", tmp_path)
    assert not [name for name in package_files() if "Copy1" in name]

    solved = examples / "homework.en.ipynb"
    solved.write_text(solved.read_text("utf-8").replace(before, after, 1), "utf-8")
    assert main(["homework", str(tmp_path / "week3"), "--language", "ko"]) == 2
    assert "homework.en.ipynb has answers" in capsys.readouterr().err
    assert not (tmp_path / "week3").exists()
