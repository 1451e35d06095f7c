"""Replay games from a library: to list their positions, find one, or spell their moves in SAN.

Each function takes an Arrow batch that has the columns `start_fen`, `chess960` and `moves`.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tabiya.games.arrays import Coded, from_strings, offsets_of, to_arrow, to_numpy, to_strings
from tabiya.games.pgn.starts import positions_of, starts_of
from tabiya.rules.position import from_boards
from tabiya.rules.replay import (
    NEVER,
    Unfolded,
    WrittenGames,
    first_visits,
    read_patterns,
    san_of,
    unfold,
)

if TYPE_CHECKING:
    import chess


class Visits(NamedTuple):
    """The first time that each game of a batch stands in a position."""

    plies: NDArray[np.int32]  # How many were played before it, or `NEVER`. (games,)
    next_moves: pa.Array  # In UCI. Null if the game never stands there, or ends there. (games,)


def written_games(batch: pa.RecordBatch) -> WrittenGames:
    """Convert a batch to the arrays that the compiled rules take."""
    variants = Coded(to_numpy(batch["chess960"]).astype(np.int32), ["", "Chess960"])
    starts = starts_of(Coded.of(batch["start_fen"]), variants)
    offsets = offsets_of(to_numpy(pc.list_value_length(batch["moves"])))
    words = batch["moves"].flatten().cast(pa.string())
    return WrittenGames(positions_of(starts), offsets, read_patterns(*from_strings(words)))


def find_position(batch: pa.RecordBatch, board: "chess.Board") -> Visits:
    """Find where each game reaches the position of a valid `board`, by any order of moves."""
    games = written_games(batch)
    plies = first_visits(games, from_boards([board]))
    goes_on = (plies != NEVER) & (plies < np.diff(games.offsets))
    next_moves = batch["moves"].flatten().take(to_arrow(games.offsets[:-1] + plies, goes_on))
    return Visits(plies, next_moves)


def san_moves(batch: pa.RecordBatch) -> pa.ListArray:
    """Return each game's moves in SAN."""
    games = written_games(batch)
    return pa.ListArray.from_arrays(to_arrow(games.offsets), to_strings(*san_of(games)))


def unfolded(batch: pa.RecordBatch) -> Unfolded:
    """Return every position of every game."""
    return unfold(written_games(batch))
