"""Read people's games as the results of positions, by rating band."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import chess
import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import special

from tabiya.games.library.pool_columns import BOARD_NAMED
from tabiya.games.library.pool_notes import pools_in_words
from tabiya.games.library.positions import find_positions, moves_from
from tabiya.games.library.reader import PLAYED, Library
from tabiya.rules.colours import ColourName
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import progress
from tabiya.stats.intervals import ELO_PER_LOGIT
from tabiya.stats.rates import Tally, UnitCount
from tabiya.stats.regression.adjustment import adjusted_rates
from tabiya.study.data import CellResults, OutcomeMeasure, SamplingUnit
from tabiya.study.design.limits import MAX_CONDITIONS
from tabiya.study.sources.examples import CONTINUATION_PLIES, ShownGame, continuations
from tabiya.study.sources.library_examples import library_examples

MAX_GAMES = 2_000_000  # Beyond this, sampling error is far below the bias of self-selection.
_BATCH_ROWS = 32_768

NOT_AN_EXPERIMENT = (
    "People choose their openings, so this is not an experiment. A move's score also reflects who "
    "plays it and how well they know it, and does not say what it would do for you."
)

# A player without a name is taken to be a new one in each game.
_QUERY = """
    SELECT start_fen, chess960, moves, plies, game AS number, hash(game) AS sample_key,
        coalesce(ending, termination, 'unknown') AS termination,
        hash(coalesce(lower(white), game || ' white')) AS white, white_elo,
        hash(coalesce(lower(black), game || ' black')) AS black, black_elo,
        CASE result WHEN '1-0' THEN 1 WHEN '1/2-1/2' THEN 0.5 WHEN '0-1' THEN 0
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


def games_from_each(
    library: Library, sought: Sequence[tuple[chess.Board, ColourName]], where: str = "true"
) -> list[tuple[pd.DataFrame, int]]:
    """Give the games that go on from each position, or a sample of them, and how many there are.

    Each position comes with the side whose result counts. The games' `head` is their next moves.
    """
    boards, most = [board for board, _ in sought], MAX_GAMES // len(sought)
    query = _QUERY.format(chess960=boards[0].chess960, where=where)
    frames, found = [list[pd.DataFrame]() for _ in sought], [0] * len(sought)
    with progress("Searching", library.count(where), "games") as advance:
        for batch in library.batches(query, _BATCH_ROWS):
            for index, plies in enumerate(find_positions(batch, boards)):
                frames[index].append(_going_on(batch, plies))
                found[index] += len(frames[index][-1])
                if sum(map(len, frames[index])) > 2 * most:
                    frames[index] = [pd.concat(frames[index]).nsmallest(most, "sample_key")]
            advance(len(batch))
    results = []
    for (board, side), parts, count in zip(sought, frames, found, strict=True):
        games = pd.concat(parts or [_no_games()], ignore_index=True)
        games = games.nsmallest(most, "sample_key") if count > most else games
        results.append((_for_side(games, side).assign(fen=board.fen()), count))
    return results


def _going_on(batch: pa.RecordBatch, plies: np.ndarray) -> pd.DataFrame:
    heads = moves_from(batch, plies, 1 + CONTINUATION_PLIES)
    rows = batch.drop_columns(["start_fen", "moves"]).append_column("head", heads)
    games: pd.DataFrame = (
        rows.append_column("first_ply", pa.array(plies)).filter(heads.is_valid()).to_pandas()
    )
    return games


def _no_games() -> pd.DataFrame:
    return pd.DataFrame(columns=["white", "black", "white_elo", "black_elo", "points"], dtype=float)


def _for_side(games: pd.DataFrame, side: ColourName) -> pd.DataFrame:
    other, points = (
        ("black", games["points"]) if side == "white" else ("white", 1 - games["points"])
    )
    names = {
        side: "player",
        f"{side}_elo": "elo",
        other: "opponent",
        f"{other}_elo": "opponent_elo",
    }
    return games.rename(columns=names).assign(points=points, counts_for=side)


def people_examples(
    library: Library, games: pd.DataFrame
) -> tuple[list[ShownGame], dict[str, pd.DataFrame]]:
    """Give the games to show, and the table `continuations`."""
    return library_examples(library, games), {"continuations": continuations(games)}


def check_bands(bands: Sequence[int]) -> None:
    if list(bands) != sorted(set(bands)) or len(bands) >= MAX_CONDITIONS:
        raise InputError(
            f"{parameter('bands')} must rise, and number under {MAX_CONDITIONS}. Try 1600,2000."
        )


def band_names(edges: Sequence[int]) -> list[str]:
    """Name the rating bands between these edges.

    >>> band_names([1600, 2000]), band_names([])
    (['under 1600', '1600–1999', '2000 and over'], ['all ratings'])
    """
    if not edges:
        return ["all ratings"]
    between = [f"{low}–{high - 1}" for low, high in pairwise(edges)]
    return [f"under {edges[0]}", *between, f"{edges[-1]} and over"]


def in_bands(games: pd.DataFrame, bands: Sequence[int]) -> pd.DataFrame:
    """Keep the games with a result and both ratings, and add the `band` of their mean rating."""
    games = games.dropna(subset=["elo", "opponent_elo", "points"])
    level, edges = (games["elo"] + games["opponent_elo"]) / 2, [-np.inf, *bands, np.inf]
    return games.assign(band=pd.cut(level, edges, right=False, labels=band_names(bands)))


def rating_cautions(library: Library) -> list[str]:
    """Say what the bands are made of, unless the games or the user leave no doubt of it."""
    if len(library.read(f"SELECT DISTINCT pool FROM games WHERE {PLAYED}")) > 1:
        return [f"The bands mix ratings that are not alike: {pools_in_words(library)}."]
    if library.count(f"{PLAYED} AND pool_basis = '{BOARD_NAMED}'"):
        cure = f"If they are not, give {parameter('pool')}."
        return [f"The bands are taken to be of {pools_in_words(library)}. {cure}"]
    return []


def band_cells(
    games: pd.DataFrame, family: str, band: str, starts: Sequence[str]
) -> Iterator[AdjustedCell]:
    """Yield a cell for each of the `starts`, from one band's games."""
    groups, played = pd.factorize(games["start"])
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
    roles = [pd.factorize(games[role])[0] for role in ("player", "opponent")]
    rates = {
        o: adjusted_rates(v.astype(float), groups, covariates, roles) for o, v in values.items()
    }
    side = games["counts_for"].iloc[0].title()
    for start in starts:
        cell = AdjustedCell(family, start, band, counts_for=side, knows_colours=False)
        if start in played:
            row, own = list(played).index(start), games[games["start"] == start]
            cell.adjusted = {o: (float(r.mean[row]), float(r.size[row])) for o, r in rates.items()}
            results = Counter(own["points"]).items()
            cell.units = Counter(
                {SamplingUnit(1, 1, p == 1, p == 0.5, 0): count for p, count in results}
            )
            cell.terminations, cell.lengths = Counter(own["termination"]), Counter(own["plies"])
        yield cell
