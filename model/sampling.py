"""Not in the paper: drawing the next token by chance, instead of taking the likeliest."""

import math
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headscope.model.errors import InputError


@dataclass(frozen=True)
class Sampling:
    temperature: float = 1.0  # below 1 it sharpens the distribution, and 0 is greedy
    top_k: int = 0  # only this many of the likeliest tokens stay; 0 keeps all
    top_p: float = 1.0  # of those, only the fewest that together hold this share
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 <= self.temperature < math.inf:
            raise InputError(f"the temperature must be 0 or more, not {self.temperature}")
        if self.top_k < 0:
            raise InputError(f"top-k must be 0 or more, not {self.top_k}")
        if not 0 < self.top_p <= 1:
            raise InputError(f"top-p must be above 0 and at most 1, not {self.top_p}")

    def chances(self, logits: NDArray[Any]) -> NDArray[Any]:
        """Each token's probability of being drawn."""
        order = np.argsort(-logits, kind="stable")[
            : (self.top_k or None) if self.temperature else 1
        ]
        with np.errstate(over="ignore"):  # a tiny temperature leaves the others no chance
            below = (logits[order].astype(float) - logits[order[0]]) / (self.temperature or 1)
        kept = np.exp(below) / np.exp(below).sum()
        if self.top_p < 1:
            kept[kept.cumsum() - kept >= self.top_p] = 0
        chances = np.zeros(len(logits))
        chances[order] = kept / kept.sum()
        return chances

    def draw(self, logits: NDArray[Any], step: int) -> int:
        """Each step has its own random number, so an earlier choice does not shift later ones."""
        passed = self.chances(logits).cumsum()
        chance = random.Random(f"{self.seed} {step}").random()
        return int(np.searchsorted(passed, chance * passed[-1], side="right"))


def sampling_of(
    temperature: float | None, top_k: int | None, top_p: float | None, seed: int | None
) -> Sampling | None:
    """Greedy, unless one of them is given."""
    stated = {"temperature": temperature, "top_k": top_k, "top_p": top_p, "seed": seed}
    given = {name: value for name, value in stated.items() if value is not None}
    return Sampling(**given) if given else None  # type: ignore[arg-type]
