"""Run models and baselines over games, and keep their forecasts at the plies to be scored."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.forecast.data.ratings_before import RatingsBefore
from tabiya.forecast.data.splits import DIGEST, PAPER_LENGTH, PAPER_SETTING
from tabiya.forecast.inputs.history import Histories
from tabiya.forecast.inputs.snapshots import snapshots_of
from tabiya.forecast.inputs.timelines import Chances, Timelines
from tabiya.forecast.model import ForecastModel
from tabiya.forecast.models.baselines import baseline_chances
from tabiya.report.tables import Row
from tabiya.rules.results import DRAW, LOSS, WIN
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import progress
from tabiya.training.stream import GameSet, GameStream

MOST_GAMES = 100_000  # A larger set is sampled evenly, as more would hardly narrow an interval.
GAMES_AT_ONCE = 500
WITHOUT_EVALS, WITHOUT_CLOCKS = " without evals", " without clocks"
WITHOUT_HISTORY = " without history"
EVERY_MOVE = range(2, 162, 2)
RATING_EDGES = (0, 1200, 1600, 2000, 2400, np.inf)
RATING_BANDS = ("under 1200", "1200–1599", "1600–1999", "2000–2399", "2400 and over")


@dataclass(frozen=True)
class Predictions:
    """Snapshots of games, and each forecaster's chances at them, which are NaN if it has none."""

    snapshots: pd.DataFrame
    chances: Mapping[str, Chances]

    def __len__(self) -> int:
        return len(self.snapshots)

    def __getitem__(self, rows: Any) -> Self:
        """Select snapshots by a mask, or by their places."""
        rows = np.asarray(rows)
        return type(self)(self.snapshots.iloc[rows], {n: p[rows] for n, p in self.chances.items()})

    def at(self, plies: Sequence[int]) -> Self:
        return self[self.snapshots["ply"].isin(plies)]

    def groups(self, *columns: str) -> Iterator[tuple[Row, Self]]:
        """Yield each combination of the columns' values, in order, with its snapshots."""
        for key, rows in self.snapshots.reset_index().groupby(list(columns), observed=True):
            yield dict(zip(columns, key, strict=True)), self[rows.index]

    def dropping(self, suffix: str) -> Self:
        """Leave out the forecasters whose names end with `suffix`."""
        kept = {name: p for name, p in self.chances.items() if not name.endswith(suffix)}
        return replace(self, chances=kept)

    def comparable(self) -> Self:
        """Keep snapshots and forecasters such that every forecaster has chances for every snapshot.

        If most snapshots have an eval, the others go. If not, the forecasters that need one go.
        """
        has_eval = self.snapshots["eval"].notna()
        kept = self[has_eval] if 2 * has_eval.sum() >= len(self) else self
        return replace(
            kept, chances={n: p for n, p in kept.chances.items() if np.isfinite(p).all()}
        )

    def outcomes(self, decisive: bool) -> tuple[Any, dict[str, Chances]]:
        """Return White's outcomes, and the chances of the forecasters that can be scored on them.

        With `decisive`, draws are left out, and the outcomes are 0 for a win and 1 for a loss.
        Without it, the forecasters that never predict a draw are left out.
        """
        results = self.snapshots["result"].to_numpy()
        if not decisive:
            return results, {name: p for name, p in self.chances.items() if p[:, DRAW].any()}
        won = results != DRAW
        return results[won] // LOSS, {n: if_decisive(p[won]) for n, p in self.chances.items()}


def if_decisive(chances: Chances) -> Chances:
    """Give White's chances of a win and of a loss, given that the game is not drawn."""
    either = np.maximum(chances[:, [WIN, LOSS]], 1e-12)
    return np.asarray(either / either.sum(1, keepdims=True))


