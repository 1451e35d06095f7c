"""What an engine printed during one search. Its `info` lines are read only when asked for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import chess
from chess.engine import Cp, Mate, PovScore

_INFO = re.compile(
    r"\s*info\s(?!\s*string\s)"
    r"(?=.*?\bscore\s+(?P<unit>cp|mate)\s+(?P<value>[+-]?\d+))"
    r"(?=(?:.*?\bdepth\s+(?P<depth>\d+))?)"
    r"(?=(?:.*?\bmultipv\s+(?P<rank>\d+))?)"
    r"(?=(?:.*?\bpv\s+(?P<move>\S+))?)"
)


@dataclass(frozen=True)
class Line:
    """One candidate move. `move` is None where the game is over; a bound is not `exact`."""

    move: str | None
    score: PovScore
    depth: int
    exact: bool


@dataclass(frozen=True)
class Search:
    output: str
    turn: chess.Color
    seconds: float

    @property
    def best_move(self) -> str:
        """The word after `bestmove`, unchecked."""
        words = self.output.rpartition("bestmove")[2].split()
        return words[0] if words else ""

    def listings(self) -> Iterator[list[Line]]:
        """Yield each run of lines that the engine printed together, the newest run first."""
        listing: list[Line] = []
        for text in reversed(self.output.splitlines()):
            if not (info := _INFO.match(text)):
                continue
            value = int(info["value"])
            score = PovScore(Cp(value) if info["unit"] == "cp" else Mate(value), self.turn)
            exact = "lowerbound" not in text and "upperbound" not in text
            listing.insert(0, Line(info["move"], score, int(info["depth"] or 0), exact))
            if int(info["rank"] or 1) == 1:
                yield listing
                listing = []

    def lines(self) -> list[Line]:
        """Give the lines of the deepest finished iteration, best first.

        A search that runs out of budget ends on bounds, on too few lines, or on a mix of two
        depths. None of those can be compared with each other.
        """
        finished = [
            listing
            for listing in self.listings()
            if all(line.exact and line.depth == listing[0].depth for line in listing)
            and len({line.move for line in listing}) == len(listing)
        ]
        return max(finished, key=len, default=[])
