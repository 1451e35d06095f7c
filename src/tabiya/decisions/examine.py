"""Find the decisions in games, and analyse them with an engine.

A decision is a turn that has more than one legal move and passes the caller's `DecisionFilter`.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import chess
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.decisions.turns import (
    LINES,
    MAX_VALUE_CP,
    UNLISTED,
    FloatArray,
    GameTurns,
    IntArray,
    RankedLines,
    picked,
)
from tabiya.engines.analysis import MAX_DEPTH, AnalysisSettings, Analyst
from tabiya.engines.limits import Limit
from tabiya.engines.query import Query
from tabiya.engines.search import EngineLine
from tabiya.rules.batches import in_uci_form, uci_name
from tabiya.rules.scores import for_mover
from tabiya.runtime.parameters import check_count
from tabiya.runtime.progress import progress

PROBE_DEPTH = 4
PROBE_MARGIN_CP = 150  # A position that the probe puts so far outside the filter gets no search.
SIDES_PER_ROUND = 50
LIST_COLUMNS = ["moves", "clocks_s"]


class DecisionFilter(NamedTuple):
    """Which turns count as decisions. Plies are counted from 0, and both ends are included."""

    first_ply: int
    last_ply: int
    max_imbalance_cp: int  # How far from level the best line may be.

    def passes(self, turns: GameTurns) -> NDArray[np.bool_]:
        """Say which of these analysed turns are decisions."""
        is_in_range = (self.first_ply <= turns.game_ply) & (turns.game_ply <= self.last_ply)
        is_balanced = abs(turns.analysis.mover_cp[:, 0]) <= self.max_imbalance_cp
        return np.asarray(is_in_range & is_balanced & (turns.is_legal.sum(1) > 1))


@dataclass(frozen=True)
class Decisions:
    """Analysed turns, and what was played. `turns.game` is the row of `sides` that each is from."""

    sides: pa.RecordBatch
    turns: GameTurns
    played: IntArray  # The column of the move. (turns,)
    played_mover_cp: FloatArray  # From its line, or from a search of its own. (turns,)
    swing: FloatArray  # How far the evaluation has moved since the mover's last turn. (turns,)
    queries: list[Query]

    def __len__(self) -> int:
        return len(self.turns)

    def __getitem__(self, rows: Any) -> Self:
        names = ("turns", "played", "played_mover_cp", "swing")
        queries = [self.queries[row] for row in np.arange(len(self))[rows]]
        return replace(self, queries=queries, **{name: getattr(self, name)[rows] for name in names})

    @property
    def seconds(self) -> FloatArray:
        """The time that each move took, or NaN."""
        return self.turns.seconds_taken(self.sides)

    def played_names(self) -> list[str]:
        """Name the played moves in UCI."""
        return self.names_of(self.played)

    def names_of(self, columns: IntArray) -> list[str]:
        """Name one legal move of each decision in UCI."""
        moves = in_uci_form(self.turns.positions, picked(self.turns.legal, columns)[:, None])
        return list(map(uci_name, moves[:, 0].tolist()))

    def side_frame(self) -> pd.DataFrame:
        """Return `sides` without their moves and clocks, and with their numbers of decisions."""
        frame: pd.DataFrame = self.sides.drop_columns(LIST_COLUMNS).to_pandas()
        return frame.assign(decisions=np.bincount(self.turns.game, minlength=len(frame)))

    def of_side(self, column: str) -> Any:
        """Give a column of `sides` for each decision."""
        return self.sides[column].to_numpy(zero_copy_only=False)[self.turns.game]


class _Candidate(NamedTuple):
    side: int
    ply: int
    query: Query
    played: str
    lines: Sequence[EngineLine] = ()
    probe: Sequence[EngineLine] = ()
    swing: float = 0.0
    played_mover_cp: float = 0.0


def prepare_analysis(engine: str | Sequence[str], depth: int) -> AnalysisSettings:
    """Check the engine, and set it to give `LINES` lines at that depth."""
    check_count("depth", depth, MAX_DEPTH)
    return AnalysisSettings.prepare(engine, LINES, Limit(depth=depth))


def examine(
    sides: pa.RecordBatch, analyst: Analyst, wanted: DecisionFilter, enough: int | None = None
) -> Decisions:
    """Find and analyse the decisions of one side after another, until there are `enough`."""
    found: list[_Candidate] = []
    total, unit = (enough, "decisions") if enough else (len(sides), "player-games")
    with progress("Analysing", total, unit) as advance:
        for start in range(0, len(sides), SIDES_PER_ROUND):
            batch = sides.slice(start, SIDES_PER_ROUND)
            more = _balanced(
                list(_candidates(batch, start, wanted)), analyst, wanted.max_imbalance_cp
            )
            advance(min(len(more), enough - len(found)) if enough else len(batch))
            found += more
            if enough and len(found) >= enough:
                sides = sides.slice(0, found[enough - 1].side + 1)
                break
    found = [each for each in found if each.side < len(sides)]
    side, ply = (np.array([each[field] for each in found], int) for field in range(2))
    ratings = np.stack([sides[name].to_numpy() for name in ("rating", "opponent_rating")], 1)
    turns = GameTurns.in_batch(sides, side, ply, ratings[side].astype(np.float32))
    return Decisions(
        sides,
        with_lines(turns, [each.lines for each in found], [each.probe for each in found]),
        turns.played(),
        np.array([each.played_mover_cp for each in found]),
        np.array([each.swing for each in found]),
        [each.query for each in found],
    )


def with_lines(
    turns: GameTurns,
    analyses: Sequence[Sequence[EngineLine]],
    probes: Sequence[Sequence[EngineLine]],
) -> GameTurns:
    """Add to each turn the lines of its analysis, and the best move of its probe."""
    ranks, values = np.full(turns.legal.shape, UNLISTED), np.full((len(turns), LINES), np.nan)
    for place in range(LINES):
        rows = [row for row, lines in enumerate(analyses) if len(lines) > place]
        columns = turns[rows].columns_named([str(analyses[row][place].move) for row in rows])
        ranks[rows, columns] = place + 1
        values[rows, place] = [mover_value(analyses[row][place]) for row in rows]
    probe_choice = turns.columns_named([str(lines[0].move) for lines in probes])
    return replace(turns, lines=RankedLines(ranks, values, probe_choice))


def probe(queries: Sequence[Query], analyst: Analyst) -> list[list[EngineLine]]:
    """Search each position for its best line alone, at a shallow depth."""
    return analyst.using(analyst.method.probe(PROBE_DEPTH)).analyse(queries)


def mover_value(line: EngineLine) -> int:
    return for_mover(line.score, MAX_VALUE_CP)


def move_values(
    queries: Sequence[Query],
    analyses: Iterable[Sequence[EngineLine]],
    moves: Sequence[str],
    analyst: Analyst,
    advance: Callable[[int], None] = lambda count: None,
) -> list[int]:
    """Evaluate one move in each position: by its line, or else by a search of that move alone."""
    listed = [{line.move: line for line in lines} for lines in analyses]
    unlisted = [row for row, move in enumerate(moves) if move not in listed[row]]
    advance(len(moves) - len(unlisted))
    searches = analyst.analyse(
        [queries[row]._replace(only=moves[row]) for row in unlisted], advance
    )
    for row, [line] in zip(unlisted, searches, strict=True):
        listed[row][line.move] = line
    return [mover_value(lines[move]) for lines, move in zip(listed, moves, strict=True)]


def _candidates(sides: pa.RecordBatch, first: int, wanted: DecisionFilter) -> Iterator[_Candidate]:
    for number, side in enumerate(sides.select(["is_white", "moves"]).to_pylist(), first):
        board = chess.Board()
        for ply, move in enumerate(side["moves"][: wanted.last_ply + 1]):
            if ply >= wanted.first_ply and board.turn == side["is_white"] and _has_choice(board):
                yield _Candidate(number, ply, Query.of(board), move)
            board.push(chess.Move.from_uci(move))


def _has_choice(board: chess.Board) -> bool:
    moves = board.generate_legal_moves()
    return bool(next(moves, None) and next(moves, None))


def _balanced(candidates: list[_Candidate], analyst: Analyst, max_cp: int) -> list[_Candidate]:
    """Analyse the candidates, and keep those within `max_cp` of level."""
    queries = [each.query for each in candidates]
    probes = dict(zip(queries, probe(queries, analyst), strict=True))
    limit = max_cp + PROBE_MARGIN_CP
    close = [query for query, lines in probes.items() if abs(mover_value(lines[0])) <= limit]
    analyses = probes | dict(zip(close, analyst.analyse(close), strict=True))

    eligible = []
    last_values: dict[int, int] = {}
    for each in candidates:
        value = mover_value(analyses[each.query][0])
        swing = abs(value - last_values.get(each.side, value))
        last_values[each.side] = value
        if abs(value) <= max_cp:
            eligible.append(
                each._replace(lines=analyses[each.query], probe=probes[each.query], swing=swing)
            )
    queries, played = [each.query for each in eligible], [each.played for each in eligible]
    values = move_values(queries, (each.lines for each in eligible), played, analyst)
    return [e._replace(played_mover_cp=value) for e, value in zip(eligible, values, strict=True)]
