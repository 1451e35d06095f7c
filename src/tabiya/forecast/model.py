"""Open a forecast model: the shipped one, or one that `forecast train` wrote."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from tabiya.forecast.baselines import Fitted
from tabiya.forecast.ours import Ours
from tabiya.forecast.paper import Papers
from tabiya.forecast.timelines import Chances, Timelines
from tabiya.runtime.files import PathName
from tabiya.training.bundle import Bundle, Format

FORMAT = Format("forecast model", 1, "tabiya forecast train")
SHIPPED = Path(__file__).with_name("shipped")
BASELINES_FILE, MET_FILE = "baselines.json", "met.bin"

Kind = Literal["ours", "cnn-rnn", "rnn"]


class Met(BaseModel):
    """A library that a model was trained on."""

    name: str
    fingerprint: str
    training_games: int


class Coverage(BaseModel):
    """What the training games were like."""

    ratings: tuple[int, int]  # All but the outer half percent at each end.
    speeds: dict[str, int]
    sites: dict[str, int]


class Card(BaseModel):
    kind: Kind
    protocol: str
    horizon: int | None
    command: str
    data: list[Met]
    judge_data: list[Met]
    coverage: Coverage
    validation: dict[str, float]
    limits: str


@dataclass(frozen=True)
class ForecastModel:
    name: str
    card: Card
    run: Callable[[Timelines], Chances]
    baselines: Fitted  # Fitted to the same training games.
    files: Mapping[str, bytes]

    @property
    def needs_evals(self) -> bool:
        return self.card.kind != "ours"

    @property
    def met_games(self) -> NDArray[np.uint32]:
        return np.frombuffer(self.files[MET_FILE], "<u4")

    def has_met(self, fingerprint: str) -> bool:
        return any(met.fingerprint == fingerprint for met in self.card.data + self.card.judge_data)


def load_model(folder: PathName | None = None) -> ForecastModel:
    path = SHIPPED if folder is None or str(folder) == "shipped" else Path(folder)
    with Bundle.reading(path, FORMAT) as bundle:
        card, files = Card.model_validate(bundle.card), bundle.files
        run = Ours(files) if card.kind == "ours" else Papers(files)
        return ForecastModel(
            path.resolve().name, card, run, json.loads(files[BASELINES_FILE]), files
        )
