"""Where in a Trace a figure looks."""

from dataclasses import dataclass

from headscope.model.config import Kind
from headscope.model.trace import AttentionTrace, Floats, StackTrace, Trace
from headscope.viz.text import Strings
from headscope.viz.text.direction import isolated
from headscope.viz.text.labels import Label, labels


@dataclass(frozen=True)
class Place:
    """Its arrays and their labels. Layers and heads count from 0, unlike a View's."""

    trace: Trace
    say: Strings
    kind: Kind
    layer: int = 0
    head: int = 0
    is_mean: bool = False  # where a figure can show the mean of the heads, it does
    query: int = 0
    key: int = 0

    @property
    def stack(self) -> StackTrace:
        return self.trace.stack(self.kind)

    @property
    def record(self) -> AttentionTrace:
        return self.trace.attention(self.kind)[self.layer]

    @property
    def weights(self) -> Floats:
        """(query, key)"""
        every = self.record.weights
        weights: Floats = every.mean(0) if self.is_mean else every[self.head]
        return weights

    @property
    def is_off(self) -> bool:
        return (self.kind, self.layer, self.head) in self.trace.interventions.heads_off

    @property
    def columns(self) -> list[Label]:
        return labels(self.record.key_tokens, self.say)

    @property
    def rows(self) -> list[Label]:
        """A decoder row is named by both the token read and the token predicted."""
        read = labels(self.stack.tokens, self.say)
        if self.kind == "encoder" or not self.trace.predictions:
            return read
        pairs = zip(read, labels(self.trace.predicted_tokens, self.say), strict=True)
        return [Label(f"{isolated(one.text)} → {isolated(other.text)}") for one, other in pairs]
