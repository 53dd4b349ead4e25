"""A unit of a feed-forward layer, and a word that fires it. model/ablation finds them."""

from dataclasses import dataclass

from headscope.model.tokens.tokenizer import Tokens


@dataclass(frozen=True)
class Unit:
    layer: int  # this and the number count from 0
    number: int
    is_negative: bool = False  # a unit that fires below zero writes the opposite


@dataclass(frozen=True)
class Example:
    sentence: Tokens
    position: int
    activation: float
