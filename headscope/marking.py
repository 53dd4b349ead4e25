"""Marks the homework by running each notebook: python -m headscope.marking FOLDER MARKS.csv"""

import argparse
import csv
import io
import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import DeadKernelError

from headscope.homework import EXERCISES, GPT
from headscope.model.errors import InputError, one_line
from headscope.model.files import check_not_an_input, write_whole
from headscope.model.loading import fetch

# Several run side by side, and nobody looks at their pictures.
_BEFORE = """import torch as _torch, headscope as _headscope
_torch.set_num_threads(1)
_headscope.show = _headscope.Trace._repr_html_ = lambda *_, **__: None"""
# Saved outputs and a notebook's own calls of `check` count for nothing.
_MARK = """import json as _json, headscope.homework as _homework
_verdict = _homework.checker(globals())({})
get_ipython().display_pub.publish({{"text/plain": _json.dumps(vars(_verdict))}})"""
_INSTALLS = re.compile(r"^(\s*)(?:!|%pip|%conda).*", re.MULTILINE)

Mark = tuple[bool, str]


def marks_of(file: Path, seconds: int) -> list[Mark]:
    """In a kernel and a folder of its own. A cell that fails or runs long stops only itself."""
    try:
        cells = json.loads(file.read_bytes())["cells"]
        code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        return [(False, f"This is not a readable notebook ({one_line(error)}).")] * len(EXERCISES)
    sources = [_BEFORE, *(_INSTALLS.sub(r"\1pass", x) for x in code), *map(_MARK.format, EXERCISES)]
    new: Any = nbformat.v4
    notebook = new.new_notebook(cells=[*map(new.new_code_cell, sources)])
    patient: dict[str, Any] = {
        "timeout": seconds,
        "interrupt_on_timeout": True,
        "allow_errors": True,
    }
    with tempfile.TemporaryDirectory() as folder:
        try:
            NotebookClient(notebook, kernel_name="python3", **patient).execute(cwd=folder)
        except DeadKernelError:
            return [(False, "Running this notebook ended its kernel.")] * len(EXERCISES)
    return [*map(_mark_in, notebook.cells[-len(EXERCISES) :])]


def _mark_in(cell: Any) -> Mark:
    last = cell.outputs[-1] if cell.outputs else {}
    if last.get("output_type") != "display_data":
        return False, f"The check did not finish ({last.get('ename', 'no result')})."
    verdict = json.loads(last["data"]["text/plain"])
    return verdict["passed"], verdict["message"]


def mark_folder(folder: Path, table: Path, jobs: int, seconds: int) -> None:
    found = sorted(folder.rglob("*.ipynb"))
    files = [x for x in found if not {".ipynb_checkpoints", "__MACOSX"} & {*x.parts}]
    if not files:
        raise InputError(f"{folder} holds no .ipynb file")
    if table.is_dir() or not table.parent.is_dir():
        raise InputError(f"{table} cannot be written; name a file in a folder that exists")
    check_not_an_input(table, files)
    fetch(GPT)  # once, and not against a student's time
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["file", "total", *EXERCISES, "remarks"])
    with ThreadPoolExecutor(jobs) as pool:
        marked = pool.map(partial(marks_of, seconds=seconds), files)
        for file, marks in zip(files, marked, strict=True):
            points = [int(passed) for passed, _ in marks]
            remarks = " ".join(dict.fromkeys(message for passed, message in marks if not passed))
            name = f"./{file.relative_to(folder).as_posix()}"  # so it is never read as a formula
            writer.writerow([name, sum(points), *points, remarks])
            write_whole(table, text.getvalue().encode("utf-8-sig", errors="replace"))
            print(f"{name}: {sum(points)} of {len(points)}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m headscope.marking",
        description="Runs every notebook in a folder, with your rights, and writes its marks.",
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("marks", type=Path, help="the CSV file to write")
    parser.add_argument("--jobs", type=int, default=2, help="notebooks at once (default: 2)")
    parser.add_argument("--seconds", type=int, default=60, help="for each cell (default: 60)")
    options = parser.parse_args(arguments)
    if min(options.jobs, options.seconds) < 1:
        parser.error("--jobs and --seconds must be 1 or more")
    try:
        mark_folder(options.folder, options.marks, options.jobs, options.seconds)
    except InputError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
