"""Sees every torch function that a model calls, and keeps the attention weights.

Written by hand, attention is a product of two tensors that come from the input, then a softmax,
then a product with a third. A softmax over the vocabulary or over experts has no such start.

Shapes cannot tell self-attention from cross-attention, so each tensor also has its *origins*: the
inputs and the earlier attentions that it was computed from.
"""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils.weak import WeakIdKeyDictionary

from headscope.model.capture.products import Product, fused_weights, product_of
from headscope.model.errors import InputError

MOST_WEIGHTS = 500_000_000  # 2 GB
_SDPA = ("query", "key", "value", "attn_mask", "dropout_p", "is_causal", "scale", "enable_gqa")
_SOFTMAX, _EXP = {"softmax", "special_softmax"}, {"exp", "exp_"}
_LAYERS = {"linear", "embedding", "conv1d", "conv2d", "conv3d"}
_DROPOUTS = {"dropout", "dropout1d", "dropout2d", "dropout3d", "alpha_dropout"}
_LIKE_THE_SECOND = {"to", "type_as", "expand_as", "view_as", "reshape_as"}  # it gives no numbers


@dataclass(frozen=True, eq=False)
class Input:
    shape: tuple[int, ...]
    is_ids: bool
    order: int


@dataclass(eq=False)
class Attention:
    """One computation of weights: a layer's, or a single head's."""

    queries: "Origins"
    keys: "Origins"
    values: "Origins"
    earlier: "frozenset[Attention]"
    weights: list[Tensor] = field(default_factory=list)  # each (..., query, key)
    has_batch_and_head: bool = False  # whether the leading axes are known to be these two
    softmax: Tensor | None = None  # if written by hand, its result
    unused: int = 0  # how many of those numbers have yet to multiply values


Origins = frozenset[Input | Attention]
_NOTHING: Origins = frozenset()


@dataclass(frozen=True)
class _Scores:
    """Marks a product of queries and keys, and what is made from it up to the next product."""

    factors: tuple[Origins, Origins]
    order: int
    attention: Attention | None = None  # from the softmax on


@dataclass
class Stem:
    """What happened before the first attention, which shows how an image became tokens."""

    image: Tensor | None = None  # (batch, channel, height, width)
    grid: tuple[int, ...] = ()  # of the last convolution's result
    joins: list[list[int]] = field(default_factory=list)  # the lengths that each `cat` joined
    is_shuffled: bool = False


def tensors_in(value: Any) -> Iterator[Tensor]:
    if isinstance(value, Tensor):
        yield value
    elif isinstance(value, list | tuple | Mapping):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from tensors_in(each)


