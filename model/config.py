"""What decides a Transformer's shape. Sizes are named as in table 3 of the paper."""

from dataclasses import dataclass, replace
from typing import Literal

Activation = Literal["relu", "swish", "gelu", "gelu_tanh"]


@dataclass(frozen=True)
class Design:
    """The choices in which published models depart from the paper. The defaults are the paper's."""

    activation: Activation = "relu"
    gated: bool = False  # the feed-forward activation is multiplied by a second projection
    biases: bool = True
    pre_norm: bool = False  # T5: RMS normalisation before each sublayer, and after the last layer
    norm_epsilon: float = 1e-5
    scale_embeddings: bool = True  # by sqrt(d_model)
    scale_scores: bool = True  # by 1 / sqrt(d_k)
    scale_output: bool = False  # by 1 / sqrt(d_model), before the final linear layer
    tied_output: bool = True  # that layer is the target embedding
    position_buckets: int = 0  # T5: a learned bias for each of these takes the sinusoids' place
    longest_distance: int = 128  # from here on, distances share the last bucket
    writes_start: bool = False  # whether the start token may be predicted


@dataclass(frozen=True)
class Config:
    vocabulary_size: int
    d_model: int
    d_ff: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    end_id: int
    start_id: int  # also fills the short rows of a training batch
    max_positions: int = 256
    design: Design = Design()

    # Only where a model differs from the paper's rule.
    head_width: int | None = None
    target_vocabulary_size: int | None = None
    decoder_heads: int | None = None
    decoder_d_ff: int | None = None

    @property
    def d_k(self) -> int:
        return self.head_width or self.d_model // self.heads

    def of_decoder(self) -> "Config":
        return replace(
            self, heads=self.decoder_heads or self.heads, d_ff=self.decoder_d_ff or self.d_ff
        )
