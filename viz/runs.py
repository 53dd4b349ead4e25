"""The models and runs that all visitors share. A visitor's own state is only a View."""

import threading
from dataclasses import dataclass

from cachetools import LRUCache, cached

from model.alignment import alignment_scores
from model.loading import bundled_models, load
from model.trace import Floats, Trace, size_in_bytes
from model.translator import Translator

_CACHE_BYTES = 400_000_000
_named_models: list[str] = []


@dataclass(frozen=True, eq=False)
class Run:
    trace: Trace
    alignment: Floats  # (layer, head) of the encoder-decoder attention


def offer_model(name: str) -> None:
    """Add a folder to the picker. Nothing that a visitor sends can open any other."""
    translator(name)
    _named_models.append(name)


def offered_models() -> list[str]:
    return list(dict.fromkeys(bundled_models() + _named_models))


@cached({}, condition=threading.Condition())
def translator(name: str) -> Translator:
    return load(name)


@cached(LRUCache(_CACHE_BYTES, getsizeof=size_in_bytes), condition=threading.Condition())
def run(model: str, text: str, target: str) -> Run:
    chosen = translator(model)
    trace = chosen.run(text, target)
    return Run(trace, alignment_scores(chosen.model, trace))
