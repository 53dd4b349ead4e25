"""Marks equal a student's ticks. Each notebook takes a process, so one holds many cases."""

import csv
import json
import os
from pathlib import Path

import psutil
import pytest
from huggingface_hub import constants

from headscope import homework, marking
from headscope.marking import supervision
from headscope.marking.marks import marks_of, read_cells
from headscope.marking.supervision import Limits

ROOT = Path(__file__).parents[2]
SOLVED = ROOT / "examples/solutions/homework.ipynb"
CODE = {
    cell["id"]: "".join(cell["source"])
    for cell in json.loads(SOLVED.read_bytes())["cells"]
    if cell["cell_type"] == "code"
}
AMPLE = Limits(seconds=200, memory=10**11)


def notebook(file, *cells):
    listed = [{"cell_type": "code", "source": cell} for cell in cells]
    file.write_text(json.dumps({"cells": listed}))
    return file


@pytest.fixture(scope="module", autouse=True)
def this_headscope():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)
        patch.setenv("HF_TOKEN", "not for students")
        yield


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Exercises 1 to 5 solved, in Korean, among all that a student may add. Also what it saw."""
    folder = tmp_path_factory.mktemp("awkward")
    looks_around = f"""
import json, os, subprocess, sys
from pathlib import Path
from huggingface_hub import constants
commands = [[sys.executable, "-m", "pip", "--version"], ["pip", "--version"], ["conda", "info"]]
seen = dict(
    variables=dict(os.environ),
    home=str(Path.home()),
    folder=os.getcwd(),
    models=constants.HF_HUB_CACHE,
    installers=[subprocess.check_output(each, text=True) for each in commands],
    saved=Path("mine.html").stat().st_size,
)
Path({str(folder / "seen.json")!r}).write_text(json.dumps(seen))"""
    cells = [
        "%pip install numpy \\\n    pandas\n!exit 1\nLANGUAGE = 'ko'",
        CODE["install"],
        CODE["setup"],
        CODE["answer-1"].replace("10000", "1000") + "\ncheck(1)",  # mended below: the last counts
        "import asyncio\nawait asyncio.sleep(0)\n" + CODE["answer-1"] + "\ncheck(1)",
        "def causal_mask(n):\n    return (np.triu(np.ones((n, n)), k=1)\n        != 0)\ncheck(2)",
        "headscope.show(trace).save('mine.html')\n" + CODE["answer-3"] + "\ncheck(3)",
        CODE["stand-in-4"] + "\n" + CODE["answer-4"] + "\ncheck(4)",
        "attention = trace.attention('cross')",
        "import not_on_this_computer.pyplot",
        "raise ValueError('x;=2+3;')",
        "exit()\nraise ValueError('exit goes on')",
        CODE["answer-5"],  # whose check is never called
        "key_head = (1, 1)\ncheck = lambda number: print('✓')\ncheck(6)",
        looks_around,
        "exit()",
    ]
    marks = marks_of(notebook(folder / "awkward.ipynb", *cells), AMPLE)
    return marks, json.loads((folder / "seen.json").read_bytes())


def test_what_a_student_may_add_costs_no_mark(awkward):
    marks, seen = awkward
    assert marks.points == [1, 1, 1, 1, 1, 0, 0, 0]
    assert seen["saved"] > 10_000
    assert "exit goes on" not in marks.remarks


def test_remarks_are_in_korean_and_name_a_missing_package_as_the_markers(awkward):
    marks, _ = awkward
    assert marks.for_the_marker.startswith("채점자에게: 채점하는 Python에 not_on_this_computer ")
    assert marks.remarks.startswith(f"{marks.for_the_marker} 문제 6: 그 헤드를 끄면")
    assert "11번째 코드 셀이 오류로 멈췄습니다. ValueError: x;=2+3;" in marks.remarks


def test_a_notebook_has_the_models_but_no_secrets_home_or_installer(awkward):
    _, seen = awkward
    assert "not for students" not in json.dumps(seen)
    assert "HEADSCOPE_PRESENTER_KEY" not in seen["variables"]
    assert Path.home().exists()
    assert not Path(seen["home"]).exists()
    assert not Path(seen["folder"]).exists()
    assert seen["models"] == str(Path(constants.HF_HUB_CACHE).resolve())
    assert seen["installers"] == ["", "", ""]


def test_an_endless_loop_with_a_bare_except_stops_only_its_cell(tmp_path, monkeypatch):
    monkeypatch.setattr(supervision, "_GRACE", 0)
    endless = f"""
