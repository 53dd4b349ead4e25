"""Sections 3.1 and 3.3: the feed-forward network, and the residual sum around every sublayer."""

from collections.abc import Callable
from functools import partial

import torch
from torch import Tensor, nn

from headscope.model.config import Activation, Config
from headscope.model.interventions import Interventions
from headscope.model.trace import FeedForwardTrace

_ACTIVATIONS: dict[Activation, Callable[[Tensor], Tensor]] = {
    "relu": torch.relu,
    "swish": nn.functional.silu,
    "gelu": nn.functional.gelu,
    "gelu_tanh": partial(nn.functional.gelu, approximate="tanh"),
}


class FeedForward(nn.Module):
    """Equation 2: FFN(x) = max(0, x W_1 + b_1) W_2 + b_2, the same at every position."""

    def __init__(self, config: Config, d_ff: int) -> None:
        super().__init__()
        design = config.design
        self.w_1 = nn.Linear(config.d_model, d_ff, design.biases)
        self.w_2 = nn.Linear(d_ff, config.d_model, design.biases)
        self.activation = _ACTIVATIONS[design.activation]
        # Not in the paper: some later models multiply the activation by x W_gate.
        self.w_gate = nn.Linear(config.d_model, d_ff, design.biases) if design.gated else None

    def forward(self, x: Tensor) -> FeedForwardTrace[Tensor]:
        hidden = self.w_1(x)
        activated, gate = self.activation(hidden), None
        if self.w_gate:
            gate = self.w_gate(x)
            activated = activated * gate
        return FeedForwardTrace(x, hidden, gate, activated, output=self.w_2(activated))

    def taken_out(self, x: Tensor) -> FeedForwardTrace[Tensor]:
        """For an experiment: no unit fires, and the output is zero."""
        silent = x.new_zeros(*x.shape[:-1], self.w_1.out_features)
        gate = silent if self.w_gate else None
        return FeedForwardTrace(x, silent, gate, silent, output=torch.zeros_like(x))


class RMSNorm(nn.Module):
    """Not in the paper: LayerNorm with no mean taken away and no bias."""

    def __init__(self, width: int, epsilon: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(width))
        self.eps = epsilon

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + self.eps) * self.weight


def normalisation(config: Config) -> nn.Module:
    norm = nn.LayerNorm if config.design.norm == "layer" else RMSNorm
    return norm(config.d_model, config.design.norm_epsilon)


class BeforeOutput(nn.Module):
    """Not in the paper: one more projection, activation and norm before the final linear layer."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.w = nn.Linear(config.d_model, config.d_model)
        self.activation = _ACTIVATIONS[config.design.output_activation or config.design.activation]
        self.norm: Callable[[Tensor], Tensor] = normalisation(config)

    def forward(self, x: Tensor) -> Tensor:
        return self.norm(self.activation(self.w(x)))


def no_dropout(x: Tensor) -> Tensor:
    """Training puts the dropout of section 5.4 in its place."""
    return x


class AddAndNorm(nn.Module):
    """LayerNorm(x + Sublayer(x)): the paper normalises after the residual sum."""

    def __init__(self, config: Config) -> None:
        super().__init__()
        self.dropout: Callable[[Tensor], Tensor] = no_dropout
        self.norm: Callable[[Tensor], Tensor] = normalisation(config)

    def before(self, x: Tensor, changes: Interventions) -> Tensor:
        return x

    def after(self, x: Tensor, sublayer_output: Tensor, changes: Interventions) -> Tensor:
        return self._normalise(self._add(x, sublayer_output, changes), changes)

    # An experiment can take either step out.

    def _add(self, x: Tensor, sublayer_output: Tensor, changes: Interventions) -> Tensor:
        output = self.dropout(sublayer_output)
        return output if changes.no_residual else x + output

    def _normalise(self, x: Tensor, changes: Interventions) -> Tensor:
        return x if changes.no_norm else self.norm(x)


class NormThenAdd(AddAndNorm):
    """Not in the paper: x + Sublayer(Norm(x)), which leaves the sum itself alone."""

    def before(self, x: Tensor, changes: Interventions) -> Tensor:
        return self._normalise(x, changes)

    def after(self, x: Tensor, sublayer_output: Tensor, changes: Interventions) -> Tensor:
        return self._add(x, sublayer_output, changes)
