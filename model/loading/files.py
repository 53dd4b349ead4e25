"""What a family of checkpoints is, and reading the files that all of them share."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor

from headscope.model.config import Activation, Config
from headscope.model.errors import InputError
from headscope.model.text_model import TextModel
from headscope.model.tokens.tokenizer import Role

Settings = dict[str, Any]
GENERATION = "generation_config.json"  # which a model of any family may have

_ACTIVATIONS: dict[str, Activation] = {
    "relu": "relu",
    "swish": "swish",
    "silu": "swish",
    "gelu": "gelu",
    "gelu_python": "gelu",
    "gelu_new": "gelu_tanh",
    "gelu_fast": "gelu_tanh",
    "gelu_accurate": "gelu_tanh",
    "gelu_python_tanh": "gelu_tanh",
    "gelu_pytorch_tanh": "gelu_tanh",
}


@dataclass(frozen=True)
class Family:
    model_types: tuple[str, ...]  # as config.json names them
    config: Callable[[Settings, str], Config]  # from config.json, and the model's name
    read: Callable[[Path, Settings, str], TextModel]
    needed_files: tuple[str, ...]  # besides config.json and the weights
    optional_files: tuple[str, ...] = ()
    defaults: Settings = field(default_factory=dict)  # transformers', for keys that are absent
    aliases: dict[str, str] = field(default_factory=dict)  # other spellings of keys
    vocabularies: tuple[tuple[str, ...], ...] = ((),)  # one of these sets is needed too

    def needed(self, has: Callable[[str], bool]) -> tuple[str, ...]:
        """With the first vocabulary that is whole, or else the first of which a part is there."""
        found = (each for test in (all, any) for each in self.vocabularies if test(map(has, each)))
        return *self.needed_files, *next(found, self.vocabularies[0])


class DamagedFileError(ValueError):
    """A file that is not of its format at all, unlike one that only Headscope cannot use."""

    def __init__(self, path: Path, fault: str = "is damaged") -> None:
        super().__init__(f"{path.name} {fault}")
        self.path = path


def read_json(path: Path) -> Settings:
    """A key that is null counts as absent."""
    try:
        stated = json.loads(path.read_bytes()).items()
    except (ValueError, AttributeError, RecursionError) as error:
        raise DamagedFileError(path) from error
    return {key: value for key, value in stated if value is not None}


def read_pieces(path: Path) -> SentencePieceProcessor:
    pieces = SentencePieceProcessor()
    try:
        pieces.load_from_serialized_proto(path.read_bytes())
    except RuntimeError as error:
        raise DamagedFileError(path) from error
    return pieces


def end_ids(settings: Settings) -> tuple[int, ...]:
    stated = settings["eos_token_id"]
    if stated == []:
        raise ValueError("its eos_token_id is an empty list")
    return tuple(dict.fromkeys(map(int, stated if isinstance(stated, list) else [stated])))


def roles(config: Config) -> dict[int, Role]:
    """Of the tokens that the decoder starts from and stops at."""
    start: dict[int, Role] = {config.start_id: "start"}
    return start | dict.fromkeys(config.end_ids, "end")


def head_width(d_model: int, heads: int) -> int:
    if heads > 0 and d_model % heads:
        raise ValueError(f"its width of {d_model} cannot be shared among {heads} heads")
    return d_model // max(heads, 1)


def require(settings: Settings, name: str, **implemented: object) -> None:
    """Refuses a model that gives any of these keys another value."""
    for key, usual in implemented.items():
        if (value := settings.get(key, usual)) != usual and (value or usual):
            shown = json.dumps(value, ensure_ascii=False).strip('"')
            raise InputError(
                "setting", name=name, key=key, value=shown if len(shown) <= 60 else f"{shown[:60]}…"
            )


def activation(stored: str, name: str) -> Activation:
    if stored not in _ACTIVATIONS:
        raise InputError("unsupported", name=name, key="activation", value=stored)
    return _ACTIVATIONS[stored]
