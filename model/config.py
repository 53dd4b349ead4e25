"""What decides a Transformer's shape. Sizes are named as in table 3 of the paper."""

from dataclasses import dataclass
from typing import Literal, get_args

Activation = Literal["relu", "swish", "gelu", "gelu_tanh"]
Side = Literal["encoder", "decoder"]
Purpose = Literal["translate", "continue", "fill"]  # with both stacks, the decoder, the encoder
Kind = Literal["encoder", "decoder", "cross"]  # of attention: each stack's own, and between them
KINDS: tuple[Kind, ...] = get_args(Kind)

MAX_TOKENS = 256  # a sentence's, counting its end token
MOST_CONTINUED = 64  # tokens that a traced run may add to a prompt
BASE = 10_000.0  # section 3.5
BEAMS, LENGTH_PENALTY = 4, 0.6  # section 6.1


@dataclass(frozen=True)
class Design:
    """The choices in which later models depart from the paper. The defaults are the paper's."""

    activation: Activation = "relu"
    gated: bool = False  # the feed-forward activation is multiplied by a second projection
    biases: bool = True
    attention_biases: str | None = None  # those of "QKVO" that have one, if not as `biases` says
    norm: Literal["layer", "rms"] = "layer"  # "rms" rescales a vector without centring it
    pre_norm: bool = False  # before each sublayer, instead of after the residual sum
    input_norm: bool = False  # once more, before a stack's first layer
    final_norm: bool = False  # once more, after a stack's last layer
    norm_epsilon: float = 1e-5
    scale_embeddings: bool = True  # by sqrt(d_model)
    scale_scores: bool = True  # by 1 / sqrt(d_k)
    scale_output: bool = False  # by 1 / sqrt(d_model), before the final linear layer
    tied_output: bool = True  # that layer is the target embedding
    # What turns the last layer's output into tokens: "deep" has a small network before that layer.
    output: Literal["linear", "deep", "none"] = "linear"
    output_activation: Activation | None = None  # in that network, if not the usual one
    positions: Literal["sinusoidal", "learned", "relative", "rotary"] = "sinusoidal"
    rotary_base: float = BASE
    position_buckets: int = 0  # relative positions learn a bias for each of these
    longest_distance: int = 128  # from here on, distances share the last bucket
    writes_start: bool = False  # whether the start token may be predicted
    segments: int = 0  # learned rows that tell a pair's first sentence from its second
    query_key_norm: bool = False  # each head's queries and keys are normalised before they meet

    def has_bias(self, projection: str) -> bool:
        """Of W_Q, W_K, W_V or W_O, named by its letter."""
        return self.biases if self.attention_biases is None else projection in self.attention_biases


@dataclass(frozen=True)
class StackConfig:
    layers: int
    heads: int
    d_k: int
    d_ff: int
    group: int = 1  # how many heads share one set of keys and values


@dataclass(frozen=True)
class Config:
    vocabulary_size: int
    d_model: int
    encoder: StackConfig | None
    decoder: StackConfig | None
    end_id: int
    start_id: int  # also fills the short rows of a training batch
    max_positions: int = MAX_TOKENS
    design: Design = Design()
    target_vocabulary_size: int | None = None  # if the target has a vocabulary of its own
    other_end_ids: tuple[int, ...] = ()  # some later models have several ways to end

    @property
    def end_ids(self) -> tuple[int, ...]:
        return self.end_id, *self.other_end_ids

    @property
    def filler_id(self) -> int:
        """A token that says nothing: the start token, which some Qwen models lack."""
        special = (self.start_id, *self.end_ids)
        return next((each for each in special if 0 <= each < self.vocabulary_size), 0)

    @property
    def purpose(self) -> Purpose:
        return "fill" if not self.decoder else "translate" if self.encoder else "continue"

    @property
    def stacks(self) -> dict[Kind, StackConfig]:
        """For each kind of attention that the model has, the stack that asks."""
        asking = (self.encoder, self.decoder, self.encoder and self.decoder)
        return {kind: stack for kind, stack in zip(KINDS, asking, strict=True) if stack}


def side_of(kind: Kind) -> Side:
    """Where this kind's queries come from."""
    return "encoder" if kind == "encoder" else "decoder"
