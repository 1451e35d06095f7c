"""The work of an import: a batch of PGN text goes in, and its rows of the library come out."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from tabiya.games.arrays import Mask, offsets_of, string_array, to_arrow, to_numpy, to_strings
from tabiya.games.filters import GameFilter
from tabiya.games.identity import hash_rows, hash_strings
from tabiya.games.limits import MAX_GAME_BYTES
from tabiya.games.rows import Candidates, game_rows, results_of
from tabiya.games.scanning import Scanned, scan
from tabiya.games.selection import passes_by_movetext, passes_by_tags
from tabiya.games.spellings import decode
from tabiya.games.splitting import Bookmark, PgnBatch
from tabiya.games.starts import positions_of
from tabiya.games.tidying import TidyGame, tidy
from tabiya.rules.notation import AMBIGUOUS
from tabiya.rules.replay import Replayed, WrittenGames, replay

KEPT, FILTERED, SET_ASIDE, NOT_A_GAME = range(4)

RESULT_CORRECTED = "the result contradicts the mate or stalemate on the board, which decides"
RESULTS_DIFFER = "the Result tag differs from the result after the moves, and the tag was kept"
VARIATIONS_DROPPED = "variations were dropped, and the main line kept"
PROSE_DROPPED = "comments in words were dropped"
PLY_COUNT_DIFFERS = "the PlyCount tag differs from the number of moves that were read"
MINUTES_OR_SECONDS = "a time control such as 90+30 was read as seconds, but may mean minutes"
ENDS_IN_TAGS = "the file ends in this game's tags, so it may be cut short"
CUT_SHORT = "the file is cut short in this game. Fetch it again"


@dataclass(frozen=True)
class ReadBatch:
    """What became of each entry of a `PgnBatch`."""

    source: str
    lines: NDArray[np.int64]  # (entries,)
    fates: NDArray[np.int8]  # `KEPT`, `FILTERED`, `SET_ASIDE` or `NOT_A_GAME`. (entries,)
    games: pa.Table  # A row for each entry kept.
    set_aside: pa.Table  # A row for each entry set aside.
    notes: dict[str, Mask]  # The entries that each note is about.
    end: Bookmark
    cut_short: bool


def read_batch(batch: PgnBatch, keep: GameFilter) -> ReadBatch:
    """Read, filter and replay a batch."""
    scanned, tidied = _scan_or_tidy(batch)
    candidates = Candidates.of(scanned)
    refusals = _refusals(batch, candidates, tidied)
    refused = _mask(len(batch), list(refusals))
    is_game = ~_mask(len(batch), [index for index, game in tidied.items() if not game.is_game])

    first_entry = batch.end.entries - len(batch)
    wanted = is_game & passes_by_tags(candidates, keep, first_entry)
    wanted &= refused | passes_by_movetext(candidates, keep)
    patterns = np.ascontiguousarray(scanned.plies["pattern"])
    written = WrittenGames(positions_of(candidates.starts), scanned.ply_offsets, patterns)
    replayed = replay(written, candidates.chess960, wanted & ~refused)
    for index in _indices(wanted & ~refused & (replayed.legal_plies < candidates.plies)):
        game = tidied.get(index) or tidy(batch.entry(index))
        refusals[index] = _illegal_move(game, replayed, written, index)
        refused[index] = True

    kept = wanted & ~refused
    fates = np.select([kept, wanted, is_game], [KEPT, SET_ASIDE, FILTERED], NOT_A_GAME)
    results, corrected, differing = results_of(candidates, replayed)
    games = game_rows(candidates, replayed, results, corrected, batch)
    notes = _notes(candidates, tidied) | {RESULT_CORRECTED: corrected, RESULTS_DIFFER: differing}
    return ReadBatch(
        batch.source,
        batch.lines,
        fates.astype(np.int8),
        games if kept.all() else games.filter(to_arrow(kept)),
        _set_aside_rows(batch, {i: refusals[i] for i in _indices(wanted & refused)}),
        {text: about & (kept | ~is_game) for text, about in notes.items()},
        batch.end,
        batch.cut_short,
    )


def _mask(count: int, indices: list[int]) -> Mask:
    mask = np.zeros(count, np.bool_)
    mask[indices] = True
    return mask


def _indices(mask: Mask) -> list[int]:
    indices: list[int] = np.flatnonzero(mask).tolist()
    return indices


def _scan_or_tidy(batch: PgnBatch) -> tuple[Scanned, dict[int, TidyGame]]:
    """Scan a batch. If entries are declined, put tidied ones in their place and scan it again."""
    scanned = scan(batch.text, batch.bounds)
    declined = _indices(~scanned.entries["regular"] | _has_tags_not_in_utf8(scanned))
    tidied = {index: tidy(batch.entry(index)) for index in declined}
    if not tidied:
        return scanned, tidied
    entries = [
        tidied[index].regular_pgn() if index in tidied else batch.entry(index)
        for index in range(len(batch))
    ]
    bounds = offsets_of(np.array([len(entry) for entry in entries])).astype(np.int64)
    scanned = scan(b"".join(entries), bounds)
    for index, game in tidied.items():
        if game.is_game and not game.refusal and not scanned.entries["regular"][index]:
            game.refusal = "its tags are larger than the limit for a game"
    return scanned, tidied


def _has_tags_not_in_utf8(scanned: Scanned) -> Mask:
    values = to_strings(*scanned.values)
    try:
        values.validate(full=True)
    except pa.ArrowInvalid:
        # Tidying reads UTF-8 too, so it is enough to pick every game with a byte beyond ASCII.
        text, offsets = scanned.values
        beyond_ascii = offsets_of(text[: offsets[-1]] > ord("\x7f"))
        return np.diff(beyond_ascii[offsets[scanned.tag_offsets]]) > 0
    return np.zeros(len(scanned.entries), np.bool_)


def _refusals(
    batch: PgnBatch, candidates: Candidates, tidied: dict[int, TidyGame]
) -> dict[int, str]:
    """Give the reasons known before replaying. A later one explains an earlier, and replaces it."""
    refusals = {index: game.refusal for index, game in tidied.items() if game.refusal}
    for index in _indices(candidates.starts.where(lambda start: start.refusal)):
        refusals[index] = str(candidates.starts[index].refusal)
    last = len(batch) - 1
    if batch.is_last and (game := tidied.get(last)) and game.result is None:
        if batch.cut_short:
            refusals[last] = CUT_SHORT
        elif not game.words and "Result" in game.tags:
            game.notes.add(ENDS_IN_TAGS)
        elif not game.words:
            refusals.setdefault(last, ENDS_IN_TAGS)
        elif game.refusal:
            refusals[last] += ". The file ends in this game, and may be cut short"
    return refusals


def _illegal_move(game: TidyGame, replayed: Replayed, written: WrittenGames, index: int) -> str:
    ply = int(replayed.legal_plies[index])
    side = "Black" if replayed.last_positions["turn"][index] else "White"
    move = f"ply {ply + 1}: {side}'s {game.words[ply]}"
    if replayed.moves[written.offsets[index] + ply] == AMBIGUOUS:
        return f"{move} is ambiguous. Add the piece's file or rank"
    return f"{move} is illegal. Check it and the moves before it"


def _notes(candidates: Candidates, tidied: dict[int, TidyGame]) -> dict[str, Mask]:
    entries = candidates.scanned.entries
    about = defaultdict(list)
    for index, game in tidied.items():
        for text in sorted(game.notes):
            about[text].append(index)
    notes = {text: _mask(len(entries), indices) for text, indices in about.items()}
    for text in {start.note for start in candidates.starts.values if start.note}:
        notes[text] = candidates.starts.map(lambda start: start.note).array(object) == text
    stated = candidates.tags.coded("PlyCount").map(_ply_count).array(np.int64)
    like_minutes = candidates.time_controls.where(
        lambda control: (control.base_s or 0) <= 180 and (control.increment_s or 0) >= 30
    )
    return notes | {
        PLY_COUNT_DIFFERS: (stated > 0) & (stated != candidates.plies),
        MINUTES_OR_SECONDS: like_minutes & to_numpy(candidates.site_ids.is_null()),
        VARIATIONS_DROPPED: entries["has_variations"],
        PROSE_DROPPED: entries["has_prose"],
    }


def _ply_count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _set_aside_rows(batch: PgnBatch, reasons: dict[int, str]) -> pa.Table:
    sources = string_array([batch.source] * len(reasons))
    lines = batch.lines[list(reasons)]
    texts = string_array([decode(batch.entry(i)[:MAX_GAME_BYTES]).strip() for i in reasons])
    return pa.Table.from_arrays(
        [
            sources,
            to_arrow(lines),
            string_array(list(reasons.values())),
            texts,
            to_arrow(hash_rows(lines, hash_strings(texts))),
        ],
        ["source", "line", "reason", "text", "key"],
    )
