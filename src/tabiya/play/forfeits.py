"""Count each player's losses on time or by a fault, which say little about how well it plays."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tabiya.rules.results import GameResult

# Tabiya's own word comes first, and then those of the PGN standard and of other match runners.
ON_TIME = ("time", "time forfeit")
BY_FAULT = ("forfeit", "abandoned", "rules infraction", "illegal move", "stalled connection")


class PlayerForfeits(NamedTuple):
    player: str
    games: int
    lost_on_time: int
    lost_by_fault: int

    def in_words(self) -> str:
        """Say how many games the player lost in each way.

        >>> PlayerForfeits("new", 60, 3, 1).in_words()
        'new lost 3 on time and 1 by a fault'
        """
        ways = {"on time": self.lost_on_time, "by a fault": self.lost_by_fault}
        losses = " and ".join(f"{count:,} {way}" for way, count in ways.items() if count)
        return f"{self.player} lost {losses}"


@dataclass
class Forfeits:
    """A running count, by the player's name."""

    games: Counter[str] = field(default_factory=Counter)
    on_time: Counter[str] = field(default_factory=Counter)
    by_fault: Counter[str] = field(default_factory=Counter)

    def count(self, white: str, black: str, result: str, termination: str) -> None:
        self.games.update({white, black})
        if result in (GameResult.WHITE_WINS, GameResult.BLACK_WINS):
            loser = black if result == GameResult.WHITE_WINS else white
            self.on_time[loser] += termination in ON_TIME
            self.by_fault[loser] += termination in BY_FAULT

    def __add__(self, other: "Forfeits") -> "Forfeits":
        return Forfeits(
            self.games + other.games, self.on_time + other.on_time, self.by_fault + other.by_fault
        )

    def by_player(self) -> Iterator[PlayerForfeits]:
        """Yield each player that lost any game in these ways, the one with most first."""
        for player, _ in (self.on_time + self.by_fault).most_common():
            yield PlayerForfeits(
                player, self.games[player], self.on_time[player], self.by_fault[player]
            )

    def in_words(self) -> str:
        return "; ".join(each.in_words() for each in self.by_player())