def predict_snapshots(
    game_sets: Sequence[GameSet],
    models: Mapping[str, ForecastModel],
    reference: ForecastModel,
    plies: Sequence[int],
    histories: Histories | None,
    ratings: RatingsBefore,
) -> tuple[Predictions, pd.DataFrame, int]:
    """Forecast the games at the `plies`, with every model and the baselines of the `reference`.

    Returns:
        The predictions; for each move, how often the first model names the winner of a decisive
        game; and n, where only one game in n was used.
    """
    total = GameStream.of(game_sets, 0).games
    if not total:
        raise InputError(
            f"That part of these games is empty. Give more games, or another {parameter('part')}."
        )
    stride = math.ceil(total / MOST_GAMES)
    frames, parts, tallies, done = [], [], [], 0
    reads_pools = reference.card.reads_pools
    with progress("Forecasting", total // stride, "games") as advance:
        for batch in map(ratings.applied, _batches(game_sets, stride)):
            games = Timelines.of(batch, histories)
            forecasts = dict(_forecasts(models, games))
            snapshots = snapshots_of(batch, games.in_pools() if reads_pools else games, plies)
            about = batch.select(["is_paper_setting", "is_paper_length", "digest"]).to_pandas()
            frames.append(snapshots.join(about, on="game").assign(game=snapshots["game"] + done))
            parts.append({name: chances[snapshots["row"]] for name, chances in forecasts.items()})
            first_model = next(iter(forecasts.values()))
            tallies.append(_winners_named(snapshots_of(batch, games, EVERY_MOVE), first_model))
            done += len(batch)
            advance(len(batch))
    snapshots = pd.concat(frames, ignore_index=True)
    snapshots["rating"] = pd.cut(snapshots["mean_rating"], RATING_EDGES, False, RATING_BANDS)
    chances = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    predictions = Predictions(snapshots, chances | baseline_chances(reference.baselines, snapshots))
    # Hiding what no game has would only repeat the model's own scores.
    if snapshots["eval"].isna().all():
        predictions = predictions.dropping(WITHOUT_EVALS)
    if not snapshots["has_clock"].any():
        predictions = predictions.dropping(WITHOUT_CLOCKS)
    if not snapshots["has_history"].any():
        predictions = predictions.dropping(WITHOUT_HISTORY)
    # Files that count from different plies would put a step in the accuracy by move, so only those
    # that count from the earliest ply are kept.
    tally = pd.concat(tallies).query("unbiased_from == unbiased_from.min()")
    return predictions, tally.groupby("ply", as_index=False).sum(), stride


def _batches(game_sets: Sequence[GameSet], stride: int) -> Iterator[pa.RecordBatch]:
    wanted = f"""* EXCLUDE (tags), coalesce({PAPER_SETTING}, false) AS is_paper_setting,
        {PAPER_LENGTH} AS is_paper_length, {DIGEST} AS digest"""
    for each in game_sets:
        yield from each.library.batches(each.query(wanted, f"game % {stride} = 0"), GAMES_AT_ONCE)


def _forecasts(
    models: Mapping[str, ForecastModel], games: Timelines
) -> Iterator[tuple[str, Chances]]:
    """Yield each model's chances. One that can is also run without evals, clocks or history."""
    has_evals = games.has_evals[games.game, None]
    for name, model in models.items():
        if model.needs_evals:
            yield name, np.where(has_evals, model.run(games), np.nan)
            continue
        yield name, (chances := model.run(games))
        for suffix, hidden in ((WITHOUT_EVALS, "evals"), (WITHOUT_CLOCKS, "clocks")):
            is_absent = np.isnan(getattr(games, hidden)).all()
            yield name + suffix, chances if is_absent else model.run(games.without(hidden))
        if model.card.reads_pools:
            is_absent = not games.has_history.any()
            yield (
                name + WITHOUT_HISTORY,
                chances if is_absent else model.run(games.without("history")),
            )


def _winners_named(snapshots: pd.DataFrame, chances: Chances) -> pd.DataFrame:
    """Count by ply the decisive games, those in play, and those in play that are called right."""
    at_rows = chances[snapshots["row"]]
    is_right = if_decisive(at_rows).argmax(1) == snapshots["result"] // LOSS
    counts = snapshots[["unbiased_from", "ply", "in_play"]].assign(
        games=1, right=is_right & snapshots["in_play"]
    )
    scored = (snapshots["result"] != DRAW) & np.isfinite(at_rows[:, 0])
    return counts[scored].groupby(["unbiased_from", "ply"], as_index=False).sum()
