"""Sorting what was seen into kinds of attention, layers and heads."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from headscope.model.capture.watcher import Attention, Input, Origins, Watcher
from headscope.model.config import Kind
from headscope.model.errors import InputError
from headscope.model.from_attention.padding import has_further_keys
from headscope.model.notes import Note
from headscope.model.trace import Floats

_BY_HAND = "pass the weights that you want to headscope.from_attention"
_ONE_PASS = "call the model once on the whole text, with no cache, in place of generating"


def by_kind(
    watcher: Watcher, token_count: int | None, has_two_sides: bool, has_image: bool
) -> tuple[dict[Kind, Floats], list[Note]]:
    """Each kind's (layer, batch, head, query, key). With no "cross", the one stack is "encoder"."""
    found, notes = _used(watcher.found)
    is_one_side = token_count is not None or has_image
    crossing: list[Attention] = []
    for each in found:
        is_cross = _is_cross(each, crossing)
        if is_cross is None and not (is_one_side or has_two_sides):
            raise InputError(
                "the queries and keys are equally many and come from different tensors, so they "
                "may be of one sequence or of two; give tokens= for one, or source_tokens= and "
                "target_tokens= for two"
            )
        is_only_layer = not any(other.earlier for other in found)
        if is_cross or (has_two_sides and (is_cross is None or is_only_layer)):
            crossing.append(each)

    kinds: dict[Kind, list[Attention]] = {"encoder": [], "decoder": [], "cross": crossing}
    source: Origins = frozenset().union(*(_sides(each)[1] for each in crossing))
    if source & {*crossing}:
        raise InputError(
            "the two sequences attend to each other in turn, so neither is the source; "
            f"capture one part of the model, or {_BY_HAND}"
        )
    for each in found:
        if each not in crossing:
            kinds["encoder" if each in source or not crossing else "decoder"].append(each)
    if not crossing:
        wanted = _shape(found[0])[0] if has_image else token_count
        chosen = [each for each in found if _shape(each)[0] == wanted]
        others = sorted({_shape(each)[0] for each in found if each not in chosen})
        is_generating = any(queries != keys for queries, keys in map(_shape, found))
        if chosen and others and not is_generating:
            kinds["encoder"] = chosen
            notes.append(Note("other_lengths", {"lengths": ", ".join(map(str, others))}))
    return {kind: _stacked(each, kind) for kind, each in kinds.items() if each}, notes


def _used(seen: list[Attention]) -> tuple[list[Attention], list[Note]]:
    used = [each for each in seen if each.weights]
    unused = {x: x.softmax for x in seen if x.softmax is not None and not x.weights}
    if used:
        shapes = ", ".join(dict.fromkeys(str(tuple(each.shape)) for each in unused.values()))
        return used, [Note("passed_over", {"shapes": shapes})] if unused else []
    if not unused:
        raise InputError(
            "no attention was found: no scaled_dot_product_attention, no nn.MultiheadAttention, "
            "and no softmax of a product of two tensors that come from the inputs. TorchScript, "
            "FlashAttention and FlexAttention hide their steps, so load such a model with "
            f'attn_implementation="sdpa" or from its Python class; or else {_BY_HAND}'
        )
    for attention, softmax in unused.items():
        attention.weights.append((softmax if softmax.ndim > 1 else softmax[None]).float().cpu())
    return [*unused], [Note("no_values")]


def _shape(attention: Attention) -> tuple[int, int]:
    queries, keys = attention.weights[0].shape[-2:]
    return queries, keys


def _inputs(origins: Origins) -> set[Input]:
    return {each for each in origins if isinstance(each, Input)}


def _sides(attention: Attention) -> tuple[Origins, Origins]:
    """The origins of the queries and of the keys, also where the product was K Q^T."""
    queries, keys = attention.queries, attention.keys
    return (keys, queries) if queries == attention.values else (queries, keys)


def _is_cross(attention: Attention, earlier_cross: list[Attention]) -> bool | None:
    """None if the run does not show it."""
    queries, keys = _sides(attention)
    rows, columns = _shape(attention)
    if queries == keys:
        return False
    has_own_encoder = any(isinstance(each, Attention) for each in keys - queries)
    if rows != columns or has_own_encoder or any(keys == _sides(x)[1] for x in earlier_cross):
        return True
    source = _inputs(keys) & _inputs(attention.values)
    if source and not source & _inputs(queries):
        return True
    is_masked = rows > 1 and not attention.weights[0].triu(1).any()
    return False if is_masked else None


