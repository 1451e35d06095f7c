"""A forecast model's card: what it was trained on and how, as `card.json` stores it."""

from typing import Literal

from pydantic import BaseModel

from tabiya.games.library.pool_notes import PoolCoverage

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
    pools: list[PoolCoverage]  # Empty if the model takes no account of them.


class ForecastCard(BaseModel):
    """How a forecast model was trained, how well it validated, and what its limits are."""

    kind: ModelKind
    protocol: str
    horizon: int | None
    feature_set: Literal[1, 2]  # Which of `FEATURE_SETS`. The recurrent networks count as 1.
    split_by_event: bool  # Or else by date alone.
    command: str
    data: list[TrainingLibrary]
    judge_data: list[TrainingLibrary]
    coverage: Coverage
    validation: dict[str, float]
    limits: str
    sources: str  # Where the games came from, and on what terms.

    @property
    def reads_pools(self) -> bool:
        """Whether the model knows rating pools, and with them a player's history."""
        return self.feature_set > 1

    @property
    def checks_swings(self) -> bool:
        """Whether jumps in evals and forecasts are checked. Older models keep their results."""
        return self.feature_set > 1
