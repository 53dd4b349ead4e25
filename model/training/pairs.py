"""Reading sentence pairs from a TSV file."""

import re
from pathlib import Path

from model.errors import InputError
from model.text import clean_text, decode_lines

Pair = tuple[str, str]

_COLUMN_NAME = re.compile(
    r"source|target|src|tgt|input|output|text|sentence|translation|korean|english|german"
    r"|ko|en|de|kor|eng|deu|한국어|영어|독일어|원문|번역문?",
    re.IGNORECASE,
)
_TARGET_NAME = re.compile("target|tgt|output|translation|번역문?", re.IGNORECASE)
_CELL = re.compile(r'(?:^|\t)("(?:[^"]|"")*"(?=\t|$)|[^\t]*)')
_SPREADSHEET_QUOTING = re.compile(r'"((?:[^"]|"")*)"')


def read_pairs(path: Path) -> list[Pair]:
    """Rows of `source<TAB>target`. A header, empty rows and further columns are passed over."""
    pairs: list[Pair] = []
    for number, line in enumerate(decode_lines(path.read_bytes(), str(path)), start=1):
        source, target, *_ = [*map(_cell, _CELL.findall(line)[:2]), ""]
        if source and target:
            pairs.append((source, target))
        elif clean_text(line):
            raise InputError(f"{path}, line {number}: expected a source, a tab and a target")
    if pairs and all(_COLUMN_NAME.fullmatch(cell) for cell in pairs[0]):
        header = pairs.pop(0)
        if _TARGET_NAME.fullmatch(header[0]):
            raise InputError(f"{path} has its target column first; put the source there")
    if not pairs:
        raise InputError(f"{path} holds no sentence pairs")
    return pairs


def _cell(text: str) -> str:
    # Not the csv module: corpora hold bare quotation marks, and it would join their rows.
    quoted = _SPREADSHEET_QUOTING.fullmatch(text)
    return clean_text(quoted[1].replace('""', '"') if quoted else text)
