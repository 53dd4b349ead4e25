"""Marks the homework by running each notebook: python -m headscope.marking FOLDER MARKS.csv"""

import argparse
import csv
import io
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import psutil

from headscope.homework import EXERCISES, GPT
from headscope.marking.marks import marks_of
from headscope.marking.supervision import Limits
from headscope.model.errors import InputError
from headscope.model.files import check_not_an_input, write_whole
from headscope.model.loading import fetch

_LEAST_MEMORY = 3_000_000_000  # for a notebook; the solutions take about half
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_BEFORE_A_FORMULA = re.compile(r';(?=[\s"]*[-=+@－＝＋＠])')


def mark_folder(
    folder: Path, table: Path, jobs: int, seconds: int, keep_environment: bool = False
) -> None:
    files = _notebooks_in(folder)
    if not files:
        raise InputError(f"{folder} holds no .ipynb file")
    if table.is_dir() or not table.parent.is_dir():
        raise InputError(f"{table} cannot be written; name a file in a folder that exists")
    check_not_an_input(table, files)
    fetch(GPT)  # once, and not against a student's time
    memory = max(psutil.virtual_memory().available // jobs, _LEAST_MEMORY)
    limits = Limits(seconds, memory, keep_environment)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["file", "total", *EXERCISES, "remarks"])
    with ThreadPoolExecutor(jobs) as pool:
        try:
            marked = pool.map(partial(marks_of, limits=limits), files)
            for file, (points, remarks, for_the_marker) in zip(files, marked, strict=True):
                name = as_text(f"./{file.relative_to(folder).as_posix()}")
                writer.writerow([name, sum(points), *points, as_text(remarks)])
                write_whole(table, text.getvalue().encode("utf-8-sig", errors="replace"))
                line = f"{name}: {sum(points)} of {len(points)} {as_text(for_the_marker)}"
                print(line.strip(), file=sys.stderr)
        finally:
            limits.cancelled.set()  # after Ctrl+C, nothing runs on


def _notebooks_in(folder: Path) -> list[Path]:
    """Less the copies that Jupyter and macOS keep."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if file.suffix.lower() == ".ipynb" and not file.is_dir() and not file.name.startswith("._")
        if not {".ipynb_checkpoints", "__MACOSX"} & {*file.relative_to(folder).parts}
    ]


def as_text(words: str) -> str:
    """Each cell begins with our own words. But a spreadsheet may also split at ; or a tab."""
    return _BEFORE_A_FORMULA.sub(";'", _CONTROLS.sub(" ", words))


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(
        prog="python -m headscope.marking",
        description="Runs every notebook in a folder, and writes its marks. This is no sandbox: "
        "the notebooks run with your rights.",
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("marks", type=Path, help="the CSV file to write")
    parser.add_argument("--jobs", type=int, default=2, help="notebooks at once (default: 2)")
    parser.add_argument("--seconds", type=int, default=60, help="for each cell (default: 60)")
    about = "give the notebooks your home folder and environment variables, tokens included"
    parser.add_argument("--keep-environment", action="store_true", help=about)
    options = parser.parse_args(arguments)
    if min(options.jobs, options.seconds) < 1:
        parser.error("--jobs and --seconds must be 1 or more")
    try:
        mark_folder(
            options.folder, options.marks, options.jobs, options.seconds, options.keep_environment
        )
    except InputError as error:
        parser.error(str(error))
