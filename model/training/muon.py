"""The Muon optimiser (Jordan et al., 2024): momentum, with each matrix's update orthogonalised.

torch.optim.Muon always multiplies in bfloat16, which is very slow on a CPU that lacks it.
"""

import math
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.95
_NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
_ITERATIONS = 5


class Muon(torch.optim.Optimizer):
    def __init__(
        self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype
    ) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for matrix in group["params"]:
                state = self.state[matrix]
                if not state:
                    state["momentum"] = torch.zeros_like(matrix)
                state["momentum"].lerp_(matrix.grad, 1 - _MOMENTUM)
                nesterov = matrix.grad.lerp(state["momentum"], _MOMENTUM)
                like_adam = 0.2 * math.sqrt(max(matrix.shape))  # the size of an AdamW update
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(_orthogonalise(nesterov.to(self.dtype)), alpha=-group["lr"] * like_adam)


def _orthogonalise(matrix: Tensor) -> Tensor:
    """Push every singular value towards 1."""
    if matrix.size(0) > matrix.size(1):
        return _orthogonalise(matrix.T).T
    a, b, c = _NEWTON_SCHULZ
    x: Tensor = matrix / torch.linalg.norm(matrix).clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
