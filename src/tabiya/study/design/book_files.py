"""Read the lines of a book's file: EPD, PGN, Polyglot, or a table."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import chess
import chess.pgn
import chess.polyglot

from tabiya.games.filters import GameFilter
from tabiya.games.pgn.sources import open_sources, read_blocks
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import read_text, text_of
from tabiya.runtime.storage.scratch import scratch_folder
from tabiya.runtime.storage.sheets import read_sheet

MAX_BOOK_BYTES = 300_000_000
MAX_POLYGLOT_POSITIONS = 200_000
POLYGLOT_PLIES = 8  # Such a book has no lines of its own, and may go on to the endgame.

_EPD = re.compile(r"(?P<board>(?:\S+\s+){3}[^\s;]+)(?P<counters>\s+\d+\s+\d+(?![^\s;]))?")
_EPD_NAME = re.compile(r'\b(?:id|c0)\s+"([^"]*)"')
_EPD_COUNTERS = {"0": re.compile(r"\bhmvc\s+(\d+)"), "1": re.compile(r"\bfmvn\s+(\d+)")}
# Moves follow the word "moves", as in UCI, or begin in a way that no opcode of EPD does.
_EPD_MOVES = re.compile(r"[\s;]*(?:moves\b|(?=(?:[a-h][1-8]){2}|\d+\.[\s.]*[a-hKQRBNO]))([^;]*)")
_UCI_PREFIX = re.compile(r"\A(?:position\s+)?(?:fen\s+)?")
_HEADERS = {"eco": "eco", "name": "name", "opening": "name", "pgn": "pgn", "moves": "pgn"}
_PGN_QUERY = """
    SELECT line, concat_ws(': ', opening, tags['Variation']), coalesce(eco, ''), start_fen,
        array_to_string(moves, ' ')
    FROM games
