"""The homework as a folder to hand out: its notebook, and this Headscope as a wheel.

The wheel is packed from the installed files, so it needs no clone, no build tool and no network.
"""

import base64
import csv
import hashlib
import io
import json
import zipfile
from importlib import metadata
from pathlib import Path

from headscope.model.bundled import CHECKPOINTS
from headscope.model.errors import InputError
from headscope.model.files import staged

_PACKAGE = Path(__file__).parent
_ROOT = CHECKPOINTS.parent  # the package again; or in a clone, the folder above it
# What a clone's wheel takes from beside the package, and leaves out, as in pyproject.toml.
_NOTEBOOKS = "examples/homework.??.ipynb"
_BESIDE = f"app.py model/**/* viz/**/* checkpoints/*/* .streamlit/config.toml {_NOTEBOOKS}"
_LEFT_OUT = "__pycache__/* .* checkpoints/*/*.toml checkpoints/*/*.tsv"
_ABOUT = "Wheel-Version: 1.0\nGenerator: headscope\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def write_assignment(folder: Path, language: str) -> list[Path]:
    """Returns the files. It never writes over a notebook that somebody has changed."""
    for each in _ROOT.glob(_NOTEBOOKS):  # the wheel holds them all
        if not _is_blank(each):
            raise InputError(
                f"{each} has answers or outputs, which students would get. "
                "Keep your copy elsewhere, and put the blank one back."
            )
    notebook = folder / f"homework.{language}.ipynb"
    blank = (_ROOT / "examples" / notebook.name).read_bytes()
    if notebook.exists() and notebook.read_bytes() != blank:
        raise InputError(f"{notebook} differs from the blank homework; name another folder")
    try:
        installed = metadata.distribution("headscope")
    except metadata.PackageNotFoundError:
        raise InputError("Headscope is not installed; in its folder, run: pip install .") from None
    wheel = folder / f"headscope-{installed.version}-py3-none-any.whl"
    folder.mkdir(parents=True, exist_ok=True)
    with staged(folder) as staging:
        (staging / notebook.name).write_bytes(blank)
        _write_wheel(staging / wheel.name, installed)
    return [notebook, wheel]


def _is_blank(notebook: Path) -> bool:
    cells = json.loads(notebook.read_bytes())["cells"]
    answers = ["".join(x["source"]) for x in cells if x.get("id", "").startswith("answer-")]
    is_unanswered = all(each.rstrip().endswith("...") for each in answers)
    return is_unanswered and not any(each.get("outputs") for each in cells)


def package_files() -> dict[str, Path]:
    """By their names in a wheel."""
    found = {file.relative_to(_PACKAGE): file for file in _PACKAGE.rglob("*")}
    found |= {x.relative_to(_ROOT): x for pattern in _BESIDE.split() for x in _ROOT.glob(pattern)}
    return {
        f"headscope/{name.as_posix()}": file
        for name, file in sorted(found.items())
        if file.is_file() and not any(map(name.match, _LEFT_OUT.split()))
    }


def _write_wheel(path: Path, installed: metadata.Distribution) -> None:
    about = f"headscope-{installed.version}.dist-info"
    contents = {name: file.read_bytes() for name, file in package_files().items()}
    licences = [f"licenses/{name}" for name in installed.metadata.get_all("License-File", [])]
    for name in ("METADATA", "entry_points.txt", *licences):
        contents[f"{about}/{name}"] = (installed.read_text(name) or "").encode()
    contents[f"{about}/WHEEL"] = _ABOUT.encode()

    record = io.StringIO()
    rows = [(name, _hash_of(data), len(data)) for name, data in contents.items()]
    csv.writer(record).writerows([*rows, (f"{about}/RECORD", "", "")])
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as wheel:
        for name, data in contents.items():
            wheel.writestr(name, data)
        wheel.writestr(f"{about}/RECORD", record.getvalue())


def _hash_of(data: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest())
    return f"sha256={digest.decode().rstrip('=')}"
