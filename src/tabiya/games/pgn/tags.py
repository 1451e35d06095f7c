"""Read the tags that queries and filters need: players, dates, terminations and ids.

>>> termination_of("White won on time"), days_of("1972.07.??").last
('time forfeit', datetime.date(1972, 7, 31))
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

from tabiya.games.arrays import Coded, from_strings, string_array, to_arrow
from tabiya.rules.replay import Offsets

SIDES = ("White", "Black")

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

_cached = lru_cache(maxsize=1 << 14)


class Days(NamedTuple):
    """The days that a date such as `1972.07.??` may mean."""

    first: date
    last: date


@_cached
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

    def __init__(self, offsets: Offsets, names: pa.Array, values: pa.Array) -> None:
        self.offsets, self.names, self.values = offsets, names, values
        self.count = len(self.offsets) - 1
        self.coded_names = Coded.of(self.names)
        self.folded_names = self.coded_names.map(str.casefold)
        self._coded: dict[str, Coded[str]] = {}
        self.games = np.repeat(np.arange(self.count), np.diff(self.offsets))  # (tags,)

        text, bounds = from_strings(values)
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
        if name not in self._coded:
            self._coded[name] = Coded.of(self.text(name))
        return self._coded[name]

    def as_map(self) -> pa.Array:
        return pa.MapArray.from_arrays(to_arrow(self.offsets), self.names, self.values)

    def ratings(self, side: str) -> Coded[str]:
        """Prefer the tag `WhiteElo` or `BlackElo`, but take others that programs write."""
        names = [side + kind for kind in ("Elo", "Rating", "USCF", "DWZ")]
        if not any(name.casefold() in self.folded_names.values for name in names[1:]):
            return self.coded(names[0])
        texts = list(map(self.text, names))
        # "0" or "-" in one tag must not hide a rating in the next.
        numbers = [pc.if_else(pc.match_substring_regex(t, "[1-9][0-9]"), t, None) for t in texts]
        return Coded.of(pc.coalesce(*numbers, *texts))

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
