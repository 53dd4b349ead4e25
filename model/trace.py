"""Everything that one run computed.

A module returns its record with tensors that hold a batch. A Trace has the same records for one
sentence, with its tokens, as numpy arrays that cannot be written to.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, is_dataclass
from itertools import zip_longest
from textwrap import shorten
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike, NDArray
from typing_extensions import TypeVar

from headscope.model.config import LENGTH_PENALTY, Config, Kind, StackConfig, side_of
from headscope.model.folder_names import own_name
from headscope.model.interventions import UNCHANGED, Interventions
from headscope.model.notes import Note
from headscope.model.sampling import Sampling
from headscope.model.tokens.tokenizer import Token, Tokens, detokenize, filled

Floats = NDArray[Any]
Array = TypeVar("Array", default=Floats)
MATRICES = ("w_q", "w_k", "w_v", "w_o")
_EMPTY = np.empty(0)


@dataclass(frozen=True, eq=False)
class AttentionTrace(Generic[Array]):
    query_input: Array  # (query, d_model): what W_Q reads
    key_input: Array  # (key, d_model): what W_K and W_V read
    queries: Array  # (head, query, d_k)
    keys: Array  # (head, key, d_k)
    values: Array  # (head, key, d_k)
    scaled: bool  # whether Q K^T was divided by sqrt(d_k)
    bias: Array | None  # (head, query, key): from relative positions
    angles: Array | None  # (position, d_k / 2): by which `queries` and `keys` have been turned
    scores: Array  # (head, query, key): Q K^T / sqrt(d_k) + bias, before the mask
    mask: Array | None  # (query, key): True where the query may not look
    weights: Array  # (head, query, key)
    head_outputs: Array  # (head, query, d_k); zero for a head that is switched off
    output: Array  # (query, d_model), after W_O

    # The rest is added when a run is recorded. The matrices are the model's own, not copies.
    w_q: Floats = field(default_factory=lambda: _EMPTY)  # (d_model, heads * d_k)
    w_k: Floats = field(default_factory=lambda: _EMPTY)
    w_v: Floats = field(default_factory=lambda: _EMPTY)
    w_o: Floats = field(default_factory=lambda: _EMPTY)  # (heads * d_k, d_model)
    query_tokens: Tokens = ()  # so that a matrix cannot be drawn with the wrong labels
    key_tokens: Tokens = ()


@dataclass(frozen=True, eq=False)
class FeedForwardTrace(Generic[Array]):
    input: Array  # (position, d_model)
    hidden: Array  # (position, d_ff), before the activation
    gate: Array | None  # a gated model multiplies the activation by this
    activated: Array  # what W_2 reads
    output: Array  # (position, d_model)


@dataclass(frozen=True, eq=False)
class LayerTrace(Generic[Array]):
    self_attention: AttentionTrace[Array]
    cross_attention: AttentionTrace[Array] | None
    feed_forward: FeedForwardTrace[Array]
    stream: tuple[Array, ...]  # the layer's input, then the result of each Add & Norm


@dataclass(frozen=True, eq=False)
class StackTrace(Generic[Array]):
    embeddings: Array  # (position, d_model), multiplied by sqrt(d_model) if the model does so
    positions: Array  # (position, d_model): what was added to them
    layers: tuple[LayerTrace[Array], ...]
    output: Array  # (position, d_model)
    tokens: Tokens = ()
    relative_bias: Array | None = None  # (head, offset), with the offset 0 in the middle
    segments: Array | None = None  # (position, d_model): added too, to tell a pair apart

    @property
    def input(self) -> Array:
        return self.layers[0].stream[0]


@dataclass(frozen=True)
class Prediction:
    """What follows a decoder position or fills a blank: the model's choice, or a given token."""

    token: Token
    log_probability: float
    candidates: tuple[tuple[Token, float], ...]  # the likeliest tokens, with their probabilities
    chances: tuple[float, ...] = ()  # the candidates' in the draw, if the token was sampled
    logits: tuple[float, ...] = ()  # the candidates', before the softmax

    @property
    def probability(self) -> float:
        return math.exp(self.log_probability)

    @property
    def is_ruled_out(self) -> bool:
        """By the output bias, whose huge negative number stands for minus infinity."""
        return self.probability == 0


