"""Forecast one batch of games, and find their turning points."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.forecast.inputs.timelines import Chances, Timelines
from tabiya.forecast.model import ForecastModel
from tabiya.forecast.prediction.coverage import outside
from tabiya.forecast.prediction.turning_points import turning_points

CHANCE_COLUMNS = ("p_white", "p_draw", "p_black")
PLIES_SCHEMA = pa.schema(
    {"game": pa.int64(), "ply": pa.int64()} | dict.fromkeys(CHANCE_COLUMNS, pa.float64())
)
DIGITS = 6
RATING_BOOST = 200  # A page also shows the chances if either player were this much stronger.


@dataclass(frozen=True)
class GameDetail:
    """All that a page needs to replay one game beside its forecasts."""

    game: int
    white: str | None
    black: str | None
    result: str
    start_fen: str
    chess960: bool
    moves: list[str]  # In UCI.
    ratings: list[int]  # White's and Black's, as the model read them.
    chances: list[Chances]  # As rated, with White's rating boosted, and with Black's.


@dataclass(frozen=True)
class BatchForecast:
    """The rows that one batch adds to each table, and the inputs that they were made from."""

    plies: pa.Table
    tables: dict[str, pd.DataFrame]
    batch: pa.RecordBatch
    games: Timelines

    def details(self, model: ForecastModel) -> Iterator[GameDetail]:
        """Yield each game in detail. Asking for the first runs the model three more times."""
        games, boosts = self.games, np.array([[0, 0], [RATING_BOOST, 0], [0, RATING_BOOST]], "f4")
        variants = [model.run(games.changed(ratings=games.ratings + boost)) for boost in boosts]
        columns = ["game", "white", "black", "result", "start_fen", "chess960", "moves"]
        for index, game in enumerate(self.batch.select(columns).to_pylist()):
            rows = np.arange(*games.games.offsets[index : index + 2])
            ratings = games.ratings[index].astype(int).tolist()
            yield GameDetail(**game, ratings=ratings, chances=[each[rows] for each in variants])


def forecast_batch(model: ForecastModel, batch: pa.RecordBatch, games: Timelines) -> BatchForecast:
    """Forecast a batch, whose timelines are `games`."""
    chances, numbers = rounded(model.run(games)), batch["game"].to_numpy()
    plies = pa.table([numbers[games.game], games.ply, *chances.T], schema=PLIES_SCHEMA)
    flags = outside(batch, model.card.coverage)
    names = ["game", "white", "black", "white_elo", "black_elo", "result", "plies"]
    summary = batch.select(names).to_pandas().astype({"white_elo": "Int64", "black_elo": "Int64"})
    summary[list(CHANCE_COLUMNS)] = chances[games.games.offsets[1:] - 1]
    summary["evals"] = games.has_evals
    summary["outside"] = ["; ".join(compress(flags.columns, row)) for row in flags.to_numpy()]
    setting = batch.select(["event", "round", "pool", "pool_speed"]).to_pandas()
    summary = summary.join(setting.astype({"round": "Int64"})).assign(history=games.has_history)
    turns = turning_points(batch, games, chances, model.card.checks_swings).round(DIGITS)
    tables = {"games": summary, "turning_points": turns, "outside": flags}
    return BatchForecast(plies, tables, batch, games)


def rounded(chances: Chances) -> Chances:
    """Round so that each row still sums to 1."""
    steps = np.round(np.cumsum(chances, 1) * 10**DIGITS)
    return np.asarray(np.diff(steps, prepend=0) / 10**DIGITS)
