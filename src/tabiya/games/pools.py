"""Rating pools. A rating means nothing without the pool and the speed that it was earned in.

The command line loads this, so it imports nothing heavy.
"""

from enum import StrEnum

from tabiya.runtime.parameters import check_choice


class Venue(StrEnum):
    """Where people play. The pools of one venue share a scale of ratings, and their models."""

    LICHESS = "lichess"
    CHESS_COM = "chess.com"
    BOARD = "board"

    @property
    def place(self) -> str:
        """How a sentence says that a game was played here."""
        return {"lichess": "on Lichess", "chess.com": "on chess.com"}.get(self, "over the board")


class RatingPool(StrEnum):
    """The players among whom a rating was earned."""

    LICHESS = "lichess"
    CHESS_COM = "chess.com"
    FIDE = "fide"
    OLD_FIDE = "fide-before-2024"
    NATIONAL = "national"

    @property
    def venue(self) -> Venue:
        return Venue(self) if self in (RatingPool.LICHESS, RatingPool.CHESS_COM) else Venue.BOARD

    @property
    def ratings(self) -> str:
        """What a sentence calls the ratings of this pool."""
        return {
            RatingPool.LICHESS: "Lichess ratings",
            RatingPool.CHESS_COM: "chess.com ratings",
            RatingPool.FIDE: "FIDE ratings",
            RatingPool.OLD_FIDE: "FIDE ratings from before March 2024",
            RatingPool.NATIONAL: "national ratings",
        }[self]


# On this day FIDE raised every rating under the pivot by this share of its distance from it.
FIDE_RESCALED_ON, FIDE_PIVOT, FIDE_RAISE = "2024-03-01", 2000, 0.4

# The base and increment, in seconds, that stand in for a time control which is not known.
USUAL_CONTROLS = {
    "ultrabullet": (15, 0),
    "bullet": (60, 0),
    "blitz": (180, 2),
    "rapid": (600, 0),
    "classical": (5400, 30),
    "correspondence": (86_400, 0),
}


def given_pool(name: str | None) -> RatingPool | None:
    """Read the `pool` argument of a public function."""
    if name is None:
        return None
    check_choice("pool", folded := str(name).strip().casefold(), list(RatingPool))
    return RatingPool(folded)
