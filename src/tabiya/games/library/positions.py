"""Replay games from a library: to list their positions, find one, or spell their moves in SAN.

Each function takes an Arrow batch that has the columns `start_fen`, `chess960` and `moves`.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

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


def written_games(batch: pa.RecordBatch) -> WrittenGames:
    """Convert a batch to the arrays that the compiled rules take."""
    variants = Coded(to_numpy(batch["chess960"]).astype(np.int32), ["", "Chess960"])
    starts = starts_of(Coded.of(batch["start_fen"]), variants)
    offsets = offsets_of(to_numpy(pc.list_value_length(batch["moves"])))
    words = batch["moves"].flatten().cast(pa.string())
    return WrittenGames(positions_of(starts), offsets, read_patterns(*from_strings(words)))


def find_positions(
    batch: pa.RecordBatch, boards: "Iterable[chess.Board]"
) -> list[NDArray[np.int32]]:
    """Find where each game first reaches each valid board's position, by any order of moves.

    For each board it gives the plies before that, or `NEVER`. (games,)
    """
    games = written_games(batch)
    return [first_visits(games, from_boards([board])) for board in boards]


def moves_from(batch: pa.RecordBatch, plies: NDArray[np.int32], count: int) -> pa.Array:
    """Join each game's next moves after so many `plies`. Null if it has none, or for `NEVER`."""
    offsets, moves = (
        offsets_of(to_numpy(pc.list_value_length(batch["moves"]))),
        batch["moves"].flatten(),
    )
    joined = None
    for ahead in range(count):
        goes_on = (plies != NEVER) & (plies + ahead < np.diff(offsets))
        move = moves.take(to_arrow(offsets[:-1] + plies + ahead, goes_on)).cast(pa.string())
        joined = (
            move
            if joined is None
            else pc.coalesce(pc.binary_join_element_wise(joined, move, " "), joined)
        )
    return joined


def san_moves(batch: pa.RecordBatch) -> pa.ListArray:
    """Return each game's moves in SAN."""
    games = written_games(batch)
    return pa.ListArray.from_arrays(to_arrow(games.offsets), to_strings(*san_of(games)))


def unfolded(batch: pa.RecordBatch) -> Unfolded:
    """Return every position of every game."""
    return unfold(written_games(batch))
