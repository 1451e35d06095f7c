"""A board that steps through games by keyboard, tied to a chart. Its script is `viewer.js`."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import chess
import chess.svg

from tabiya.report.style import ACCENT, CONTRAST

TEMPLATES = Path(__file__).with_name("templates")
PLAYED, SUGGESTED = CONTRAST, ACCENT  # The colours of arrows.


@dataclass(frozen=True)
class Step:
    """One position. `shares` stack from the foot of the chart, and `rows` fill the table."""

    board: str  # The first field of a FEN.
    label: str
    text: str = ""
    shares: Sequence[float] = ()
    rows: Sequence[Sequence[str]] = ()
    arrows: Sequence[tuple[int, int, str]] = ()  # From a square, to a square, in a colour.
    notable: bool = False


@dataclass(frozen=True)
class ViewedGame:
    title: str
    steps: Sequence[Step]
    first_step: int = 0
    flipped: bool = False
    about: str = ""  # A line above the board.
    anchor: str = ""  # The fragment of an address that opens this game.


@dataclass(frozen=True)
class Viewer:
    games: Iterable[ViewedGame]  # It is read once, when the page is written.
    bands: Sequence[tuple[str, str]]  # The name and the colour of each share.
    headers: Sequence[str]
    notable: str  # What a marked step is called, if any is marked.
    bars: bool = False

    def to_dict(self) -> dict[str, Any]:
        return asdict(replace(self, games=list(self.games)))


class Assets(NamedTuple):
    script: str
    script_digest: str  # The page runs no other script.
    pieces: str


def viewer_assets() -> Assets:
    script = "".join((TEMPLATES / name).read_text("utf-8") for name in ("board.js", "viewer.js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    pieces = (f'<g id="piece-{name}">{drawing}</g>' for name, drawing in chess.svg.PIECES.items())
    return Assets(script, digest, "".join(pieces))


def move_label(board: chess.Board, move: chess.Move) -> str:
    """Write a move with its number.

    >>> move_label(chess.Board(), chess.Move.from_uci("g1f3"))
    '1.Nf3'
    """
    return f"{board.fullmove_number}{'.' if board.turn else '…'}{board.san(move)}"