"""


class BookEntry(NamedTuple):
    """A line of a book, not yet checked. `place` is for messages, and the name may be empty."""

    place: str
    name: str = ""
    eco: str = ""
    fen: str | None = None
    moves: str = ""


def read_book_file(path: Path, variations: bool, plies: int | None) -> Iterator[BookEntry]:
    """Read a file by its suffix. Only a Polyglot book needs to know the `plies` that are wanted."""
    if path.is_dir():
        return (entry for each in sorted(path.glob("*.tsv")) for entry in _read_table(each))
    if ".pgn" in [suffix.lower() for suffix in path.suffixes]:
        return _read_variations(path) if variations else _read_main_lines(path)
    if path.suffix.lower() == ".bin":
        return _read_polyglot(path, plies or POLYGLOT_PLIES)
    return _read_table(path) if path.suffix.lower() in (".tsv", ".csv") else _read_epd(path)


def _read_table(path: Path) -> Iterator[BookEntry]:
    sheet = read_sheet(path, _HEADERS, required=("name", "pgn"))
    for row in sheet.rows:
        name, moves = sheet.name(row, "name"), sheet.name(row, "pgn")
        yield BookEntry(f"{path}, row {row.number}", name, row.values.get("eco", ""), None, moves)


def _read_epd(path: Path) -> Iterator[BookEntry]:
    for number, line in enumerate(read_text(path, MAX_BOOK_BYTES).split("\n"), 1):
        if not (text := line.strip()) or text.startswith("#"):
            continue
        text = re.sub(r"\Astartpos\b", chess.STARTING_FEN, _UCI_PREFIX.sub("", text))
        if not (found := _EPD.match(text)):
            raise InputError(f"{path}, line {number}: this is not EPD or FEN. Remove the line.")
        counters = found["counters"] or "".join(
            f" {given[1] if (given := pattern.search(text)) else default}"
            for default, pattern in _EPD_COUNTERS.items()
        )
        name = named[1] if (named := _EPD_NAME.search(text)) else ""
        moves = listed[1].strip() if (listed := _EPD_MOVES.match(text, found.end())) else ""
        yield BookEntry(f"{path}, line {number}", name, "", found["board"] + counters, moves)


def _read_main_lines(path: Path) -> Iterator[BookEntry]:
    # Here, as they load the compiler and DuckDB, which no other spec needs.
    from tabiya.games.importing.coordinator import import_sources
    from tabiya.games.importing.notes import VARIATIONS_DROPPED
    from tabiya.games.library.reader import open_games

    with scratch_folder() as scratch:
        sources = open_sources(path, on_read=lambda count: None)
        summary = import_sources(sources, scratch, GameFilter(), Workers(), is_book=True)
        if summary.set_aside:
            raise InputError(f"{summary.first_set_aside[0]} A book must be read whole.")
        with open_games(scratch) as library, library.connect() as connection:
            rows = connection.sql(_PGN_QUERY).fetchall()
    for remark in summary.notes:
        if remark.text == VARIATIONS_DROPPED:
            cure = f"Take them with variations = true, or a match's {parameter('variations')}."
            note(f"Note: {remark} {cure}")
    for line, name, eco, fen, moves in rows:
        yield BookEntry(f"{path}, line {line}", name, eco, fen, moves)


class _StrictBuilder(chess.pgn.GameBuilder[chess.pgn.Game]):
    def handle_error(self, error: Exception) -> None:
        raise error  # python-chess would log it, and skip the rest of the variation.


def _read_variations(path: Path) -> Iterator[BookEntry]:
    """Yield the line to each end of each game's tree. The library keeps main lines only."""
    text, number = io.StringIO(_pgn_text(path)), 1
    try:
        while game := chess.pgn.read_game(text, Visitor=_StrictBuilder):
            tags, fen = game.headers, game.board().fen()
            name = ": ".join(tags[key] for key in ("Opening", "Variation") if key in tags)
            waiting: list[tuple[chess.pgn.GameNode, str]] = [(game, "")]
            while waiting:
                node, moves = waiting.pop()
                if node.is_end():
                    place = f"{path}, game {number}"
                    yield BookEntry(place, name, tags.get("ECO", ""), fen, moves.strip())
                waiting += [(each, f"{moves} {each.move}") for each in reversed(node.variations)]
            number += 1
    except ValueError as error:
        raise InputError(f"{path}, game {number}: {error}. A book must be read whole.") from error


def _pgn_text(path: Path) -> str:
    data = bytearray()
    for source in open_sources(path, on_read=lambda count: None):
        for block in read_blocks(source):
            data += block
            if len(data) > MAX_BOOK_BYTES:
                raise InputError(f"{path}: larger than the limit of {MAX_BOOK_BYTES:,} bytes.")
    return text_of(bytes(data), None, path)


def _read_polyglot(path: Path, plies: int) -> Iterator[BookEntry]:
    """Yield one line to each position that is so many plies deep, or where the book ends."""
    try:
        reader = chess.polyglot.open_reader(path)
    except OSError as error:
        raise InputError(f"{path}: this is not a Polyglot book: {error}.") from error
    waiting, seen = [chess.Board()], set[int]()
    with reader:
        for board in waiting:  # It grows as it is read, so the shortest way to a position is first.
            moves = [entry.move for entry in reader.find_all(board)] if board.ply() < plies else []
            if board.move_stack and not moves:
                line = " ".join(move.uci() for move in board.move_stack)
                yield BookEntry(f"{path}, after {line}", moves=line)
            for move in moves:
                (after := board.copy()).push(move)
                if (key := chess.polyglot.zobrist_hash(after)) not in seen:
                    seen.add(key)
                    waiting.append(after)
            if len(seen) > MAX_POLYGLOT_POSITIONS:
                raise InputError(
                    f"{path}: it has over {MAX_POLYGLOT_POSITIONS:,} positions within {plies} "
                    "plies, which is the limit. Take fewer plies."
                )
