"""Measure the shipped forecaster, and an earlier one, where `forecast evaluate` cannot.

    python -m bench.forecasts EARLIER_MODEL [--part validation] [MEASURE...]

Each measure prints a table for docs/forecast-results.md. Intervals are 95%, and paired.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

import tabiya
from bench.import_games import DATA
from tabiya.forecast.data.ratings_before import RatingsBefore
from tabiya.forecast.data.splits import DatePart, open_splits
from tabiya.forecast.evaluation.scores import calibration_noise, draw_calibration
from tabiya.forecast.inputs.history import KEY_COLUMN
from tabiya.forecast.inputs.snapshots import snapshots_of
from tabiya.forecast.inputs.timelines import Timelines, win_chance
from tabiya.forecast.model import ForecastModel
from tabiya.rules.results import DRAW
from tabiya.stats.bootstrap import Array, percentile_interval, resampled_means
from tabiya.stats.prediction import scoring

PLIES, OPENING_PLIES = (20, 40, 60), range(11)
POOL_FILES = {
    "lichess": ("rapid-long", "rapid", "clocks", "dump", "league"),
    "otb": ("classical",),
    "chesscom": ("titled-blitz",),
}
ENGINE_GAMES = 60
CONFIRMING_SHIFT, LARGE_SHIFT = 0.05, 0.15  # What Lichess calls an inaccuracy, and a blunder.
TOLD, UNTOLD, NEW = "earlier, told 90+30", "earlier", "shipped"

Row = dict[str, object]


def interval(draws: Array, digits: int = 4) -> str:
    return "{:.{n}f} [{:.{n}f}, {:.{n}f}]".format(*percentile_interval(draws), n=digits)


def calibration_errors(chances: Array, results: Array) -> Array:
    return scoring.calibration_error(resampled_means(scoring.calibration_gaps(chances, results)))


def board_forecasts(
    path: Path, part: DatePart, earlier: ForecastModel
) -> tuple[pd.DataFrame, dict[str, Array]]:
    """Forecast games from a board at the `PLIES`, without their evals and clocks."""
    shipped, frames, parts = tabiya.load_forecast_model(), [], []
    with open_splits(path) as [split]:
        query = split.game_set(part).query("* EXCLUDE (tags) REPLACE (NULL::DOUBLE AS base_s)")
        for batch in split.library.batches(query, 1000):
            games = Timelines.of(batch).without("evals")
            rows = snapshots_of(batch, games.in_pools(), PLIES).query("in_play")
            frames.append(rows.assign(event=batch["event"].take(rows["game"].to_numpy())))
            views = {TOLD: (earlier, games.in_pools())}
            if part != "training":
                views |= {UNTOLD: (earlier, games), NEW: (shipped, games)}
            parts.append({name: m.run(view)[rows["row"]] for name, (m, view) in views.items()})
    return pd.concat(frames), {n: np.concatenate([each[n] for each in parts]) for n in parts[0]}


def recalibration_terms(rows: pd.DataFrame, chances: Array) -> dict[str, Array]:
    """The second fit also reads the ratings, on which draws depend."""
    logs, level = np.log(chances.clip(1e-6)), (rows["mean_rating"] - 2200) / 300
    lead = rows["rating_lead"] / 300
    with_ratings = np.column_stack([logs, level, level**2, lead, abs(lead)])
    return {"recalibrated": logs, "recalibrated with ratings": with_ratings}


def recalibrated(earlier: ForecastModel, part: DatePart) -> Iterator[Row]:
    """Refit the earlier model's chances at each ply, on the shipped model's training games."""
    classical = DATA / "otb" / "classical.pgn.zst"
    known, fitted = board_forecasts(classical, "training", earlier)
    files: list[tuple[Path, DatePart]] = [(classical, part)]
    if part == "test":
        files.append((DATA / "otb" / "broadcast.pgn.zst", "all"))
    for path, chosen in files:
        snapshots, chances = board_forecasts(path, chosen, earlier)
        for ply in PLIES:
            old, now = (each["ply"].to_numpy() == ply for each in (known, snapshots))
            rows, forecasts = snapshots[now], {name: p[now] for name, p in chances.items()}
            terms = recalibration_terms(rows, forecasts[TOLD])
            for name, inputs in recalibration_terms(known[old], fitted[TOLD][old]).items():
                fit = LogisticRegression(max_iter=1000).fit(inputs, known["result"][old])
                forecasts[name] = fit.predict_proba(terms[name])
            results = rows["result"].to_numpy()
            losses = np.column_stack([scoring.log_losses(p, results) for p in forecasts.values()])
            # Two events are too few to resample.
            events = rows["event"].to_numpy() if path == classical else None
            draws = dict(zip(forecasts, resampled_means(losses, events).T, strict=True))
            for name, each in draws.items():
                head = {"file": path.name, "ply": ply, "games": len(rows), "forecaster": name}
                yield head | {
                    "log-loss": f"{each[0]:.3f}",
                    "shipped less this": interval(draws[NEW] - each),
                    "draws forecast": f"{forecasts[name][:, DRAW].mean():.3f}",
                    "drawn": f"{np.mean(results == DRAW):.3f}",
                }


def calibration(earlier: ForecastModel, part: DatePart) -> Iterator[Row]:
    """Score all of a pool's games together, each with whatever evals and clocks it has."""
    for pool, names in POOL_FILES.items():
        models = [tabiya.load_forecast_model(), *[earlier] * (pool == "lichess")]
        frames, parts = [], []
        with open_splits(DATA / pool / f"{name}.pgn.zst" for name in names) as splits:
            ratings = RatingsBefore.of(splits)
            for split in splits:
                batches = split.library.batches(split.game_set(part).query(), 1000)
                for batch in map(ratings.applied, batches):
                    games = Timelines.of(batch)
                    rows = snapshots_of(batch, games, (*OPENING_PLIES, *PLIES)).query("in_play")
                    frames.append(rows.assign(analysed=games.has_evals[rows["game"]]))
                    parts.append(np.stack([model.run(games)[rows["row"]] for model in models], 1))
        snapshots = pd.concat(frames, ignore_index=True).assign(pool=pool)
        if snapshots["analysed"].any():
            kinds = np.where(snapshots["analysed"], f"{pool}, analysed", f"{pool}, not analysed")
            snapshots = pd.concat([snapshots, snapshots.assign(pool=kinds)])
        for (group, ply), rows in snapshots.groupby(["pool", "ply"]):
            results, forecasts = rows["result"].to_numpy(), np.concatenate(parts)[rows.index]
            chances, *others = forecasts.transpose(1, 0, 2)
            losses = scoring.log_losses(chances, results)
            figures = {
                "log-loss": losses.mean(),
                "noise": calibration_noise(chances.max(1)),
            } | draw_calibration(chances[:, DRAW], results == DRAW)
            row: Row = {"pool": group, "ply": ply, "games": len(rows)}
            row["error"] = interval(calibration_errors(chances, results), 3)
            for other in others:
                changes = losses - scoring.log_losses(other, results)
                row["less earlier"] = interval(resampled_means(changes))
                row["earlier's error"] = f"{calibration_errors(other, results)[0]:.3f}"
            yield row | {name: f"{value:.3f}" for name, value in figures.items()}


