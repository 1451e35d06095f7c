"""Forecast one batch of games, and find their turning points."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.forecast.coverage import outside
from tabiya.forecast.memory import earlier
from tabiya.forecast.model import ForecastModel
from tabiya.forecast.timelines import DRAW, WHITE_WINS, Chances, Timelines
from tabiya.games.positions import san_moves

CHANCE_COLUMNS = ("p_white", "p_draw", "p_black")
PLIES_SCHEMA = pa.schema(
    {"game": pa.int64(), "ply": pa.int64()} | dict.fromkeys(CHANCE_COLUMNS, pa.float64())
)
DIGITS = 6
LEAST_TURN, MOST_TURNS = 0.1, 5  # In White's expected score, and in one game.


@dataclass(frozen=True)
class Forecast:
    plies: pa.Table
    games: pd.DataFrame
    turning_points: pd.DataFrame
    outside: pd.DataFrame
    given: tuple[pa.RecordBatch, Timelines] | None

    def slimmed(self, keep_plies: bool, keep_input: bool) -> "Forecast":
        plies = self.plies if keep_plies else PLIES_SCHEMA.empty_table()
        return replace(self, plies=plies, given=self.given if keep_input else None)


def forecast_batch(
    model: ForecastModel, batch: pa.RecordBatch, games: Timelines | None = None
) -> Forecast:
    games = games or Timelines.of(batch)
    chances, numbers = rounded(model.run(games)), batch["game"].to_numpy()
    plies = pa.table([numbers[games.game], games.ply, *chances.T], schema=PLIES_SCHEMA)
    flags = outside(batch, model.card.coverage)
    names = ["game", "white", "black", "white_elo", "black_elo", "result", "plies"]
    summary = batch.select(names).to_pandas().astype({"white_elo": "Int64", "black_elo": "Int64"})
    summary[list(CHANCE_COLUMNS)] = chances[games.games.offsets[1:] - 1]
    summary["evals"] = games.has_evals
    summary["outside"] = ["; ".join(compress(flags.columns, row)) for row in flags.to_numpy()]
    return Forecast(plies, summary, _turning_points(batch, games, chances), flags, (batch, games))


def rounded(chances: Chances) -> Chances:
    """Round so that each row still sums to 1."""
    steps = np.round(np.cumsum(chances, 1) * 10**DIGITS)
    return np.asarray(np.diff(steps, prepend=0) / 10**DIGITS)


def white_score(chances: Chances) -> Chances:
    return np.asarray(chances[:, WHITE_WINS] + chances[:, DRAW] / 2)


def _turning_points(batch: pa.RecordBatch, games: Timelines, chances: Chances) -> pd.DataFrame:
    after = white_score(chances)
    # Where evals or clocks become known, as over the first move, a change is not the move's doing.
    is_news = ~np.isnan(games.evals) & np.isnan(earlier(games.evals, games.ply, 1))
    before = np.where((games.ply > 2) & ~is_news, earlier(after, games.ply, 1), np.nan)
    rows = pd.DataFrame({"game": games.game, "size": abs(after - before)}).query(
        "size >= @LEAST_TURN"
    )
    largest = (
        rows.sort_values("size", ascending=False, kind="stable").groupby("game").head(MOST_TURNS)
    )
    row = np.sort(largest.index.to_numpy())
    moves = san_moves(batch).flatten().take(row - games.game[row] - 1)
    return pd.DataFrame(
        {
            "game": batch["game"].to_numpy()[games.game[row]],
            "ply": games.ply[row],
            "move": moves.to_pandas(),
            "white_score_before": before[row].round(DIGITS),
            "white_score_after": after[row].round(DIGITS),
        }
    )
