"""Which games to fetch and to keep. The command line loads this, so it imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from tabiya.runtime.errors import InputError, check_choice, check_count

SPEEDS = ["ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence"]
TERMINATIONS = [  # Those of the PGN standard.
    "normal",
    "time forfeit",
    "abandoned",
    "rules infraction",
    "adjudication",
    "unterminated",
    "emergency",
    "death",
]
Site = Literal["lichess-month", "lichess-user", "lichess-tournament", "chesscom-user"]
Bots = Literal["include", "exclude", "only"]


@dataclass(frozen=True, kw_only=True)
class GameFilter:
    """The conditions that a game must meet. One that lacks the tag to show it does not.

    >>> GameFilter(min_rating=2000, speeds=["Rapid"], limit=100_000).speeds
    ('rapid',)
    """

    min_rating: int | None = None  # For both players. All bounds are inclusive.
    max_rating: int | None = None
    speeds: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    terminations: Sequence[str] = ()
    min_plies: int | None = None
    max_plies: int | None = None
    has_evals: bool = False
    has_clocks: bool = False
    bots: Bots = "include"  # Games in which either player has the title BOT.
    players: Sequence[str] = ()  # Any of them, with either colour, in any letter case.
    sample: float = 1.0  # The chance of keeping each game.
    seed: int = 0
    limit: int | None = None  # Stop after this many have passed, whether new or repeated.

    def __post_init__(self) -> None:
        for field in ("speeds", "terminations", "players"):
            given = getattr(self, field)
            words = [given] if isinstance(given, str) else given
            object.__setattr__(self, field, tuple(word.strip().casefold() for word in words))
        for field in ("since", "until"):
            if (day := getattr(self, field)) is not None:
                object.__setattr__(self, field, _as_date(field, day))
        for speed in self.speeds:
            check_choice("speed", speed, SPEEDS)
        for termination in self.terminations:
            check_choice("termination", termination, TERMINATIONS)
        check_choice("choice for bots", self.bots, get_args(Bots))
        for lower, upper in [
            ("min_rating", "max_rating"),
            ("min_plies", "max_plies"),
            ("since", "until"),
        ]:
            least, most = getattr(self, lower), getattr(self, upper)
            if least is not None and most is not None and least > most:
                raise InputError(
                    f"No game can pass: {lower} is {least} and {upper} is {most}. Swap them."
                )
        if not 0 < self.sample <= 1:
            raise InputError(f"sample is {self.sample}. Give a share above 0 and up to 1, as 0.01.")
        check_count("limit", self.limit)


def _as_date(name: str, day: object) -> date:
    try:
        return date.fromisoformat(str(day)[:10])
    except ValueError:
        raise InputError(f"{name} is {day!r}. Give a date, such as 2024-03-01.") from None
