"""Build the library's columns from a batch of scanned and replayed games."""

from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.arrays import Coded, Mask, string_array, to_arrow, to_lists, to_numpy
from tabiya.games.identity import (
    ANNOTATION_BITS,
    DIGEST_BITS,
    Keys,
    hash_rows,
    hash_slices,
    hash_strings,
)
from tabiya.games.movetext import ABSENT, BLACK_WON, DRAWN, RESULTS, UNFINISHED, WHITE_WON
from tabiya.games.scanning import Scanned
from tabiya.games.spellings import regular_result
from tabiya.games.splitting import PgnBatch
from tabiya.games.starts import Start, starts_of
from tabiya.games.tags import Days, Tags, TimeControl, rating_of, termination_of, time_control_of
from tabiya.rules.batches import all_moves, uci_name
from tabiya.rules.endings import CHECKMATE, STALEMATE
from tabiya.rules.position import WHITE
from tabiya.rules.replay import Replayed

Results = NDArray[np.int32]  # Indices into `RESULTS`.
Played = tuple[Keys, Results]  # Each game's moves, hashed, and its result.

_ENDINGS = [None, "checkmate", "stalemate", "insufficient material"]
_EPOCH = date(1970, 1, 1)


@dataclass(frozen=True)
class Candidates:
    """A batch of games whose tags have been read, and whose moves have not yet been checked."""

    scanned: Scanned
    tags: Tags
    plies: NDArray[np.int32]
    starts: Coded[Start]
    chess960: Mask
    site_ids: pa.Array
    white_elos: Coded[int | None]
    black_elos: Coded[int | None]
    dates: Coded[Days | None]
    time_controls: Coded[TimeControl]
    terminations: Coded[str | None]

    @staticmethod
    def of(scanned: Scanned) -> "Candidates":
        tags = Tags(scanned)
        starts = starts_of(tags.coded("FEN"), tags.coded("Variant"))
        return Candidates(
            scanned,
            tags,
            np.diff(scanned.ply_offsets),
            starts,
            starts.where(lambda start: start.chess960),
            tags.site_ids(),
            tags.coded("WhiteElo").map(rating_of),
            tags.coded("BlackElo").map(rating_of),
            tags.dates(),
            tags.coded("TimeControl").map(time_control_of),
            tags.coded("Termination").map(termination_of),
        )


def results_of(games: Candidates, replayed: Replayed) -> tuple[Results, Mask, Mask]:
    """Decide each result: by the board, else by the tag, else by the mark after the moves.

    Also return where the board overruled the file, and where the tag overruled the mark.
    """
    tagged = games.tags.coded("Result").map(regular_result).map(RESULTS.index).array(np.int32)
    marked = games.scanned.entries["result"]
    stated = np.where(tagged == UNFINISHED, marked, tagged)
    mated, stalemated = replayed.endings == CHECKMATE, replayed.endings == STALEMATE
    winners = np.where(replayed.last_positions["turn"] == WHITE, BLACK_WON, WHITE_WON)
    results = np.select([mated, stalemated], [winners, DRAWN], stated).astype(np.int32)
    corrected = (stated != UNFINISHED) & (results != stated)
    return results, corrected, (marked != UNFINISHED) & (marked != stated) & ~corrected


def game_rows(
    games: Candidates, replayed: Replayed, results: Results, corrected: Mask, batch: PgnBatch
) -> pa.Table:
    """Make a row for every entry. The coordinator adds `game` and `place`."""
    tags, controls, plies = games.tags, games.time_controls, games.scanned.plies
    has_evals, has_clocks = games.scanned.entries["has_evals"], games.scanned.entries["has_clocks"]
    played = hash_slices(replayed.moves.astype("<i2"), games.scanned.ply_offsets), results
    columns = {
        "white": tags.text("White"),
        "black": tags.text("Black"),
        "result": Coded(results, RESULTS).strings(),
        "white_elo": games.white_elos.numbers(np.int32),
        "black_elo": games.black_elos.numbers(np.int32),
        "plies": to_arrow(games.plies),
        "date": games.dates.map(_day_number).numbers(np.int32).cast(pa.date32()),
        "year": games.dates.map(lambda days: days and days.first.year).numbers(np.int32),
        "event": tags.text("Event"),
        "eco": tags.text("ECO"),
        "opening": tags.text("Opening"),
        "speed": controls.map(lambda control: control.speed).strings(),
        "base_s": controls.map(lambda control: control.base_s).numbers(np.float64),
        "increment_s": controls.map(lambda control: control.increment_s).numbers(np.float64),
        "termination": games.terminations.strings(),
        "ending": Coded(replayed.endings.astype(np.int32), _ENDINGS).strings(),
        "result_corrected": to_arrow(corrected),
        "start_fen": games.starts.map(lambda start: start.fen).strings(),
        "chess960": to_arrow(games.chess960),
        "moves": to_lists(_uci_names(replayed.moves), games.plies),
        "evals_cp": _annotations(plies["eval_cp"], games.plies, has_evals),
        "mates": _annotations(plies["mate"], games.plies, has_evals),
        "clocks_s": _annotations(plies["clock_ms"], games.plies, has_clocks, per_unit=1000),
        "tags": tags.as_map(),
        "site_id": games.site_ids,
        "source": Coded(np.zeros(len(batch), np.int32), [batch.source]).strings(),
        "line": to_arrow(batch.lines),
        "key": to_arrow(_keys(games, played)),
        "completeness": to_arrow(_completeness(games, results, played)),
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


def _completeness(games: Candidates, results: Results, played: Played) -> NDArray[np.int32]:
    """Of two copies the longer wins, then the finished one, then the better annotated."""
    entries = games.scanned.entries
    length = 2 * games.plies + (results != UNFINISHED)
    rank = (length << ANNOTATION_BITS) + entries["has_evals"] + entries["has_clocks"]
    return np.asarray(rank << DIGEST_BITS | hash_rows(*played) % (1 << DIGEST_BITS), np.int32)


def _keys(games: Candidates, played: Played) -> Keys:
    """Hash the site's id, or else the tags in any order, the moves and the result."""
    by_site = hash_strings(games.site_ids)
    if not games.site_ids.null_count:
        return by_site
    tags = games.tags
    by_tag = hash_rows(hash_strings(tags.names), hash_strings(tags.values))
    by_tag[tags.folded_names.where(lambda name: name == "result")] = 0  # Export may correct it.
    by_tags = np.diff(np.concatenate([[0], np.cumsum(by_tag)])[tags.offsets])
    by_content = hash_rows(by_tags, *played)
    return np.where(to_numpy(games.site_ids.is_valid()), by_site, by_content)
