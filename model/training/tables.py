"""A user's file as rows of cells: TSV, CSV, XLSX, JSON, or one file for each language."""

import csv
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from statistics import mode
from zipfile import ZipFile

from headscope.model.errors import InputError, one_line
from headscope.model.files import check_lengths, decode_lines, read_lines

SUFFIXES = (".tsv", ".csv", ".xlsx", ".jsonl", ".ndjson", ".txt")
MOST_UNPACKED_BYTES = 500_000_000
MOST_COLUMNS = 100
_MOST_SHEET_ROWS = 2**20  # Excel's own limit
_SPREADSHEET_QUOTING = re.compile(r'"((?:[^"]|"")*)"')

Rows = dict[int, list[str]]  # by line number


@dataclass(frozen=True)
class Table:
    name: str
    rows: Rows
    names: list[str] | None = None  # of the columns, where the format keeps them apart from rows
    delimiter: str = ""  # between cells, where the format has one
    row_name: str = "line"  # what a message calls a row

    def where(self, number: int) -> str:
        return f"{self.name}, {self.row_name} {number}"


def read_table(path: Path, aligned: Path | None = None) -> Table:
    """`aligned` holds the translation of each line of `path`."""
    if aligned:
        return _aligned(path, aligned)
    if path.suffix.lower() == ".xlsx":
        return _workbook(path)
    if path.suffix.lower() not in (".jsonl", ".ndjson", ".json"):
        return _delimited(_lines(path), str(path))
    if holds_json_array(path):
        return _json_array(path)
    return _json_lines(_lines(path), str(path))


def holds_json_array(path: Path) -> bool:
    """Of objects, or of lists such as [source, target]."""
    with path.open("rb") as file:
        start = file.read(4096).decode("ascii", errors="ignore")  # drops a byte order mark
    return bool(re.match(r"\s*\[\s*[\[{]", start.replace("\0", "")))


def _lines(path: Path) -> list[str]:
    with path.open("rb") as file:
        return read_lines(file, str(path))


def _aligned(*paths: Path) -> Table:
    name = " and ".join(map(str, paths))
    first, second = ("\n".join(_lines(path)).rstrip().split("\n") for path in paths)
    if len(first) != len(second):
        raise InputError(f"{name} are not aligned: they have {len(first)} and {len(second)} lines")
    rows = dict(enumerate(map(list, zip(first, second, strict=True)), start=1))
    return Table(name, rows, [path.suffix[1:] for path in paths])


def _delimited(lines: list[str], name: str) -> Table:
    delimiter = _delimiter_of(lines)
    has_quoting = delimiter != "\t" or _needs_quoting(lines)
    reader = csv.reader(
        (f"{line}\n" for line in lines),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if has_quoting else csv.QUOTE_NONE,
        skipinitialspace=has_quoting,
        strict=True,
    )
    rows, number = {}, 1
    try:
        for row in reader:
            rows[number] = row if has_quoting else list(map(_unquoted, row))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {number}: a quotation mark is out of place") from error
    return Table(name, rows, delimiter=delimiter)


def _delimiter_of(lines: list[str]) -> str:
    """Sentences are full of commas, so tabs win wherever half of the lines have one."""
    sample = list(islice(filter(str.strip, lines), 200))
    if 2 * sum("\t" in line for line in sample) >= len(sample):
        return "\t"

    def rows_that_agree(delimiter: str) -> int:
        widths = [len(row) for line in sample for row in csv.reader([line], delimiter=delimiter)]
        return widths.count(mode([width for width in widths if width > 1] or [0]))

    return max("\t;,|", key=rows_that_agree)


def _needs_quoting(lines: list[str]) -> bool:
    """Whether a TSV's cells hold tabs or line breaks. Corpora hold bare quotation marks instead."""

    def uneven_rows(rows: Iterator[list[str]]) -> int:
        widths = Counter(len(row) for row in rows if row)
        return widths.total() - max((widths[width] for width in widths if width > 1), default=0)

    try:
        with_quoting = uneven_rows(csv.reader(lines, delimiter="\t", strict=True))
    except csv.Error:
        return False
    return with_quoting < uneven_rows(line.split("\t") for line in lines if line)


def _unquoted(cell: str) -> str:
    quoted = _SPREADSHEET_QUOTING.fullmatch(cell)
    return quoted[1].replace('""', '"') if quoted else cell


def _json_array(path: Path) -> Table:
    """It may be all on one line, so the limit on a line's length holds for each item."""
    text = "\n".join(decode_lines(path.read_bytes(), str(path)))
    try:
        items = dict(enumerate(json.loads(text, parse_int=str, parse_float=str), start=1))
        if all(isinstance(item, list) for item in items.values()):
            rows = {
                number: [cell if isinstance(cell, str) else "" for cell in item[:MOST_COLUMNS]]
                for number, item in items.items()
            }
            names = None
        else:
            rows, names = _rows_of({number: dict(_fields(item)) for number, item in items.items()})
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not one valid JSON array: {one_line(error)}") from error
    check_lengths(((number, "".join(row)) for number, row in rows.items()), str(path), "item")
    return Table(str(path), rows, names, row_name="item")


def _json_lines(lines: list[str], name: str) -> Table:
    records = {}
    for number, line in enumerate(lines, start=1):
        try:
            if line.strip():
                records[number] = dict(_fields(json.loads(line, parse_int=str, parse_float=str)))
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{name}, line {number}: expected one JSON array, or one object to a line"
            ) from error
    return Table(name, *_rows_of(records))


def _rows_of(records: dict[int, dict[str, str]]) -> tuple[Rows, list[str]]:
    """With the names of their columns."""
    names = list({key: 0 for record in records.values() for key in record})[:MOST_COLUMNS]
    rows = {number: [record.get(key, "") for key in names] for number, record in records.items()}
    return rows, names


def _fields(value: object, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        # Hugging Face's data sets keep both sentences under "translation".
        outer = "" if name in ("", "translation") else f"{name}_"
        for key, inner in value.items():
            yield from _fields(inner, outer + key)
    elif isinstance(value, str):
        yield name, value


def _workbook(path: Path) -> Table:
    """The sheet with the most rows."""
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):  # about styles
        try:
            if sum(part.file_size for part in ZipFile(file).infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to over {MOST_UNPACKED_BYTES // 1_000_000} MB")
            tables = []
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # some programs store wrong ones
                rows = {
                    number: ["" if cell is None else str(cell) for cell in row[:MOST_COLUMNS]]
                    for number, row in enumerate(islice(sheet.values, _MOST_SHEET_ROWS), start=1)
                    if any(row)
                }
                tables.append(Table(f"{path}, sheet {sheet.title}", rows))
            table = max(tables, key=lambda each: sum(len(row) > 1 for row in each.rows.values()))
        except Exception as error:  # those of zip, XML and openpyxl share no base class
            raise InputError(f"{path} cannot be read as a workbook: {one_line(error)}") from error
    check_lengths(((number, "".join(row)) for number, row in table.rows.items()), table.name)
    return table
