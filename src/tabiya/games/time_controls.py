"""Read a time control as tags, options and specs write it.

>>> control = parse_time_control("40/90, SD/30 +30")
>>> str(control), control.base_s, control.increment_s, control.speed
('40/5400+30:1800+30', 5400.0, 30.0, 'classical')
"""

import re
from dataclasses import dataclass, replace
from itertools import pairwise

from tabiya.games.filters import SPEEDS
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.parameters import parameter

# Lichess's classes, by the seconds that a game of 40 moves gives each player.
EXPECTED_MOVES = 40
SPEED_BELOW_S = dict(zip(SPEEDS, [30, 180, 480, 1_500, 21_600, float("inf")], strict=True))
_LEAST_BARE_BASE_S = 15  # In an option, a smaller number was surely meant as minutes.

_MINUTE, _HOUR = 60, 3_600
_UNIT_S = {"s": 1, '"': 1, "m": _MINUTE, "'": _MINUTE, "h": _HOUR, "d": 24 * _HOUR}
_NO_CLOCK = {"", "?", "-", "inf", "infinite", "none", "unlimited", "untimed"}
_RESPELLINGS = [
    (r"[’′´]", "'"),  # noqa: RUF001
    (r"''|[”″]", '"'),
    (r",? (?:starting )?from move (?:1|one)\.?$", ""),
    (r"^\+", "0+"),
    (r"(?<![^+ ])\.(?=[0-9])", "0."),
    (r"(?<![0-9:])(0?[0-9]):([0-5][0-9]):([0-5][0-9])", r"\1h\2m\3s"),
]
_HOURS_AND_MINUTES = re.compile(r"([0-9]{1,2}) ?h ?([0-5]?[0-9])(?: ?m(?:in)?)?(?:([0-9]{2})s)?")
# Cute Chess's 2:30+1. Longer first parts, as in 90:30+30, are two periods.
_MINUTES_AND_SECONDS = re.compile(r"(?<![0-9:+.])([0-9]|[0-9]{2}(?=:0)):([0-5]?[0-9])(?=\+)")
_TERM = re.compile(
    r"""(?P<join>(?:[ +&|:,;]|then|with|and|plus)*+)
    (?: (?P<moves>[1-9][0-9]{0,3})(?:[ ]moves?)?[ ]?(?:/|in(?!c))
      | (?P<game>game|g|sd)[ ]?(?:/|in)?
      | (?P<kind>delay|d|increment|inc)[ ]?/? )?[ ]?
    (?P<number>[0-9]{1,9}(?:\.[0-9]{1,9})?)(?![0-9.])
    (?:[ ]?(?P<unit>['"]|(?:s|sec|second|m|mn|min|minute|h|hr|hour|day)s?(?![a-z])\.?))?
    (?:[ ](?P<kind_after>delay|increment|inc)(?![ /]?[0-9]))?
    (?:[ ]?(?:/|per|for|a)[ ]?
      (?: (?P<moves_after>[1-9][0-9]{0,3})(?:[ ]?moves)? | (?P<per_move>move)
        | (?:the[ ])?(?:game|end|rest(?:[ ]of[ ]the[ ]game)?) ))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Period:
    """The time for some moves, or for the rest of the game if `moves` is None."""

    seconds: float
    moves: int | None = None
    increment_s: float = 0.0
    is_delay: bool = False  # Whether the part of the increment that a move does not use is lost.

    def __str__(self) -> str:
        moves = f"{self.moves}/" if self.moves else ""
        return f"{moves}{self.seconds:.12g}{'d' if self.is_delay else '+'}{self.increment_s:.12g}"


@dataclass(frozen=True)
class TimeControl:
    """The periods of a game. The last one repeats if it has a number of moves.

    Bare numbers are read as seconds, as the PGN standard says. `is_ambiguous` tells that they
    would also make a usual control as minutes, as `90+30` does.
    """

    periods: tuple[Period, ...]
    is_ambiguous: bool = False

    def __str__(self) -> str:
        return ":".join(map(str, self.periods))

    @property
    def base_s(self) -> float:
        """The time on each clock at the start."""
        return self.periods[0].seconds

    @property
    def increment_s(self) -> float:
        """The first period's increment or delay."""
        return self.periods[0].increment_s

    @property
    def speed(self) -> str:
        """One of `SPEEDS`."""
        repeats = max(EXPECTED_MOVES / (self.periods[0].moves or EXPECTED_MOVES), 1)
        expected_s = self.base_s * repeats + EXPECTED_MOVES * self.increment_s
        return next(speed for speed, below_s in SPEED_BELOW_S.items() if expected_s < below_s)

    def period(self, number: int) -> Period:
        """Return a period by its number from 0."""
        return self.periods[min(number, len(self.periods) - 1)]

    def seconds_for(self, moves: int) -> float:
        """Return the most time that a player can have had by that move."""
        total_s, number = 0.0, 0
        while moves > 0:
            period = self.period(number)
            played = min(period.moves or moves, moves)
            total_s += period.seconds + played * period.increment_s
            moves, number = moves - played, number + 1
        return total_s

    def in_minutes(self) -> "TimeControl":
        """Return the other reading of an ambiguous control."""
        return TimeControl(tuple(replace(p, seconds=p.seconds * _MINUTE) for p in self.periods))


def parse_time_control(text: str) -> TimeControl | None:
    """Read a time control, or return None if the text says that there is none, as `-` does.

    >>> [str(parse_time_control(text)) for text in ("90 min + 30 sec", "G/45;d5", "10+0.1", "-")]
    ['5400+30', '2700d5', '10+0.1', 'None']

    Raises:
        InputError: With a message that quotes the text. The caller adds the place.
    """
    folded = " ".join(text.casefold().split())
    if folded in _NO_CLOCK:
        return None
    respelled = _respelled(folded)
    terms = list(_TERM.finditer(respelled))
    if "".join(term[0] for term in terms) != respelled or not (control := _control_of(terms)):
        raise InputError(
            f'"{text[:80]}" is not a time control. '
            "Write seconds, as 600+5 or 40/5400+30:1800+30, or name the unit, as 90min+30s."
        )
    return control


def given_time_control(text: str | None) -> TimeControl | None:
    """Read the `time_control` argument of a public function."""
    if text is None:
        return None
    with errors_at(parameter("time_control")):
        control = parse_time_control(text)
        if not control or (control.is_ambiguous and control.base_s < _LEAST_BARE_BASE_S):
            raise InputError(
                f'"{text}" is not a time control in seconds. For 10 minutes with 5 seconds a move, '
                "write 600+5 or 10min+5s."
            )
    return control


def _respelled(text: str) -> str:
    """Leave one number for each length of time."""
    for pattern, replacement in _RESPELLINGS:
        text = re.sub(pattern, replacement, text)
    text = _HOURS_AND_MINUTES.sub(lambda match: f"{_sexagesimal(*match.groups('0'))}s", text)
    return _MINUTES_AND_SECONDS.sub(lambda match: str(_sexagesimal(*match.groups())), text)


def _sexagesimal(*parts: str) -> int:
    return sum(int(part) * _MINUTE**place for place, part in enumerate(reversed(parts)))


def _control_of(terms: list[re.Match[str]]) -> TimeControl | None:
    """Make periods of the terms, or return None if they make no sense together."""
    # The US federation's G/90 and SD/30, and chess.com's 10|5, are in minutes.
    in_minutes = any(term["game"] or "|" in term["join"] for term in terms)
    is_standard = any(":" in term["join"] for term in terms)
    periods: list[Period] = []
    for term in terms:
        number, unit_s = float(term["number"]), _UNIT_S.get((term["unit"] or " ")[0])
        if periods and _is_increment(term):
            if periods[-1].increment_s:
                return None
            is_delay = (term["kind"] or term["kind_after"] or "").startswith("d")
            # In words, an increment at the end counts from the first move.
            for index in range(len(periods) - 1 if is_standard else 0, len(periods)):
                increment_s = periods[index].increment_s or number * (unit_s or 1)
                periods[index] = replace(periods[index], increment_s=increment_s, is_delay=is_delay)
            continue
        moves = int(term["moves"] or term["moves_after"] or bool(term["per_move"])) or None
        if in_minutes and not unit_s:  # But its 40/2, SD/1 is in hours.
            unit_s = _HOUR if number <= 3 and (moves or periods) else _MINUTE
        # Without a count of moves, 10+0.1; 5+0.05 is of two players, and 90'+30' may be a slip.
        has_increment_after = "+" in term["join"] and term is not terms[-1]
        if periods and not (periods[-1].moves or is_standard or has_increment_after):
            return None
        periods.append(Period(number * (unit_s or 1), moves))
    first = periods[0]
    if terms[0]["join"] or terms[0]["kind"] or not first.seconds + first.increment_s:
        return None
    if any(not a.moves and a.seconds < b.seconds for a, b in pairwise(periods)):
        return None  # 1:30 is a length of time, in one of two units.
    is_bare = not (in_minutes or terms[0]["unit"])
    return TimeControl(tuple(periods), is_bare and _is_usual_in_minutes(first))


def _is_increment(term: re.Match[str]) -> bool:
    if term["kind"] or term["kind_after"] or term["per_move"]:
        return True
    is_period = term["moves"] or term["moves_after"] or term["game"]
    in_seconds = (term["unit"] or "s")[0] in 's"'
    return not is_period and in_seconds and bool(re.search("[+&|]|plus", term["join"]))


def _is_usual_in_minutes(period: Period) -> bool:
    """Rule out engines' 10+0.1, and 60+1 and 180+0, which nobody plays over the board."""
    if period.seconds % 1 or period.increment_s % 1 or period.moves == 1:
        return False
    if period.seconds >= 60 and 0 < period.increment_s < 5:
        return False
    return 0 < period.seconds <= (180 if period.increment_s >= 30 else 150)
