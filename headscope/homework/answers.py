"""Reading a student's answer, and saying what is wrong with it."""

import copy
from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np

from headscope.model.errors import InputError, one_line
from headscope.model.trace import Floats


class WrongError(Exception):
    """Its arguments are a key of homework.en.toml, and the values for that text."""


def called(function: Any, *arguments: object) -> Any:
    """With copies, since a Trace's arrays cannot be written to."""
    own = [copy.copy(x) if isinstance(x, np.ndarray | list) else x for x in arguments]
    try:
        with np.errstate(all="ignore"):
            result = function(*own)
    except Exception as error:  # whatever a student's code may raise
        if isinstance(error, InputError) and "is not a (kind, layer, head)" in str(error):
            fail("no_kind")
        fail("raised", error=f"{type(error).__name__}: {one_line(error)}")
    if result is None or result is ...:
        fail("unanswered")
    return result


def as_array(value: Any, shape: tuple[int, ...] | None = None) -> Floats:
    try:
        numbers = value.detach().numpy() if hasattr(value, "detach") else value
        array = np.asarray(sorted(numbers) if isinstance(numbers, set) else numbers, dtype=float)
    except (TypeError, ValueError):
        fail("not_numbers", kind=type(value).__name__)
    if shape is not None and array.shape != shape:
        fail("shape", found=array.shape, wanted=shape)
    return array


def as_heads(value: Any, shape: tuple[int, ...]) -> Floats:
    """One (layer, head), or several. Exercise 5 has just put a kind before each."""
    several = value if len(shape) > 1 and isinstance(value, list | tuple | set) else [value]
    if any(isinstance(x, list | tuple) and x and isinstance(x[0], str) for x in several):
        fail("with_kind")
    return as_array(value, shape)


def is_close(given: Any, real: Any, within: float = 1e-4) -> bool:
    array = as_array(given)
    return array.shape == np.shape(real) and np.allclose(array, real, rtol=within, atol=within)


def softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(scores - scores.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def name_one(mistakes: Mapping[str, object], given: Floats, real: Floats) -> NoReturn:
    """The first that was made, or else the place that is furthest off."""
    for name in filter(mistakes.get, mistakes):
        fail(name)
    at = np.unravel_index(np.nan_to_num(abs(given - real), nan=np.inf).argmax(), given.shape)
    fail("differs", at=[*map(int, at)] or "", found=given[at], wanted=float(real[at]))


def fail(key: str, **values: object) -> NoReturn:
    raise WrongError(key, values)
