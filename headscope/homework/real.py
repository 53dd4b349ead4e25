"""The real models' numbers that the exercises ask for, and stand-ins for a student's functions."""

from collections.abc import Callable, Iterable
from functools import cache
from typing import Any

import numpy as np
import torch

from headscope.model.attention import Rules, causal_mask, scaled_dot_product_attention
from headscope.model.config import Kind
from headscope.model.interventions import Head, Interventions
from headscope.model.loading import OPEN, load
from headscope.model.text_model import TextModel
from headscope.model.trace import Floats, Trace

TRANSLATOR, SENTENCE = "ko-en", "철수는 오늘 피자를 먹었다"
GPT, REST = "openai-community/gpt2", "seven glass monkey paper yellow train cloud spoon doctor"
PROMPT = f"Words: river {REST} river"
START, PERIOD = 12, 10  # where the second copy begins, and its length, in GPT-2's tokens


@cache
def opened(name: str) -> TextModel:
    return OPEN.get(name) or load(name, download=True)


@cache
def translated() -> Trace:
    return opened(TRANSLATOR).run(SENTENCE)


@cache
def repeated() -> Floats:
    return opened(GPT).run(PROMPT, REST).weights("decoder")


def looking_back(distance: int, first_row: int = START) -> Floats:
    return _mean_weight_back(repeated(), distance, first_row)


def _mean_weight_back(weights: Floats, distance: int, first_row: int) -> Floats:
    scores: Floats = weights.diagonal(-distance, 2, 3)[..., first_row - distance :].mean(-1)
    return scores


@cache
def _log_probability(model: str, text: str, target: str | None, off: frozenset[Head]) -> float:
    return opened(model).run(text, target, Interventions(off)).log_probability


def falls_by(model: str, text: str, target: str | None, *off: Any) -> float:
    before, after = (_log_probability(model, text, target, frozenset(x)) for x in ((), off))
    return before - after


def _mask(length: int) -> Floats:
    return causal_mask(length, torch.device("cpu")).numpy()


def _attention(
    q: Floats, k: Floats, v: Floats, mask: Floats | None = None
) -> tuple[Floats, Floats]:
    queries, keys, values = (torch.tensor(np.asarray(each, np.float32)) for each in (q, k, v))
    rules = Rules(mask=None if mask is None else torch.tensor(np.asarray(mask, bool)))
    _, weights, output = scaled_dot_product_attention(queries, keys, values, rules)
    return output.numpy(), weights.numpy()


def _fall(
    model: TextModel, text: str, target: str, kind: Kind, heads: Iterable[tuple[int, int]]
) -> float:
    off = Interventions(frozenset((kind, layer - 1, head - 1) for layer, head in heads))
    return model.run(text, target).log_probability - model.run(text, target, off).log_probability


def _induction_scores(weights: Floats, start: int, period: int) -> Floats:
    return _mean_weight_back(weights, period - 1, start)


# By the name of the student's function.
STAND_INS: dict[str, Callable[..., Any]] = {
    "causal_mask": _mask,
    "attention": _attention,
    "fall": _fall,
    "induction_scores": _induction_scores,
}
