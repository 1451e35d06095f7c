"""Analysed decisions with what people would have played there."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.examine import Decisions, examine
from tabiya.decisions.turns import FloatArray, IntArray, picked
from tabiya.engines.analysis import Analyst
from tabiya.fairplay.scoring.human_models import HumanModels
from tabiya.human.decision_filter import MOVELENS_DECISIONS

SCREENED_DECISIONS = MOVELENS_DECISIONS  # Stored calibrations hold for this filter alone.
# A side needs so many for a score. It is low, as assistance often decides a game early.
MIN_GAME_DECISIONS = 5


class JudgedMoves(NamedTuple):
    """The move to judge at each decision, played or substituted: its column and evaluation."""

    columns: IntArray
    mover_cp: FloatArray


@dataclass(frozen=True)
class PredictedDecisions:
    """Decisions, with each legal move's probability under both `HumanModels`."""

    decisions: Decisions
    human: FloatArray  # From the model of people alone. (decisions, width)
    blend: FloatArray  # From its blend with the engine's lines.

    @classmethod
    def of(cls, sides: pa.RecordBatch, analyst: Analyst, models: HumanModels) -> Self:
        """Find, analyse and predict the decisions of these sides."""
        decisions = examine(sides, analyst, SCREENED_DECISIONS)
        return cls(decisions, models.alone(decisions.turns), models.blended(decisions.turns))

    def __len__(self) -> int:
        return len(self.decisions)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.decisions[rows], self.human[rows], self.blend[rows])

    def at_least(self, decisions: int) -> Self:
        """Keep the sides that have at least that many decisions."""
        return self[self.counts >= decisions]

    def of_sides(self, sides: Any) -> Self:
        return self[np.isin(self.side, sides)]

    @property
    def side(self) -> IntArray:
        return self.decisions.turns.game

    @property
    def played(self) -> JudgedMoves:
        return JudgedMoves(self.decisions.played, self.decisions.played_mover_cp)

    def as_if_played(self, judged: JudgedMoves) -> Self:
        """Put other moves in the place of those played. The games do not go on from them."""
        decisions = replace(self.decisions, played=judged.columns, played_mover_cp=judged.mover_cp)
        return replace(self, decisions=decisions)

    @property
    def best_move_chance(self) -> FloatArray:
        """The blend's probability that a person plays the engine's first move."""
        return picked(self.blend, self.decisions.turns.analysis.ranks.argmin(1))

    @cached_property
    def sides(self) -> pd.DataFrame:
        """Describe the sides that have decisions here. The index is their `side`."""
        return self.decisions.side_frame().query("decisions > 0")

    @cached_property
    def counts(self) -> IntArray:
        """For each decision, how many decisions its side has."""
        return np.bincount(self.side)[self.side]

    def ranks_within_side(self, keys: FloatArray) -> IntArray:
        """Number each side's decisions from 0, in the order of `keys`."""
        ranks = pd.Series(keys).groupby(self.side).rank(method="first")
        return np.asarray(ranks - 1, int)
