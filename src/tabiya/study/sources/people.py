"""Read people's games as the results of the moves from a position, by rating band."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import chess
import numpy as np
import pandas as pd
from scipy import special

from tabiya.games.library.positions import find_position
from tabiya.games.library.reader import Library
from tabiya.runtime.progress import progress
from tabiya.stats.intervals import ELO_PER_LOGIT
from tabiya.stats.rates import Tally, UnitCount
from tabiya.stats.regression.adjustment import adjusted_rates
from tabiya.study.data import CellResults, OutcomeMeasure, SamplingUnit

MAX_GAMES = 2_000_000  # Beyond this, sampling error is far below the bias of self-selection.
_BATCH_ROWS = 32_768

# A player without a name is taken to be a new one in each game.
_QUERY = """
    SELECT start_fen, chess960, moves, plies, hash(game) AS sample_key,
        coalesce(ending, termination, 'unknown') AS termination,
        hash(coalesce(lower({mover}), game || ' mover')) AS mover, {mover}_elo AS elo,
        hash(coalesce(lower({other}), game || ' other')) AS opponent, {other}_elo AS opponent_elo,
        CASE result WHEN '{win}' THEN 1 WHEN '1/2-1/2' THEN 0.5 WHEN '*' THEN NULL ELSE 0
        END::DOUBLE AS points
    FROM games WHERE chess960 = {chess960} AND {where}
"""


@dataclass
class AdjustedCell(CellResults):
    """A cell whose counts are as played, but whose intervals and tests use adjusted rates.

    `adjusted` holds each outcome's rate at equal ratings, and its effective number of games.
    """

    adjusted: dict[OutcomeMeasure, tuple[float, float]] = field(default_factory=dict)

    def unit_counts(self, outcome: OutcomeMeasure) -> list[UnitCount]:
        rate, size = self.adjusted.get(outcome, (0, 0))
        return list(Tally.of_results(rate * size, 0, (1 - rate) * size).kinds) if size else []


def games_from(
    library: Library, board: chess.Board, where: str = "true"
) -> tuple[pd.DataFrame, int]:
    """Give the games that go on from a position, or a sample of them, and how many there are."""
    mover, other, win = ("white", "black", "1-0") if board.turn else ("black", "white", "0-1")
    query = _QUERY.format(mover=mover, other=other, win=win, chess960=board.chess960, where=where)
    frames, found = [pd.DataFrame()], 0
    with progress("Searching", library.count(where), "games") as advance:
        for batch in library.batches(query, _BATCH_ROWS):
            moves = find_position(batch, board).next_moves
            rows = batch.drop_columns(["start_fen", "chess960", "moves"]).append_column(
                "move", moves
            )
            frames.append(rows.filter(moves.is_valid()).to_pandas())
            found += len(frames[-1])
            if sum(map(len, frames)) > 2 * MAX_GAMES:
                frames = [pd.concat(frames).nsmallest(MAX_GAMES, "sample_key")]
            advance(len(batch))
    games = pd.concat(frames, ignore_index=True)
    return (games.nsmallest(MAX_GAMES, "sample_key") if found > MAX_GAMES else games), found


def band_names(edges: Sequence[int]) -> list[str]:
    """Name the rating bands between these edges.

    >>> band_names([1600, 2000]), band_names([])
    (['under 1600', '1600–1999', '2000 and over'], ['all ratings'])
    """
    if not edges:
        return ["all ratings"]
    between = [f"{low}–{high - 1}" for low, high in pairwise(edges)]
    return [f"under {edges[0]}", *between, f"{edges[-1]} and over"]


def band_cells(
    games: pd.DataFrame, family: str, band: str, names: dict[str, str], side: str
) -> Iterator[AdjustedCell]:
    """Yield a cell for each move that `names` names, from one band's rated and finished games."""
    groups, moves = pd.factorize(games["move"])
    points = games["points"].to_numpy()
    values: dict[OutcomeMeasure, np.ndarray] = {
        "score": points,
        "win": points == 1,
        "draw": points == 0.5,
        "loss": points == 0,
    }
    edge = special.expit((games["elo"] - games["opponent_elo"]).to_numpy() / ELO_PER_LOGIT) - 0.5
    level = (games["elo"] + games["opponent_elo"]).to_numpy() / 2
    covariates = np.column_stack([edge, (level - level.mean()) / 1000, edge**2])
    roles = [pd.factorize(games[role])[0] for role in ("mover", "opponent")]
    rates = {
        o: adjusted_rates(v.astype(float), groups, covariates, roles) for o, v in values.items()
    }
    for move, name in names.items():
        cell = AdjustedCell(family, name, band, counts_for=side, knows_colours=False)
        if move in moves:
            row, own = list(moves).index(move), games[games["move"] == move]
            cell.adjusted = {o: (float(r.mean[row]), float(r.size[row])) for o, r in rates.items()}
            results = Counter(own["points"]).items()
            cell.units = Counter(
                {SamplingUnit(1, 1, p == 1, p == 0.5, 0): count for p, count in results}
            )
            cell.terminations, cell.lengths = Counter(own["termination"]), Counter(own["plies"])
        yield cell
