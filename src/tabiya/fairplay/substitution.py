"""Put engine moves in the place of a person's, in the three ways of the MoveLens report.

The game is not replayed: each substitute is judged in the position that the person faced.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tabiya.fairplay.evidence import Choices, Evidence
from tabiya.human.turns import Floats, Lines, picked

RANDOM, SELECTIVE, SUBTLE = STRATEGIES = ("Random", "Selective", "Subtle")
ORIGINAL = "Original"
LEVELS = (0.05, 0.1, 0.2, 0.4, 0.7)
SUBTLE_LINES, SUBTLE_CP = 3, 30


class Variant(NamedTuple):
    strategy: str
    level: float
    choices: Choices


def near_best(lines: Lines) -> Floats:
    """Mark the moves that Subtle help may suggest. (decisions, width)"""
    return np.asarray((lines.ranks <= SUBTLE_LINES) & (lines.of_moves(lines.losses) <= SUBTLE_CP))


def variants(
    evidence: Evidence, difficulty: Floats, random: np.random.Generator
) -> Iterator[Variant]:
    """Yield the original and its 15 variants. A level's substitutes include those of lower ones."""
    lines, played = evidence.decisions.turns.analysis, evidence.played
    best = Choices(lines.ranks.argmin(1), lines.values[:, 0])
    others = near_best(lines) & (np.arange(lines.ranks.shape[1]) != played.columns[:, None])
    drawn = np.argmax(others * (1 + random.random(others.shape)), 1)
    columns = np.where(others.any(1), drawn, played.columns)
    subtle = Choices(columns, picked(lines.of_moves(lines.values), columns))
    yield Variant(ORIGINAL, 0, played)
    for strategy, advice, order in (
        (RANDOM, best, random.random(len(evidence))),
        (SELECTIVE, best, -difficulty),
        (SUBTLE, subtle, random.random(len(evidence))),
    ):
        for level in LEVELS:
            yield Variant(strategy, level, substituted(evidence, advice, order, level))


def substituted(evidence: Evidence, advice: Choices, order: Floats, level: float) -> Choices:
    """Follow the `advice` at the first decisions in `order` where the person did otherwise."""
    differs = advice.columns != evidence.played.columns
    wanted = np.maximum(np.round(level * evidence.counts), 1)
    taken = differs & (evidence.places(np.where(differs, order, np.inf)) < wanted)
    return Choices(
        *(np.where(taken, new, old) for new, old in zip(advice, evidence.played, strict=True))
    )
