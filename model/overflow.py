"""With the norm taken out, nothing bounds a model's numbers. A run stops before they overflow."""

from collections.abc import Sequence

from torch import Tensor

from headscope.model.config import Side
from headscope.model.errors import OverflowInLayerError
from headscope.model.trace import LayerTrace

_LARGEST = 1e15  # a dot product of larger numbers can overflow a float32, which ends at 3e38


def check_last_layer(side: Side, layers: Sequence[LayerTrace[Tensor]]) -> None:
    """NaN fails the comparison too."""
    if not all(x.abs().max() < _LARGEST for x in layers[-1].stream):
        inputs = (layer.stream[0].double() for layer in layers)
        raise OverflowInLayerError(side, [float(x.norm(dim=-1).mean()) for x in inputs])
