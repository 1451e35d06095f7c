"""Name an opening: by the list of named openings if it has been downloaded, or else by the tags."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import chess
import pandas as pd

from tabiya.players.openings.lines import Line, position_after
from tabiya.runtime import defaults
from tabiya.study.design.books import named_book_path, read_book

AGREEING = 0.8  # A tag names a whole game. A line gets what this share of its games' tags share.
LEAST_GAMES = 4  # Fewer games agree by chance, even on what came after the line.
_CLAUSE_END = re.compile(r"[:,]|$|(?<=Defense|Opening)|(?<=Gambit|System|Attack)|(?<=Game)")


@dataclass(frozen=True)
class OpeningNames:
    listed: dict[str, str]  # By position.

    @classmethod
    def load(cls) -> Self:
        entries = read_book(defaults.NAMED_BOOK) if named_book_path().exists() else []
        return cls({_position_of(entry.moves): entry.name for entry in entries})

    def of(self, line: Line, tags: "pd.Series[str]") -> str:
        """Name a line, given the opening tags of the games that reach it."""
        positions = (position_after(line[:plies]) for plies in range(len(line), 0, -1))
        listed = (self.listed[each] for each in positions if each in self.listed)
        return next(listed, "") or shared_name(tags.dropna().tolist())


def shared_name(names: list[str]) -> str:
    """Give the longest beginning that most of these names share. Few names give only their family.

    >>> shared_name(["Sicilian Defense: Kan, Modern", "Sicilian Defense: Kan, Polugaevsky"] * 2)
    'Sicilian Defense: Kan'
    >>> shared_name(["Sicilian Defense: Wing Gambit Deferred"] * 2)
    'Sicilian Defense'
    """
    counts = Counter(beginning for name in names for beginning in set(_beginnings(name)))
    shared = [name for name, count in counts.items() if count >= AGREEING * len(names)]
    choose = max if len(names) >= LEAST_GAMES else min
    return choose(shared, key=len, default="")


def _beginnings(name: str) -> Iterator[str]:
    """Leave out any moves, with which chess.com ends a name."""
    words = re.split(r" \d+\.", name)[0]
    return (words[: end.start()] for end in _CLAUSE_END.finditer(words))


def _position_of(moves: str) -> str:
    board = chess.Board()
    for word in re.sub(r"\d+\.+", " ", moves).split():
        board.push_san(word)
    return board.epd()
