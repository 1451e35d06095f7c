"""Apply a `GameFilter` to a batch of games, before any is replayed."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from tabiya.games.arrays import Mask, to_numpy
from tabiya.games.filters import GameFilter
from tabiya.games.importing.rows import ScannedGames
from tabiya.games.library.identity import hash_rows, hash_slices, hash_strings
from tabiya.games.pgn.tags import SIDES

_FRACTION_BITS = 53  # All that a float holds.


def passes_by_tags(games: ScannedGames, keep: GameFilter, first_entry: int) -> Mask:
    """Apply the conditions that the tags decide. Shape: (games,)."""
    passes = np.ones(games.tags.count, np.bool_)
    if keep.min_rating is not None or keep.max_rating is not None:
        for ratings in (games.values.white_elos, games.values.black_elos):
            passes &= ratings.where(lambda elo: _within(elo, keep.min_rating, keep.max_rating))
    if keep.since or keep.until:
        since, until = keep.since or date.min, keep.until or date.max
        passes &= games.dates.where(lambda days: days and since <= days.first <= days.last <= until)
    if keep.speeds:
        passes &= games.values.controls.where(lambda control: control.speed in keep.speeds)
    if keep.terminations:
        passes &= games.values.terminations.where(lambda name: name in keep.terminations)
    if keep.players:
        passes &= _either_side(games, "", set(keep.players))
    if keep.bots != "include":
        passes &= _either_side(games, "Title", {"bot"}) == (keep.bots == "only")
    if keep.sample < 1:
        passes &= _sampling_numbers(games, keep.seed, first_entry) < keep.sample
    return passes


def passes_by_movetext(games: ScannedGames, keep: GameFilter) -> Mask:
    """Apply the conditions that the movetext decides. Shape: (games,)."""
    passes = games.plies >= (keep.min_plies or 0)
    if keep.max_plies is not None:
        passes &= games.plies <= keep.max_plies
    if keep.has_evals:
        passes &= games.scanned.entries["has_evals"]
    if keep.has_clocks:
        passes &= games.scanned.entries["has_clocks"]
    return passes


def _within(value: int | None, least: int | None, most: int | None) -> bool:
    return value is not None and (least or 0) <= value <= (value if most is None else most)


def _either_side(games: ScannedGames, tag_suffix: str, values: set[str]) -> Mask:
    white, black = (
        games.tags.coded(side + tag_suffix).where(lambda text: text.casefold() in values)
        for side in SIDES
    )
    return white | black


def _sampling_numbers(games: ScannedGames, seed: int, first_entry: int) -> NDArray[np.float64]:
    """Give each game a number from 0 to 1, which follows from its id, or its place and content."""
    scanned, (values, bounds) = games.scanned, games.scanned.values
    by_content = hash_rows(
        first_entry + np.arange(games.tags.count),
        hash_slices(values[: bounds[-1]], bounds[scanned.tag_offsets]),
        hash_slices(scanned.plies["pattern"], scanned.ply_offsets),
    )
    names = np.where(to_numpy(games.site_ids.is_valid()), hash_strings(games.site_ids), by_content)
    keys = hash_rows(names, np.full(len(names), seed % 2**63))
    return np.ldexp(keys % (1 << _FRACTION_BITS), -_FRACTION_BITS)
