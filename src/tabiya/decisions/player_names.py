"""Find the names under which one player appears in a library."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from tabiya.decisions.roster import Roster, normalised, real_names, words_of
from tabiya.games.library.reader import PLAYED, Library, quoted
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.words import listed

NEARLY_ALL = 0.8  # Of the games. A player who has that many need not be named.


@dataclass(frozen=True)
class PlayerNames:
    spellings: list[str]  # As the games have them, the commonest first.
    cautions: list[str]

    @classmethod
    def find(cls, library: Library, player: str | Sequence[str] | None) -> Self:
        """Find a name, or several of one person. With none, find whose games these are."""
        found = library.read(
            f"""SELECT name, count(*) AS games
            FROM (SELECT unnest([white, black]) AS name FROM games WHERE {PLAYED})
            WHERE name IS NOT NULL GROUP BY name ORDER BY games DESC, name"""
        ).to_pydict()
        counts = dict(zip(found["name"], found["games"], strict=True))
        names = real_names(counts)
        given = [player] if isinstance(player, str) else player
        given = given or [_owner({name: counts[name] for name in names}, library.count(PLAYED))]
        wanted = {normalised(Roster().find(each, names)) for each in given}
        spellings = [name for name in names if normalised(name) in wanted]
        alike = set(map(words_of, spellings))
        others = [f'"{n}"' for n in names if n not in spellings and words_of(n) in alike]
        caution = (
            f"The games of {listed(others)} are left out. If that is the same person, give each "
            f"name as {parameter('player')}."
        )
        return cls(spellings, [caution] if others else [])

    def __str__(self) -> str:
        return self.spellings[0]

    def plays(self, colour: str | None = None) -> str:
        """Write the SQL condition for the player's games as "white", as "black" or as either."""
        names = ", ".join(map(quoted, self.spellings))
        tests = [f"{each} IN ({names})" for each in ([colour] if colour else ["white", "black"])]
        return f"coalesce({' OR '.join(tests)}, false)"


def _owner(counts: dict[str, int], games: int) -> str:
    totals: dict[str, int] = {}
    for name, count in counts.items():
        totals[normalised(name)] = totals.get(normalised(name), 0) + count
    owners = [name for name, count in totals.items() if count >= NEARLY_ALL * games]
    if len(owners) == 1:
        return owners[0]
    if not counts:
        raise InputError("there is no game by a named player.")
    busiest = listed([f'"{name}" ({count:,})' for name, count in list(counts.items())[:3]])
    raise InputError(
        f"these are not one player's games. Name one with {parameter('player')}. The most games "
        f"are by {busiest}."
    )
