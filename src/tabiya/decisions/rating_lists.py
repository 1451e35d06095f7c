"""Read a list of players and ratings, as a spreadsheet or a pairing program lays it out."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from tabiya.games.ratings import parse_rating
from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import note
from tabiya.runtime.storage.sheets import Sheet, SheetRow, read_sheet
from tabiya.runtime.words import listed

_SPELLINGS = {
    "player": ("player", "name", "player name", "full name", "username", "spieler"),
    "last name": ("last name", "lastname", "last", "surname", "family name", "nachname"),
    "first name": ("first name", "firstname", "first", "forename", "given name", "vorname"),
    "rating": ("rating", "elo", "rtg"),
    "international rating": ("rtgi", "irtg", "eloi", "fide rating", "fide elo", "fide"),
    "national rating": ("rtgn", "nrtg", "elon", "national rating", "dwz", "uscf rating"),
    "spellings": ("spellings", "spelling", "aliases", "alias", "also"),
}
_HEADERS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_RATING_COLUMNS = ("rating", "international rating", "national rating")  # In order of preference.


class ListedPlayer(NamedTuple):
    place: str  # The file and the row, for messages.
    name: str
    spellings: list[str]
    rating: int | None


def read_rating_list(path: Path, encoding: str | None) -> Iterator[ListedPlayer]:
    """Yield each row's player. A rating that cannot be read stays empty, with a note."""
    sheet = read_sheet(path, _HEADERS, required=(), encoding=encoding)
    columns = set(sheet.columns)
    if not (columns & {"player", "last name"} and columns & {*_RATING_COLUMNS, "spellings"}):
        found = listed([f'"{cell[:30]}"' for cell in sheet.header if cell] or ["none"], most=20)
        raise InputError(
            f"{path}: the columns that were found are {found}. Name one of them player (or two, "
            "last name and first name), and another rating or spellings."
        )
    if len(ratings := [column for column in _RATING_COLUMNS if column in columns]) > 1:
        note(f"Note: {path}: each player gets the {', or else the '.join(ratings)}.")
    for row in sheet.rows:
        place = f"{path}, row {row.number}"
        spellings = re.split("[;|]", row.values.get("spellings", ""))
        yield ListedPlayer(place, _name(sheet, row), spellings, _rating(row, place))


def _name(sheet: Sheet, row: SheetRow) -> str:
    last, first = (row.values.get(column, "") for column in ("last name", "first name"))
    name = sheet.name(row, "player" if "player" in sheet.columns else "last name")
    if "player" in sheet.columns and last and first:
        return name
    # Beside a column with one part of the name, "Name" may hold the other part, or the whole.
    last, first = ("" if set(_words(part)) <= set(_words(name)) else part for part in (last, first))
    return ", ".join(filter(None, [last, name, first]))


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", name.casefold())


def _rating(row: SheetRow, place: str) -> int | None:
    for column in _RATING_COLUMNS:
        try:
            if rating := parse_rating(row.values.get(column, "")):
                return rating
        except InputError as error:
            note(f"Note: {place}: {error} It was left empty.")
    return None
