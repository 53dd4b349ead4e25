"""What a run says before its first step, and what it may do to its folder."""

import hashlib
import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
import torch

from headscope.cli import main
from headscope.model.bundled import CHECKPOINTS
from headscope.model.errors import InputError
from headscope.model.loading import load
from headscope.model.tokens.text import clean_text
from headscope.model.training import loop
from headscope.model.training.output import STATE_FILE, claimed
from headscope.model.training.recipe import read_recipe

TINY = """
[model]
d_model = 8
d_ff = 8
heads = 2
encoder_layers = 1
decoder_layers = 1
[training]
steps = 2
"""


@pytest.fixture
def train(tmp_path):
    def run(rows="a cat\teine Katze", target="de", top="", data=""):
        (tmp_path / "train.tsv").write_text(rows, encoding="utf-8")
        recipe = f'source_language = "en"\ntarget_language = "{target}"\n{top}{TINY}[data]\n{data}'
        (tmp_path / "recipe.toml").write_text(recipe, encoding="utf-8")
        return loop.train(tmp_path / "recipe.toml", tmp_path, tmp_path / "out")

    return run


@pytest.fixture
def no_data_is_read(monkeypatch):
    monkeypatch.setattr(loop, "Corpus", lambda *_: pytest.fail("the data was read"))


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("[!.]*")}


def test_rows_that_are_left_out_are_counted_by_reason(train, tmp_path, capsys):
    (tmp_path / "test.tsv").write_text("A dog.\tUn chien.")
    rows = ["A cat.\tUn chat.", "A dog.\tLe chien.", "Damn.\tZut.", f"{'so ' * 50}\tsi"]
    rows += ["My father.\tMon père.", "The boy.\tLe garçon."]
    train("\n".join(rows), "fr", 'start_from = "en-de"', 'withhold = ["Zut"]')
    said = capsys.readouterr().err
    assert "6 rows, starting with A cat. → Un chat." in said
    assert (
        "Kept 1 of 6 training rows. Left out: 1 with a held-out sentence; "
        "1 matching data.withhold; 1 over data.max_tokens = 40; "
        "2 with target characters that the vocabulary lacks (è ç)."
    ) in said


def test_unknown_characters_are_named_when_they_leave_no_row(train):
    with pytest.raises(InputError, match=r"vocabulary lacks \(è\)"):
        train("My father.\tMon père.", "fr", 'start_from = "en-de"')


def test_japanese_keeps_its_marks_and_the_fingerprint_that_it_had(train, tmp_path):
    source, target = "Yes, a cat.", "はい、猫です。"
    folder = train(f"{source}\t{target}\n" * 10, "ja", data='columns = { train = "1,2" }')
    assert load(str(folder)).run(source, target).translation == target

    recipe = read_recipe(tmp_path / "recipe.toml").model_dump_json()
    assert "columns" not in recipe
    released = hashlib.sha256(f"{recipe}{[(source, clean_text(target))] * 10}".encode())
    assert torch.load(folder / STATE_FILE)["fingerprint"] == released.hexdigest()


def test_a_finished_run_says_so_and_changes_nothing(train, capsys, monkeypatch):
    before = contents(train())
    monkeypatch.setattr(loop._Training, "save", lambda _: pytest.fail("it saved again"))
    assert contents(train()) == before
    assert "has finished this run already" in capsys.readouterr().err


@pytest.mark.usefixtures("no_data_is_read")
def test_a_model_is_never_overwritten(train, tmp_path):
    ignored = shutil.ignore_patterns("written")
    before = contents(shutil.copytree(CHECKPOINTS / "en-de", tmp_path / "out", ignore=ignored))
    with pytest.raises(InputError, match="already holds a model"):
        train()
    assert contents(tmp_path / "out") == before


@pytest.mark.usefixtures("no_data_is_read")
def test_two_runs_cannot_share_a_folder(train, tmp_path):
    with claimed(tmp_path / "out"), pytest.raises(InputError, match="another run is using"):
        train()


@pytest.mark.skipif(os.name != "posix", reason="needs Unix permissions")
def test_a_read_only_folder_is_refused_at_once(tmp_path, monkeypatch):
    tmp_path.chmod(0o555)
    monkeypatch.chdir(tmp_path)
    user = os.geteuid()
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        with pytest.raises(InputError, match="cannot write in"), claimed(Path()):
            pass
    finally:
        os.seteuid(user)


@contextmanager
def full_disk(free):
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (free, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("failing", ["model.safetensors", STATE_FILE])
def test_a_failed_save_leaves_the_earlier_one_whole(train, failing):
    folder = train()
    state = torch.load(folder / STATE_FILE)
    state["progress"]["step"] = 1
    torch.save(state, folder / STATE_FILE)
    before = contents(folder)
    with full_disk(len(before[failing]) * 9 // 10), pytest.raises(InputError, match="cannot write"):
        train()
    assert contents(folder) == before
    assert not [each for each in folder.iterdir() if each.is_dir()]


def test_a_failed_export_leaves_the_earlier_one_whole(tmp_path):
    page, link = tmp_path / "page.html", tmp_path / "link.html"
    page.write_text("earlier")
    page.chmod(0o640)
    link.symlink_to(page)
    with full_disk(100_000):
        assert main(["export", "Hello.", "-o", str(link)]) == 2
    assert page.read_text() == "earlier"
    assert main(["export", "Hello.", "-o", str(link)]) == 0
    assert page.read_bytes().rstrip().endswith(b"</html>")
    assert (link.is_symlink(), page.stat().st_mode & 0o777) == (True, 0o640)
    assert sorted(tmp_path.iterdir()) == [link, page]