@dataclass(frozen=True)
class Call:
    """What `run` was given besides the interventions, so that a picture can run it another way."""

    text: str
    target: str
    task: str
    forced: tuple[int, ...]
    sampling: Sampling | None
    tokens: int | None
    chat: bool = False


@dataclass(frozen=True, eq=False)
class Patches:
    """The image that an encoder read, cut into tokens row by row."""

    pixels: NDArray[np.uint8]  # (height, width, 3)
    rows: int
    columns: int
    first: int  # the first patch's position; tokens such as [CLS] may stand before or after them


@dataclass(frozen=True, eq=False)
class Trace:
    model: str
    config: Config
    interventions: Interventions
    encoder: StackTrace | None
    decoder: StackTrace | None
    predictions: tuple[Prediction, ...]
    position_table: Floats  # (max_positions, d_model); zero where nothing is added
    target_given: bool
    prompt_length: int = 1  # the decoder's tokens before it writes: a prompt, or the start token
    call: Call | None = None
    can_chat: bool = False  # whether the model has a chat template
    notes: tuple[Note, ...] = ()
    patches: Patches | None = None

    def __repr__(self) -> str:
        lines = [f"Trace of {own_name(self.model) if self.has_vectors else 'attention weights'}"]
        read = self.source or (self.typed if self.predictions else self.stack("decoder").tokens)
        lines.append(f"  input:  {shorten(detokenize(read), 90)}")
        if self.predictions:
            lines.append(f"  answer: {shorten(self.translation, 90)}")
        for kind in self.kinds:
            shape = len(records := self.attention(kind)), *records[0].weights.shape
            lines.append(f"  weights({kind!r}): {shape}, as (layer, head, query, key)")
        lines += [f"  {note}" for note in self.notes]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """In a notebook, the explorer."""
        import headscope

        return headscope.show(self)._repr_html_()

    @classmethod
    def from_weights(
        cls, weights: Mapping[Kind, ArrayLike], source: Tokens = (), target: Tokens = ()
    ) -> "Trace":
        """From each kind's (layer, head, query, key) alone. Every other array is empty."""
        records = {
            kind: [_weights_alone(kind, layer, source, target) for layer in np.asarray(layers)]
            for kind, layers in weights.items()
        }
        stacks, sizes = {}, {}
        sides: dict[Kind, Tokens] = {"encoder": source, "decoder": target}
        for side, tokens in sides.items():
            if not records.keys() & {side, "cross"}:
                continue
            cross = records.get("cross", []) if side == "decoder" else []
            pairs: list[Any] = [*zip_longest(records.get(side, []), cross)]
            layers = [LayerTrace(own, other, _empty(FeedForwardTrace), ()) for own, other in pairs]
            absent = dict.fromkeys(["relative_bias", "segments"])
            stacks[side] = _empty(StackTrace, layers=(*layers,), tokens=tokens, **absent)
            heads = len((records.get(side) or records["cross"])[0].weights)
            sizes[side] = StackConfig(len(layers), heads, d_k=0, d_ff=0)
        config = Config(0, 0, sizes.get("encoder"), sizes.get("decoder"), end_id=-1, start_id=-1)
        encoder, decoder = stacks.get("encoder"), stacks.get("decoder")
        return cls("", config, UNCHANGED, encoder, decoder, (), np.empty(0), target_given=False)

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(kind for kind in self.config.stacks if self.attention(kind))

    @property
    def has_vectors(self) -> bool:
        """False for a Trace of weights alone."""
        return self.config.d_model > 0

    @property
    def source(self) -> Tokens:
        return self.encoder.tokens if self.encoder else ()

    @property
    def predicted_tokens(self) -> Tokens:
        return tuple(prediction.token for prediction in self.predictions)

    @property
    def typed(self) -> Tokens:
        """What the model was given: the source, or else the prompt."""
        return self.source or self.stack("decoder").tokens[: self.prompt_length]

    @property
    def is_chat(self) -> bool:
        """Whether the prompt is a question within the model's chat template."""
        return self.call is not None and self.call.chat

    @property
    def blanks(self) -> tuple[int, ...]:
        return tuple(at for at, token in enumerate(self.source) if token.role == "blank")

    @property
    def answer(self) -> tuple[Prediction, ...]:
        """The predictions less those within a prompt, whose next tokens were given."""
        return self.predictions[self.prompt_length - 1 :]

    @property
    def answer_tokens(self) -> Tokens:
        return tuple(prediction.token for prediction in self.answer)

    @property
    def translation(self) -> str:
        """Or a prompt's continuation, or the text with its blanks filled."""
        return self.worded(self.answer_tokens)

    def worded(self, answer: Tokens) -> str:
        return detokenize(answer if self.decoder else filled(self.source, answer))

    @property
    def log_probability(self) -> float:
        """Of the whole translation."""
        return sum(prediction.log_probability for prediction in self.answer)

    @property
    def losses(self) -> tuple[float, ...]:
        """Minus each prediction's log-probability; infinite for a token that is ruled out."""
        # Without the norm, logits grow so large that any token's probability may round to 0.
        is_bounded = not self.interventions.no_norm
        return tuple(
            math.inf if is_bounded and each.is_ruled_out else -each.log_probability
            for each in self.predictions
        )

    def stack(self, kind: Kind) -> StackTrace:
        """The one that this kind's queries come from."""
        if stack := self.encoder if kind == "encoder" else self.decoder:
            return stack
        raise KeyError(f"this model has no {side_of(kind)}")

    def attention(self, kind: Kind) -> tuple[AttentionTrace, ...]:
        """One record for each layer."""
        layers = self.stack(kind).layers
        if kind == "cross":
            return tuple(layer.cross_attention for layer in layers if layer.cross_attention)
        # Weights alone may be of `cross` only.
        return tuple(filter(None, (layer.self_attention for layer in layers)))

    def weights(self, kind: Kind) -> Floats:
        """(layer, head, query, key)"""
        return np.stack([record.weights for record in self.attention(kind)])


