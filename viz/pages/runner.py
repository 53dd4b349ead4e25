"""All that a page may ask of a model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from headscope.model.analysis.roles import Role
from headscope.model.config import Config, Kind, Side
from headscope.model.interventions import UNCHANGED, Head, Interventions
from headscope.model.sampling import Sampling
from headscope.model.tokens.tokenizer import Token, Tokens
from headscope.model.trace import Floats, Lens, Search, Trace

if TYPE_CHECKING:
    from headscope.model.ablation.neighbours import Neighbours
    from headscope.model.ablation.unit_examples import UnitExamples
    from headscope.model.ablation.unit_outputs import Writers
    from headscope.model.ablation.word_map import WordMap
    from headscope.model.analysis.units import Unit
    from headscope.model.text_model import TextModel
    from headscope.model.toy.runs import ToyTraining

Progress = Callable[[float], object]  # is told the share that is done
Roles = dict[Kind, dict[Role, Floats]]
_SMALL_MODEL = 256  # d_model


def is_full_size(config: Config) -> bool:
    """Such as GPT-2 or t5-small, whose runs cost many times those of a bundled model."""
    return config.d_model > _SMALL_MODEL


@dataclass(frozen=True)
class Request:
    """The part of a View that decides the numbers."""

    model: str
    text: str
    target: str = ""
    task: str = ""
    forced: tuple[int, ...] = ()
    interventions: Interventions = UNCHANGED
    untrained: int | None = None
    sampling: Sampling | None = None
    tokens: int | None = None  # that continue a prompt
    chat: bool = False

    @property
    def changes_the_model(self) -> bool:
        return self.interventions != UNCHANGED or self.untrained is not None


class Runner(Protocol):
    """Where a method takes a Trace, it is that of the request."""

    offered: list[str]  # the models in the menu

    def may_open(self, name: str) -> bool: ...
    def may_choose(self, name: str) -> bool: ...  # in the model menu, which can download
    def loaded(self, name: str, untrained: int | None = None) -> "TextModel": ...
    def run(self, request: Request) -> Trace: ...
    def alignment(self, request: Request, trace: Trace) -> Floats: ...
    def search(self, request: Request, trace: Trace, beams: int) -> Search: ...
    def lens(self, request: Request, trace: Trace, shown: range) -> Lens: ...
    def log_probability(self, request: Request, trace: Trace, target: Tokens) -> float: ...
    def importance(self, request: Request, trace: Trace, tell: Progress) -> dict[Head, float]: ...
    def neighbours(self, request: Request, side: Side, tokens: Tokens) -> "Neighbours": ...
    def without_each_word(self, request: Request, trace: Trace, tell: Progress) -> Floats: ...
    def unit_examples(
        self, request: Request, side: Side, language: str, tell: Progress
    ) -> "UnitExamples": ...
    def writers(self, request: Request, trace: Trace, count: int) -> "Writers": ...
    def promoted(
        self, request: Request, units: Sequence["Unit"], count: int
    ) -> dict["Unit", list[Token]]: ...
    def word_map(
        self, request: Request, side: Side, words: Tokens, spare: Tokens, among: list[int] | None
    ) -> "WordMap": ...
    def usual_alignment(self, model: str, task: str, texts: tuple[str, ...]) -> Floats: ...
    def usual_roles(self, model: str, task: str) -> Roles: ...
    def trained(self, names: Sequence[str], tell: Progress) -> list["ToyTraining"]: ...
