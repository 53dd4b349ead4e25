"""From one student's file to its points and remarks."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from headscope.homework import EXERCISES
from headscope.marking.supervision import Limits, Outcome, run_notebook
from headscope.model.errors import one_line
from headscope.model.files import decode_lines
from headscope.viz.text import read_table

_LANGUAGE = re.compile(r"""^LANGUAGE\s*=\s*["'](en|ko)["']""", re.MULTILINE)
_MISSING = re.compile(r"ModuleNotFoundError: No module named '([\w-]+)")
_MOST_STOPS = 3  # in the remarks; later ones mostly follow from these


class Marks(NamedTuple):
    points: list[int]
    remarks: str
    for_the_marker: str = ""  # the part of them that is no fault of the student's


def marks_of(file: Path, limits: Limits) -> Marks:
    nothing = [0] * len(EXERCISES)
    try:
        cells = read_cells(file)
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        unreadable = read_table("homework.en.toml")["unreadable"]
        return Marks(nothing, unreadable.format(error=one_line(error)))
    language = ["en", *_LANGUAGE.findall("\n".join(cells))][-1]
    texts = read_table(f"homework.{language}.toml")
    try:
        return _marked(run_notebook(cells, language, limits), texts)
    except Exception as error:  # whatever this notebook did, the others get their marks
        remark = texts["not_marked"].format(error=one_line(error))
        return Marks(nothing, remark, remark)


def read_cells(file: Path) -> list[str]:
    """The code of each code cell."""
    if not (text := "\n".join(decode_lines(file.read_bytes(), "it")).strip()):
        raise ValueError("it is empty")
    notebook = json.loads(text)
    code = ["".join(cell["source"]) for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return [each.replace("\r\n", "\n") for each in code]


def _marked(outcome: Outcome, texts: dict[str, str]) -> Marks:
    points, wrong = [], []
    for number in EXERCISES:
        passed, message = outcome.verdicts.get(number, (False, ""))
        points.append(int(passed))
        if not passed:
            unfinished = f"{texts['exercise'].format(number=number)} {texts['unfinished']}"
            wrong.append(message or unfinished)
    if not wrong:
        return Marks(points, "")
    stops = [texts[stop["cause"]].format(**stop) for _, stop in sorted(outcome.stops.items())]
    packages = ", ".join(sorted({*_MISSING.findall(" ".join(stops + wrong))}))
    missing = texts["missing"].format(packages=packages) if packages else ""
    remarks = [missing, *wrong, *stops[:_MOST_STOPS], "" if outcome.is_whole else texts["given_up"]]
    return Marks(points, " ".join(filter(None, remarks)), missing)
