"""How a game ended: as a `GameResult`, which has no point of view, or as one side's outcome.

>>> GameResult("0-1").outcome_for(BLACK) == WIN, GameResult.loss_for(BLACK), POINTS[DRAW]
(True, <GameResult.WHITE_WINS: '1-0'>, 0.5)
"""

from enum import StrEnum

from tabiya.rules.colours import BLACK, WHITE

# One side's outcomes. They are plain numbers, for compiled code and arrays, and the first three
# are the columns of every table of chances. A name or a docstring says whose side it is.
WIN, DRAW, LOSS, UNDECIDED = range(4)

POINTS = (1.0, 0.5, 0.0)  # By outcome.


class GameResult(StrEnum):
    """The result as PGN writes it, and as runs and libraries store it."""

    WHITE_WINS = "1-0"
    DRAW = "1/2-1/2"
    BLACK_WINS = "0-1"
    UNFINISHED = "*"

    @staticmethod
    def loss_for(colour: int) -> "GameResult":
        return GameResult.WHITE_WINS if colour == BLACK else GameResult.BLACK_WINS

    def outcome_for(self, colour: int) -> int:
        """Return `WIN`, `DRAW`, `LOSS` or `UNDECIDED`."""
        outcome = RESULTS.index(self)
        return outcome if colour == WHITE or outcome == UNDECIDED else LOSS - outcome

    def points_for(self, colour: int) -> float | None:
        """Return 1, 0.5 or 0, or None if the game is unfinished."""
        outcome = self.outcome_for(colour)
        return None if outcome == UNDECIDED else POINTS[outcome]


RESULTS = tuple(GameResult)  # By White's outcome.
