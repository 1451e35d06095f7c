"""Go on from a ply of a game with other moves."""

import chess
import pyarrow as pa

from tabiya.games.library.arguments import one_game, open_given
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import parameter


def continued(game: pa.RecordBatch, ply: int | None, moves: str) -> pa.RecordBatch:
    """Keep a game's first `ply` plies, or all, and add typed `moves`. They have no clock times."""
    [about] = (game := game.drop_columns(["tags", "evals_cp", "mates"])).to_pylist()
    if ply is not None and not 0 <= ply <= about["plies"]:
        raise InputError(f"{parameter('ply')} must be from 0 to {about['plies']}, the game's end.")
    kept, board = about["moves"][:ply], chess.Board(about["start_fen"])
    for move in kept:
        board.push_uci(move)
    with open_given(None, moves, board.fen(), Workers.of(1)) as typed:
        [added] = one_game(typed, None)["moves"].to_pylist()
    clocks_s = about["clocks_s"] and about["clocks_s"][:ply]
    changes = {"moves": kept + added, "plies": len(kept + added), "clocks_s": clocks_s}
    return pa.RecordBatch.from_pylist([about | changes], game.schema)
