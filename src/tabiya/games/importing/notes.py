"""The notes of an import: what was dropped, could not be read, or was read in one of two ways."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable

import numpy as np

from tabiya.games.arrays import Coded, Mask
from tabiya.games.filters import GameFilter
from tabiya.games.importing.controls import tagged_control
from tabiya.games.importing.rows import ScannedGames
from tabiya.games.importing.tag_values import tagged_rating
from tabiya.games.library.summary import EXAMPLES_SHOWN
from tabiya.games.pgn.note_templates import ImportNote, NoteTemplate, kind_of
from tabiya.games.pgn.spellings import RESULT
from tabiya.games.pgn.tags import SIDES, days_of
from tabiya.games.pgn.tidying import TidyGame
from tabiya.games.time_controls import TimeControl

VARIATIONS_DROPPED = "variations were dropped, and the main line kept"
PROSE_DROPPED = "comments in words were dropped"
PLY_COUNT_DIFFERS = "the PlyCount tag differs from the number of moves that were read"
UNPLAYED_KEPT = "a forfeit or a bye was kept as unplayed, and counts in no statistic"
MINUTES_OR_SECONDS = NoteTemplate(
    "a time control such as 90+30 was read as seconds, but may mean minutes. "
    "To settle it, import with {time_control}, such as 90min+30s"
)
CONTROL_INFERRED = "no tag gives the time control, so it was inferred from the clocks"
CONTROL_KEPT = NoteTemplate(
    "the TimeControl tag is clear, so it was kept in place of {time_control}"
)
TIMES_DROPPED = "the moves' times fit no known time control, so they give no clocks"


def notes_of(
    games: ScannedGames,
    tidied: dict[int, TidyGame],
    shown: Mask,
    keep: GameFilter,
    given: TimeControl | None,
) -> dict[ImportNote, Mask]:
    """Mark the entries that each note is about, among those `shown`.

    A doubt about a tag is also noted for the games that a filter on that tag may have dropped.
    """
    entries, tags, controls = games.scanned.entries, games.tags, games.values.controls
    by_speed = shown | bool(keep.speeds)
    by_rating = shown | (keep.min_rating is not None or keep.max_rating is not None)
    by_date = shown | bool(keep.since or keep.until)
    stated = tags.coded("PlyCount").map(_ply_count).array(np.int64)
    is_other = controls.where(lambda each: given and not each.is_given and each.control != given)
    notes = _by_text(games, tidied, shown)
    notes |= {
        PLY_COUNT_DIFFERS: shown & (stated > 0) & (stated != games.plies),
        UNPLAYED_KEPT: shown & games.values.is_unplayed,
        MINUTES_OR_SECONDS: by_speed & controls.where(lambda each: each.is_ambiguous),
        CONTROL_INFERRED: by_speed & controls.where(lambda each: each.is_inferred),
        CONTROL_KEPT: by_speed & is_other,
        TIMES_DROPPED: shown & games.has_unused_times,
        VARIATIONS_DROPPED: shown & entries["has_variations"],
        PROSE_DROPPED: shown & entries["has_prose"],
    }
    checks: list[tuple[str, Coded[str], Callable[[str], object], Mask]] = [
        *((f"{side} rating", tags.ratings(side), _is_rating, by_rating) for side in SIDES),
        ("time control", tags.coded("TimeControl"), tagged_control, by_speed),
        ("day of the date", tags.coded("Date"), _is_date, by_date),
        ("Result tag", tags.coded("Result"), _is_result, shown & ~games.values.is_unplayed),
    ]
    for name, texts, is_readable, among in checks:
        notes |= _unreadable(name, texts, among & ~texts.where(is_readable))
    return notes


def _by_text(
    games: ScannedGames, tidied: dict[int, TidyGame], shown: Mask
) -> dict[ImportNote, Mask]:
    """Gather the notes of the lenient reader, and those on starting positions."""
    about: dict[ImportNote, Mask] = defaultdict(lambda: np.zeros(len(shown), np.bool_))
    examples = Counter[NoteTemplate]()
    for index, game in tidied.items():
        for note in sorted(game.notes, key=str) if shown[index] else []:
            if (kind := kind_of(note)) and note not in about:
                examples[kind] += 1
                note = note if examples[kind] <= EXAMPLES_SHOWN else kind
            about[note][index] = True
    for text in {start.note for start in games.starts.values if start.note}:
        about[text] = shown & (games.starts.map(lambda start: start.note).array(object) == text)
    return dict(about)


def _unreadable(name: str, texts: Coded[str], left: Mask) -> dict[ImportNote, Mask]:
    """Mark the games by each of the first values that cannot be read, and then all the others."""
    template = NoteTemplate(f"the {name} {{value}} cannot be read, and was not used")
    found: dict[ImportNote, Mask] = {}
    while left.any() and len(found) < EXAMPLES_SHOWN:
        note = template.about(texts[int(left.argmax())])
        found[note] = left & (texts.map(template.about).array(object) == note)
        left = left & ~found[note]
    return found | {template.about_others(): left}


def _ply_count(text: str) -> int:
    return int(text) if text.isdecimal() and len(text) < 10 else 0


def _is_rating(text: str) -> bool:
    return tagged_rating(text)[1]


def _is_date(text: str) -> bool:
    """Accept a date that was read as far as it is known, unlike 01/02/2024 and 2024.02.30."""
    if not (days := days_of(text)):
        return not re.search("[^-?./ 0]", text) or text.startswith("????")
    return days.first == days.last or bool(re.fullmatch(r"[0-9]{4}[-./][0-9?./-]*|[0-9]{4}", text))


def _is_result(text: str) -> bool:
    return not text or bool(re.fullmatch(RESULT, text))
