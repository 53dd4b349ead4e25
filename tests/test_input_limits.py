"""Input past a limit is refused by a process that has too little memory and time to work on it."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
import tomli_w
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from headscope.model import inference
from headscope.model.errors import InputError
from headscope.model.safe_toml import parse_toml
from headscope.model.training.recipe import Recipe
from headscope.viz.lecture import Lecture, read_lecture

MEMORY = 1_800_000_000 if torch.version.cuda else 700_000_000  # CUDA's libraries take a gigabyte
LANGUAGES = 'source_language = "ko"\ntarget_language = "en"\n'
HUGE = "x " * 25_000_000
BOMBS = {
    "dotted key": ("a." * 25_000 + "b=1", "8 levels"),
    "quoted parts": ("'a' . \"#=\" ." * 20_000 + "b=1", "8 levels"),
    "table": ("[title" + ".a" * 3000 + "]", "8 levels"),
    "after a string": ('x = """\\""""" # "\n' + "a." * 25_000 + "b=1", "8 levels"),
    "lists": ("title=" + "[" * 3000 + "]" * 3000, "8 levels"),
    "many keys": ("".join(f"{n}.a.a.a.a.a=1\n" for n in range(50_000)), "50,000 keys"),
    "number": ("title=0x" + "f" * 900_000, "200 characters"),
    "unclosed": ('title="' + '\\"' * 400_000, "not valid TOML"),
}


@pytest.fixture(scope="module")
def refusal(tmp_path_factory):
    """Runs a command that must be refused, and gives its message."""
    pytest.importorskip("resource")
    (errors := tmp_path_factory.mktemp("capped") / "errors").touch()
    command = [sys.executable, "-m", "tests.capped", str(MEMORY)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=Path(__file__).parents[1], **pipes) as capped:

        def run(*arguments, stdin=os.devnull):
            print(
                json.dumps([arguments, stdin, errors], default=str), file=capped.stdin, flush=True
            )
            status, said = int(capped.stdout.readline()), errors.read_text(encoding="utf-8")
            assert status == 2, said[-500:]
            return said.splitlines()[-1]

        yield run


@pytest.fixture
def train(refusal, tmp_path):
    def run(recipe):
        (tmp_path / "train.tsv").write_text("가\ta\n" * 20_000, encoding="utf-8")
        (file := tmp_path / "recipe.toml").write_text(LANGUAGES + recipe)
        return refusal("train", file, "--data", tmp_path, "--out", tmp_path / "out")

    return run


@pytest.mark.parametrize("bomb", BOMBS)
def test_costly_toml(refusal, train, tmp_path, bomb):
    text, limit = BOMBS[bomb]
    (tmp_path / "a.toml").write_text(f"format=1\n{text}")
    assert limit in refusal("export", "--lecture", tmp_path / "a.toml", "-o", tmp_path / "a.html")
    assert limit in train(text)


@pytest.mark.parametrize(
    ("text", "limit"),
    [BOMBS["dotted key"], ('[a]\ncolumns="ko"\nlists.x="9999999999* b"', "limit of 1000")],
    ids=["key", "weight"],
)
def test_a_costly_grammar(train, tmp_path, text, limit):
    (tmp_path / "grammar.toml").write_text(text)
    assert limit in train("data.grammar_pairs = 1")


@pytest.mark.parametrize(
    ("setting", "limit"),
    [
        ("model.d_model = 1_000_000", "4096"),
        ("model.d_ff = 1_000_000_000", "16384"),
        ("model.heads = 96", "64"),
        ("model.encoder_layers = 10_000_000", "48"),
        ("model.decoder_layers = 10_000_000", "48"),
        ("model.vocabulary_size = 2_000_000_000", "256000"),
        ("model.d_model = 4096", "500,000,000"),
        ("training.batch_tokens = 1_000_000_000", "100000"),
        ("training.batch_tokens = 100_000\nmodel.d_ff = 16384", "this model's limit of 15,082"),
        ("training.steps = 1_000_000_001", "1000000000"),
        ("data.weights.train = 1e12", "1000"),
        ("data.weights.train = 1000", "10,000,000"),
        ("data.grammar_pairs = 1_000_000_000", "1000000"),
    ],
)
def test_a_huge_recipe(train, setting, limit):
    assert limit in train(setting)


def test_the_papers_big_model_is_within_the_limits():
    big = {"vocabulary_size": 37_000, "d_model": 1024, "d_ff": 4096, "heads": 16}
    big |= {"encoder_layers": 6, "decoder_layers": 6}
    recipe = Recipe(**tomllib.loads(LANGUAGES), model=big, training={"batch_tokens": 25_000})
    assert recipe.model.model_dump() == big


def test_a_huge_line(refusal, tmp_path):
    file = tmp_path / "a.tsv"
    file.write_text(f"a\tb\n{HUGE}\tc")
    assert "line 2: over the limit of 100,000" in refusal("translate", stdin=file)
    assert "line 2: over the limit of 100,000" in refusal("evaluate", file)
    assert "limit of 100,000" in refusal("translate", HUGE[:100_001])
    assert "limit of 15 MB" in refusal("export", "--lecture", file, "-o", tmp_path / "a.html")
    assert "limit of 10 MB" in refusal("train", file, "--data", tmp_path)


@pytest.mark.parametrize(("megabytes", "limit"), [(50, "100,000 characters"), (501, "500 MB")])
def test_a_huge_cell_in_a_workbook(refusal, tmp_path, megabytes, limit):
    book = openpyxl.Workbook()
    book.active.append(["CELL", "b"])
    book.save(tmp_path / "small.xlsx")
    file = tmp_path / "a.xlsx"
    with (
        ZipFile(tmp_path / "small.xlsx") as small,
        ZipFile(file, "w", ZIP_DEFLATED, True, 1) as big,
    ):
        for name in small.namelist():
            before, found, after = small.read(name).partition(b"CELL")
            with big.open(name, "w") as part:
                part.writelines([before, *[b"x" * 10**6] * (megabytes if found else 0), after])
    assert limit in refusal("evaluate", file)


def test_a_huge_argument_is_not_cleaned(en_de, monkeypatch):
    for cleaner in ("clean_text", "clean_target"):
        monkeypatch.setattr(
            inference, cleaner, lambda x: x if len(x) < 9 else pytest.fail("cleaned")
        )
    for arguments in ([HUGE], ["Hi.", HUGE]):
        with pytest.raises(InputError, match="limit of 256 tokens"):
            en_de.run(*arguments)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"\"'\\#\n= ", '"""', "'''", "a." * 9, "[{" * 9])).map("".join))
def test_what_stands_in_strings_and_comments_is_not_nesting(text):
    comment = text.replace("\n", "")
    spellings = [tomli_w.dumps({"note": text}, multiline_strings=each) for each in (True, False)]
    if "'''" not in text:
        spellings.append(f"note = '''\n{text}'''")
    for toml in spellings:
        assert parse_toml([toml, f"# {comment}"]) == {"note": text}
        with pytest.raises(ValueError, match="8 levels"):
            parse_toml([toml, f"# {comment}", "a." * 8 + "b = 1"])


def test_the_fullest_lecture_opens():
    view = {"text": "a.b " * 50, "prefix": [5] * 256}
    lecture = Lecture.checked(
        {"step": [{"note": "a." * 1000, "answer": "[" * 2000, "view": view}] * 100}
    )
    assert read_lecture(lecture.to_toml().encode(), "a.toml") == lecture
