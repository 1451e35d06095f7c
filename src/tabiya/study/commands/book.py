"""Get Lichess's named openings (CC0), and look openings up by name."""

import csv
from contextlib import closing

import pandas as pd

from tabiya.play.starts import Opening
from tabiya.report.table_answer import TableAnswer
from tabiya.report.tables import plain_table, text_columns
from tabiya.runtime import defaults
from tabiya.runtime.download import Downloader
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.storage.files import PathName, make_folder, replacing
from tabiya.runtime.storage.scratch import scratch_folder
from tabiya.runtime.words import counted
from tabiya.study.design.book_files import BookEntry
from tabiya.study.design.books import matching, named_book_path, read_book

OPENINGS_SERVER = "https://raw.githubusercontent.com/lichess-org/chess-openings/master"
VOLUMES = "abcde"


def get_openings(source: PathName | None = None) -> TableAnswer:
    """Download Lichess's named openings, so that a start can name its `opening`.

    Args:
        source: The address of a mirror, or a folder of the TSV files. By default, Lichess's own.

    Returns:
        An answer whose frame has each opening's `eco`, `name`, `moves` and `fen`.

    Example:
        >>> import tabiya
        >>> print(tabiya.get_openings())  # doctest: +SKIP
    """
    source = str(source or OPENINGS_SERVER)
    entries = _downloaded(source) if "://" in source else read_book(source)
    for entry in entries:
        with errors_at(entry.place):
            if not entry.name or entry.fen:
                raise InputError("this is no table of named openings. Give it to a spec as `book`.")
            if not entry.moves.endswith("#"):
                Opening.parse(moves=entry.moves)
    path = named_book_path()
    make_folder(path.parent)
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        rows = [("eco", "name", "pgn"), *((e.eco, e.name, e.moves) for e in entries)]
        csv.writer(file, delimiter="\t", lineterminator="\n").writerows(rows)
    kept = f"Kept {counted(len(entries), 'opening')} in {path}."
    words = f'{kept} A start can now say opening = "Najdorf".'
    return TableAnswer(words, "openings", _table(entries), path)


def find_openings(words: str = "", *, book: PathName = defaults.NAMED_BOOK) -> TableAnswer:
    """Look up openings in a book.

    Args:
        words: Words that the name or the ECO code must all hold. Without any, all are listed.
        book: An EPD, PGN or TSV file, or "named", "two-plies" or "chess960".

    Returns:
        An answer whose frame has each opening's `eco`, `name`, `moves` and `fen`.

    Example:
        >>> import tabiya
        >>> tabiya.find_openings("518", book="chess960").to_frame()["fen"][0]
        'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1'
    """
    entries = read_book(str(book))
    table = _table(matching(entries, words) if words else entries)
    return TableAnswer(plain_table(table, text_columns(*table.columns)), "openings", table)


def _downloaded(server: str) -> list[BookEntry]:
    with scratch_folder() as folder, closing(Downloader(server)) as downloader:
        for volume in VOLUMES:
            (folder / f"{volume}.tsv").write_bytes(downloader.read(f"/{volume}.tsv"))
        with errors_at(server):
            return read_book(str(folder))


def _table(entries: list[BookEntry]) -> pd.DataFrame:
    return pd.DataFrame(entries)[["eco", "name", "moves", "fen"]]
