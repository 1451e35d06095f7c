"""Measure whether `tabiya players` tells the truth.

    python -m bench.players MEASURE GAMES... [--players N] [--games N]

Each measure prints a table for docs/players-results.md. Intervals are 95%.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.optimize import brentq
from scipy.special import softmax

from bench.fairplay import by_band, percent
from scripts.fit_peers import drawn_sides
from tabiya.decisions.player_names import PlayerNames
from tabiya.decisions.sides import regulars, sampled_sides, with_moves
from tabiya.decisions.turns import FloatArray
from tabiya.engines.analysis import Analyst, open_analyst
from tabiya.games.library.reader import Library
from tabiya.players.moves.clock import clock_table
from tabiya.players.moves.comparison import ComparedTurns, compare_with_peers
from tabiya.players.moves.peers import Peers
from tabiya.players.moves.situations import Skill
from tabiya.players.moves.skills import skills_table
from tabiya.players.moves.valued_turns import prepare_valuing, valued_batches
from tabiya.players.openings.habits import Habits
from tabiya.players.openings.lines import opening_moves
from tabiya.players.selection import MAX_GAMES, PlayerGames, Selection, points_of
from tabiya.report.tables import Row, named_rows
from tabiya.runtime.parallel.workers import Workers
from tabiya.stats.bootstrap import percentile_interval, resampled_means
from tabiya.stats.intervals import Estimate

REPORTS, REPLAYS, SPLITS = 300, 20, 50
PLANTED_GAIN, PLANTED_GAMES = -0.1, 200
LATER_GAMES, LEAST_GAMES, FIRST_PLIES = 10, 30, 10
SMOOTHING = 0.3  # Games spread over all legal moves. It suited the raw counts best in validation.


def shown(estimate: Estimate, style: str = "+.2f") -> str:
    value, low, high = (format(each, style) for each in estimate)
    return f"{value} [{low}, {high}]"


def held_back(library: Library, count: int) -> pa.RecordBatch:
    return with_moves(library, drawn_sides(library, ["test"], count))


def peers(libraries: list[Library], given: argparse.Namespace, analyst: Analyst) -> Iterator[Row]:
    """Treat the games of many test players as one player's. That player should be usual."""
    for library in libraries:
        sides = held_back(library, given.games)
        decisions, totals = compare_with_peers(sides, analyst, Peers.load())
        for row in named_rows(skills_table(totals)):
            gains = totals[totals["skill"] == row.skill]["gain"].to_numpy()
            gain = shown(percentile_interval(resampled_means(gains)), "+.3f")
            head = {"games": library.folder.name, "skill": row.skill}
            yield head | {"peers lose": row.peers_cost, "gain": gain, "finding": row.finding}
        for row in named_rows(clock_table(decisions)):
            head = {"games": library.folder.name, "skill": f"seconds, {row.phase}"}
            yield head | {"peers lose": row.peers_seconds, "gain": row.seconds}


def results(libraries: list[Library], given: argparse.Namespace, analyst: Analyst) -> Iterator[Row]:
    """Correlate a game's gain in all moves with its points beyond those that ratings predict."""
    parts = []
    for library in libraries:
        sides = held_back(library, given.games)
        totals = compare_with_peers(sides, analyst, Peers.load())[1]
        games = sides.select(["rating", "opponent_rating"]).to_pandas()
        games["gain"] = totals.loc[totals["skill"] == Skill.OVERALL, "gain"].to_numpy()
        expected = 1 / (1 + 10 ** ((games["opponent_rating"] - games["rating"]) / 400))
        games["surprise"] = points_of(sides) - expected
        parts.append(games.dropna())
    for band, games in by_band(pd.concat(parts)):
        pairs = games[["gain", "surprise"]].to_numpy()[:, None]
        yield {"band": band, "games": len(games), "correlation": shown(_correlation(pairs))}


def reports(totals: pd.DataFrame, games: int) -> Iterator[pd.DataFrame]:
    """Yield the skills of made-up players, each with that many of these sides, drawn at random."""
    random, by_side = np.random.default_rng(0), totals.set_index("side")
    for _ in range(REPORTS):
        yield skills_table(by_side.loc[random.choice(by_side.index.unique(), games)])


def replayed(batches: list[ComparedTurns], skill: Skill, gain: float) -> pd.DataFrame:
    """Let peers move in the same positions, tilted until they gain so much a game in one skill."""
    charges = [each.charges[..., list(Skill).index(skill)] for each in batches]
    games, random = sum(len(each.valued.sides) for each in batches), np.random.default_rng(0)

    def tilted(tilt: float) -> Iterator[FloatArray]:
        for each, charge in zip(batches, charges, strict=True):
            with np.errstate(divide="ignore"):
                yield softmax(np.log(each.chances) + tilt * charge, axis=1)

    def loss(tilt: float) -> float:
        return sum(np.sum(p * charge) for p, charge in zip(tilted(tilt), charges, strict=True))

    usual, parts, start = loss(0), [], 0
    tilt = brentq(lambda tilt: (usual - loss(tilt)) / games - gain, -50, 50)
    for each, chances in zip(batches, tilted(tilt), strict=True):
        for _ in range(REPLAYS):
            played = random.multinomial(1, chances[:, ::-1])[:, ::-1].argmax(1)
            parts.append(each.skill_totals(played).eval("side = side + @start"))
            start += len(each.valued.sides)
    return pd.concat(parts)