class Watcher(TorchFunctionMode):
    """While it is active, torch's own modules also leave their fused fast paths."""

    def __init__(self, inputs: Iterable[Tensor]) -> None:
        super().__init__()
        self.found: list[Attention] = []
        self.stem = Stem()
        self._origins: Any = WeakIdKeyDictionary()
        self._scores: Any = WeakIdKeyDictionary()
        self._steps = self._kept = 0
        for tensor in inputs:
            self._take_as_input(tensor)

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        self._steps += 1
        read = [*tensors_in([args, kwargs])]
        self._follow_slices(read)
        if name in _DROPOUTS:  # also where a model has forgotten to pass `training`
            return next(tensors_in([args, kwargs]))
        if name == "scaled_dot_product_attention":
            return self._fused(func, dict(zip(_SDPA, args, strict=False)) | kwargs)
        if name == "multi_head_attention_forward":
            return self._multi_head(func, inspect.signature(func).bind(*args, **kwargs).arguments)
        result = func(*args, **kwargs)
        made = [args[0]] if name == "__setitem__" else [*tensors_in(result)]
        if made and read and not (name.startswith("new_") or name.endswith("_like")):
            read = read[:1] if name in _LIKE_THE_SECOND else read
            self._follow(name, read, made, product_of(name, args, kwargs))
            if not self.found:
                self._note_stem(name, read, made[0])
        return result

    def _fused(self, func: Callable[..., Any], given: dict[str, Any]) -> Tensor:
        given["dropout_p"] = 0.0
        self._count(given["query"][..., 0].numel() * given["key"].shape[-2])
        result: Tensor = func(**given)
        self._record(given, fused_weights(**given), result)
        return result

    def _multi_head(self, func: Callable[..., Any], given: dict[str, Any]) -> Any:
        given["training"] = False
        keys = len(given["key"])
        self._count(given["query"][..., 0].numel() * given["num_heads"] * keys)
        result = func(**given)
        _, weights = func(**given | {"need_weights": True, "average_attn_weights": False})
        # `add_bias_kv` and `add_zero_attn` add keys that are no tokens.
        weights = weights.reshape(-1, *weights.shape[-3:])[..., :keys]
        self._record(given, weights, result).has_batch_and_head = True
        return result

    def _record(self, given: dict[str, Any], weights: Tensor, result: Any) -> Attention:
        three = [given[name] for name in ("query", "key", "value")]
        for tensor in three:
            self._take_as_input(tensor)
        origins = self._origins_of(tensors_in(given))
        queries, keys, values = (self._origins[tensor] for tensor in three)
        attention = Attention(queries, keys, values, _attentions(origins), [weights.float().cpu()])
        self.found.append(attention)
        for tensor in tensors_in(result):
            self._origins[tensor] = origins | {attention}
        return attention

    def _follow(
        self, name: str, read: list[Tensor], made: list[Tensor], product: Product | None
    ) -> None:
        """Hands origins, and the mark of scores, from a function's arguments to its results."""
        if (product or name in _LAYERS) and not self._origins_of(read):
            # The model holds this input itself, or has just made it from text.
            first = product.factors[0] if product else read[0]
            if not isinstance(first, torch.nn.Parameter):
                self._take_as_input(first)
        origins, scores = self._origins_of(read), None
        if product:
            scores = self._multiplied(product)
        elif name not in _LAYERS:
            # Relative positions are added to scores as further products, so the first one counts.
            marks = [self._scores[each] for each in read if each in self._scores]
            scores = min(marks, key=lambda mark: (not mark.attention, mark.order), default=None)
        if scores and not scores.attention and name in _SOFTMAX | _EXP:
            attention = Attention(*scores.factors, _NOTHING, _attentions(origins))
            attention.softmax = made[0] if name in _SOFTMAX else None
            attention.unused = made[0].numel()
            self._count(attention.unused)
            self.found.append(attention)
            origins, scores = origins | {attention}, replace(scores, attention=attention)
        is_in_place = name == "__setitem__" or (name.endswith("_") and made[0] is read[0])
        if is_in_place and made[0]._base is not None:  # writing to a slice changes the whole
            made = [*made, made[0]._base]
        for tensor in made:
            if origins:
                self._origins[tensor] = origins | self._origins.get(tensor, _NOTHING)
            if scores:
                self._scores[tensor] = scores

    def _follow_slices(self, tensors: list[Tensor]) -> None:
        """Old versions of torch do not report simple indexing, such as `x[0]`."""
        for tensor in tensors:
            whole = tensor._base
            if whole is not None and tensor not in self._origins and whole in self._origins:
                self._origins[tensor] = self._origins[whole]

    def _multiplied(self, product: Product) -> _Scores | None:
        """Keeps the weights if this applies them to values. Otherwise it may make scores."""
        first, second = (self._origins_of([each]) for each in product.factors)
        for which, values in enumerate((second, first)):
            mark = self._scores.get(product.factors[which])
            attention = mark and mark.attention
            weights = product.as_weights(which) if attention else None
            if weights is None or (weights < 0).any():
                continue
            is_softmax = attention.softmax is not None or _sums_to_one(weights)
            if is_softmax and values and attention.unused > 0:
                attention.unused -= weights.numel()
                attention.values = values
                attention.weights.append(_as_in_softmax(weights, attention.softmax))
            return None
        return _Scores((first, second), self._steps) if first and second else None

    def _note_stem(self, name: str, read: list[Tensor], made: Tensor) -> None:
        stem, first = self.stem, read[0]
        is_image = first.ndim == 4 and first.shape[1] in (1, 3) and first.is_floating_point()
        if stem.image is None and is_image and first in self._origins:
            stem.image = first
        if name == "conv2d":
            stem.grid = tuple(made.shape[-2:])
        elif name in ("cat", "concat", "concatenate") and first.ndim == made.ndim:
            longer = [axis for axis in range(made.ndim) if made.shape[axis] != first.shape[axis]]
            stem.joins += [[each.shape[axis] for each in read if each.numel()] for axis in longer]
        elif name == "gather" and made.is_floating_point() and made in self._origins:
            stem.is_shuffled = True

    def _take_as_input(self, tensor: Tensor) -> None:
        if tensor not in self._origins:
            self._steps += 1
            own = Input(tuple(tensor.shape), not tensor.is_floating_point(), self._steps)
            self._origins[tensor] = frozenset({own})

    def _origins_of(self, tensors: Iterable[Tensor]) -> Origins:
        return _NOTHING.union(*(self._origins.get(each, _NOTHING) for each in tensors))

    def _count(self, weights: int) -> None:
        self._kept += weights
        if self._kept > MOST_WEIGHTS:
            raise InputError(
                f"this run has over {MOST_WEIGHTS:,} attention weights, which is the limit; "
                "use a shorter input, a batch of one, or one part of the model"
            )


def _attentions(origins: Origins) -> frozenset[Attention]:
    return frozenset(each for each in origins if isinstance(each, Attention))


def _sums_to_one(weights: Tensor) -> bool:
    sums = weights.float().sum(-1).nan_to_num()
    return bool((((sums - 1).abs() < 0.02) | (sums == 0)).all())


def _as_in_softmax(weights: Tensor, softmax: Tensor | None) -> Tensor:
    """A copy. Some models fold the batch and the heads into one axis only for the product."""
    whole = weights.shape if softmax is None else softmax.shape
    is_folded = weights.ndim < len(whole) and weights.shape[-2:] == whole[-2:]
    if is_folded and weights.numel() == whole.numel():
        weights = weights.reshape(whole)
    return weights.to("cpu", torch.float32, copy=True)
