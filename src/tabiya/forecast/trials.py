"""Run models and baselines over games, and keep what scoring needs."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.forecast.baselines import Fitted, baseline_chances
from tabiya.forecast.model import ForecastModel
from tabiya.forecast.moments import moments_of
from tabiya.forecast.sources import DIGEST, PAPER_LENGTH, PAPER_SETTING
from tabiya.forecast.timelines import BLACK_WINS, DRAW, WHITE_WINS, Chances, Timelines
from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import progress
from tabiya.training.stream import Pile, Stream

MOST_GAMES = 100_000  # More are thinned evenly: they would hardly narrow an interval.
GAMES_AT_ONCE = 500
WITHOUT_EVALS, WITHOUT_CLOCKS = " without evals", " without clocks"
EVERY_MOVE = range(2, 162, 2)


@dataclass(frozen=True)
class Trials:
    """Moments of games, and each forecaster's chances at them: NaN where it has none."""

    moments: pd.DataFrame
    chances: Mapping[str, Chances]

    def __len__(self) -> int:
        return len(self.moments)

    def __getitem__(self, mask: Any) -> Self:
        mask = np.asarray(mask)
        return type(self)(self.moments[mask], {name: p[mask] for name, p in self.chances.items()})

    def comparable(self) -> Self:
        """Keep the games with evals if most have them, and else the forecasters that need none."""
        has_eval = self.moments["eval"].notna()
        kept = self[has_eval] if 2 * has_eval.sum() >= len(self) else self
        return type(self)(
            kept.moments, {name: p for name, p in kept.chances.items() if np.isfinite(p).all()}
        )

    def outcomes(self, decisive: bool) -> tuple[Any, dict[str, Chances]]:
        """Give the results, and the chances of those forecasters that can be scored on them."""
        results = self.moments["result"].to_numpy()
        if not decisive:
            return results, {name: p for name, p in self.chances.items() if p[:, DRAW].any()}
        won = results != DRAW
        return results[won] // BLACK_WINS, {n: if_decisive(p[won]) for n, p in self.chances.items()}


def if_decisive(chances: Chances) -> Chances:
    either = np.maximum(chances[:, [WHITE_WINS, BLACK_WINS]], 1e-12)
    return np.asarray(either / either.sum(1, keepdims=True))


def run_trials(
    piles: Sequence[Pile],
    models: Mapping[str, ForecastModel],
    baselines: Fitted,
    plies: Sequence[int],
) -> tuple[Trials, pd.DataFrame, int]:
    """Also count, for each move, the decisive games whose winner the first model names.

    The last result is n, if only one game in n was tried.
    """
    total = Stream.of(piles, 0).games
    if not total:
        raise InputError("That part of these games is empty. Give more games, or another --part.")
    stride = math.ceil(total / MOST_GAMES)
    frames, parts, tallies, done = [], [], [], 0
    with progress("Forecasting", total // stride, "games") as advance:
        for batch in _batches(piles, stride):
            games = Timelines.of(batch)
            forecasts = dict(_forecasts(models, games))
            moments = moments_of(batch, games, plies)
            about = batch.select(["is_paper_setting", "is_paper_length", "digest"]).to_pandas()
            frames.append(moments.join(about, on="game").assign(game=moments["game"] + done))
            parts.append({name: chances[moments["row"]] for name, chances in forecasts.items()})
            tallies.append(
                _tally(moments_of(batch, games, EVERY_MOVE), next(iter(forecasts.values())))
            )
            done += len(batch)
            advance(len(batch))
    moments = pd.concat(frames, ignore_index=True)
    chances = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    trials = Trials(moments, chances | baseline_chances(baselines, moments))
    # Files that count from different plies would put a step in the curve, so the earliest stand.
    tally = pd.concat(tallies).query("fair_from == fair_from.min()")
    return trials, tally.groupby("ply", as_index=False).sum(), stride


def _batches(piles: Sequence[Pile], stride: int) -> Iterator[pa.RecordBatch]:
    wanted = f"""* EXCLUDE (tags), coalesce({PAPER_SETTING}, false) AS is_paper_setting,
        {PAPER_LENGTH} AS is_paper_length, {DIGEST} AS digest"""
    for pile in piles:
        yield from pile.library.batches(pile.query(wanted, f"game % {stride} = 0"), GAMES_AT_ONCE)


def _forecasts(
    models: Mapping[str, ForecastModel], games: Timelines
) -> Iterator[tuple[str, Chances]]:
    has_evals = games.has_evals[games.game, None]
    for name, model in models.items():
        if model.needs_evals:
            yield name, np.where(has_evals, model.run(games), np.nan)
            continue
        yield name, (chances := model.run(games))
        for suffix, hidden in ((WITHOUT_EVALS, "evals"), (WITHOUT_CLOCKS, "clocks")):
            is_absent = np.isnan(getattr(games, hidden)).all()
            yield name + suffix, chances if is_absent else model.run(games.without(hidden))


def _tally(moments: pd.DataFrame, chances: Chances) -> pd.DataFrame:
    at_rows = chances[moments["row"]]
    is_right = if_decisive(at_rows).argmax(1) == moments["result"] // BLACK_WINS
    counts = moments[["fair_from", "ply", "in_play"]].assign(
        games=1, right=is_right & moments["in_play"]
    )
    scored = (moments["result"] != DRAW) & np.isfinite(at_rows[:, 0])
    return counts[scored].groupby(["fair_from", "ply"], as_index=False).sum()
