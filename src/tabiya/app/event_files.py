"""Add a file to an event: as a new round, or in place of an earlier copy of the same games.

Names cannot tell which. Some programs call every round's file games.pgn, and a browser gives a
corrected copy a new name.
"""

from collections.abc import Hashable
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from tabiya.app.uploads import Kept, files_in, identical_file, is_ratings, keep, put_away
from tabiya.games.library.reader import open_games
from tabiya.rules.results import GameResult
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.words import counted, listed

MAX_COMPARED_BYTES = 5_000_000  # Far above any round. Files are compared while the browser waits.


class _Game(NamedTuple):
    # Two copies of a game share a key, as a correction leaves two of its round, players and moves.
    keys: set[Hashable]
    is_finished: bool


def add_to_event(arrived: Path, folder: Path) -> Kept:
    """Keep a file, put away its earlier copies, and say what was done."""
    if identical_file(arrived, folder):
        return keep(arrived, folder)
    replaced, remarks = _earlier_copies(arrived, folder)
    for path in replaced:
        put_away(path)
    kept = keep(arrived, folder)
    if replaced:
        names = listed([path.name for path in replaced])
        why = "an event has one list of ratings" if is_ratings(arrived) else "it has those games"
        return Kept(kept.path, [f"The new {arrived.name} replaces {names}, as {why}.", *remarks])
    return Kept(kept.path, kept.notes + remarks)


def _earlier_copies(arrived: Path, folder: Path) -> tuple[list[Path], list[str]]:
    """Find the files that the new one makes needless, and remark on other overlaps."""
    if is_ratings(arrived):
        return list(filter(is_ratings, files_in(folder))), []
    new = _games_in(arrived)
    keys = {key for game in new for key in game.keys}
    finished = {key for game in new if game.is_finished for key in game.keys}
    copies, remarks = [], []
    for path in files_in(folder):
        old = [] if is_ratings(path) else _games_in(path)
        if old and all(game.keys & (finished if game.is_finished else keys) for game in old):
            copies.append(path)
        elif shared := sum(bool(game.keys & keys) for game in old):
            remarks.append(
                f"The new {arrived.name} shares {counted(shared, 'game')} with {path.name}, which "
                "stays, as it has other games or results. A game whose copies differ may count "
                "twice, so take out a file that is wrong."
            )
    return copies, remarks


def _games_in(path: Path) -> list[_Game]:
    if path.stat().st_size > MAX_COMPARED_BYTES:
        return []
    try:
        with open_games(path, Workers(1)) as library:
            rows = library.read(
                "SELECT event, tags['Round'] AS round, white, black, moves, result FROM games"
            )
    except InputError:
        return []  # The screen will say what is wrong with the file.
    games = []
    for row in rows.to_pylist():
        has_round = (row["round"] or "").strip("?-")
        known = [
            (row["event"], row["round"]) if has_round else None,
            (row["white"], row["black"]) if row["white"] and row["black"] else None,
            " ".join(row["moves"]),
        ]
        keys: set[Hashable] = set(combinations(filter(None, known), 2))
        games.append(_Game(keys, row["result"] != GameResult.UNFINISHED))
    return games
