"""What `generate` returns, joined into the matrices that one pass over the whole text gives.

For each step it has each layer's (batch, head, query, key). The first step's rows are the prompt's,
and every later step adds one row.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from headscope.model.errors import InputError
from headscope.model.from_attention.arrays import layers_of, numbers
from headscope.model.from_attention.padding import has_further_keys
from headscope.model.trace import Floats


def is_steps(given: Any) -> bool:
    if not isinstance(given, list | tuple) or not given:
        return False
    if not all(isinstance(step, list | tuple) and step for step in given):
        return False
    return all(getattr(layer, "ndim", 0) == 4 for step in given for layer in step)


def refuse_beams(kinds: Sequence[Any]) -> None:
    """Beams begin alike and then change places, so one place in the batch is no sentence."""
    last_layers = [numbers(steps[0][-1]) for steps in kinds]
    if all(any(np.allclose(a, b, atol=1e-6) for a, b in pairwise(x)) for x in last_layers):
        raise InputError(
            "these steps have sentences that begin alike, as the beams of a search do; pass "
            "generate's whole output as the first argument, which says how to follow them"
        )


def joined(steps: Any, path: Sequence[int], name: str, is_cross: bool) -> Floats:
    """(layer, head, query, key). `path` has the sentence's place in the batch at each step."""
    layers = []
    for layer in range(len(steps[0])):
        parts = [numbers(step[layer][place]) for step, place in zip(steps, path, strict=False)]
        layers.append(_joined_layer(parts, name, is_cross))
    return layers_of(layers, name, None, None)[:, 0]


def _joined_layer(parts: list[Floats], name: str, is_cross: bool) -> Floats:
    heads, prompt, first_keys = parts[0].shape
    rows = prompt + len(parts) - 1
    if not is_cross and has_further_keys(parts[0]):
        raise InputError(
            f"the first step of {name} has {prompt} queries and {first_keys} keys; pass "
            "cross_attentions as cross=, and for a decoder, generate without an earlier cache"
        )
    whole = np.zeros((heads, rows, first_keys if is_cross else rows), dtype=np.float32)
    keys = first_keys if is_cross else prompt
    whole[:, :prompt, :keys] = parts[0][..., :keys]
    for row, part in enumerate(parts[1:], start=prompt):
        # Without a cache, a step computes all the earlier rows again.
        if part.shape[1] not in (1, row + 1) or (is_cross and part.shape[2] != first_keys):
            raise InputError(
                f"{name} has a step of {part.shape[1]} queries and {part.shape[2]} keys, which "
                "does not follow from the step before; pass all the steps of one call of "
                "generate, with decoder_attentions as decoder= and cross_attentions as cross="
            )
        # A cache of fixed size has empty places at its end. A sliding one has lost its start.
        end = first_keys if is_cross else row + 1
        newest = part[:, -1, :end]
        whole[:, row, end - newest.shape[1] : end] = newest
    return whole
