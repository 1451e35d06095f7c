"""Match the peers to a player's opponents, where the model has no data on their pool or speed.

A rating of 800 on chess.com is far stronger than 800 on Lichess, so such a player would seem good
at everything. Their opponents are real people of the same pool and speed, and show by how much.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from scipy.optimize import root_scalar

from tabiya.decisions.sides import with_columns
from tabiya.engines.analysis import Analyst
from tabiya.games.library.pool_notes import pool_gaps
from tabiya.players.moves.comparison import ComparedTurns
from tabiya.players.moves.peers import Peers
from tabiya.players.moves.situations import Skill
from tabiya.players.moves.valued_turns import ValuedTurns, valued_batches
from tabiya.players.selection import PlayerGames

LEAST_OPPONENTS, MOST_OPPONENTS = 8, 100
FIRST_SHIFT, MOST_SHIFT, SHIFT_TOLERANCE = 400, 2000, 50  # In rating points.
NEAR = 100  # So few rating points beyond its data, the model errs less than the opponents would.
MOST_STEPS = 8
LEAST_COST = 1e-6  # Opponents in a few very short games may lose nothing.
UNANCHORED_ERROR = 0.3  # As a share of what peers lose: about what 500 rating points change.


@dataclass(frozen=True)
class Anchor:
    is_uncovered: NDArray[np.bool_]  # Of each side.
    opponents: int  # How many games the shift rests on. With none, it is 0.
    shift: float  # Added to the ratings of the uncovered sides.
    error: float  # The standard error of what peers then lose there, as a share of it.

    @classmethod
    def of(cls, games: PlayerGames, analyst: Analyst, peers: Peers) -> Self:
        is_uncovered = _lacks_data(games, -NEAR, peers) & _lacks_data(games, NEAR, peers)
        usable = games.batch.filter(is_uncovered & games.sides["knows_opponent"].to_numpy())
        unanchored = cls(is_uncovered, 0, 0.0, UNANCHORED_ERROR)
        if len(usable) < LEAST_OPPONENTS:
            return unanchored
        sides = _other_sides(usable.slice(0, MOST_OPPONENTS))
        batches = list(valued_batches(sides, analyst, "Analysing the opponents"))

        @cache
        def totals(shift: float) -> pd.DataFrame:
            return pd.concat(_overall(valued, shift, peers) for valued in batches)

        def gain(shift: float) -> float:
            """The logarithm is nearly linear in the shift, so that few steps find its root."""
            means = totals(shift)[["peers_cost", "cost"]].mean() + LEAST_COST
            return float(np.log(means["peers_cost"] / means["cost"]))

        found = root_scalar(gain, x0=0, x1=FIRST_SHIFT, xtol=SHIFT_TOLERANCE, maxiter=MOST_STEPS)
        if not found.converged or abs(shift := float(found.root)) > MOST_SHIFT:
            return unanchored
        error = totals(shift)["gain"].sem() / totals(shift)["peers_cost"].mean()
        return cls(is_uncovered, len(sides), shift, float(error))

    @property
    def overall_error(self) -> float:
        """The `error` as a share of what peers lose in all the games."""
        return float(self.error * self.is_uncovered.mean())

    def applied(self, sides: pa.RecordBatch) -> pa.RecordBatch:
        shifts = self.shift * self.is_uncovered
        shifted = {name: sides[name].to_numpy() + shifts for name in ("rating", "opponent_rating")}
        return with_columns(sides, **shifted)


def _lacks_data(games: PlayerGames, shift: int, peers: Peers) -> NDArray[np.bool_]:
    ratings = games.sides[["rating", "rating"]].to_numpy() + shift
    return pool_gaps(games.batch, ratings, peers.card.coverage).any(axis=1).to_numpy()


def _other_sides(sides: pa.RecordBatch) -> pa.RecordBatch:
    ratings = {"rating": sides["opponent_rating"], "opponent_rating": sides["rating"]}
    return with_columns(sides, is_white=pc.invert(sides["is_white"]), **ratings)


def _overall(valued: ValuedTurns, shift: float, peers: Peers) -> pd.DataFrame:
    shifted = replace(valued, turns=replace(valued.turns, ratings=valued.turns.ratings + shift))
    totals = ComparedTurns.of(shifted, peers).skill_totals(valued.played)
    return totals[totals["skill"] == Skill.OVERALL]
