"""From a model's name or folder to a Translator."""

from pathlib import Path

from model.errors import InputError
from model.hangul import has_hangul
from model.loading.marian import read_marian
from model.translator import Translator

AUTO = "auto"
CHECKPOINTS = Path(__file__).resolve().parents[2] / "checkpoints"


def bundled_models() -> list[str]:
    return sorted(path.parent.name for path in CHECKPOINTS.glob("*/model.safetensors"))


def choose_model(name: str, text: str) -> str:
    """What `name` stands for: `auto` picks by the script of the text."""
    if name != AUTO:
        return name
    return "ko-en" if has_hangul(text) else "en-de"


def load(name: str) -> Translator:
    """Open a bundled model by its name, or any other by its folder."""
    bundled = bundled_models()
    folder = CHECKPOINTS / name if name in bundled else Path(name).expanduser()
    if not folder.is_dir():
        raise InputError(f"{name} is neither a folder nor a bundled model ({', '.join(bundled)})")
    return read_marian(folder, name)