def simulated(
    libraries: list[Library], given: argparse.Namespace, analyst: Analyst
) -> Iterator[Row]:
    """Count the findings on players who are just like peers, and on those with a weakness."""
    model = Peers.load()
    for library in libraries:
        valued = valued_batches(held_back(library, given.games), analyst)
        batches = [ComparedTurns.of(each, model) for each in valued]
        usual, head = replayed(batches, Skill.OVERALL, 0), {"games": library.folder.name}
        for games in (10, 50, 200):
            differing = (table.query("low > 0 or high < 0") for table in reports(usual, games))
            found = np.mean([len(rows) > 0 for rows in differing])
            yield head | {"weakness": "none", "size": games, "found": percent(found, REPORTS)}
        for skill in map(Skill, usual["skill"].unique()):
            tables = reports(replayed(batches, skill, PLANTED_GAIN), PLANTED_GAMES)
            found = np.mean([each.set_index("skill")["high"][skill] < 0 for each in tables])
            yield head | {"weakness": skill, "size": PLANTED_GAMES, "found": f"{found:.0%}"}


def halves(libraries: list[Library], given: argparse.Namespace, analyst: Analyst) -> Iterator[Row]:
    """Correlate each skill in one half of real players' games with that in the other half."""
    parts = []
    for library in libraries:
        sides = sampled_sides(library, "all", seed=0)
        sides = regulars(sides[sides["part"].isin(["training", "test"])], given.games)
        sides = sides[: given.players * given.games]
        totals = compare_with_peers(with_moves(library, sides), analyst, Peers.load())[1]
        totals = totals.join(sides["player"], on="side")
        # A pool's mean is taken off, or an error of the peers would pass for a trait of players.
        totals["gain"] -= totals.groupby("skill")["gain"].transform("mean")
        parts.append(totals.assign(game=totals["side"] % given.games))
    for skill, rows in pd.concat(parts).groupby("skill", sort=False):
        gains = rows.pivot_table("gain", "player", "game").fillna(0).to_numpy()
        random, half = np.random.default_rng(0), given.games // 2
        orders = [random.permutation(given.games) for _ in range(SPLITS)]
        at_random = np.stack([_halved(gains[:, order], half) for order in orders], 1)
        yield {
            "skill": skill,
            "players": len(gains),
            "random halves": shown(_correlation(at_random)),
            "earlier and later": shown(_correlation(_halved(gains, half)[:, None])),
        }


def _halved(gains: FloatArray, half: int) -> FloatArray:
    return np.column_stack([gains[:, :half].mean(1), gains[:, half:].mean(1)])


def _correlation(pairs: FloatArray) -> Estimate:
    """Pool the splits of `pairs` (players, splits, 2), and resample the players."""
    first, second = pairs[..., 0], pairs[..., 1]
    moments = np.stack([first, second, first**2, second**2, first * second], -1).mean(1)
    x, y, xx, yy, xy = resampled_means(moments).T
    return percentile_interval((xy - x * y) / np.sqrt((xx - x**2) * (yy - y**2)))


def prepare(libraries: list[Library], given: argparse.Namespace, analyst: Analyst) -> Iterator[Row]:
    """Give the log-likelihood of the first five moves of test players' newest games."""
    for library in libraries:
        sides = sampled_sides(library, "all", seed=0)
        names = regulars(sides[sides["part"] == "test"], LEAST_GAMES)["player"].unique()
        scores = pd.DataFrame(_likelihoods(library, name) for name in names[: given.players])
        row: Row = {"games": library.folder.name, "players": len(scores)}
        row["prepare"] = scores["prepare"].mean()
        for name in scores.columns.drop("prepare"):
            gains = resampled_means((scores["prepare"] - scores[name]).to_numpy())
            row[f"gain on {name}"] = shown(percentile_interval(gains))
        yield row


def _likelihoods(library: Library, name: str) -> "pd.Series[float]":
    everything = Selection.of(None, (), None, None, MAX_GAMES)
    games = PlayerGames.of(library, PlayerNames([name], []), everything, None)
    moves = opening_moves(games).query("is_own and ply <= @FIRST_PLIES")
    earlier, rows = moves[moves["side"] >= LATER_GAMES], []
    habits = Habits.of(earlier, games.batch.slice(LATER_GAMES, 1), Peers.load().base)
    for row in named_rows(moves[moves["side"] < LATER_GAMES]):
        usual = replace(habits, weights={}).chances(row.line[:-1])
        counts = Counter(earlier.loc[earlier["before"] == row.before, "move"])
        raw = (counts[row.move] + SMOOTHING / len(usual)) / (counts.total() + SMOOTHING)
        rows.append(
            {
                "prepare": habits.chances(row.line[:-1])[row.move],
                "peers": usual[row.move],
                "counts": raw,
                "counts, else peers": raw if counts else usual[row.move],
            }
        )
    return pd.DataFrame(rows).map(np.log).sum() / LATER_GAMES


MEASURES = {each.__name__: each for each in (peers, results, simulated, halves, prepare)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES)
    parser.add_argument("libraries", nargs="+", type=Path)
    parser.add_argument("--players", type=int, default=30, help="from each library")
    parser.add_argument("--games", type=int, default=150, help="of a library, or of each player")
    given = parser.parse_args()
    with open_analyst(prepare_valuing("stockfish"), Workers()) as analyst:
        rows = MEASURES[given.measure](list(map(Library.open, given.libraries)), given, analyst)
        print(pd.DataFrame(rows).to_string(index=False))


if __name__ == "__main__":
    main()
