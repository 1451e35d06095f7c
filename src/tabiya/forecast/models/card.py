"""A forecast model's card: what it was trained on and how, as `card.json` stores it."""

from typing import Literal

from pydantic import BaseModel

ModelKind = Literal["ours", "cnn-rnn", "rnn"]


class TrainingLibrary(BaseModel):
    """A file or library that a model was trained on."""

    name: str
    fingerprint: str
    training_games: int


class Coverage(BaseModel):
    """What the training games were like."""

    ratings: tuple[int, int]  # The 0.5th and the 99.5th percentile.
    speeds: dict[str, int]  # The number of games of each, as for sites.
    sites: dict[str, int]


class ForecastCard(BaseModel):
    """How a forecast model was trained, how well it validated, and what its limits are."""

    kind: ModelKind
    protocol: str
    horizon: int | None
    command: str
    data: list[TrainingLibrary]
    judge_data: list[TrainingLibrary]
    coverage: Coverage
    validation: dict[str, float]
    limits: str
