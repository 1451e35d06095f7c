"""Sample positions from full-strength continuations of a study's starts, and measure each."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import chess

from tabiya.engines.analysis import Analyst
from tabiya.engines.query import Query
from tabiya.play.movers import pick
from tabiya.runtime.progress import progress
from tabiya.runtime.seeds import hashed
from tabiya.study.design.spec import Spec, Start

GOOD_CP, MAX_COST_CP = 50, 300  # The opening paper's.
# The paper leaves these two open. Always playing the best move would give one continuation.
PLIES = 20
PLAYABLE_CP = 25
MATE_CP = 100_000


class Sampled(NamedTuple):
    family: str
    start: str
    continuation: int
    breadth: int
    cost: int


class _Continuation(NamedTuple):
    start: Start
    number: int
    board: chess.Board
    random: Random


def sample_positions(spec: Spec, positions: int, analyst: Analyst) -> list[Sampled]:
    """Play continuations until each start has about so many. A forced move is not measured."""
    going, sampled = list(_continuations(spec, math.ceil(positions / PLIES))), []
    with progress("Analysing", len(going) * PLIES, "positions") as advance:
        for _ in range(PLIES):
            analyses = analyst.analyse([Query.of(each.board) for each in going], advance)
            for (start, number, board, random), lines in zip(going, analyses, strict=True):
                scores = {
                    e.move: e.score.relative.score(mate_score=MATE_CP) for e in lines if e.move
                }
                losses = {move: max(scores.values()) - score for move, score in scores.items()}
                if len(losses) > 1:
                    breadth = sum(loss <= GOOD_CP for loss in losses.values())
                    cost = min(sorted(losses.values())[1], MAX_COST_CP)
                    sampled.append(Sampled(start.family, start.name, number, breadth, cost))
                board.push_uci(
                    pick([m for m, loss in losses.items() if loss <= PLAYABLE_CP], random)
                )
            going = [each for each in going if not each.board.is_game_over()]
    return sampled


def _continuations(spec: Spec, count: int) -> Iterator[_Continuation]:
    for start in spec.starts:
        for number in range(count if start.lines else 0):  # A survey's winner has no lines yet.
            random = Random(hashed(spec.seed, "continuation", start.family, start.name, number))
            yield _Continuation(
                start, number, start.lines[number % len(start.lines)].board(), random
            )
