"""Set each of a player's moves beside what peers would play in the same position."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from tabiya.decisions.turns import FloatArray, IntArray, picked
from tabiya.engines.analysis import Analyst
from tabiya.human.models.think_time import QUANTILE_COLUMNS
from tabiya.players.moves.peers import Peers
from tabiya.players.moves.situations import (
    Skill,
    has_little_time,
    moves_under,
    phases_of,
    turns_under,
)
from tabiya.players.moves.valued_turns import ValuedTurns, valued_batches

NEARLY_BEST = 0.02  # A move that costs no more is as good as a shallow search can tell.


@dataclass(frozen=True)
class ComparedTurns:
    valued: ValuedTurns
    costs: FloatArray  # (turns, width)
    chances: FloatArray  # Among peers. (turns, width)

    @classmethod
    def of(cls, valued: ValuedTurns, peers: Peers) -> Self:
        return cls(valued, peers.costs(valued), peers.chances(valued))

    @property
    def charges(self) -> FloatArray:
        """What each move costs under each `Skill`. (turns, width, skills)"""
        return np.asarray(self.costs[..., None] * moves_under(self.valued))

    def skill_totals(self, played: IntArray) -> pd.DataFrame:
        """Sum the cost of these moves, and the peers' with its variance, by `side` and `skill`."""
        turns, charges = self.valued.turns, self.charges
        expected = np.einsum("tw,tws->ts", self.chances, charges)
        by_turn = {
            "moves": turns_under(self.valued),
            "cost": picked(charges, played),
            "peers_cost": expected,
            "variance": np.einsum("tw,tws->ts", self.chances, charges**2) - expected**2,
        }
        is_in_game = np.arange(len(self.valued.sides))[:, None] == turns.game
        index = pd.MultiIndex.from_product([range(len(is_in_game)), map(str, Skill)])
        sums = {name: (is_in_game @ each.astype(float)).ravel() for name, each in by_turn.items()}
        totals = pd.DataFrame(sums, index).reset_index(names=["side", "skill"])
        totals["gain"] = totals["peers_cost"] - totals["cost"]
        has_clocks = totals["side"].isin(turns.game[np.isfinite(turns.clocks_s[:, 1])])
        return totals[(totals["skill"] != Skill.LITTLE_TIME) | has_clocks]

    def decisions(self, peers: Peers) -> pd.DataFrame:
        """Describe each turn. `better` and `worse` are the codes of what peers play instead."""
        valued, turns, costs, chances = self.valued, self.valued.turns, self.costs, self.chances
        cost = picked(costs, valued.played)
        peers_cost = np.sum(chances * costs, 1)
        is_better = costs <= np.maximum(cost / 4, NEARLY_BEST)[:, None]
        is_worse = costs >= peers_cost[:, None] / 2
        better, worse = ((chances * each).argmax(1) for each in (is_better, is_worse))
        frame = pd.DataFrame(
            {
                "side": turns.game,
                "ply": turns.ply + 1,
                "position": turns.games.keys[turns.rows],
                "phase": phases_of(turns),
                "has_little_time": has_little_time(turns),
                "slope": peers.slopes(turns),
                "played": picked(turns.legal, valued.played),
                "played_cp": picked(valued.mover_cp, valued.played),
                "cost": cost,
                "peers_cost": peers_cost,
                "peers_play": picked(chances, valued.played),
                "peers_as_bad": np.sum(chances, 1, where=costs >= cost[:, None] / 2),
                "peers_as_good": np.sum(chances, 1, where=~is_worse),
                "better": picked(turns.legal, better),
                "peers_better": picked(chances, better),
                "worse": picked(turns.legal, worse),
                "peers_worse": picked(chances, worse),
                "seconds": turns.seconds_taken(valued.sides),
            }
        )
        frame[QUANTILE_COLUMNS] = np.nan
        if (is_timed := frame["seconds"].notna().to_numpy()).any():
            frame.loc[is_timed, QUANTILE_COLUMNS] = peers.base.think_times(turns[is_timed])
        return frame


def compare_with_peers(
    sides: pa.RecordBatch, analyst: Analyst, peers: Peers
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Analyse the sides in order, and return their `decisions` and their `skill_totals`."""
    decisions, totals, start = [], [], 0
    for valued in valued_batches(sides, analyst):
        compared = ComparedTurns.of(valued, peers)
        decisions.append(compared.decisions(peers))
        totals.append(compared.skill_totals(valued.played))
        for frame in (decisions[-1], totals[-1]):
            frame["side"] += start
        start += len(valued.sides)
    return pd.concat(decisions, ignore_index=True), pd.concat(totals, ignore_index=True)
