"""Find the snapshots that a library holds of games that were still being played.

A game without a site's id is known by its moves, so each snapshot of it has a key of its own. What
they share is the pairing: event, round, players and start. Rematches share that too, so the moves
and the other tags must agree as well.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import eq, itemgetter
from typing import NamedTuple

from tabiya.games.library.reader import Library, quoted

# An electronic board may take the kings, set down to show the result, for a move by each side.
MAX_WRONG_PLIES = 2
# How many plies must agree for a wrong one to be forgiven. A rematch may repeat an opening, so more
# are needed unless the order of the copies, or the end of the game, shows which is the correction.
MIN_AGREEING_PLIES, MIN_AGREEING_PLIES_IN_ANY_ORDER = 4, 20
MAX_SNAPSHOTS = 500  # More games with one pairing are a match between engines.
# Tags that stay the same while a game is played, and may differ between games of one pairing.
_FIXED_TAGS = [
    "Site",
    "Section",
    "Stage",
    "Board",
    "Game",
    "Time",
    "StartTime",
    "GameStartTime",
    "UTCTime",
    "TimeControl",
]
_FIXED_VALUES = ", ".join(f"nullif(nullif(tags['{name}'], '?'), '')" for name in _FIXED_TAGS)
_PAIRED = f"""
    SELECT *, md5(concat_ws(chr(0), event, tags['Round'], white, black, start_fen)) AS pairing,
        [date::VARCHAR, {_FIXED_VALUES}] AS fixed,
        result != '*' OR coalesce(termination != 'unterminated', false) AS is_over
    FROM games
    WHERE event IS NOT NULL AND regexp_matches(tags['Round'], '[^-?. ]')
        AND upper(white) NOT IN ('NN', 'N.N.') AND upper(black) NOT IN ('NN', 'N.N.')
"""
_CANDIDATES = f"""
    WITH paired AS NOT MATERIALIZED ({_PAIRED})
    SELECT pairing, game, source, line, place, event, site_id, tags, fixed, is_over, moves
    FROM paired WHERE pairing IN (
        SELECT pairing FROM paired
        WHERE event IN (SELECT event FROM games WHERE result = '*' AND site_id IS NULL)
        GROUP BY pairing HAVING count(*) BETWEEN 2 AND {MAX_SNAPSHOTS} AND NOT bool_and(is_over)
    )
    ORDER BY pairing, is_over DESC, plies DESC, game DESC
"""


class Snapshot(NamedTuple):
    """A game that gives way to another copy, with both of their numbers in the library."""

    game: int
    kept: int
    source: str
    line: int


@dataclass(frozen=True)
class _Copy:
    game: int
    source: str
    line: int
    place: int
    event: str
    site_id: str | None
    tags: list[tuple[str, str]]
    fixed: list[str | None]
    is_over: bool
    moves: list[str]
    is_new: bool  # Whether this import added it.

    def follows_in_file(self, other: "_Copy") -> bool:
        return other.is_new and self.source == other.source and self.place > other.place


def find_snapshots(library: Library, first_new_game: int) -> list[Snapshot]:
    """List the games that give way. The import in progress began with `first_new_game`."""
    found, joined = {}, set()
    for copies in _pairings(library, first_new_game):
        kept: list[_Copy] = []
        for copy in copies:
            if fuller := [other for other in kept if _gives_way(copy, other)]:
                found[copy.game] = Snapshot(copy.game, fuller[0].game, copy.source, copy.line)
                if any(other.follows_in_file(copy) for other in fuller):
                    joined.add((copy.source, copy.event))
            else:
                kept.append(copy)
    repeats = {repeat.game: repeat for repeat in _repeats(library, joined)}
    # The last of several equal copies was named as the one kept, but it is the first that stays.
    for game, snapshot in found.items():
        if snapshot.kept in repeats:
            found[game] = snapshot._replace(kept=repeats[snapshot.kept].kept)
    return sorted((repeats | found).values())


def _pairings(library: Library, first_new_game: int) -> Iterator[list[_Copy]]:
    """Yield the games of each pairing that has an unfinished one, the fullest first."""
    rows = (row for batch in library.batches(_CANDIDATES) for row in batch.to_pylist())
    for _, group in groupby(rows, itemgetter("pairing")):
        fields = ({name: row[name] for name in row if name != "pairing"} for row in group)
        yield [_Copy(**each, is_new=each["game"] >= first_new_game) for each in fields]


def _gives_way(copy: _Copy, fuller: _Copy) -> bool:
    if copy.is_over or copy.site_id:
        return False
    if any(a and b and a != b for a, b in zip(copy.fixed, fuller.fixed, strict=True)):
        return False
    agreeing = sum(map(eq, copy.moves, fuller.moves))
    wrong = len(copy.moves) - agreeing
    has_grown = fuller.is_over or len(fuller.moves) > len(copy.moves)
    is_later = fuller.game > copy.game or fuller.follows_in_file(copy)
    # Unfinished games of one file may be the lines of a book, or games that engines repeated.
    in_later_file = is_later and (copy.source, copy.is_new) != (fuller.source, fuller.is_new)
    if not wrong:
        return has_grown or (in_later_file and copy.tags != fuller.tags)
    if wrong > MAX_WRONG_PLIES:  # The board lost track of the game, and an arbiter typed the rest.
        return fuller.is_over and is_later and agreeing >= MIN_AGREEING_PLIES_IN_ANY_ORDER
    if not (fuller.is_over or (has_grown and in_later_file)):
        return False
    is_correction = fuller.is_over and (is_later or agreeing == len(fuller.moves))
    return agreeing >= (MIN_AGREEING_PLIES if is_correction else MIN_AGREEING_PLIES_IN_ANY_ORDER)


def _repeats(library: Library, joined: set[tuple[str, str]]) -> list[Snapshot]:
    """List the equal copies in files that join several snapshots of an event, by (file, event).

    Only there are they repeats: a game that had not changed from one snapshot to the next.
    """
    if not joined:
        return []
    places = ", ".join(f"({quoted(source)}, {quoted(event)})" for source, event in joined)
    rows = library.read(
        "SELECT game, min(game) OVER (PARTITION BY pairing, fixed, moves, result) AS kept, "
        f"source, line FROM ({_PAIRED}) SEMI JOIN (VALUES {places}) joined(source, event) "
        "USING (source, event) WHERE site_id IS NULL QUALIFY game > kept"
    )
    return [Snapshot(**row) for row in rows.to_pylist()]
