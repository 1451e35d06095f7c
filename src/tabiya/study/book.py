"""Get Lichess's named openings (CC0), and look openings up by name."""

import csv
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from tabiya.play.starts import Opening
from tabiya.report.listing import Listed
from tabiya.report.tables import plain_table, text_columns
from tabiya.runtime.download import Downloader
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.files import PathName, make_folder, replacing
from tabiya.runtime.words import counted
from tabiya.study.design.books import NAMED_BOOK, Entry, matching, named_book_path, read_book

OPENINGS_SERVER = "https://raw.githubusercontent.com/lichess-org/chess-openings/master"
VOLUMES = "abcde"


def get_openings(source: PathName | None = None) -> Listed:
    """Keep the named openings for specs to use. `source` is a mirror, or a folder of TSV files."""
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
    return Listed(words, "openings", _table(entries), path)


def find_openings(words: str = "", *, book: PathName = NAMED_BOOK) -> Listed:
    """List a book's openings whose name or ECO code holds all these words."""
    entries = read_book(str(book))
    table = _table(matching(entries, words) if words else entries)
    return Listed(plain_table(table, text_columns(*table.columns)), "openings", table)


def _downloaded(server: str) -> list[Entry]:
    with TemporaryDirectory() as folder, closing(Downloader(server)) as downloader:
        for volume in VOLUMES:
            Path(folder, f"{volume}.tsv").write_bytes(downloader.read(f"/{volume}.tsv"))
        with errors_at(server):
            return read_book(folder)


def _table(entries: list[Entry]) -> pd.DataFrame:
    return pd.DataFrame(entries)[["eco", "name", "moves", "fen"]]
