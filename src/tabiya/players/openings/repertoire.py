"""The tree of a player's own choices, with how each scores beside what the ratings predict."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import norm

from tabiya.players.openings.forecasts import chances_after
from tabiya.players.openings.lines import Line, opening_moves, position_after, spelled
from tabiya.players.openings.names import OpeningNames
from tabiya.players.selection import PlayerGames
from tabiya.report.tables import Row
from tabiya.rules.results import POINTS
from tabiya.stats.intervals import ALPHA, Estimate, with_interval

TREE_PLIES = 20
# A line's true edge is taken to be normal around 0. With the spread of one game's result, that
# shrinks a score as 40 more games would, if they ended just as the ratings predict.
GAME_SPREAD, PRIOR_GAMES = 0.45, 40


@dataclass(frozen=True)
class Repertoire:
    sides: pd.DataFrame  # With each game's `expected` score, and the move where its `book_ends`.
    moves: pd.DataFrame  # As `opening_moves` lists them.
    names: OpeningNames

    @classmethod
    def of(cls, games: PlayerGames, names: OpeningNames) -> Self:
        moves = opening_moves(games)
        own = moves[moves["is_own"]]
        is_new = ~own.duplicated("after", keep=False)
        # The last move that recurs, as one that is new may still transpose into the book.
        last_known = own["ply"].mask(is_new, 0).groupby(own["side"]).max()
        sides = games.sides.assign(
            expected=chances_after(games.batch, [()] * len(games)) @ POINTS,
            book_ends=(last_known + 1) // 2,
        )
        return cls(sides, moves, names)

    def games_after(self, colour: str, line: Line) -> pd.DataFrame:
        """Give the sides of that colour whose games reach the line's position, in any order."""
        if not line:
            return self.sides[self.sides["colour"] == colour]
        return self.sides.loc[self._visits.get((colour, position_after(line)), [])]

    def describe(self, colour: str, line: Line) -> Row:
        """Name a line, and say how the games that reach its position went."""
        games = self.games_after(colour, line)
        scored = games[games["points"].notna() & games["knows_opponent"]]
        scored = scored if len(scored) else games.dropna(subset="points")
        return {
            "colour": colour,
            "line": " ".join(spelled(line)),
            "opening": self.names.of(line, games["opening"]),
            "games": len(games),
            "score": scored["points"].mean(),
            "expected": scored["expected"].mean(),
            **with_interval("edge", shrunk_edge(scored["points"] - scored["expected"])),
            "book_ends": np.floor(games["book_ends"].median()),
            "moves": " ".join(line),
        }

    def tree(self) -> pd.DataFrame:
        """List the player's first moves and all that recur, each below its stem."""
        own = self.moves[self.moves["is_own"] & (self.moves["ply"] <= TREE_PLIES)]
        own = own[own.duplicated("after", keep=False) | (own["ply"] <= 2)]
        rows = {}
        for _, arrivals in own.groupby("after"):
            colour, orders = arrivals["colour"].iloc[0], arrivals["line"].value_counts()
            line = orders.index[0]
            chosen = arrivals["before"] == position_after(line[:-1])
            rows[self._place(colour, line)] = self.describe(colour, line) | {
                "share": chosen.sum() / len(self.games_after(colour, line[:-1])),
                "move_orders": len(orders),
            }
        return pd.DataFrame([rows[place] for place in sorted(rows)])

    @cached_property
    def _visits(self) -> dict[tuple[str, str], list[int]]:
        visits: dict[tuple[str, str], list[int]] = {}
        for side, colour, position in self.moves[["side", "colour", "after"]].to_numpy():
            visits.setdefault((colour, position), []).append(side)
        return visits

    def _place(self, colour: str, line: Line) -> tuple[bool, tuple[tuple[int, str], ...]]:
        """Order lines depth first: White's before Black's, and the commonest branch first."""
        positions = (position_after(line[:plies]) for plies in range(1, len(line) + 1))
        counts = [-len(self._visits.get((colour, position), [])) for position in positions]
        return colour == "black", tuple(zip(counts, line, strict=True))


def shrunk_edge(surprises: "pd.Series[float]") -> Estimate:
    """Estimate by how much a line beats expectation, from each game's points less those expected.

    >>> round(shrunk_edge(pd.Series([0.5, 0.5, 0.5])).value, 3)
    0.035
    """
    games = len(surprises) + PRIOR_GAMES
    edge, margin = surprises.sum() / games, norm.isf(ALPHA / 2) * GAME_SPREAD / np.sqrt(games)
    return Estimate(float(edge), float(edge - margin), float(edge + margin))
