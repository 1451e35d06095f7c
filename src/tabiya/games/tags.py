"""Read the tags that queries and filters need: players, ratings, dates, speeds and ids.

>>> time_control_of("300+5"), rating_of("?"), termination_of("Magnus won on time")
(TimeControl(base_s=300.0, increment_s=5.0, speed='rapid'), None, 'time forfeit')
"""

import re
from calendar import monthrange
from contextlib import suppress
from datetime import date
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tabiya.games.arrays import Coded, string_array, to_arrow, to_strings
from tabiya.games.filters import SPEEDS
from tabiya.games.scanning import Scanned

# Lichess's classes, by the seconds that a game of 40 moves gives each player.
_EXPECTED_MOVES = 40
_SPEED_BELOW_S = dict(zip(SPEEDS, [30, 180, 480, 1_500, 21_600, float("inf")], strict=True))
_SECONDS = r"[0-9]{1,9}(?:\.[0-9]+)?"
_PERIOD = re.compile(rf"(?:([0-9]{{1,4}})/)?({_SECONDS})(?: ?\+ ?({_SECONDS}))?(?::.*/.*|:.*\+.*)?")
_CLOSING_PERIOD = re.compile(r"(?<=/)([0-9]+(?:\+[0-9]+)?):[0-9]+\Z")
_YEAR_FIRST = re.compile(r"([0-9]{4})(?:[./-]([0-9]{1,2})(?:[./-]([0-9]{1,2}))?)?(?![0-9])")
_DAY_FIRST = re.compile(r"([0-9]{1,2})\.([0-9]{1,2})\.([0-9]{4})")
_YEAR_LAST = re.compile(r".*[^0-9]([0-9]{4})")

# chess.com's sentences, in Lichess's words.
_TERMINATIONS = {
    re.compile(r" (won on time|by timeout vs insufficient material)\Z"): "time forfeit",
    re.compile(r" game abandoned\Z"): "abandoned",
    re.compile(r" (won|drawn) by "): "normal",
}

# The tags that may hold a game's address, and the part of each that is its id. A study's
# chapter comes first, because it keeps the `Site` of the game that it annotates.
_CHAPTER = r"lichess\.org/(?:study|broadcast/[^/]+/[^/]+)/(?P<id>\w{8}/\w{8})$"
_LICHESS_GAME = r"lichess\.org/(?P<id>[[:alnum:]]{8})(?:\w{4})?(?:/white|/black)?(?:[#?].*)?$"
_SITE_IDS = [
    ("ChapterURL", "lichess:", _CHAPTER),
    ("GameURL", "lichess:", _CHAPTER),
    ("Site", "lichess:", _LICHESS_GAME),
    ("Site", "lichess:", _CHAPTER),
    ("LichessURL", "lichess:", _LICHESS_GAME),
    ("Link", "chess.com:daily/", r"chess\.com/(?:analysis/)?(?:game/daily|daily/game)/(?P<id>\d+)"),
    ("Link", "chess.com:", r"chess\.com/(?:analysis/)?(?:game/live|live/game|game)/(?P<id>\d+)"),
    ("FICSGamesDBGameNo", "fics:", r"^(?P<id>\d+)$"),
]
_LICHESS_PAGES = ["analysis", "training", "practice", "streamer", "features", "insights"]

_remembered = lru_cache(maxsize=1 << 14)


class TimeControl(NamedTuple):
    base_s: float | None = None
    increment_s: float | None = None
    speed: str | None = None


class Days(NamedTuple):
    """The days that a date such as `1972.07.??` may mean."""

    first: date
    last: date


@_remembered
def rating_of(text: str) -> int | None:
    """Read `1500`, or a provisional `1500?`. Zero means unrated."""
    match = re.fullmatch(r"([0-9]{1,4})(?:\.0*)?[?PE]?", text)
    return (int(match[1]) or None) if match else None


