"""Read a CSV file of counts: `family,start,condition,games,wins`, and perhaps `draws`."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.progress import note
from tabiya.runtime.storage.sheets import Sheet, SheetRow, read_sheet
from tabiya.runtime.words import as_number, counted, folded
from tabiya.study.data import CellResults, SamplingUnit, StudyData
from tabiya.study.design.limits import MAX_CELLS, MAX_NAME_LENGTH, check_size
from tabiya.study.design.spec import DEFAULT_FAMILY

MAX_GAMES = 10**10  # More than any database holds.

MAX_ROWS = 2 * MAX_CELLS  # Rows of totals are no cells.

_SPELLINGS = {
    "family": ("family",),
    "start": ("start", "opening"),
    "condition": ("condition", "setting"),
    "games": ("games",),
    "wins": ("wins", "win", "won"),
    "draws": ("draws", "draw", "drawn"),
    "losses": ("losses", "loss", "lost"),
    "censored": ("censored",),
}
_HEADERS = {spelling: name for name, spellings in _SPELLINGS.items() for spelling in spellings}
_DEFAULT_NAMES = {"family": DEFAULT_FAMILY, "start": "", "condition": "all games"}
_NUMBER = re.compile(r"[0-9][0-9,'’ ]*(?:\.0+|\.[0-9]+e\+[0-9]+)?")
_TOTALS = {"total", "totals", "grand total", "subtotal", "sum"}


def read_counts(path: Path, encoding: str | None = None) -> StudyData:
    sheet = read_sheet(path, _HEADERS, ("start", "games", "wins"), encoding, MAX_ROWS)
    found: dict[tuple[str, str, str], tuple[SheetRow, CellResults]] = {}
    for row, key in _named_rows(sheet):
        if key in found:
            raise sheet.error(
                row,
                f"it repeats row {found[key][0].number} ({', '.join(key)}). "
                "Add their counts together, or correct the names.",
            )
        found[key] = row, _cell(sheet, row, key)
    played = [(row, cell) for row, cell in found.values() if cell.games]
    if not played:
        raise InputError(f"{path}: there are no games under the header. Add a row for each cell.")
    with_draws = {cell.family for _, cell in played if cell.knows_draws}
    for row, cell in played:
        if cell.family in with_draws and not cell.knows_draws:
            raise sheet.error(row, "draws is blank here but not in other rows. Write 0 for none.")
    cells, keys = [], _full_grids(path, list(found))
    if missing := [key for key in keys if key not in found]:
        note(
            f"Note: {path} has no row for {counted(len(missing), 'cell')}, such as "
            f"{', '.join(missing[0])}. If it should, look for a name that is spelled in two ways."
        )
    for key in keys:
        cells.append(cell := found[key][1] if key in found else CellResults(*key))
        cell.knows_draws = cell.family in with_draws
    return StudyData(path.stem, cells)


def _named_rows(sheet: Sheet) -> Iterator[tuple[SheetRow, tuple[str, str, str]]]:
    first_spellings: dict[tuple[str, str | float], str] = {}

    def name(row: SheetRow, column: str) -> str:
        text = sheet.name(row, column) if column in sheet.columns else _DEFAULT_NAMES[column]
        if len(text) > MAX_NAME_LENGTH:
            raise sheet.error(row, f"{column} is over {MAX_NAME_LENGTH} letters. Check its quotes.")
        return first_spellings.setdefault((column, _normalised(text)), text)

    for row in sheet.rows:
        if any(folded(row.values.get(key, "")) in _TOTALS for key in _DEFAULT_NAMES):
            note(f"Note: {sheet.path}, row {row.number}: skipped as a total.")
        else:
            yield row, (name(row, "family"), name(row, "start"), name(row, "condition"))


def _normalised(name: str) -> str | float:
    """Normalise a name, so that `1,500` is the same as `1500`, and `É` as `é`."""
    if _NUMBER.fullmatch(folded(name)) and (number := as_number(name)) is not None:
        return number
    # Letter case means nothing, except that Bxc3 and bxc3 are different moves.
    return folded(re.sub(r"B(?=x[ac][1-8])", "♗", name))


def _cell(sheet: Sheet, row: SheetRow, key: tuple[str, str, str]) -> CellResults:
    games, wins, draws, losses, censored = (
        sheet.count(row, column) for column in ("games", "wins", "draws", "losses", "censored")
    )
    if (games is None and any((wins, draws, losses))) or (games and wins is None):
        raise sheet.error(row, f"{'wins' if games else 'games'} is blank. Fill it in.")
    games, wins = games or 0, wins or 0
    if games > MAX_GAMES:
        raise sheet.error(row, f"games is {games:,}, over the limit of {MAX_GAMES:,}.")
    given = {"wins": wins, "draws": draws, "losses": losses}
    accounted = sum(count or 0 for count in given.values())
    if accounted > games or (None not in given.values() and accounted != games):
        counts = " + ".join(f"{count} {name}" for name, count in given.items() if count is not None)
        raise sheet.error(row, f"{counts} cannot come from {games} games. Correct the counts.")
    if draws is None and losses is not None:
        draws = games - accounted

    # A family that is named for a colour is taken to count that colour's results.
    colour = key[0].title() if key[0].casefold() in ("white", "black") else ""
    draws_given, draws = draws is not None, draws or 0
    won = SamplingUnit(1, 1, wins=1, draws=0, white_wins=colour == "White")
    drawn = SamplingUnit(1, 1, wins=0, draws=1, white_wins=0)
    lost = SamplingUnit(1, 1, wins=0, draws=0, white_wins=colour == "Black")
    return CellResults(
        *key,
        counts_for=colour,
        knows_draws=draws_given,
        knows_colours=bool(colour),
        censored=censored or 0,
        units=+Counter({won: wins, drawn: draws, lost: games - wins - draws}),
    )


def _full_grids(path: Path, keys: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """List every start under every condition of its family, even if the file lacks that row."""
    with errors_at(path):
        check_size(keys)
        grids = []
        for family in dict.fromkeys(key[0] for key in keys):
            _, starts, conditions = zip(*(key for key in keys if key[0] == family), strict=True)
            in_order = list(dict.fromkeys(conditions))
            # Numbers are sorted, so that a trend does not depend on the order of the rows.
            if None not in map(as_number, in_order):
                in_order.sort(key=lambda name: as_number(name) or 0)
            grids += [(family, start, each) for start in dict.fromkeys(starts) for each in in_order]
        check_size(grids)
    return grids
