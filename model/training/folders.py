"""Which files of a data folder are learned from, and which are held out."""

from dataclasses import dataclass
from pathlib import Path

from headscope.model.errors import InputError
from headscope.model.training.recipe import Recipe
from headscope.model.training.tables import SUFFIXES, holds_json_array

Files = tuple[Path, ...]  # one table, or a file for each language
_HELD_OUT = ("dev", "test", "held-out")
_HOW_TO_ADD = "to train on it, give it a name of its own and list that in data.weights"


@dataclass(frozen=True)
class Found:
    training: list[Files]
    held_out: list[Files]
    notes: list[str]


def recipe_folders(recipe: Recipe, own: Path) -> list[Path]:
    """Where written pairs, held-out pairs and a grammar are looked for."""
    if not recipe.data.borrow_from:
        return [own]
    borrowed = own / recipe.data.borrow_from
    if not borrowed.is_dir():
        raise InputError(f"data.borrow_from names {borrowed}, which is not a folder")
    return [own, borrowed]


def find_files(recipe: Recipe, recipe_folder: Path, data_folder: Path) -> Found:
    settings = recipe.data
    top = _tables(data_folder, recipe)
    folders = recipe_folders(recipe, recipe_folder)
    beside = [each for folder in folders for each in _tables(folder, recipe)]
    own = [each for each in beside if _name(each) == "held-out"]
    held_out = [each for each in top if _name(each) in ("dev", "test")] + own
    held_out.sort(key=lambda each: each[0].suffix != ".tsv")  # the first dev file is scored

    data = sorted(top + _tables(data_folder / "train", recipe))
    data = [each for each in data if _name(each) not in _HELD_OUT]
    if not data:
        raise InputError(
            f"{data_folder} is not a folder with training files in it, such as train.tsv, "
            f"train.csv, or train.{recipe.source_language} and train.{recipe.target_language}"
        )
    written = [each for folder in folders for each in _tables(folder / "written", recipe)]
    training, notes = [], []
    for group in (data, written):
        tsv_names = {file.stem for file, *_ in group if file.suffix == ".tsv"}
        for each in group:
            # Beside TSV files often lie the downloads that they were made from.
            file, asked_for = each[0], each[0].stem in settings.weights.keys() - tsv_names
            if file.suffix == ".tsv" or not tsv_names or asked_for:
                training.append(each)
            else:
                notes.append(f"{file}: passed over, as TSV files lie beside it; {_HOW_TO_ADD}")

    wanted = {name for name, weight in settings.weights.items() if weight}
    absent = {*wanted, *settings.unpunctuated} - {file.stem for file, *_ in training}
    absent |= settings.columns.keys() - {file.stem for file, *_ in training + held_out}
    if absent:
        raise InputError(
            f"the recipe names {min(absent)}.tsv or the like, which {data_folder} lacks"
        )
    return Found(training, held_out, notes)


def _tables(folder: Path, recipe: Recipe) -> list[Files]:
    found: list[Files] = []
    for file in sorted(folder.glob("*.*")):
        if file.suffix != ".tsv" and file.name.startswith((".", "~$")):  # hidden, or Excel's lock
            continue
        if file.suffix == f".{recipe.source_language}":
            aligned = file.with_suffix(f".{recipe.target_language}")
            found += [(file, aligned)] if aligned != file and aligned.is_file() else []
        elif file.is_file() and _is_table(file):
            found.append((file,))
    return found


def _is_table(file: Path) -> bool:
    if file.suffix.lower() == ".json":  # more often it holds settings
        return holds_json_array(file)
    return file.suffix.lower() in SUFFIXES and not _is_prose(file)


def _is_prose(file: Path) -> bool:
    """Such as README.txt."""
    with file.open("rb") as opened:
        return file.suffix.lower() == ".txt" and b"\t" not in opened.read(4096)


def _name(files: Files) -> str:
    return files[0].stem.lower()
