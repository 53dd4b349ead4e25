"""What a decoder's feed-forward unit writes (Geva et al., 2022).

A unit adds its row of W_2, times its activation, to the token's vector. From there the residual
sums carry it straight to the output layer, through norms only. Once a run has fixed what each norm
divides by, that path is linear, so each unit has a share of its own in each token's logit. What
later layers make of the unit is left out.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from headscope.model.analysis.units import Unit
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.sublayers import AddAndNorm, RMSNorm
from headscope.model.text_model import TextModel
from headscope.model.tokens.tokenizer import Token
from headscope.model.trace import Floats, Trace
from headscope.model.transformer import Transformer

_RULED_OUT = -1000  # an output bias below this stands for minus infinity
_LOOKED_AT, _UNITS_AT_A_TIME = 24, 128


Writers = list[list[tuple[Unit, float]]]  # for each position, with what each added; the most first


def writers(model: Transformer, trace: Trace, count: int) -> Writers:
    """Of all layers, the units that added most to the token that follows each position."""
    layers, found = trace.stack("decoder").layers, []
    for position, added in enumerate(contributions(model, trace)):
        activated = np.stack([layer.feed_forward.activated[position] for layer in layers])
        if not model.config.design.gated:
            added[activated < 0] = 0  # GELU dips a little below zero, which is not firing
        best = torch.from_numpy(added).flatten().topk(min(count, added.size))
        units = []
        for index, amount in zip(best.indices.tolist(), best.values.tolist(), strict=True):
            layer, number = divmod(index, added.shape[1])
            if amount > 0:
                units.append((Unit(layer, number, bool(activated[layer, number] < 0)), amount))
        found.append(units)
    return found


@torch.inference_mode()
def contributions(model: Transformer, trace: Trace) -> Floats:
    """(position, layer, unit): what each adds to the logit of the token that follows there.

    What it adds to the mean logit is left out, since the softmax takes that away again.
    """
    layers, changes = trace.stack("decoder").layers, trace.interventions
    table, is_writable = model.output_embedding.weight, _writable(model)
    mean = is_writable.float() @ table / is_writable.sum()
    direction = table[[token.id for token in trace.predicted_tokens]] - mean
    if model.config.design.scale_output:
        direction = direction / model.config.d_model**0.5

    # Backwards from the output: `direction` is how the logit changes with the token's vector.
    direction = _back_through(model.decoder.norm, layers[-1].stream[-1], direction)
    added = np.zeros((len(direction), len(layers), model.decoder.sizes.d_ff), np.float32)
    for index, layer in reversed([*enumerate(layers)]):
        sublayers = filter(None, [layer.self_attention, layer.cross_attention, layer.feed_forward])
        sums = [
            each.output if changes.no_residual else before + each.output
            for before, each in zip(layer.stream, sublayers, strict=False)
        ]
        *earlier, last = zip(_norms_after_sums(model, index, changes), sums, strict=True)
        direction = _back_through(*last, direction)
        w_2 = _w_2(model, index)
        added[:, index] = (direction @ w_2.T).numpy() * layer.feed_forward.activated
        if changes.no_residual:  # then nothing earlier has a straight path to the output
            break
        for norm, read in reversed(earlier):
            direction = _back_through(norm, read, direction)
    return added


@torch.inference_mode()
def promoted(loaded: TextModel, units: Sequence[Unit], count: int) -> dict[Unit, list[Token]]:
    """The tokens whose logits each unit raises most.

    Other spellings of a token are skipped, and so are stray bytes, which could not be read.
    """
    model, found = loaded.model, {}
    for first in range(0, len(units), _UNITS_AT_A_TIME):
        batch = units[first : first + _UNITS_AT_A_TIME]
        rows = torch.stack([_at_the_output(model, unit) for unit in batch])
        scores = (rows @ model.output_embedding.weight.T).masked_fill(~_writable(model), -torch.inf)
        best = scores.topk(min(_LOOKED_AT, int(_writable(model).sum()))).indices
        for unit, ids in zip(batch, best.tolist(), strict=True):
            tokens: dict[str, Token] = {}
            for token in map(loaded.target_tokenizer.token, ids):
                if token.text.isprintable() and not token.part:
                    tokens.setdefault(token.text.casefold(), token)
            found[unit] = [*tokens.values()][:count]
    return found


def _at_the_output(model: Transformer, unit: Unit) -> Tensor:
    """The direction in which its row of W_2 arrives. Dividing would only change the length."""
    row = _w_2(model, unit.layer)[unit.number]
    norms = _norms_after_sums(model, unit.layer, UNCHANGED)[-1:]
    for later in range(unit.layer + 1, len(model.decoder.layers)):
        norms += _norms_after_sums(model, later, UNCHANGED)
    for norm in [*norms, model.decoder.norm]:
        if isinstance(norm, nn.LayerNorm | RMSNorm):
            row = _centred(norm, row) * norm.weight
    return -row if unit.is_negative else row


def _w_2(model: Transformer, layer: int) -> Tensor:
    """(unit, d_model)"""
    return model.get_parameter(f"decoder.layers.{layer}.feed_forward.w_2.weight").T


def _norms_after_sums(model: Transformer, layer: int, changes: Interventions) -> list[object]:
    """For each residual sum of a layer, the norm that follows it, or None."""
    arounds = [x for x in model.decoder.layers[layer].children() if isinstance(x, AddAndNorm)]
    has_none = model.config.design.pre_norm or changes.no_norm
    return [None if has_none else each.norm for each in arounds]


def _back_through(norm: object, read: Floats, direction: Tensor) -> Tensor:
    """From a direction after a norm to the one before it. `read` is what the norm was given."""
    if not isinstance(norm, nn.LayerNorm | RMSNorm):
        return direction
    spread = _centred(norm, torch.tensor(read)).square().mean(-1, keepdim=True).add(norm.eps).sqrt()
    return _centred(norm, direction * norm.weight) / spread


def _centred(norm: nn.Module, x: Tensor) -> Tensor:
    return x - x.mean(-1, keepdim=True) if isinstance(norm, nn.LayerNorm) else x


def _writable(model: Transformer) -> Tensor:
    is_writable = model.output_bias > _RULED_OUT
    is_writable[model.config.start_id] &= model.config.design.writes_start
    return is_writable
