"""A training recipe: the TOML file that, with a folder of data, decides a checkpoint."""

import re
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError, model_validator

from headscope.model.errors import InputError
from headscope.model.safe_toml import read_toml

Share = Annotated[float, Field(ge=0, le=1)]
Language = Annotated[str, Field(pattern="^[a-z]{2,3}$")]
Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Steps = Annotated[int, Field(gt=0, le=10**9)]
Layers = Annotated[int, Field(gt=0, le=48)]

# Each admits the paper's big model, on its batches of 25,000 tokens.
MOST_PARAMETERS = 500_000_000
MOST_ACTIVATIONS = 2_000_000_000


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Shape(_Section):
    vocabulary_size: Annotated[int, Field(gt=0, le=256_000)] = 8000  # a small corpus gives fewer
    d_model: Annotated[int, Field(gt=0, le=4096)] = 192
    d_ff: Annotated[int, Field(gt=0, le=16_384)] = 512
    heads: Annotated[int, Field(gt=0, le=64)] = 8
    encoder_layers: Layers = 4
    decoder_layers: Layers = 4

    @model_validator(mode="after")
    def _divisible(self) -> Self:
        if self.d_model % self.heads or self.d_model % 2:
            raise ValueError("d_model must be even and a multiple of heads")
        attention = 4 * self.d_model * (self.encoder_layers + 2 * self.decoder_layers)
        feed_forward = 2 * self.d_ff * (self.encoder_layers + self.decoder_layers)
        count = self.d_model * (self.vocabulary_size + attention + feed_forward)
        if count > MOST_PARAMETERS:
            raise ValueError(f"{count:,} parameters are over the limit of {MOST_PARAMETERS:,}")
        return self


class Schedule(_Section):
    steps: Steps = 3000
    batch_tokens: Annotated[int, Field(gt=0, le=100_000)] = 3500
    warmup_steps: Steps = 100
    decay_share: Annotated[float, Field(gt=0, le=1)] = 0.7
    matrix_rate: Amount = 2e-3
    embedding_rate: Amount = 3e-3
    weight_decay: Amount = 0.1
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    label_smoothing: Share = 0.1
    save_every: PositiveInt = 200
    evaluate_every: PositiveInt = 1000


class Data(_Section):
    max_tokens: Annotated[int, Field(ge=2, le=256)] = 40
    weights: dict[str, Annotated[Amount, Field(le=1000)]] = {}
    # Left out of a run's fingerprint, which holds the pairs that were read.
    columns: dict[str, str] = Field(default={}, exclude=True)
    unpunctuated: list[str] = []
    withhold: list[re.Pattern[str]] = []
    grammar_pairs: Annotated[int, Field(ge=0, le=1_000_000)] = 0
    borrow_from: str = Field(default="", exclude=True)  # another recipe's folder; left out likewise
    one_speech_level: bool = Field(default=False, exclude=True)  # in the fingerprint only when on


class Augmentation(_Section):
    casual: Share = 0
    subword_sampling: Share = 0
    carry_over: Share = 0
    rename: Share = 0
    stand_ins: list[tuple[str, str]] = []
    names: list[tuple[str, str]] = []
    listed_names: Share = Field(default=0.15, exclude=True)  # shows in the fingerprint's pairs
    name_syllables: Annotated[str, Field(pattern="^[가-힣]*$")] = ""
    surnames: list[tuple[str, str]] = []


class Recipe(_Section):
    source_language: Language
    target_language: Language
    seed: Annotated[int, Field(ge=-(2**63), lt=2**64)] = 1
    start_from: str = ""  # a checkpoint whose weights, shape and vocabulary the run begins with
    model: Shape = Shape()
    training: Schedule = Schedule()
    data: Data = Data()
    augmentation: Augmentation = Augmentation()

    @model_validator(mode="after")
    def _batch_fits(self) -> Self:
        shape = self.model
        width = (shape.d_model + shape.d_ff) * (shape.encoder_layers + shape.decoder_layers)
        if (most := MOST_ACTIVATIONS // width) < self.training.batch_tokens:
            raise ValueError(f"training.batch_tokens is over this model's limit of {most:,}")
        return self

    @model_validator(mode="after")
    def _level_is_korean(self) -> Self:
        if self.data.one_speech_level and self.target_language != "ko":
            raise ValueError('data.one_speech_level needs target_language = "ko"')
        return self


def read_recipe(path: Path) -> Recipe:
    try:
        return Recipe.model_validate(read_toml(path))
    except ValidationError as error:
        first = error.errors()[0]
        parts = str(path), ".".join(map(str, first["loc"])), first["msg"]
        raise InputError(": ".join(filter(None, parts))) from error
