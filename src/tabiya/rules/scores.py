"""Engines' scores as numbers, with the point of view in their types.

One score is python-chess's `PovScore`, in which a mate is not a number. Turn it into centipawns
only for arithmetic, and only here.

>>> from chess.engine import Mate, PovScore
>>> score = PovScore(Mate(2), False)
>>> for_mover(score), for_white(score), for_mover(score, limit=1000)
(999998, -999998, 1000)
"""

from typing import TYPE_CHECKING, NewType

if TYPE_CHECKING:
    from chess.engine import PovScore, Score

WhiteCentipawns = NewType("WhiteCentipawns", int)
MoverCentipawns = NewType("MoverCentipawns", int)

MATE_CP = 1_000_000  # A mate in n moves counts as this less n, beyond any engine's centipawns.


def for_white(score: "PovScore", limit: int = MATE_CP) -> WhiteCentipawns:
    """Return White's advantage, cut off at `limit` either way."""
    return WhiteCentipawns(_centipawns(score.white(), limit))


def for_mover(score: "PovScore", limit: int = MATE_CP) -> MoverCentipawns:
    """Return the advantage of the side to move, cut off at `limit` either way."""
    return MoverCentipawns(_centipawns(score.relative, limit))


def _centipawns(score: "Score", limit: int) -> int:
    return max(-limit, min(score.score(mate_score=MATE_CP), limit))
