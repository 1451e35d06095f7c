"""Build the library's columns from a batch of scanned and replayed games."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.arrays import (
    Coded,
    Mask,
    offsets_of,
    string_array,
    to_arrow,
    to_lists,
    to_strings,
)
from tabiya.games.importing.clocks import MS_PER_S, Times, clocks_from_elapsed
from tabiya.games.importing.keys import Played, completeness_of, keys_of
from tabiya.games.importing.tag_values import TagValues
from tabiya.games.pgn.movetext import ABSENT
from tabiya.games.pgn.scanning import Scanned
from tabiya.games.pgn.spellings import regular_result
from tabiya.games.pgn.splitting import PgnBatch
from tabiya.games.pgn.starts import StartPosition, positions_of, starts_of
from tabiya.games.pgn.tags import Days, Tags
from tabiya.games.time_controls import TimeControl
from tabiya.rules.batches import all_moves, uci_name
from tabiya.rules.colours import WHITE
from tabiya.rules.endings import CHECKMATE, STALEMATE
from tabiya.rules.replay import Replayed
from tabiya.rules.results import DRAW, LOSS, RESULTS, UNDECIDED, WIN

WhiteOutcomes = NDArray[np.int32]

_ENDINGS = [None, "checkmate", "stalemate", "insufficient material"]
_EPOCH = date(1970, 1, 1)
_OVERSTEP_S = 1.0  # Times are rounded, and a loss on time ends below zero.
_MAX_CLOCK_S = np.iinfo(np.int32).max // MS_PER_S


@dataclass(frozen=True)
class ScannedGames:
    """A batch of games whose tags have been read, and whose moves have not yet been checked."""

    scanned: Scanned
    tags: Tags
    plies: NDArray[np.int32]
    starts: Coded[StartPosition]
    chess960: Mask
    site_ids: pa.Array
    dates: Coded[Days | None]
    values: TagValues
    has_unused_times: Mask  # Whether its moves have times from which no clocks follow.

    @staticmethod
    def of(scanned: Scanned, given: TimeControl | None) -> "ScannedGames":
        """Read the tags, and with them complete the evals and clocks of `scanned` in place."""
        tags = Tags(scanned.tag_offsets, to_strings(*scanned.names), to_strings(*scanned.values))
        starts, site_ids = starts_of(tags.coded("FEN"), tags.coded("Variant")), tags.site_ids()
        clocks = Times(scanned.plies["clock_ms"], scanned.ply_offsets)
        elapsed = None
        if scanned.entries["has_elapsed"].any():
            elapsed = Times(scanned.plies["elapsed_ms"], scanned.ply_offsets)
        values = TagValues.of(tags, site_ids, clocks, elapsed, given)
        if elapsed:
            _turn_evals_to_white(scanned, starts)
            _fill_clocks(scanned, elapsed, values)
        return ScannedGames(
            scanned,
            tags,
            np.diff(scanned.ply_offsets),
            starts,
            starts.where(lambda start: start.chess960),
            site_ids,
            tags.dates(),
            values,
            scanned.entries["has_elapsed"] & ~scanned.entries["has_clocks"],
        )


def _turn_evals_to_white(scanned: Scanned, starts: Coded[StartPosition]) -> None:
    plies, offsets = scanned.plies, scanned.ply_offsets
    black_begins = positions_of(starts)["turn"] != WHITE
    by_black = (
        np.arange(len(plies)) - np.repeat(offsets[:-1] + black_begins, np.diff(offsets))
    ) % 2
    for name in ("eval_cp", "mate"):
        plies[name][(by_black & plies["is_movers_eval"] == 1) & (plies[name] != ABSENT)] *= -1


def _fill_clocks(scanned: Scanned, elapsed: Times, values: TagValues) -> None:
    """Work out the clocks of the games that give the time of more moves than they give clocks."""
    clocks, plies = Times(scanned.plies["clock_ms"], elapsed.offsets), np.diff(elapsed.offsets)
    # With a time for each single move, nothing is carried over, so there is no clock to show.
    controls = values.controls.map(
        lambda each: each.control if each.control and each.control.period(0).moves != 1 else None
    )
    left_s = clocks_from_elapsed(elapsed, controls)
    is_impossible = (left_s < -_OVERSTEP_S) | (left_s > _MAX_CLOCK_S)
    fits = np.diff(offsets_of(is_impossible)[elapsed.offsets]) == 0
    is_filled = np.repeat(fits & (elapsed.counts() > clocks.counts()), plies)
    is_filled &= (clocks.ms == ABSENT) & ~np.isnan(left_s)
    clocks.ms[is_filled] = np.round(left_s[is_filled].clip(min=0) * MS_PER_S)
    scanned.entries["has_clocks"] = clocks.counts() > 0


def results_of(games: ScannedGames, replayed: Replayed) -> tuple[WhiteOutcomes, Mask, Mask]:
    """Decide each result: by the board, else by the tag, else by the result after the moves.

    An unplayed game has none. Also return where the board overruled the file, and where the tag
    overruled the movetext.
    """
    tagged = games.tags.coded("Result").map(regular_result).map(RESULTS.index).array(np.int32)
    marked = games.scanned.entries["result"]
    stated = np.where(tagged == UNDECIDED, marked, tagged)
    mated, stalemated = replayed.endings == CHECKMATE, replayed.endings == STALEMATE
    by_mate = np.where(replayed.last_positions["turn"] == WHITE, LOSS, WIN)
    results = np.select([mated, stalemated], [by_mate, DRAW], stated).astype(np.int32)
    corrected = (stated != UNDECIDED) & (results != stated)
    differing = (marked != UNDECIDED) & (marked != stated) & ~corrected
    results[games.values.is_unplayed] = UNDECIDED
    return results, corrected, differing


def game_rows(
    games: ScannedGames,
    replayed: Replayed,
    results: WhiteOutcomes,
    corrected: Mask,
    batch: PgnBatch,
) -> pa.Table:
    """Make a row for every entry. The coordinator adds `game` and `place`."""
    tags, plies = games.tags, games.scanned.plies
    has_evals, has_clocks = games.scanned.entries["has_evals"], games.scanned.entries["has_clocks"]
    played = Played.of(replayed.moves, games.scanned.ply_offsets, results)
    is_over = games.values.is_unplayed | (results != UNDECIDED)
    # A given control counts too, so that importing again with one replaces the earlier copy.
    is_given = games.values.controls.where(lambda each: each.is_given and not each.is_ambiguous)
    annotations = np.sum([has_evals, has_clocks, is_given], axis=0)
    columns = {
        "white": tags.text("White"),
        "black": tags.text("Black"),
        "result": Coded[str](results, RESULTS).strings(),
        **games.values.columns(),
        "plies": to_arrow(games.plies),
        "date": games.dates.map(_day_number).numbers(np.int32).cast(pa.date32()),
        "year": games.dates.map(lambda days: days and days.first.year).numbers(np.int32),
        "event": tags.text("Event"),
        "eco": tags.text("ECO"),
        "opening": tags.text("Opening"),
        "ending": Coded(replayed.endings.astype(np.int32), _ENDINGS).strings(),
        "result_corrected": to_arrow(corrected),
        "start_fen": games.starts.map(lambda start: start.fen).strings(),
        "chess960": to_arrow(games.chess960),
        "moves": to_lists(_uci_names(replayed.moves), games.plies),
        "evals_cp": _annotations(plies["eval_cp"], games.plies, has_evals),
        "mates": _annotations(plies["mate"], games.plies, has_evals),
        "clocks_s": _annotations(plies["clock_ms"], games.plies, has_clocks, MS_PER_S),
        "tags": tags.as_map(),
        "site_id": games.site_ids,
        "source": Coded(np.zeros(len(batch), np.int32), [batch.source]).strings(),
        "line": to_arrow(batch.lines),
        "key": to_arrow(keys_of(tags, games.site_ids, played)),
        "completeness": to_arrow(completeness_of(games.plies, is_over, annotations, played)),
    }
    return pa.Table.from_arrays(list(columns.values()), list(columns))


def _day_number(days: Days | None) -> int | None:
    return (days.first - _EPOCH).days if days and days.first == days.last else None


@cache
def _vocabulary() -> tuple[NDArray[np.int16], pa.Array]:
    """Return each move's number among all moves, and their names."""
    moves = all_moves()
    numbers = np.zeros(np.iinfo(np.int16).max, np.int16)
    numbers[moves] = np.arange(len(moves))
    return numbers, string_array([uci_name(move) for move in moves])


def _uci_names(moves: NDArray[np.int16]) -> pa.Array:
    # Parquet stores the numbers as they are, and readers see the names.
    numbers, names = _vocabulary()
    return pa.DictionaryArray.from_arrays(to_arrow(numbers.take(moves)), names, safe=False)


def _annotations(
    values: NDArray[np.int32], plies: NDArray[np.int32], present: Mask, per_unit: int | None = None
) -> pa.Array:
    """Make a list for each game that has such values, and null for the others."""
    if not present.all():
        values = values[np.repeat(present, plies)] if present.any() else values[:0]
    numbers: NDArray[Any] = values / per_unit if per_unit else values
    return to_lists(to_arrow(numbers, values != ABSENT), plies * present, present)