def ratings_before(earlier: ForecastModel, part: DatePart) -> Iterator[Row]:
    """Score titled blitz where no rating from before the game is an estimate, and as tagged."""
    shipped, frames, tagged, live = tabiya.load_forecast_model(), [], [], []
    with open_splits(DATA / "chesscom" / "titled-blitz.pgn.zst") as [split]:
        ratings = RatingsBefore.of([split])
        exact = ratings.keys[~ratings.is_estimate.any(1)]
        for whole in split.library.batches(split.game_set(part).query(), 1000):
            batch = whole.filter(np.isin(whole[KEY_COLUMN], exact))
            games = Timelines.of(batch)
            before = games.changed(ratings=Timelines.of(ratings.applied(batch)).ratings)
            frames.append(rows := snapshots_of(batch, games, (0, *PLIES)).query("in_play"))
            tagged.append(shipped.run(games)[rows["row"]])
            live.append(shipped.run(before)[rows["row"]])
    snapshots = pd.concat(frames, ignore_index=True)
    for ply, rows in snapshots.groupby("ply"):
        results = rows["result"].to_numpy()
        both = [np.concatenate(each)[rows.index] for each in (live, tagged)]
        losses = resampled_means(np.column_stack([scoring.log_losses(p, results) for p in both]))
        yield {
            "ply": ply,
            "games": len(rows),
            "log-loss": f"{losses[0, 0]:.3f}",
            "error": interval(calibration_errors(both[0], results), 3),
            "change with the tags": interval(losses[:, 1] - losses[:, 0]),
        }


