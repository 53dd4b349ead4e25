"""The parts of a Transformer that an experiment can turn off for one run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from torch import Tensor

Kind = Literal["encoder", "decoder", "cross"]
KINDS: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True)
class Switches:
    encoder_positions: bool = True
    decoder_positions: bool = True
    causal_mask: bool = True
    own_scaling: bool = True  # off, a model that divides by sqrt(d_k) stops, and T5 starts
    heads_on: Mapping[Kind, Tensor] = field(default_factory=dict)  # (layer, batch, head) of 0 or 1

    def heads(self, kind: Kind, layer: int) -> Tensor | None:
        return self.heads_on[kind][layer] if kind in self.heads_on else None


ALL_ON = Switches()
