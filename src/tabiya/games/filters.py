"""Which games to fetch and to keep. The command line loads this, so it imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import check_choice, check_count, parameter, plain_numbers

SPEEDS = ["ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence"]
UNPLAYED = "unplayed"
TERMINATIONS = [  # Those of the PGN standard, and ours for forfeits and byes.
    "normal",
    "time forfeit",
    "abandoned",
    "rules infraction",
    "adjudication",
    "unterminated",
    "emergency",
    "death",
    UNPLAYED,
]
Site = Literal[
    "lichess-month", "lichess-user", "lichess-tournament", "lichess-broadcast", "chesscom-user"
]
Bots = Literal["include", "exclude", "only"]
Colour = Literal["white", "black"]

_BOUNDS = [("min_rating", "max_rating"), ("min_plies", "max_plies"), ("since", "until")]


@dataclass(frozen=True, kw_only=True)
class GameFilter:
    """The conditions that a game must meet to be imported or downloaded.

    All bounds are inclusive. A game fails a condition if it lacks the tag that would show it.

    Args:
        min_rating: The lowest rating, for both players.
        max_rating: The highest rating, for both players.
        speeds: Any of "ultrabullet", "bullet", "blitz", "rapid", "classical", "correspondence".
        since: The first day.
        until: The last day.
        terminations: Values of the `Termination` tag, such as "normal" or "time forfeit".
        min_plies: The length of the shortest game.
        max_plies: The length of the longest game.
        has_evals: Keep only games with an engine's evaluations.
        has_clocks: Keep only games with clock times.
        bots: Whether to "include" or "exclude" games with a player titled BOT, or "only" those.
        players: Keep the games of any of these, with either colour. Letter case is ignored.
        sample: The chance of keeping each game.
        seed: Decides which games the sample has.
        limit: Stop after this many games have passed, whether they are new or repeated.

    Example:
        >>> GameFilter(min_rating=2000, speeds=["Rapid"], limit=100_000).speeds
        ('rapid',)
    """

    min_rating: int | None = None
    max_rating: int | None = None
    speeds: Sequence[str] = ()
    since: date | None = None
    until: date | None = None
    terminations: Sequence[str] = ()
    min_plies: int | None = None
    max_plies: int | None = None
    has_evals: bool = False
    has_clocks: bool = False
    bots: Bots = "include"
    players: Sequence[str] = ()
    sample: float = 1.0
    seed: int = 0
    limit: int | None = None

    def __post_init__(self) -> None:
        vars(self).update(plain_numbers(vars(self)))
        for field in ("speeds", "terminations", "players"):
            given = getattr(self, field)
            words = [given] if isinstance(given, str) else given
            object.__setattr__(self, field, tuple(word.strip().casefold() for word in words))
        for field in ("since", "until"):
            if (day := getattr(self, field)) is not None:
                object.__setattr__(self, field, _as_date(field, day))
        for speed in self.speeds:
            check_choice("speeds", speed, SPEEDS)
        for termination in self.terminations:
            check_choice("terminations", termination, TERMINATIONS)
        check_choice("bots", self.bots, get_args(Bots))
        for lower, upper in _BOUNDS:
            least, most = getattr(self, lower), getattr(self, upper)
            if least is not None and most is not None and least > most:
                bounds = f"{parameter(lower)} is {least} and {parameter(upper)} is {most}"
                raise InputError(f"No game can pass: {bounds}. Swap them.")
        if not 0 < self.sample <= 1:
            cure = "Give a share above 0 and up to 1, as 0.01."
            raise InputError(f"{parameter('sample')} is {self.sample}. {cure}")
        check_count("limit", self.limit)


def _as_date(name: str, day: object) -> date:
    try:
        return date.fromisoformat(str(day)[:10])
    except ValueError:
        raise InputError(f"{parameter(name)} is {day!r}. Give a date, as 2024-03-01.") from None
