"""What an engine printed during one search. Its `info` lines are read only when asked for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import chess
from chess.engine import Cp, Mate, PovScore

_LAST_NODES = re.compile(r".*\snodes ([0-9]{1,18})\b", re.DOTALL)


class EngineLine(NamedTuple):
    """One candidate move. `move` is None where the game is over; a bound is not `exact`."""

    move: str | None
    score: PovScore
    depth: int
    rank: int
    exact: bool


@dataclass(frozen=True)
class SearchOutput:
    output: str
    turn: chess.Color
    seconds: float

    @property
    def best_move(self) -> str:
        """The word after `bestmove`, unchecked. Some engines write a promotion in capitals."""
        words = self.output.rpartition("bestmove")[2].split()
        return words[0].lower() if words else ""

    @property
    def nodes(self) -> int:
        """How many nodes the engine last said that it had searched, or 0 if it never did."""
        found = _LAST_NODES.match(self.output)
        return int(found[1]) if found else 0

    def line_of(self, move: str) -> EngineLine | None:
        """Return the last line that begins with a move, or else the last of the first rank.

        A limited engine may play another move than its first. Only the line found is parsed.
        """
        if (at := self.output.rfind(f" pv {move}")) >= 0:
            text = self.output[self.output.rfind("\n", 0, at) + 1 : at]
            if line := _parse_info(f"{text} pv {move}", self.turn):
                return line
        return next((listing[0] for listing in self.listings()), None)

    def listings(self) -> Iterator[list[EngineLine]]:
        """Yield each run of lines that the engine printed together, the newest run first."""
        listing: list[EngineLine] = []
        for text in reversed(self.output.splitlines()):
            if line := _parse_info(text, self.turn):
                listing.insert(0, line)
                if line.rank == 1:
                    yield listing
                    listing = []

    def lines(self, wanted: int | None = None) -> list[EngineLine]:
        """Return the lines of the deepest finished iteration, best first.

        A search that runs out of budget may end on bounds, on too few lines, or on lines of two
        depths. Their scores cannot be compared with each other, so they are passed over.
        Older iterations are not read once one has the `wanted` number of lines.
        """
        best: list[EngineLine] = []
        for listing in self.listings():
            is_comparable = all(line.exact and line.depth == listing[0].depth for line in listing)
            if is_comparable and len({line.move for line in listing}) == len(listing) > len(best):
                best = listing
            if len(best) == wanted:
                break
        return best


def _parse_info(text: str, turn: chess.Color) -> EngineLine | None:
    words = text.partition(" string ")[0].split()
    if "score" not in words or words[0] != "info":
        return None
    after = dict(pairwise(words))
    try:
        score = Mate(int(after["mate"])) if after["score"] == "mate" else Cp(int(after["cp"]))
        depth, rank = int(after.get("depth", 0)), int(after.get("multipv", 1))
    except (KeyError, ValueError):
        return None
    exact = "lowerbound" not in words and "upperbound" not in words
    move = after["pv"].lower() if "pv" in after else None
    return EngineLine(move, PovScore(score, turn), depth, rank, exact)