@_remembered
def time_control_of(text: str) -> TimeControl:
    """Read the first period of a time control, in seconds."""
    if text == "-":
        return TimeControl(speed="correspondence")
    if not (match := _PERIOD.fullmatch(_CLOSING_PERIOD.sub(r"\1", text))):
        return TimeControl()
    moves, base_s, increment_s = int(match[1] or 0), float(match[2]), float(match[3] or 0)
    periods = max(_EXPECTED_MOVES / moves, 1) if moves else 1
    expected_s = base_s * periods + _EXPECTED_MOVES * increment_s
    speed = next(speed for speed, below_s in _SPEED_BELOW_S.items() if expected_s < below_s)
    return TimeControl(base_s, increment_s, speed)


@_remembered
def days_of(text: str) -> Days | None:
    """Read a date. Of `01/02/2024`, which has two meanings, only the year is read."""
    if match := _YEAR_FIRST.match(text):
        year, month, day = (int(part or 0) for part in match.groups())
    elif match := _DAY_FIRST.fullmatch(text):
        day, month, year = map(int, match.groups())
    elif match := _YEAR_LAST.fullmatch(text):
        year, month, day = int(match[1]), 0, 0
    else:
        return None
    with suppress(ValueError):
        last_day = day or monthrange(year, month or 12)[1]
        return Days(date(year, month or 1, day or 1), date(year, month or 12, last_day))
    return None


def termination_of(text: str) -> str | None:
    folded = text.casefold()
    known = (name for sentence, name in _TERMINATIONS.items() if sentence.search(folded))
    return next(known, folded or None)


class Tags:
    """The tags of a batch of games, looked up by name in any letter case."""

    def __init__(self, scanned: Scanned) -> None:
        self.offsets = scanned.tag_offsets
        self.names, self.values = to_strings(*scanned.names), to_strings(*scanned.values)
        self.count = len(self.offsets) - 1
        self.folded_names = Coded.of(self.names).map(str.casefold)
        self.games = np.repeat(np.arange(self.count), np.diff(self.offsets))  # (tags,)

        text, bounds = scanned.values
        lengths = np.diff(bounds)
        self._known = lengths > 0
        single = np.flatnonzero(lengths == 1)
        self._known[single] = text[bounds[single]] != ord("?")

    def text(self, name: str) -> pa.Array:
        """Return each game's value, with null where it is absent, empty or `?`."""
        rows = np.full(self.count, -1)
        for code, folded in enumerate(self.folded_names.values):
            if folded == name.casefold():
                found = np.flatnonzero((self.folded_names.codes == code) & self._known)
                rows[self.games[found]] = found
        return self.values.take(to_arrow(rows, rows >= 0))

    def coded(self, name: str) -> Coded[str]:
        return Coded.of(self.text(name))

    def as_map(self) -> pa.Array:
        return pa.MapArray.from_arrays(to_arrow(self.offsets), self.names, self.values)

    def dates(self) -> Coded[Days | None]:
        """Prefer `Date`, but take `UTCDate` where it is unknown, as in old Lichess months."""
        stated = self.coded("Date").map(lambda text: text if days_of(text) else None).strings()
        return Coded.of(pc.coalesce(stated, self.text("UTCDate"))).map(days_of)

    def site_ids(self) -> pa.Array:
        """Return such ids as `lichess:q7ZvsdUF`, with null for a game that has none."""
        ids = pa.nulls(self.count, pa.string())
        for name, site, pattern in _SITE_IDS:
            if ids.null_count and name.casefold() in self.folded_names.values:
                found = pc.struct_field(pc.extract_regex(self.text(name), pattern), "id")
                is_page = pc.is_in(found, string_array(_LICHESS_PAGES))
                found = pc.if_else(is_page, pa.nulls(self.count, pa.string()), found)
                ids = pc.coalesce(ids, pc.binary_replace_slice(found, 0, 0, site))
        return ids
