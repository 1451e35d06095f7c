"""Analysed decisions with what people would have played, and the moves that are to be judged."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from tabiya.human.blend import Blend
from tabiya.human.decisions import Decisions
from tabiya.human.maia1 import Maia1
from tabiya.human.model import MoveModel
from tabiya.human.registry import lasting_name, load_model
from tabiya.human.turns import Floats, Indices
from tabiya.runtime.errors import InputError

# For one side of a game to get a score. Help ends many games soon, so it is low.
LEAST_DECISIONS = 5


class People(NamedTuple):
    """A model of people, and its blend with the engine's lines."""

    name: str
    alone: MoveModel
    blended: MoveModel

    @staticmethod
    def load(name: str | None) -> "People":
        """`name` is builtin, maia1 or a blend's folder. By default, Maia-1 if it is here."""
        if not name or name == "blend":
            name = "maia1" if Maia1.is_here() else "builtin"
        name = {"blend:builtin": "builtin", "blend:maia1": "maia1"}.get(name, name)
        is_shipped = name in ("builtin", "maia1")
        blended = load_model(f"blend:{name}" if is_shipped else name)
        if not isinstance(blended, Blend):
            raise InputError(
                f'"{name}" will not do here. Give builtin, maia1 or the folder of a blend.'
            )
        return People(lasting_name(name), blended.opinions.chief, blended)


class Choices(NamedTuple):
    """One move at each decision: its column among the legal moves, and its value."""

    columns: Indices
    values: Floats


@dataclass(frozen=True)
class Evidence:
    decisions: Decisions
    human: Floats  # (decisions, width)
    blend: Floats

    @classmethod
    def of(cls, decisions: Decisions, people: People) -> Self:
        return cls(decisions, people.alone(decisions.turns), people.blended(decisions.turns))

    def __len__(self) -> int:
        return len(self.decisions)

    def __getitem__(self, rows: Any) -> Self:
        return type(self)(self.decisions[rows], self.human[rows], self.blend[rows])

    def at_least(self, decisions: int) -> Self:
        """Keep the sides that have so many."""
        return self[self.counts >= decisions]

    @property
    def side(self) -> Indices:
        return self.decisions.turns.game

    @property
    def played(self) -> Choices:
        return Choices(self.decisions.played, self.decisions.played_value)

    @cached_property
    def sides(self) -> pd.DataFrame:
        """Describe the sides that have decisions here. The index is their `side`."""
        return self.decisions.side_frame().query("decisions > 0")

    @cached_property
    def counts(self) -> Indices:
        """Give for each decision how many its side has."""
        return np.bincount(self.side)[self.side]

    def places(self, keys: Floats) -> Indices:
        """Number each side's decisions from 0, in the order of `keys`."""
        ranks = pd.Series(keys).groupby(self.side).rank(method="first")
        return np.asarray(ranks - 1, int)
