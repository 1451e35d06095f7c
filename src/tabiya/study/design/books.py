"""Read a book of openings from EPD, PGN or TSV, and pick from it by name."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import chess

from tabiya.runtime.errors import InputError, suggestion
from tabiya.runtime.files import read_text
from tabiya.runtime.home import home_folder
from tabiya.runtime.sheets import read_sheet
from tabiya.runtime.words import folded

MAX_BOOK_BYTES = 300_000_000
NAMED_BOOK = "named"

_EPD = re.compile(r"(?P<board>(?:\S+\s+){3}[^\s;]+)(?P<counters>\s+\d+\s+\d+(?![^\s;]))?")
_EPD_NAME = re.compile(r'\b(?:id|c0)\s+"([^"]*)"')
_EPD_COUNTERS = {"0": re.compile(r"\bhmvc\s+(\d+)"), "1": re.compile(r"\bfmvn\s+(\d+)")}
_HEADERS = {"eco": "eco", "name": "name", "opening": "name", "pgn": "pgn", "moves": "pgn"}
_PGN_QUERY = """
    SELECT line, concat_ws(': ', opening, tags['Variation']), coalesce(eco, ''), start_fen,
        array_to_string(moves, ' ')
    FROM games
"""


class Entry(NamedTuple):
    """A line of a book, not yet checked. `place` is for messages, and the name may be empty."""

    place: str
    name: str = ""
    eco: str = ""
    fen: str | None = None
    moves: str = ""


def named_book_path() -> Path:
    return home_folder() / "openings.tsv"


def read_book(book: str, folder: Path = Path()) -> list[Entry]:
    """Read a file from `folder`, or one of the books `named`, `two-plies` and `chess960`."""
    if book in _MADE_BOOKS:
        return list(_MADE_BOOKS[book]())
    path = named_book_path() if book == NAMED_BOOK else folder / Path(book).expanduser()
    if book == NAMED_BOOK and not path.exists():
        raise InputError("the named openings are not here yet. Run `tabiya study book --get`.")
    if not path.exists():
        raise InputError(
            f"{path}: no such book. Give an EPD, PGN or TSV file, from the spec's folder, "
            f"or one of: {', '.join([NAMED_BOOK, *_MADE_BOOKS])}."
        )
    if not (entries := list(_read_file(path))):
        raise InputError(f"{path}: this book holds no openings. Check the file.")
    return entries


def _read_file(path: Path) -> Iterator[Entry]:
    if path.is_dir():
        return (entry for each in sorted(path.glob("*.tsv")) for entry in _read_table(each))
    if ".pgn" in [suffix.lower() for suffix in path.suffixes]:
        return _read_pgn(path)
    return _read_table(path) if path.suffix.lower() in (".tsv", ".csv") else _read_epd(path)


def _read_table(path: Path) -> Iterator[Entry]:
    sheet = read_sheet(path, _HEADERS, required=("name", "pgn"))
    for row in sheet.rows:
        name, moves = sheet.name(row, "name"), sheet.name(row, "pgn")
        yield Entry(f"{path}, row {row.number}", name, row.values.get("eco", ""), None, moves)


def _read_epd(path: Path) -> Iterator[Entry]:
    for number, line in enumerate(read_text(path, MAX_BOOK_BYTES).split("\n"), 1):
        if not (text := line.strip()) or text.startswith("#"):
            continue
        if not (found := _EPD.match(text)):
            raise InputError(f"{path}, line {number}: this is not EPD or FEN. Remove the line.")
        counters = found["counters"] or "".join(
            f" {given[1] if (given := pattern.search(text)) else default}"
            for default, pattern in _EPD_COUNTERS.items()
        )
        name = named[1] if (named := _EPD_NAME.search(text)) else ""
        yield Entry(f"{path}, line {number}", name, fen=found["board"] + counters)


def _read_pgn(path: Path) -> Iterator[Entry]:
    from tabiya.games.library import open_games  # Here, as few specs need the whole reader.

    with open_games(path) as library, library.connect() as connection:
        if library.summary and library.summary.set_aside:
            raise InputError(f"{library.summary.first_set_aside[0]} A book must be read whole.")
        for line, name, eco, fen, moves in connection.sql(_PGN_QUERY).fetchall():
            yield Entry(f"{path}, line {line}", name, eco, fen, moves)


def _two_plies() -> Iterator[Entry]:
    firsts = sorted(move.uci() for move in chess.Board().legal_moves)
    replies = [first.translate(str.maketrans("1234", "8765")) for first in firsts]
    return (Entry("two-plies", moves=f"{first} {reply}") for first in firsts for reply in replies)


def _chess960() -> Iterator[Entry]:
    for number in range(960):
        fen = chess.Board.from_chess960_pos(number).fen()
        yield Entry(f"chess960, position {number}", f"Position {number}", fen=fen)


_MADE_BOOKS = {"two-plies": _two_plies, "chess960": _chess960}


def matching(entries: Sequence[Entry], words: str) -> list[Entry]:
    """Keep the entries whose name and ECO code hold all these words, in any case or accents."""
    wanted = _words(words)
    if found := [entry for entry in entries if wanted <= _words(f"{entry.eco} {entry.name}")]:
        return found
    known = {word for entry in entries for word in _words(f"{entry.eco} {entry.name}")}
    if not known:
        raise InputError(f'this book has no names, so "{words}" cannot be picked. Use all of it.')
    hint = suggestion(min(wanted - known), sorted(known)) if wanted - known else ""
    hint = hint if hint.startswith("Did") else "Try fewer words."
    raise InputError(f'no opening in the book is named "{words}". {hint}')


def main_line(entries: Sequence[Entry], words: str) -> Entry:
    """Find the one opening that the words mean: the shortest name, by its shortest moves.

    A name that the words give in full is taken. Else the others must be its variations, or few.
    """
    found = sorted(matching(entries, words), key=lambda e: (len(_words(e.name)), len(e.moves)))
    first = found[0]
    rivals = [entry for entry in found if not entry.name.startswith(first.name)]
    is_in_full = _words(first.name) - _FILLERS <= _words(words)
    if not is_in_full and 2 * len(rivals) >= len(found):
        names = "; ".join(list(dict.fromkeys(entry.name for entry in [first, *rivals]))[:4])
        raise InputError(f'"{words}" fits several openings, such as {names}. Add words.')
    return first


_FILLERS = {"defense", "opening", "variation", "game"}


def _words(text: str) -> set[str]:
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", folded(text)))
    return set(re.findall(r"\w+", plain.replace("defence", "defense")))
