"""A second, deeper look at decisions: the best move at every depth of one search."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tabiya.decisions.examine import move_values, mover_value
from tabiya.decisions.turns import FloatArray
from tabiya.engines.analysis import Analyst
from tabiya.engines.query import Query
from tabiya.engines.search import EngineLine
from tabiya.runtime.progress import progress


@dataclass(frozen=True)
class DeepAnalysis:
    """One move in each position, as a deep search sees it. Moves are named in UCI."""

    traces: list[list[EngineLine]]  # The best line at each depth, the deepest first.
    moves: Sequence[str]
    mover_cp: FloatArray  # Of each move: from the best line, or from a search of its own.

    @classmethod
    def of(
        cls, queries: Sequence[Query], moves: Sequence[str], analyst: Analyst, depth: int
    ) -> Self:
        if not queries:
            return cls([], moves, np.zeros(0))
        with progress(f"Looking again at depth {depth}", len(queries), "decisions") as advance:
            traces = analyst.using(analyst.method.trace(depth)).analyse(queries, advance)
        deepest, alone = (trace[:1] for trace in traces), analyst.using(analyst.method.probe(depth))
        with progress("Valuing the moves played", len(queries), "decisions") as advance:
            values = move_values(queries, deepest, moves, alone, advance)
        return cls(traces, moves, np.array(values, float))

    @property
    def best_moves(self) -> list[str]:
        return [str(trace[0].move) for trace in self.traces]

    @property
    def best_cp(self) -> FloatArray:
        return np.array([mover_value(trace[0]) for trace in self.traces], float)

    def leads(self, moves: Sequence[str], depths: int) -> FloatArray:
        """Mark where each move was best, at the last `depths` depths. (positions, depths)

        A search that ended early, as on finding a mate, counts as having kept its first choice.
        """
        marks = np.zeros((len(moves), depths))
        for row, (trace, move) in enumerate(zip(self.traces, moves, strict=True)):
            marks[row] = [trace[min(back, len(trace) - 1)].move == move for back in range(depths)]
        return marks
