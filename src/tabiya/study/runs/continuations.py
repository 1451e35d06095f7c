"""Sample positions from full-strength continuations of a study's starts, and measure each."""

import math
from collections.abc import Iterator
from random import Random
from typing import NamedTuple

import chess

from tabiya.engines.analysis import Analyst
from tabiya.engines.query import Query
from tabiya.play.movers.choice import pick
from tabiya.rules.scores import for_mover
from tabiya.runtime.progress import progress
from tabiya.runtime.seeds import seed_from
from tabiya.study.design.spec import Spec, Start

GOOD_CP, MAX_COST_CP = 50, 300  # As in the opening paper.
# The opening paper does not give these two. Always playing the best move would give only one
# continuation, so each move is drawn from those that lose at most `PLAYABLE_CP`.
PLIES = 20
PLAYABLE_CP = 25


class Sampled(NamedTuple):
    """One position: how many moves are good, and how many centipawns the second best loses."""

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
    """Play continuations until each start has about so many positions with a choice of moves."""
    going, sampled = list(_continuations(spec, math.ceil(positions / PLIES))), []
    with progress("Analysing", len(going) * PLIES, "positions") as advance:
        for _ in range(PLIES):
            analyses = analyst.analyse([Query.of(each.board) for each in going], advance)
            for (start, number, board, random), lines in zip(going, analyses, strict=True):
                scores = {line.move: for_mover(line.score) for line in lines if line.move}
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
            random = Random(seed_from(spec.seed, "continuation", start.family, start.name, number))
            yield _Continuation(
                start, number, start.lines[number % len(start.lines)].board(), random
            )
