"""Choose the games that a report shows, and count how the games of each start go on.

Both take a frame with a row for each game: `family`, `start`, `condition`, `number`, `points` (of
the side that counts, or NaN), `plies`, `fen`, `chess960` and `head`, its first moves in UCI.
"""

from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from typing import NamedTuple

import chess
import pandas as pd

from tabiya.play.searches import MoveSearch
from tabiya.play.starts import Opening
from tabiya.report.tables import Row

HEAD_PLIES = 40
CONTINUATION_PLIES, CONTINUATIONS = 2, 3
MAX_STARTS_SHOWN = 40
LEAST_SHARE_FROM_ONE_POSITION = 0.4  # A start and its mirror have a half each.
KINDS = {1.0: "win", 0.5: "draw", 0.0: "loss"}


class ShownGame(NamedTuple):
    """A game for the report's board.

    Attributes:
        kind: Why it is shown: "win", "draw", "loss", "fault" or "time".
        number: Its number in the run, or its place in the file.
        start: The name of its start.
        ending: Its result and how it came about, or what went wrong, in words.
        line: Its position and all its moves.
        first_ply: The ply at which the board opens.
        for_black: Whether the result counts for Black.
    """

    kind: str
    number: int
    start: str
    white: str
    black: str
    ending: str
    line: Opening
    first_ply: int = 0
    for_black: bool = False
    searches: Sequence[MoveSearch] = ()


def typical_games(games: pd.DataFrame) -> pd.DataFrame:
    """Keep each start's win, draw and loss of the median length, with its `kind`."""
    chosen = []
    for _, rows in islice(games.groupby(["family", "start"], sort=False), MAX_STARTS_SHOWN):
        for points, kind in KINDS.items():
            alike = rows[rows["points"].eq(points) & rows["plies"].gt(0)].sort_values(
                ["plies", "number"]
            )
            chosen.append(alike[len(alike) // 2 :].head(1).assign(kind=kind))
    return pd.concat(chosen) if chosen else games.assign(kind="")


def continuations(games: pd.DataFrame) -> pd.DataFrame:
    """Give each start's commonest two plies, from where its games first part."""
    starts = games.groupby(["family", "start"], sort=False)
    return pd.DataFrame(
        {"family": family, "start": start, **row}
        for (family, start), rows in starts
        for row in _continuation_rows(rows)
    )


def _continuation_rows(rows: pd.DataFrame) -> Iterator[Row]:
    games = rows[rows["fen"] == rows["fen"].mode()[0]]
    if len(games) < LEAST_SHARE_FROM_ONE_POSITION * len(rows):
        return
    # What the first and the last in alphabetical order share, all do.
    ends = zip(games["head"].min().split(), games["head"].max().split(), strict=False)
    shared = [move for move, _ in takewhile(lambda moves: moves[0] == moves[1], ends)]
    # A pattern, since splitting every head into a list would take gigabytes.
    pattern = rf"^(?:\S+ ?){{{len(shared)}}}((?:\S+ ?){{0,{CONTINUATION_PLIES}}}).*"
    next_moves = games["head"].str.replace(pattern, r"\1", regex=True).str.strip()
    counts = next_moves[next_moves != ""].value_counts().head(CONTINUATIONS)
    board = Opening(games["fen"].iloc[0], tuple(shared), bool(games["chess960"].iloc[0])).board()
    for moves, count in counts[counts > 1].items():
        line = board.variation_san(map(chess.Move.from_uci, str(moves).split()))
        yield {
            "moves": line.replace(". ", "."),
            "games": count,
            "share": count / len(games),
            "score": games.loc[next_moves == moves, "points"].mean(),
        }