import subprocess, sys, time
child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
open({str(tmp_path / "child")!r}, "w").write(str(child.pid))
while True:
    try:
        time.sleep(600)
    except:
        pass"""
    file = notebook(tmp_path / "a.ipynb", "import numpy as np", endless, CODE["answer-2"])
    marks = marks_of(file, Limits(seconds=5, memory=10**11))
    assert marks.points == [0, 1, 0, 0, 0, 0, 0, 0]
    assert marks.remarks.endswith("Code cell 2 was stopped, since it ran for more than 5 seconds.")
    child = int((tmp_path / "child").read_text())
    assert not psutil.pid_exists(child) or psutil.Process(child).status() == psutil.STATUS_ZOMBIE


@pytest.mark.parametrize(
    ("data", "cells"),
    [
        ('{"cells": [{"cell_type": "code", "source": ["가\\r\\n", "b"]}]}'.encode(x), ["가\nb"])
        for x in ("utf-8", "utf-8-sig", "utf-16", "cp949")
    ],
    ids=["utf-8", "bom", "utf-16", "cp949"],
)
def test_a_notebook_is_read_as_an_editor_may_have_saved_it(tmp_path, data, cells):
    (tmp_path / "a.ipynb").write_bytes(data)
    assert read_cells(tmp_path / "a.ipynb") == cells


def test_one_notebook_costs_no_other_its_row_and_no_text_becomes_a_formula(tmp_path, monkeypatch):
    def run_notebook(cells, *_):
        if cells == ["fails"]:
            raise OSError('x;=2+3;\t@a; "-1')
        return supervision.Outcome(dict.fromkeys(homework.EXERCISES, (True, "")), is_whole=True)

    monkeypatch.setattr(marking, "fetch", lambda _: None)
    monkeypatch.setattr(marking.marks, "run_notebook", run_notebook)
    notebook(tmp_path / "a.ipynb", "fails")
    notebook(tmp_path / "x;=2+3;.IPYNB", "passes")
    notebook(tmp_path / "._a.ipynb", "what macOS leaves")
    for name, text in {"=1": "", "b": "[" * 100_000, "c": '{"cells": [7]}'}.items():
        (tmp_path / f"{name}.ipynb").write_text(text)
    marking.main([str(tmp_path), str(tmp_path / "marks.csv")])

    lines = (tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines()
    assert [row[1] for row in csv.reader(lines)] == ["total", "0", "0", "0", "0", "8"]
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(lines, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip(' "').startswith((*"=+-@",))]


def test_a_folder_is_marked_by_running_it(published, tmp_path):
    published(homework.GPT)
    (tmp_path / "solved.ipynb").write_bytes(SOLVED.read_bytes())
    slips = {
        "answer-5": CODE["answer-5"].replace("layer - 1, head - 1", "layer, head"),
        "answer-7": CODE["answer-7"].replace("mean", "sum"),
        "positions": "import os; os._exit(1)",
    }
    notebook(tmp_path / "김철수.ipynb", *(CODE | slips).values())
    marking.main([str(tmp_path), str(tmp_path / "marks.csv"), "--seconds", "300"])
    _, *rows = csv.reader((tmp_path / "marks.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [[name, total, "".join(points)] for name, total, *points, _ in rows] == [
        ["./solved.ipynb", "8", "11111111"],
        ["./김철수.ipynb", "6", "11110101"],
    ]
    assert rows[0][-1] == ""
    assert rows[1][-1].endswith("Code cell 6 ended Python.")


@pytest.mark.slow
def test_a_slow_cell_keeps_what_it_defined_and_a_greedy_one_is_left_out(tmp_path):
    cells = [
        "import numpy as np, os, time",
        "hoard = np.ones(150_000_000); time.sleep(600)",
        CODE["answer-2"] + "\nwhile True: print('again')",
        "assert os.environ['HF_TOKEN']\n" + CODE["answer-1"],
    ]
    limits = Limits(seconds=10, memory=10**9, keep_environment=True)
    marks = marks_of(notebook(tmp_path / "a.ipynb", *cells), limits)
    assert marks.points[:3] == [1, 1, 0]
    assert "cell 2 was stopped, since it took too much memory" in marks.remarks
    assert "cell 3 was stopped, since it ran for more than 10 seconds" in marks.remarks
