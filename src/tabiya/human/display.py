"""Set a turn's likely moves beside the engine's, for a table or for the board."""

from collections.abc import Sequence

import chess
import numpy as np
import pandas as pd

from tabiya.human.turns import MAX_VALUE_CP, UNLISTED, Floats, Turns
from tabiya.report.tables import number
from tabiya.report.viewer import PLAYED, SUGGESTED

LIKELY_MOVES = 5
HEADERS = ("Move", "People", "Engine's rank", "Value")

_PAWNS = number("+z.2f", 0.01)


def move_table(turns: Turns, turn: int, board: chess.Board, chances: Floats) -> pd.DataFrame:
    """List every legal move, the likeliest first. The index is its column in `turns`."""
    moves, lines = turns.moves_on(board, turn), turns.analysis
    ranks = pd.Series(lines.ranks[turn, : len(moves)])
    table = pd.DataFrame(
        {
            "move": [board.san(move) for move in moves],
            "uci": [board.uci(move) for move in moves],
            "probability": chances[: len(moves)],
            "engine_rank": ranks.where(ranks < UNLISTED).astype("Int64"),
            "value_cp": np.append(lines.values[turn], np.nan)[ranks - 1],
        }
    )
    return table.sort_values("probability", ascending=False, kind="stable")


def notable_moves(table: pd.DataFrame, played: int | None = None) -> pd.DataFrame:
    """Keep the likeliest moves, the engine's and the one that was played."""
    is_likely = np.arange(len(table)) < LIKELY_MOVES
    return table[is_likely | table["engine_rank"].notna() | (table.index == played)]


def engines_first(table: pd.DataFrame) -> int:
    return int(table.sort_values("engine_rank").index[0])


def pawns(centipawns: float) -> str:
    """Give the mover's value.

    >>> pawns(-35), pawns(1000)
    ('−0.35', 'won')
    """
    if abs(centipawns) < MAX_VALUE_CP:
        return _PAWNS(centipawns)
    return "won" if centipawns > 0 else "lost"


def cells(table: pd.DataFrame, played: int | None) -> list[list[str]]:
    return [
        [
            row["move"] + " (played)" * (column == played),
            f"{row['probability']:.1%}",
            "" if pd.isna(row["engine_rank"]) else str(row["engine_rank"]),
            "" if pd.isna(row["value_cp"]) else pawns(row["value_cp"]),
        ]
        for column, row in notable_moves(table, played).to_dict("index").items()
    ]


def arrows(table: pd.DataFrame, played: int | None) -> Sequence[tuple[int, int, str]]:
    """Mark the engine's first move, and over it the one that was played."""
    marked = {engines_first(table): SUGGESTED} | ({} if played is None else {played: PLAYED})
    moves = {colour: chess.Move.from_uci(table["uci"][column]) for column, colour in marked.items()}
    return [(move.from_square, move.to_square, colour) for colour, move in moves.items()]