@dataclass(frozen=True)
class Hypothesis:
    """A beginning of a translation."""

    tokens: Tokens
    log_probability: float

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(token.id for token in self.tokens)

    @property
    def score(self) -> float:
        """Every token lowers the probability, so undivided, the shortest output would win."""
        return float(self.log_probability / len(self.tokens) ** LENGTH_PENALTY)


@dataclass(frozen=True)
class Search:
    steps: tuple[tuple[Hypothesis, ...], ...]  # what was kept or finished at each, likeliest first
    finished: tuple[Hypothesis, ...]  # best first


@dataclass(frozen=True, eq=False)
class Lens:
    """What each layer would predict, were it the last: the logit lens."""

    first: int  # the index of the first of these predictions in the Trace
    choices: tuple[Tokens, ...]  # (layer, prediction): the likeliest token
    probabilities: Floats  # of those


def size_in_bytes(part: object) -> int:
    """The memory that a Trace, or any part of one, takes. Shared arrays count each time."""
    if isinstance(part, np.ndarray):
        return part.nbytes + 500  # the array's and its tensor's own records
    if isinstance(part, tuple):
        return sum(map(size_in_bytes, part))
    if is_dataclass(part) and not isinstance(part, Token | Prediction):
        own = vars(part).keys() - {*MATRICES, "position_table"}  # those are the model's
        return sum(size_in_bytes(getattr(part, name)) for name in own)
    return 0


def _weights_alone(kind: Kind, layer: Floats, source: Tokens, target: Tokens) -> AttentionTrace:
    queries, keys = source if kind == "encoder" else target, target if kind == "decoder" else source
    weights = layer.astype(np.float32)
    if weights.shape[1:] != (len(queries), len(keys)):
        raise ValueError(f"{kind} weights are not (layer, head, {len(queries)}, {len(keys)})")
    weights.flags.writeable = False
    is_masked = kind == "decoder" and not np.triu(weights, k=1).any()
    mask = ~np.tri(len(keys), dtype=bool) if is_masked else None
    known = {"query_tokens": queries, "key_tokens": keys, "scaled": False}
    known |= dict.fromkeys(["bias", "angles"])
    record: AttentionTrace = _empty(AttentionTrace, weights=weights, mask=mask, **known)
    return record


def _empty(record: Any, **known: object) -> Any:
    return record(**{each.name: _EMPTY for each in fields(record)} | known)
