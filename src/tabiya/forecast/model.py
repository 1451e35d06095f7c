"""Open a forecast model: the shipped one, or one that `forecast train` wrote."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tabiya.forecast.inputs.timelines import Chances, Timelines
from tabiya.forecast.models.baselines import BaselineWeights
from tabiya.forecast.models.card import ForecastCard
from tabiya.forecast.models.feedforward import FeedforwardModel
from tabiya.forecast.models.recurrent import RecurrentModel
from tabiya.runtime import defaults
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.files import PathName
from tabiya.training.model_folder import FolderFormat, ModelFolder

FORMAT = FolderFormat(
    formats.FORECAST_MODEL,
    "tabiya forecast train",
    ("judge.onnx", "forecaster.onnx", "network.onnx", "baselines.json", "met.bin"),
)
SHIPPED = Path(__file__).with_name("shipped")
BASELINES_FILE, SEEN_GAMES_FILE = "baselines.json", "met.bin"


@dataclass(frozen=True, eq=False)
class ForecastModel:
    """A forecast model that is open and ready to run. `load_forecast_model` makes one.

    Attributes:
        name: The name of its folder.
        card: Its model card: its `kind`, the `data` and `command` that it was trained with, its
            `validation` figures and its `limits`.

    Example:
        >>> import tabiya
        >>> model = tabiya.load_forecast_model()
        >>> model.name, model.needs_evals
        ('shipped', False)
    """

    name: str
    card: ForecastCard = field(repr=False)
    run: Callable[[Timelines], Chances] = field(repr=False)
    baselines: BaselineWeights = field(repr=False)  # Fitted to the model's own training games.
    files: Mapping[str, bytes] = field(repr=False)

    @property
    def needs_evals(self) -> bool:
        """Whether it can forecast only games that have an engine's evals."""
        return self.card.kind != "ours"

    @property
    def seen_games(self) -> NDArray[np.uint32]:
        """A 32-bit digest of each game that the model was trained or validated on."""
        return np.frombuffer(self.files[SEEN_GAMES_FILE], "<u4")

    def was_trained_on(self, fingerprint: str) -> bool:
        """Tell whether the library with this fingerprint was among the model's data."""
        libraries = self.card.data + self.card.judge_data
        return any(library.fingerprint == fingerprint for library in libraries)


def load_forecast_model(model: PathName | ForecastModel | None = None) -> ForecastModel:
    """Open a forecast model once, to use it in many calls.

    Args:
        model: A folder that `train_forecast` wrote. The default, also called "shipped", is the
            model that comes with Tabiya. A model that is open already is returned as it is.

    Returns:
        The model, which `forecast_games` and `evaluate_forecast` take in place of a folder.

    Example:
        >>> import tabiya
        >>> model = tabiya.load_forecast_model()
        >>> [len(tabiya.forecast_games(moves=m, model=model).to_frame()) for m in ("e4", "e4 c5")]
        [2, 3]
    """
    if isinstance(model, ForecastModel):
        return model
    path = SHIPPED if model is None or str(model) == defaults.FORECAST_MODEL else Path(model)
    with ModelFolder.reading(path, FORMAT) as bundle:
        card, files = ForecastCard.model_validate(bundle.card), bundle.files
        is_ours = card.kind == "ours"
        run = FeedforwardModel(files, card.feature_set) if is_ours else RecurrentModel(files)
        baselines = json.loads(files[BASELINES_FILE])
        return ForecastModel(path.resolve().name, card, run, baselines, files)


def stored_files(baselines: BaselineWeights, seen_games: NDArray[np.uint32]) -> dict[str, bytes]:
    """Encode the files that every model's folder holds beside its networks."""
    weights = json.dumps(baselines, separators=(",", ":")).encode()
    return {BASELINES_FILE: weights, SEEN_GAMES_FILE: np.unique(seen_games).astype("<u4").tobytes()}
