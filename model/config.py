"""The sizes of a Transformer, named as in table 3 of the paper."""

from dataclasses import dataclass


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
