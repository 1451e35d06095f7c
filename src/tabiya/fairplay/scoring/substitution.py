"""Put engine moves in the place of a person's, by the three strategies of MoveLens.

Random and Selective give the best move, at random or at the hardest decisions. Subtle gives another
of the engine's near-best moves.

The game is not replayed: each substitute is judged in the position that the person faced.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tabiya.decisions.turns import FloatArray, RankedLines, picked
from tabiya.fairplay.scoring.predicted_decisions import JudgedMoves, PredictedDecisions

RANDOM, SELECTIVE, SUBTLE = STRATEGIES = ("Random", "Selective", "Subtle")
ORIGINAL = "Original"
LEVELS = (0.05, 0.1, 0.2, 0.4, 0.7)  # The share of a side's decisions to substitute.
SUBTLE_LINES, SUBTLE_CP = 3, 30


class GameVersion(NamedTuple):
    strategy: str
    level: float
    judged: JudgedMoves


def near_best(lines: RankedLines) -> FloatArray:
    """Mark the moves that Subtle help may suggest. (decisions, width)"""
    return np.asarray((lines.ranks <= SUBTLE_LINES) & (lines.of_moves(lines.losses) <= SUBTLE_CP))


def game_versions(
    predicted: PredictedDecisions, difficulty: FloatArray, random: np.random.Generator
) -> Iterator[GameVersion]:
    """Yield the original and its 15 variants. A level's substitutes include those of lower ones."""
    lines, played = predicted.decisions.turns.analysis, predicted.played
    best = JudgedMoves(lines.ranks.argmin(1), lines.mover_cp[:, 0])
    others = near_best(lines) & (np.arange(lines.ranks.shape[1]) != played.columns[:, None])
    drawn = np.argmax(others * (1 + random.random(others.shape)), 1)
    columns = np.where(others.any(1), drawn, played.columns)
    subtle = JudgedMoves(columns, picked(lines.of_moves(lines.mover_cp), columns))
    yield GameVersion(ORIGINAL, 0, played)
    for strategy, advice, order in (
        (RANDOM, best, random.random(len(predicted))),
        (SELECTIVE, best, -difficulty),
        (SUBTLE, subtle, random.random(len(predicted))),
    ):
        for level in LEVELS:
            yield GameVersion(strategy, level, substituted(predicted, advice, order, level))


def substituted(
    predicted: PredictedDecisions, advice: JudgedMoves, order: FloatArray, level: float
) -> JudgedMoves:
    """Follow the `advice` at the first decisions in `order` where the person did otherwise."""
    differs = advice.columns != predicted.played.columns
    wanted = np.maximum(np.round(level * predicted.counts), 1)
    taken = differs & (predicted.ranks_within_side(np.where(differs, order, np.inf)) < wanted)
    return JudgedMoves(
        *(np.where(taken, new, old) for new, old in zip(advice, predicted.played, strict=True))
    )
