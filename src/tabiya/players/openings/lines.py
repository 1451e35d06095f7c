"""A line is the moves from the initial position, in UCI. Lines that transpose share a position."""

from collections.abc import Iterator
from functools import lru_cache

import chess
import pandas as pd

from tabiya.engines.query import Query
from tabiya.players.selection import PlayerGames
from tabiya.report.viewer import move_label

Line = tuple[str, ...]

MOST_PLIES = 30


def board_after(line: Line) -> chess.Board:
    return Query(chess.STARTING_FEN, line).board()


@lru_cache(maxsize=2**16)
def position_after(line: Line) -> str:
    """Give the EPD of the position."""
    if not line:
        return chess.Board().epd()
    board = chess.Board(position_after(line[:-1]))
    board.push(chess.Move.from_uci(line[-1]))
    return board.epd()


def spelled(line: Line, fen: str = chess.STARTING_FEN, first: int = 0) -> list[str]:
    """Write the moves from index `first` on in SAN, with numbers where a reader needs them.

    >>> spelled(("e2e4", "c7c5", "g1f3", "d7d6"), first=1)
    ['1…c5', '2.Nf3', 'd6']
    """
    board, words = chess.Board(fen), []
    for index, move in enumerate(map(chess.Move.from_uci, line)):
        words.append(move_label(board, move) if board.turn or index == first else board.san(move))
        board.push(move)
    return words[first:]


def opening_moves(games: PlayerGames) -> pd.DataFrame:
    """List the first moves of each `side`'s game, with the positions `before` and `after`."""
    moves = pd.DataFrame(_rows(games))
    return moves.drop_duplicates(["side", "after"])


def _rows(games: PlayerGames) -> Iterator[dict[str, object]]:
    lists = games.batch["moves"].to_pylist()
    for side, (colour, moves) in enumerate(zip(games.sides["colour"], lists, strict=True)):
        for ply, move in enumerate(moves[:MOST_PLIES], 1):
            line = tuple(moves[:ply])
            yield {
                "side": side,
                "colour": colour,
                "ply": ply,
                "is_own": (ply % 2 == 1) == (colour == "white"),
                "line": line,
                "move": move,
                "before": position_after(line[:-1]),
                "after": position_after(line),
            }
