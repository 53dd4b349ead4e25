"""Changes to a model, or to what it reads, made for one run to see what matters."""

import random
from dataclasses import dataclass

from headscope.model.config import Config, Kind, Side
from headscope.model.errors import InputError
from headscope.model.tokens.tokenizer import Tokens

Head = tuple[Kind, int, int]  # with its layer and its number, both from 0
_NEEDS = {
    "no_encoder_positions": "encoder",
    "no_decoder_positions": "decoder",
    "no_mask": "decoder",
}


@dataclass(frozen=True)
class Interventions:
    heads_off: frozenset[Head] = frozenset()
    no_encoder_positions: bool = False
    no_decoder_positions: bool = False
    no_mask: bool = False  # only for reading a whole target: while writing there is no future
    other_scaling: bool = False  # a model that divides by sqrt(d_k) stops, and any other starts
    shuffle: int | None = None  # the seed that reorders the source's tokens
    off_by_row: tuple[Head, ...] = ()  # makes a batch, in which each row has one more head off
    # These three take a part out of every layer. A norm outside the layers stays.
    no_residual: bool = False  # a sublayer's output replaces its input, instead of being added
    no_norm: bool = False
    no_feed_forward: bool = False  # its output is zero

    def check(self, config: Config) -> None:
        """Ignoring a part that the model lacks would suggest that the part does nothing."""
        for switch in switches_lacking(config):
            if getattr(self, switch):
                raise InputError(f"{switch} cannot be used: this model has no {_NEEDS[switch]}")
        for head in (*self.heads_off, *self.off_by_row):
            _check_head(head, config)

    def keeps_positions(self, side: Side) -> bool:
        return not (self.no_encoder_positions if side == "encoder" else self.no_decoder_positions)

    def reordered(self, tokens: Tokens) -> Tokens:
        if self.shuffle is None:
            return tokens
        return tuple(tokens[at] for at in shuffled_order(tokens, self.shuffle))

    def heads_on(self, kind: Kind, layer: int, heads: int) -> list[list[bool]] | None:
        """(batch, head), or None if all are on."""
        rows = [self.heads_off]
        if any(head[:2] == (kind, layer) for head in self.off_by_row):
            rows = [self.heads_off | {head} for head in self.off_by_row]
        if not rows[0]:
            return None
        return [[(kind, layer, head) not in off for head in range(heads)] for off in rows]


UNCHANGED = Interventions()


def switches_lacking(config: Config) -> list[str]:
    """Those of a stack that the model does not have."""
    return [switch for switch, side in _NEEDS.items() if side not in config.stacks]


def _check_head(head: Head, config: Config) -> None:
    if not isinstance(head, tuple) or len(head) != 3:
        raise InputError(
            f'{head!r} is not a (kind, layer, head); write heads_off={{("encoder", 0, 2)}}'
        )
    kind, layer, number = head
    if kind not in config.stacks:
        raise InputError(f"this model has no {kind!r} attention, only {', '.join(config.stacks)}")
    stack = config.stacks[kind]
    if layer not in range(stack.layers) or number not in range(stack.heads):
        raise InputError(
            f"this model has no head {head!r}: Interventions counts from 0, and its {kind} "
            f"attention has layers 0 to {stack.layers - 1} and heads 0 to {stack.heads - 1}"
        )


def heads_of(config: Config, kind: Kind) -> list[Head]:
    stack = config.stacks[kind]
    return [(kind, layer, head) for layer in range(stack.layers) for head in range(stack.heads)]


def shuffled_order(tokens: Tokens, seed: int) -> list[int]:
    """For each new position, the old one. A prefix, a template, blanks and special tokens stay."""
    texts = (at for at, token in enumerate(tokens) if token.role in ("text", "unknown"))
    movable = [at for at in texts if not tokens[at].in_template]
    moved = random.Random(seed).sample(movable, len(movable))
    if moved == movable:
        moved.reverse()
    sources = dict(zip(movable, moved, strict=True))
    return [sources.get(position, position) for position in range(len(tokens))]
