"""The likely moves of a position beside the engine's, as rows and arrows for the board."""

import numpy as np
import pandas as pd

from tabiya.decisions.turns import MAX_VALUE_CP
from tabiya.human.predicted_position import LIKELY_MOVES, PredictedPosition
from tabiya.report.tables import number
from tabiya.report.viewer import PLAYED, SUGGESTED

_PAWNS = number("+z.2f", 0.01)


def headers(model: str) -> list[str]:
    return ["Move", model, "Engine's rank", "Value"]


def pawns(centipawns: float) -> str:
    """Write the mover's evaluation in pawns.

    >>> pawns(-35), pawns(1000)
    ('−0.35', 'won')
    """
    if abs(centipawns) < MAX_VALUE_CP:
        return _PAWNS(centipawns)
    return "won" if centipawns > 0 else "lost"


def cells(position: PredictedPosition) -> list[list[str]]:
    """List the likeliest moves, the engine's and the one that was played."""
    table, played = position.moves, position.played
    is_likely = np.arange(len(table)) < LIKELY_MOVES
    shown = table[is_likely | table["engine_rank"].notna() | (table.index == played)]
    return [
        [
            row["move"] + " (played)" * (column == played),
            f"{row['probability']:.1%}",
            "" if pd.isna(row["engine_rank"]) else str(row["engine_rank"]),
            "" if pd.isna(row["value_cp"]) else pawns(row["value_cp"]),
        ]
        for column, row in shown.to_dict("index").items()
    ]


def arrows(position: PredictedPosition) -> list[tuple[int, int, str]]:
    """Mark the engine's first move, and over it the one that was played."""
    marked = {position.engines_first: SUGGESTED, position.played: PLAYED}
    moves = {
        colour: position.move(column) for column, colour in marked.items() if column is not None
    }
    return [(move.from_square, move.to_square, colour) for colour, move in moves.items()]
