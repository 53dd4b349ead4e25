"""Reading sentence pairs from a user's file."""

from pathlib import Path
from statistics import multimode

from headscope.model.errors import InputError
from headscope.model.tokens.text import clean_target, clean_text
from headscope.model.training.columns import Column, Languages, Layout, layout_of
from headscope.model.training.languages import first_swapped, script_of
from headscope.model.training.tables import Table, read_table

Pair = tuple[str, str]
_FLAG = "--columns SOURCE,TARGET"


def read_pairs(path: Path, languages: Languages = ("", ""), columns: str = "") -> list[Pair]:
    return pairs_of(read_table(path), languages, columns)


def pairs_of(table: Table, languages: Languages, columns: str, option: str = _FLAG) -> list[Pair]:
    """`columns` is SOURCE,TARGET if the user chose them, and `option` says how to choose."""
    layout, chosen = _layout(table, languages, columns, option)
    _check_widths(table, layout)
    found = chosen or layout.choose(languages)
    if not found:
        wanted = " and ".join(languages) if all(languages) else "the source and the target"
        raise InputError(
            f"{table.name}: cannot tell that two of its columns are {wanted} "
            f"({_listed(layout)}); name them with {option}"
        )
    a, b = (column.index for column in found)
    header = table.rows.get(layout.first_line - 1) if layout.header else None
    pairs: dict[int, Pair] = {}
    for number, row in table.rows.items():
        if number < layout.first_line or (row == header and table.names is None):
            continue  # files that were joined repeat their header
        source, target = clean_text("".join(row[a : a + 1])), clean_target("".join(row[b : b + 1]))
        if source and target:
            pairs[number] = source, target
        elif source or target or (len(row) <= max(a, b) and any(map(clean_text, row))):
            empty = found[bool(source)]
            raise InputError(
                f"{table.where(number)}: column {empty.name or empty.index + 1} is empty; "
                "complete the row or delete it"
            )
    if not pairs:
        raise InputError(f"{table.name} holds no sentence pairs")
    if swapped := first_swapped(pairs, languages):
        raise InputError(
            f"{table.where(swapped)}: the source and the target have changed places; "
            "put every row in one order, or give each order a file of its own"
        )
    return list(pairs.values())


def _check_widths(table: Table, layout: Layout) -> None:
    """A delimiter inside a sentence moves the rest of its row into the wrong columns."""
    body = {n: row for n, row in table.rows.items() if n >= layout.first_line and len(row) > 1}
    if not (table.delimiter and body):
        return
    width = max(len(layout.header), min(multimode(map(len, body.values()))))
    wider = {number: row for number, row in body.items() if len(row) > width}
    if not wider:
        return
    usually_filled = min(multimode(map(_filled_width, body.values())))
    for number, row in wider.items():
        if _filled_width(row) > usually_filled:
            cure = f"put a sentence that holds {table.delimiter!r} in quotation marks"
            if table.delimiter == "\t":
                cure = "remove the extra tab, or name every column in a header"
            raise InputError(f"{table.where(number)}: more than {width} cells; {cure}")


def _filled_width(row: list[str]) -> int:
    """Up to the last cell that is not empty."""
    return max((number for number, cell in enumerate(row, start=1) if cell.strip()), default=0)


def first_pair(table: Table, pairs: list[Pair]) -> str:
    source, target = (text if len(text) <= 60 else f"{text[:60]}…" for text in pairs[0])
    others = sum(any(map(str.strip, row)) for row in table.rows.values()) - len(pairs)
    passed = f" ({others:,} more passed over as titles or headers)" if others else ""
    return f"{table.name}: {len(pairs):,} rows{passed}, starting with {source} → {target}"


def bundled_model_for(table: Table, columns: str) -> str:
    layout, chosen = _layout(table, ("", ""), columns, _FLAG)
    likely = chosen[:1] if chosen else layout.candidates[:2]
    return "ko-en" if any(script_of(each.cells) == "HANGUL" for each in likely) else "en-de"


def _layout(
    table: Table, languages: Languages, columns: str, option: str
) -> tuple[Layout, tuple[Column, ...]]:
    names = [clean_text(name) for name in columns.split(",")] if columns else []
    words = {name.lower() for name in (*languages, *names) if name and not name.isdecimal()}
    layout = layout_of(table, words)
    if not layout.columns:
        raise InputError(f"{table.name} holds no sentence pairs")
    if len(layout.columns) == 1:
        raise InputError(
            f"{table.name}, line {layout.first_line}: expected a source and a target, "
            "with a tab, a comma or a semicolon between them"
        )
    chosen = tuple(filter(None, map(layout.named, names)))
    if names and not len(names) == len(set(chosen)) == 2:
        raise InputError(f"{table.name}: {option} must name two of its columns ({_listed(layout)})")
    return layout, chosen


def _listed(layout: Layout) -> str:
    shown = (f'{each.index + 1}: "{(each.name or each.cells[0])[:24]}"' for each in layout.columns)
    return ", ".join(shown)