def _stacked(found: list[Attention], kind: Kind) -> Floats:
    """Heads that are computed one at a time have the same attentions before them."""
    _check_lengths(found, kind)
    layers: dict[tuple[frozenset[Attention], Origins], list[Attention]] = {}
    for each in found:
        layers.setdefault((each.earlier, frozenset(_inputs(each.queries))), []).append(each)
    for before, after in pairwise(layers.values()):
        if not after[0].earlier & {*before}:
            raise InputError(
                "the model has layers that do not follow one another, as when it reads two texts "
                "apart or runs twice; capture one of those calls, or one part of the model"
            )
    batch = _batch_size(found[0])
    heads = [
        torch.cat([_by_head(x, each, batch) for each in layer for x in each.weights], dim=1)
        for layer in layers.values()
    ]
    if len({each.shape for each in heads}) > 1:
        counts = ", ".join(str(each.shape[1]) for each in heads)
        raise InputError(
            f"the layers have different numbers of heads ({counts}), and a Trace needs equally "
            f"many; capture layers that are alike, or {_BY_HAND}"
        )
    if len(heads[0]) > 1 and heads[0].shape[2:] == (1, 1) and found[0].has_batch_and_head:
        raise InputError(
            f"the model read {len(heads[0])} sentences of one token each; torch's modules take "
            "(position, batch, feature) unless they are made with batch_first=True"
        )
    if kind == "cross" and len(heads) > 1 and heads[0].shape[2] == 1:
        is_alone = {*found} >= found[-1].earlier
        if is_alone:
            raise InputError(
                f"one query attends {len(heads)} times, which may be layers or the steps of a "
                f"decoder; {_BY_HAND}"
            )
    return np.stack([each.numpy() for each in heads])


def _check_lengths(found: list[Attention], kind: Kind) -> None:
    shapes = [*dict.fromkeys(tuple(x.shape[-2:]) for each in found for x in each.weights)]
    listed = ", ".join(f"{queries} × {keys}" for queries, keys in shapes[:4])
    has_cache = kind != "cross" and any(
        has_further_keys(x.numpy()) for each in found for x in each.weights
    )
    grows = len(shapes) > 1 and all(b[1] == a[1] + 1 for a, b in pairwise(shapes))
    if has_cache or grows:
        raise InputError(
            f"the keys outnumber the queries or grow with each call ({listed}); {_ONE_PASS}. If "
            f"the model attends in chunks or to keys of its own, {_BY_HAND}"
        )
    if len(shapes) > 1:
        raise InputError(
            f"the model has attention of several sizes ({listed}); capture one part, such as "
            "model.vision_model, or give tokens= for the sequence that you want"
        )


def _batch_size(attention: Attention) -> int:
    """By the first input that the queries come from."""
    first = min(_inputs(_sides(attention)[0]), key=lambda each: each.order)
    queries, _ = _shape(attention)
    axes = first.shape if first.is_ids else first.shape[:-1]  # without the features
    if len(axes) == 0 or (len(axes) == 1 and (first.is_ids or axes[0] == queries)):
        return 1
    has_positions_first = len(axes) == 2 and axes[0] == queries != axes[1]
    return axes[1] if has_positions_first else axes[0]


def _by_head(weights: Tensor, attention: Attention, batch: int) -> Tensor:
    """(batch, head, query, key)"""
    leading = weights.shape[:-2]
    if attention.has_batch_and_head:
        return weights
    if leading[:1] == (batch,) or (batch == 1 and len(leading) < 2):
        return weights.reshape(batch, -1, *weights.shape[-2:])
    if leading[:1] == (1,):  # a model may take one sentence in any shape, and add the axis itself
        return weights.reshape(1, -1, *weights.shape[-2:])
    if leading[1:] == (batch,):
        return weights.swapaxes(0, 1)
    cure = "run one sentence, with a batch axis of 1" if batch > 1 else _BY_HAND
    raise InputError(
        f"the weights have the shape {tuple(weights.shape)} for a batch of {batch}, so heads "
        f"cannot be told from sentences or windows; {cure}"
    )
