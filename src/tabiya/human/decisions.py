"""Find the decisions that tell something about a player, and analyse them.

The definitions are those of the MoveLens report.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import chess
import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.engines.analysis import MAX_DEPTH, Analyst, Method
from tabiya.engines.limits import Limit
from tabiya.engines.query import Query
from tabiya.engines.search import Line
from tabiya.games.positions import unfolded
from tabiya.human.turns import LINES, MAX_VALUE_CP, UNLISTED, Floats, Indices, Lines, Turns
from tabiya.runtime.errors import check_count
from tabiya.runtime.progress import progress

FIRST_PLY, LAST_PLY = 16, 160
BALANCED_CP = 300
DEFAULT_DEPTH = 8
PROBE_DEPTH, PROBE_CP = 4, 450
SIDES_PER_ROUND = 50
LIST_COLUMNS = ["moves", "clocks_s"]


@dataclass(frozen=True)
class Decisions:
    """Analysed turns, and what was played. `turns.game` is the row of `sides` that each is from."""

    sides: pa.RecordBatch
    turns: Turns
    played: Indices  # (turns,)
    played_value: Floats  # From its line, or from a search of its own. (turns,)
    swing: Floats  # How far the value has moved since the mover's last turn. (turns,)
    queries: list[Query]

    def __len__(self) -> int:
        return len(self.turns)

    def __getitem__(self, rows: Any) -> Self:
        own = {name: getattr(self, name)[rows] for name in ("turns", "played", "played_value")}
        queries = [self.queries[row] for row in np.arange(len(self))[rows]]
        return replace(self, swing=self.swing[rows], queries=queries, **own)

    def side_frame(self) -> pd.DataFrame:
        frame: pd.DataFrame = self.sides.drop_columns(LIST_COLUMNS).to_pandas()
        return frame.assign(decisions=np.bincount(self.turns.game, minlength=len(frame)))

    def of_side(self, column: str) -> Any:
        """Give a column of `sides` for each decision."""
        return self.sides[column].to_numpy(zero_copy_only=False)[self.turns.game]


class _Found(NamedTuple):
    side: int
    ply: int
    query: Query
    played: str
    lines: Sequence[Line] = ()
    probe: Sequence[Line] = ()
    swing: float = 0.0
    played_value: float = 0.0


def prepare_method(engine: str | Sequence[str], depth: int) -> Method:
    check_count("depth", depth, MAX_DEPTH)
    return Method.prepare(engine, LINES, Limit(depth=depth))


def examine(sides: pa.RecordBatch, analyst: Analyst, enough: int | None = None) -> Decisions:
    """Find the decisions of each side in turn, until there are `enough`."""
    found: list[_Found] = []
    total, unit = (enough, "decisions") if enough else (len(sides), "player-games")
    with progress("Analysing", total, unit) as advance:
        for start in range(0, len(sides), SIDES_PER_ROUND):
            batch = sides.slice(start, SIDES_PER_ROUND)
            more = _eligible(list(_candidates(batch, start)), analyst)
            advance(min(len(more), enough - len(found)) if enough else len(batch))
            found += more
            if enough and len(found) >= enough:
                sides = sides.slice(0, found[enough - 1].side + 1)
                break
    found = [each for each in found if each.side < len(sides)]
    side, ply = (np.array([each[field] for each in found], int) for field in range(2))
    ratings = np.stack([sides[name].to_numpy() for name in ("rating", "opponent_rating")], 1)
    turns = Turns.at(unfolded(sides), side, ply, ratings[side].astype(np.float32))
    return Decisions(
        sides,
        with_lines(turns, [each.lines for each in found], [each.probe for each in found]),
        turns.played(),
        np.array([each.played_value for each in found]),
        np.array([each.swing for each in found]),
        [each.query for each in found],
    )


def with_lines(
    turns: Turns, analyses: Sequence[Sequence[Line]], probes: Sequence[Sequence[Line]]
) -> Turns:
    ranks, values = np.full(turns.legal.shape, UNLISTED), np.full((len(turns), LINES), np.nan)
    for place in range(LINES):
        rows = [row for row, lines in enumerate(analyses) if len(lines) > place]
        columns = turns[rows].columns_named([str(analyses[row][place].move) for row in rows])
        ranks[rows, columns] = place + 1
        values[rows, place] = [value_of(analyses[row][place]) for row in rows]
    first_sight = turns.columns_named([str(lines[0].move) for lines in probes])
    return replace(turns, lines=Lines(ranks, values, first_sight))


def probe(queries: Sequence[Query], analyst: Analyst) -> list[list[Line]]:
    return analyst.using(analyst.method.probe(PROBE_DEPTH)).analyse(queries)


def value_of(line: Line) -> int:
    """Give the mover's centipawns, with a mate at the limit."""
    centipawns = line.score.relative.score(mate_score=100 * MAX_VALUE_CP)
    return max(-MAX_VALUE_CP, min(centipawns, MAX_VALUE_CP))


def move_values(
    queries: Sequence[Query],
    analyses: Iterable[Sequence[Line]],
    moves: Sequence[str],
    analyst: Analyst,
) -> list[int]:
    """Give a move's value in each position: its line's, or else that of a search of it alone."""
    listed = [{line.move: line for line in lines} for lines in analyses]
    unlisted = [row for row, move in enumerate(moves) if move not in listed[row]]
    searches = analyst.analyse([queries[row]._replace(only=moves[row]) for row in unlisted])
    for row, [line] in zip(unlisted, searches, strict=True):
        listed[row][line.move] = line
    return [value_of(lines[move]) for lines, move in zip(listed, moves, strict=True)]


def _candidates(sides: pa.RecordBatch, first: int) -> Iterator[_Found]:
    for number, side in enumerate(sides.select(["is_white", "moves"]).to_pylist(), first):
        board = chess.Board()
        for ply, move in enumerate(side["moves"][: LAST_PLY + 1]):
            if ply >= FIRST_PLY and board.turn == side["is_white"] and _has_choice(board):
                yield _Found(number, ply, Query.of(board), move)
            board.push(chess.Move.from_uci(move))


def _has_choice(board: chess.Board) -> bool:
    moves = board.generate_legal_moves()
    return bool(next(moves, None) and next(moves, None))


def _eligible(candidates: list[_Found], analyst: Analyst) -> list[_Found]:
    queries = [each.query for each in candidates]
    probes = dict(zip(queries, probe(queries, analyst), strict=True))
    close = [query for query, lines in probes.items() if abs(value_of(lines[0])) <= PROBE_CP]
    analyses = probes | dict(zip(close, analyst.analyse(close), strict=True))

    eligible = []
    last_values: dict[int, int] = {}
    for each in candidates:
        value = value_of(analyses[each.query][0])
        swing = abs(value - last_values.get(each.side, value))
        last_values[each.side] = value
        if abs(value) <= BALANCED_CP:
            eligible.append(
                each._replace(lines=analyses[each.query], probe=probes[each.query], swing=swing)
            )
    queries, played = [each.query for each in eligible], [each.played for each in eligible]
    values = move_values(queries, (each.lines for each in eligible), played, analyst)
    return [e._replace(played_value=value) for e, value in zip(eligible, values, strict=True)]
