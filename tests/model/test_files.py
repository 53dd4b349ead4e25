"""Writing a file destroys no input, and leaves nothing else behind."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from headscope import marking
from headscope.cli import main
from headscope.model.errors import InputError
from headscope.model.files import staged, write_whole

LECTURE = 'format = 2\n[[step]]\ntitle = "A photo"\nimage = "photo.png"\n'
KILLED = """import os, pathlib, sys
from headscope.model.files import write_whole
os.fsync = lambda _: os._exit(9)
write_whole(pathlib.Path(sys.argv[1]), b"new")"""


@pytest.mark.parametrize("link", [None, os.symlink, os.link])
@pytest.mark.parametrize("name", ["c.toml", "photo.png", "mine/model.safetensors"])
def test_an_export_never_replaces_an_input(tiny, tmp_path, monkeypatch, capsys, name, link):
    monkeypatch.chdir(tmp_path)
    Path("c.toml").write_text(LECTURE)
    Image.new("RGB", (2, 2)).save("photo.png")
    shutil.copytree(tiny.name, "mine")
    before, output = Path(name).read_bytes(), f"mine/../{name}"
    if link:
        link(name, output := "page.html")
    assert main(["export", "--lecture", "c.toml", "--model", "mine", "-o", output]) == 2
    assert "is an input" in capsys.readouterr().err
    assert Path(name).read_bytes() == Path(output).read_bytes() == before


def test_marks_never_replace_a_notebook(tmp_path):
    (notebook := tmp_path / "a.ipynb").write_text("{}")
    with pytest.raises(InputError, match="is an input"):
        marking.mark_folder(tmp_path, notebook, jobs=1, seconds=1)
    assert notebook.read_text() == "{}"


def test_the_next_write_clears_what_a_killed_one_left_and_nothing_else(tmp_path):
    (file := tmp_path / "a.html").write_bytes(b"old")
    (own := tmp_path / ".partial-research").mkdir()
    with staged(tmp_path) as under_way:
        assert subprocess.run([sys.executable, "-c", KILLED, file], check=False).returncode == 9
        assert (file.read_bytes(), len([*tmp_path.iterdir()])) == (b"old", 4)
        write_whole(file, b"newer")
        assert {*tmp_path.iterdir()} == {file, own, under_way}
    assert {*tmp_path.iterdir()} == {file, own}


def test_files_are_staged_with_the_permissions_of_any_new_folder(tmp_path):
    """On Windows a private folder's files stay private after they are moved out of it."""
    (plain := tmp_path / "plain").mkdir()
    with staged(tmp_path) as staging:
        assert staging.stat().st_mode == plain.stat().st_mode
