"""The two colours. They equal python-chess's, so one may be used wherever the other is.

Compiled code needs numbers, and a table with a row for each colour has Black's first.
Compare with these constants: `chess.WHITE` is a bool, which NumPy takes for a mask in an index.

>>> import chess
>>> (WHITE, BLACK) == (chess.WHITE, chess.BLACK), colour_name(BLACK), colour_named("white")
(True, 'black', True)
"""

from typing import Literal

BLACK, WHITE = 0, 1

ColourName = Literal["white", "black"]  # As specs, records and tables spell a colour.


def colour_name(colour: int) -> ColourName:
    return "white" if colour == WHITE else "black"


def colour_named(name: str) -> bool:
    """Return the `chess.Color` of a `ColourName`."""
    return {"white": True, "black": False}[name]