def turning_points(earlier: ForecastModel, part: DatePart) -> Iterator[Row]:
    """Hide the evals of Lichess's server, and ask them about the turning points found without."""
    with open_splits(DATA / "lichess" / "rapid.pgn.zst") as [split], TemporaryDirectory() as folder:
        numbers = split.library.read(split.game_set(part, as_is=True).query("game"))[0].to_pylist()
        for engine, step in ((None, 1), ("stockfish", len(numbers) // ENGINE_GAMES)):
            path, chosen = Path(folder, f"{engine}.pgn"), numbers[::step][: engine and ENGINE_GAMES]
            tabiya.export_games(split.library, path, where=f"game IN {tuple(chosen)}")
            with open_splits(path) as [sample]:
                games = Timelines.of(sample.library.read("FROM games"))
            counts = [confirmations(path, games, model, engine) for model in (earlier, None)]
            draws = resampled_means(np.stack(counts, 1)).transpose(2, 1, 0)
            found, exact, near, blunders, caught, jumps, false_jumps = draws
            measures = {
                "turning points a game": found,
                "confirmed at the move": exact / found,
                "confirmed within two plies": near / found,
                "blunders found": caught / blunders,
                "jumps a game": jumps,
                "unconfirmed jumps a game": false_jumps,
            }
            for name, (before, after) in measures.items():
                head = {"engine": engine or "none", "games": len(chosen), "measure": name}
                values = {"before": before, "after": after, "change": after - before}
                yield head | {key: interval(each, 3) for key, each in values.items()}


def confirmations(
    path: Path, games: Timelines, model: ForecastModel | None, engine: str | None
) -> Array:
    """Count by game what `turning_points` averages. `games` have the deep evals."""
    answer = tabiya.forecast_games(path, use_evals=False, engine=engine, model=model, workers=1)
    points, plies = answer.tables["turning_points"], answer.to_frame()
    rows = games.games.offsets[points["game"] - 1] + points["ply"].to_numpy()
    way = np.zeros(len(games))
    way[rows] = np.sign(points["white_score_after"] - points["white_score_before"])
    deep = pd.Series(win_chance(games.scaled_evals)).groupby(games.game)
    shift = deep.diff()
    exact = way * shift >= CONFIRMING_SHIFT
    # Without an engine, a blunder often shows only when it is punished.
    near = exact | (way * deep.diff(3) >= CONFIRMING_SHIFT)
    is_blunder = abs(shift) >= LARGE_SHIFT
    is_caught = is_blunder & np.any([np.roll(way, -n) == np.sign(shift) for n in range(3)], 0)
    move = (plies["p_white"] + plies["p_draw"] / 2).groupby(games.game).diff()
    jumps = (abs(move) >= 0.1) & shift.notna()
    is_false = jumps & (np.sign(move) * shift < CONFIRMING_SHIFT)
    columns = way != 0, exact, near, is_blunder, is_caught, jumps, is_false
    return np.column_stack([np.bincount(games.game, each) for each in columns])


MEASURES = {
    each.__name__: each for each in (recalibrated, calibration, ratings_before, turning_points)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("earlier", type=tabiya.load_forecast_model)
    parser.add_argument("measures", nargs="*", default=list(MEASURES), help=", ".join(MEASURES))
    parser.add_argument("--part", choices=("validation", "test"), default="test")
    given = parser.parse_intermixed_args()
    for name in given.measures:
        table = pd.DataFrame(MEASURES[name](given.earlier, given.part))
        print(table.to_string(index=False), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
