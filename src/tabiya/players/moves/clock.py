"""How a player uses the clock: beside peers in the same positions, and beside their opponents."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from tabiya.decisions.turns import chess_move
from tabiya.human.models.think_time import QUANTILE_COLUMNS, QUANTILES
from tabiya.players.moves.lessons import is_costly
from tabiya.players.moves.situations import CLEAR_CP, PHASES
from tabiya.players.selection import PlayerGames
from tabiya.report.viewer import move_label
from tabiya.stats.bootstrap import percentile_interval, resampled_means
from tabiya.stats.intervals import with_interval

# The share of peers that each quantile of their thinking time stands for.
_SHARES = np.diff([0, *np.add(QUANTILES[:-1], QUANTILES[1:]) / 2, 1])
QUICK, MEDIAN = "seconds_q25", "seconds_q50"
ALPHA_ON_TIME = 0.01  # With the skills' 5%, under 1 usual player in 10 gets any finding.
MANY, MANY_GAMES = 0.25, 10  # So many fair positions lost on time matter, whatever peers do.


@dataclass(frozen=True)
class TimeForfeits:
    """The games that ended on time. The opponents are the peers here: they had the same clock."""

    games: int
    ended: int
    lost: int
    won: int
    lost_in_fair_positions: int  # The player's last choice had left them less than clearly worse.
    p_value: float  # Of as many losses as wins on time.

    @classmethod
    def of(cls, sides: pd.DataFrame, decisions: pd.DataFrame) -> Self:
        ended = sides[sides["termination"] == "time forfeit"]
        lost, won = ended.index[ended["points"] == 0], ended.index[ended["points"] == 1]
        last_cp = decisions.groupby("side")["played_cp"].last().reindex(lost)
        decided = len(lost) + len(won)
        p_value = float(binomtest(len(lost), decided).pvalue) if decided else 1.0
        fair = int((last_cp > -CLEAR_CP).sum())
        return cls(len(sides), len(ended), len(lost), len(won), fair, p_value)

    @property
    def is_finding(self) -> bool:
        loses_more = self.p_value <= ALPHA_ON_TIME and self.lost > self.won
        return loses_more or self.lost_in_fair_positions >= max(MANY_GAMES, MANY * self.games)


def clock_table(decisions: pd.DataFrame) -> pd.DataFrame:
    """Give each phase's time for a move beside the peers', and count its quick, costly moves."""
    timed, rows = decisions.dropna(subset=["seconds", QUICK]), []
    for phase in PHASES:
        if (own := timed[timed["phase"] == phase]).empty:
            continue
        seconds = resampled_means(own["seconds"].to_numpy(), own["side"].to_numpy())
        rows.append(
            {
                "phase": str(phase),
                "moves": len(own),
                **with_interval("seconds", percentile_interval(seconds)),
                "peers_seconds": np.mean(own[QUANTILE_COLUMNS].to_numpy() @ _SHARES),
                "quick_share": _is_quick(own).mean(),
                "costly_moves": is_costly(own).sum(),
                "quick_costly_moves": (is_costly(own) & _is_quick(own)).sum(),
            }
        )
    return pd.DataFrame(rows)


def quick_mistakes(decisions: pd.DataFrame, games: PlayerGames) -> pd.DataFrame:
    """List the costly moves that were played quickly, the costliest first."""
    rows = decisions[_is_quick(decisions) & is_costly(decisions)]
    rows = rows.sort_values("cost", ascending=False, kind="stable", ignore_index=True)
    boards = games.boards_before(rows)
    rows = rows.assign(
        game=rows["side"].map(games.sides["number"]),
        move=list(map(move_label, boards, map(chess_move, boards, rows["played"]))),
        peers_seconds=rows[MEDIAN],
    )
    return rows[["game", "ply", "move", "cost", "seconds", "peers_seconds"]]


def _is_quick(decisions: pd.DataFrame) -> "pd.Series[bool]":
    """A move made with little time left is not quick by choice."""
    return (decisions["seconds"] < decisions[QUICK]) & ~decisions["has_little_time"]
