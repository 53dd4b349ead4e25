"""What was passed, as arrays with known axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from headscope.model.errors import InputError
from headscope.model.trace import Floats

Axes = str | Sequence[str] | None
AXES = ("layer", "batch", "head", "query", "key")
_ROUNDING = 0.02  # what bfloat16 can add to a row's sum
_NO_WEIGHTS = (
    'load the model with attn_implementation="eager", and call it with output_attentions=True; '
    "or use headscope.capture(model, inputs), which needs neither"
)
_NAME_THE_AXES = 'name the axes, as in axes="batch head query key"'


@dataclass(frozen=True)
class Batch:
    size: int
    item: int | None

    def __post_init__(self) -> None:
        choices = f"choose one with item=, from 0 to {self.size - 1}"
        if self.item is None and self.size > 1:
            raise InputError(f"the weights hold a batch of {self.size} sentences; {choices}")
        if not isinstance(self.item or 0, Integral) or not 0 <= (self.item or 0) < self.size:
            raise InputError(f"item={self.item!r} is not in this batch of {self.size}; {choices}")

    def pick(self, rows: Any, name: str) -> Any:
        """`generate` can write several sentences in a row for each one that it reads."""
        if len(rows) > self.size == 1:
            raise InputError(
                f"{name} has {len(rows)} sentences, and the weights were read as one; pass that "
                f"one's {name}, or if the weights hold a batch, {_NAME_THE_AXES}, and give item="
            )
        if not len(rows) or self.size % len(rows):
            raise InputError(
                f"{name} has {len(rows)} sentences, and the batch has {self.size}; "
                "take everything from the same run"
            )
        return rows[(self.item or 0) * len(rows) // self.size]

    def mask(self, given: Any, name: str) -> Floats | None:
        """True at each real token."""
        if given is None:
            return None
        mask = np.asarray(numbers(given))
        if mask.ndim not in (1, 2) or not np.isin(mask, (0, 1)).all():
            raise InputError(
                f"{name} must be (batch, position) or (position,), with 1 for a token and 0 for "
                "padding, as a tokenizer gives it"
            )
        return np.asarray(self.pick(np.atleast_2d(mask), name), dtype=bool)


def numbers(given: Any) -> Any:
    if hasattr(given, "detach"):  # a torch tensor, which numpy can read only like this
        return given.detach().cpu().float().numpy()
    return [*map(numbers, given)] if isinstance(given, list | tuple) else given


def layers_of(given: Any, name: str, axes: Axes, item: int | None) -> Floats:
    """(layer, batch, head, query, key)"""
    array = _array(given, name)
    if not 2 <= array.ndim <= len(AXES) or not array.size:
        raise InputError(
            f"{name} has the shape {array.shape}; pass (query, key), (head, query, key) or "
            "(layer, head, query, key)"
        )
    if axes is not None:
        named = _named_axes(axes, name, array.shape)
    elif array.ndim < len(AXES):
        named = ["layer", "head", "query", "key"][-array.ndim :]
    elif len(array) == 1 and not isinstance(given, list | tuple) and item is None:
        named = ["batch", "layer", "head", "query", "key"]
    else:
        named = [*AXES]
    if item is not None and "batch" not in named:
        raise InputError(
            f"item= picks from a batch, and the shape {array.shape} of {name} was read as "
            f"({', '.join(named)}); {_NAME_THE_AXES}"
        )
    lacking = [axis for axis in AXES if axis not in named]
    array = array.reshape(array.shape + (1,) * len(lacking))
    return array.transpose([[*named, *lacking].index(axis) for axis in AXES])


def _named_axes(axes: str | Sequence[str], name: str, shape: tuple[int, ...]) -> list[str]:
    named = axes.replace(",", " ").split() if isinstance(axes, str) else [*axes]
    if len({*named}) < len(named) or not {"query", "key"} <= {*named} <= {*AXES}:
        raise InputError(
            f"axes={axes!r} cannot be used; name query, key and any of layer, batch and head, "
            "each once"
        )
    if len(named) != len(shape):
        raise InputError(
            f"axes names {len(named)} axes, and {name} has the shape {shape}; name each one, "
            "and count a list of layers as the first"
        )
    return named


def _array(given: Any, name: str) -> Floats:
    if _is_empty(given):
        raise InputError(f"{name} is {'None' if given is None else 'empty'}; {_NO_WEIGHTS}")
    if isinstance(given, Mapping):
        raise InputError(
            f"{name} is a model's whole output; pass its .{name}_attentions, or pass the output "
            "alone as the first argument"
        )
    try:
        return np.asarray(numbers(given), dtype=np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} is not numbers of one shape; {_cure_for(given)}") from error


def _is_empty(given: Any) -> bool:
    return given is None or (isinstance(given, list | tuple) and all(map(_is_empty, given)))


def _cure_for(given: Any) -> str:
    """For what is no array."""
    if not isinstance(given, list | tuple):
        if callable(given):
            return "for a model, use headscope.capture(model, inputs)"
        return f"pass tensors, arrays or lists, and not a {type(given).__name__}"
    if any(each is None for each in given):
        return "leave out each None, and for nn.MultiheadAttention give need_weights=True"
    if not all(hasattr(each, "shape") for each in given):
        return "give every row equally many numbers"
    shapes = [tuple(each.shape) for each in given]
    listed = f"its parts are {', '.join(map(str, dict.fromkeys(shapes)))}"
    if len({shape[-2:] for shape in shapes}) == 1:
        return f"{listed}, so pass only layers with equally many heads"
    if len(given) == 2 and isinstance(given, tuple) and numbers(given[0]).min() < 0:
        return "it looks like (output, weights), so pass its second part"
    return f"{listed}, so pass only layers over the same positions"


def check_rows(weights: Floats, name: str) -> None:
    """A row may fall short of 1, since a head can be switched off and columns can be cut away."""
    if np.isnan(weights).any():
        raise InputError(
            f"{name} contains NaN; a softmax gives that if a row is wholly masked or a score "
            "overflows, so leave each query one key, subtract each row's largest score, "
            "or use float32"
        )
    least, most, sums = weights.min(), weights.max(), weights.sum(-1)
    if least >= 0 and sums.max() <= 1 + _ROUNDING:
        return
    if least >= 0 and np.allclose(weights.sum(-2), 1, atol=_ROUNDING):
        raise InputError(
            f"in {name} the columns sum to 1, and the rows should; take the softmax over the last "
            "axis, or swap the last two"
        )
    if most <= 0 and np.allclose(np.exp(weights).sum(-1), 1, atol=_ROUNDING):
        raise InputError(f"{name} holds the logarithms of weights; take their exp")
    cure = "which looks like scores; take the softmax over the last axis"
    if least < 0:
        raise InputError(f"{name} has values from {least:.3g} to {most:.3g}, {cure}")
    if (total := np.rint(sums.max())) > 1 and np.allclose(sums, total, rtol=_ROUNDING):
        raise InputError(
            f"every row of {name} sums to {total:.0f}, as in a sum of heads or in percentages; "
            f"divide by {total:.0f}"
        )
    raise InputError(
        f"{name} has a row that sums to {sums.max():.3g}, {cure}; "
        "if these are weights, call model.eval() to stop dropout"
    )
