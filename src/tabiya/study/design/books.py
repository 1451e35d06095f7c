"""Find a book of openings, and pick from it by name."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

import chess

from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.home import home_folder
from tabiya.runtime.words import folded
from tabiya.study.design.book_files import BookEntry, read_book_file


def named_book_path() -> Path:
    return home_folder() / "openings.tsv"


def read_book(
    book: str, folder: Path = Path(), variations: bool = False, plies: int | None = None
) -> list[BookEntry]:
    """Read a file from `folder`, or one of the books `named`, `two-plies` and `chess960`."""
    if book in GENERATED_BOOKS:
        return list(GENERATED_BOOKS[book]())
    path = named_book_path() if book == defaults.NAMED_BOOK else folder / Path(book).expanduser()
    if book == defaults.NAMED_BOOK and not path.exists():
        raise InputError("the named openings are not here yet. Run `tabiya study book --get`.")
    if not path.exists():
        raise InputError(
            f"{path}: no such book. Give an EPD, PGN, Polyglot or TSV file, from the spec's "
            f"folder, or one of: {', '.join([defaults.NAMED_BOOK, *GENERATED_BOOKS])}."
        )
    if not (entries := list(read_book_file(path, variations, plies))):
        raise InputError(f"{path}: this book holds no openings. Check the file.")
    return entries


def _two_plies() -> Iterator[BookEntry]:
    firsts = sorted(move.uci() for move in chess.Board().legal_moves)
    replies = [first.translate(str.maketrans("1234", "8765")) for first in firsts]
    return (
        BookEntry("two-plies", moves=f"{first} {reply}") for first in firsts for reply in replies
    )


def _chess960() -> Iterator[BookEntry]:
    for number in range(960):
        fen = chess.Board.from_chess960_pos(number).fen()
        yield BookEntry(f"chess960, position {number}", f"Position {number}", fen=fen)


GENERATED_BOOKS = {"two-plies": _two_plies, "chess960": _chess960}


def matching(entries: Sequence[BookEntry], words: str) -> list[BookEntry]:
    """Keep the entries whose name and ECO code hold all these words, in any case or accents."""
    wanted = _words(words)
    if found := [entry for entry in entries if wanted <= _words(f"{entry.eco} {entry.name}")]:
        return found
    known = {word for entry in entries for word in _words(f"{entry.eco} {entry.name}")}
    if not known:
        raise InputError(f'this book has no names, so "{words}" cannot be picked. Use all of it.')
    nearest = get_close_matches(min(wanted - known), known, n=1) if wanted - known else []
    hint = f'Did you mean "{nearest[0]}"?' if nearest else "Try fewer words."
    raise InputError(f'no opening in the book is named "{words}". {hint}')


def main_line(entries: Sequence[BookEntry], words: str) -> BookEntry:
    """Find the one opening that the words mean: the shortest name, by its shortest moves.

    Unless the words give that name in full, most other matches must be its variations.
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
