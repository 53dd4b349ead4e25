"""torch's ways to multiply queries by keys, and weights by values."""

import re
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

_ARGUMENTS = {  # the factors' places and names
    **dict.fromkeys(["matmul", "__matmul__", "linalg_matmul"], ((0, "input"), (1, "other"))),
    **dict.fromkeys(["mm", "bmm"], ((0, "input"), (1, "mat2"))),
    "baddbmm": ((1, "batch1"), (2, "batch2")),
    "addmm": ((1, "mat1"), (2, "mat2")),
}


@dataclass(frozen=True)
class Product:
    factors: tuple[Tensor, Tensor]
    equation: str = ""  # of einsum; otherwise it is a product of matrices

    def as_weights(self, which: int) -> Tensor | None:
        """That factor as (..., query, key): the keys are what the product sums over."""
        factor = self.factors[which]
        if factor.ndim < 2:
            return factor.reshape(1, -1)
        if not self.equation:
            return factor.mT if which else factor
        terms, arrow, result = self.equation.replace(" ", "").partition("->")
        own, other = terms.split(",")[which], terms.split(",")[1 - which]
        letters = re.findall("[a-zA-Z]", own)
        keys = [x for x in letters if x in other and not (arrow and x in result)]
        queries = [x for x in letters if x not in other]
        if len(keys) != 1 or not queries:
            return None

        def axis(letter: str) -> int:
            at = own.index(letter)
            return at - len(own) if "..." in own[:at] else at

        # Grouped heads are in this factor alone too, and stand before the queries.
        return factor.movedim((axis(queries[-1]), axis(keys[0])), (-2, -1))


def product_of(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Product | None:
    if name == "einsum" and isinstance(args[0], str):
        factors = args[1] if isinstance(args[1], list | tuple) else args[1:]
        return Product((factors[0], factors[1]), args[0]) if len(factors) == 2 else None
    if name not in _ARGUMENTS:
        return None
    first, second = (args[at] if at < len(args) else kwargs[key] for at, key in _ARGUMENTS[name])
    return Product((first, second))


def fused_weights(
    query: Tensor,
    key: Tensor,
    attn_mask: Any = None,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
    **_: object,
) -> Tensor:
    """The weights that `scaled_dot_product_attention` uses, and never keeps."""
    if enable_gqa:
        key = key.repeat_interleave(query.shape[-3] // key.shape[-3], dim=-3)
    scale = query.shape[-1] ** -0.5 if scale is None else scale
    scores = query.float() @ key.float().mT * scale
    queries, keys = scores.shape[-2:]
    variant = getattr(attn_mask, "variant", None)  # a CausalBias only stands for a mask
    if is_causal or variant:
        shift = keys - queries if variant and variant.name == "LOWER_RIGHT" else 0
        attn_mask = torch.ones(queries, keys, dtype=torch.bool, device=scores.device).tril(shift)
    if attn_mask is not None and attn_mask.dtype == torch.bool:
        scores = scores.masked_fill(~attn_mask, -torch.inf)
    elif attn_mask is not None:
        scores = scores + attn_mask
    is_wholly_masked = scores.amax(-1, keepdim=True) == -torch.inf
    return scores.softmax(-1).masked_fill_(is_wholly_masked, 0)
