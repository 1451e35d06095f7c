"""Read a table as a spreadsheet saved it: with any delimiter, and with titles above the header."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import note
from tabiya.runtime.storage.encodings import encoding_of
from tabiya.runtime.storage.files import read_bytes, text_of
from tabiya.runtime.storage.formulas import from_text
from tabiya.runtime.words import folded

MAX_SHEET_BYTES = 10_000_000
MAX_ROWS = 100_000
MAX_TITLE_LINES = 100
DELIMITERS = ",;\t|"

_PLAIN = re.compile(r"\+?([0-9]{1,15})(?:[.,]0*)?")
_GROUPED = re.compile(r"[1-9][0-9]{0,2}([,.'’ ])[0-9]{3}(?:\1[0-9]{3}){0,3}(?:(?!\1)[.,]0+)?")
_SCIENTIFIC = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+?0?[0-9]")
_NO_VALUE = re.compile(r"#[A-Z/0]+[!?]|#N/A|NA|(?i:n/a|nan|null)")  # As programs export it.


class SheetRow(NamedTuple):
    """A row's texts by column, and its number as a spreadsheet shows it."""

    number: int
    values: dict[str, str]


@dataclass(frozen=True)
class Sheet:
    path: Path
    delimiter: str
    header: list[str]  # As it was written.
    columns: Collection[str]
    rows: list[SheetRow]

    def error(self, row: SheetRow, message: str) -> InputError:
        return InputError(f"{self.path}, row {row.number}: {message}")

    def name(self, row: SheetRow, column: str) -> str:
        """Read a text that must be there."""
        text = row.values.get(column, "")
        if not text or _NO_VALUE.fullmatch(text):
            shown = f'"{text}"' if text else "blank"
            raise self.error(row, f"{column} is {shown}. Fill it in on every row.")
        return text

    def count(self, row: SheetRow, column: str) -> int | None:
        """Read a whole number of at least 0, however it is spelled. A blank gives None."""
        text = unicodedata.normalize("NFKC", row.values.get(column, ""))
        if not text:
            return None
        plain, grouped = _PLAIN.fullmatch(text), _GROUPED.fullmatch(text)
        # Where commas part the columns, they are not decimal marks.
        if plain and grouped and not grouped[1] == self.delimiter == ",":
            raise self.error(
                row,
                f'{column} is "{text}", which could be {plain[1]} or {plain[1]}000. '
                "Write it with digits alone.",
            )
        if grouped:
            return int(re.split("[.,]", text.replace(grouped[1], ""))[0])
        if plain:
            return int(plain[1])
        if _SCIENTIFIC.fullmatch(text) and (value := float(text.replace(",", "."))).is_integer():
            return int(value)
        raise self.error(row, f'{column} is "{text}". It must be a whole number, 0 or more.')


def read_sheet(
    path: Path,
    headers: Mapping[str, str],
    required: Collection[str],
    encoding: str | None = None,
    max_rows: int = MAX_ROWS,
) -> Sheet:
    """Read the columns that `headers` maps from their lower-case spellings to their names."""
    text = _text(path, encoding)
    delimiter, header_number, header = _find_header(path, text, headers, required)
    names = _names(header, headers)
    sheet = Sheet(path, delimiter, header, [name for name in names if name], [])
    if not sheet.columns:
        return sheet
    for name in sheet.columns:
        if names.count(name) > 1:
            raise InputError(f'{path}, row {header_number}: two columns mean "{name}". Keep one.')
    for number, cells in _rows(path, text, delimiter):
        filled = [cell for cell in cells if cell]
        if number <= header_number or not filled or _names(cells, headers) == names:
            continue
        row = SheetRow(
            number, {name: cell for name, cell in zip(names, cells, strict=False) if name}
        )
        if filled == cells[:1] or (cells[0].startswith("#") and len(cells) != len(names)):
            note(f"Note: {path}, row {number}: skipped as a remark: {cells[0][:60]}")
        elif any(cells[len(names) :]):
            cure = f'Put any text that holds "{delimiter}" in quotes.'
            raise sheet.error(row, f"it has more cells than the header. {cure}")
        elif len(sheet.rows) == max_rows:
            raise InputError(f"{path}: it has more than {max_rows:,} rows, which is the limit.")
        else:
            sheet.rows.append(row)
    return sheet


def _text(path: Path, encoding: str | None) -> str:
    data = read_bytes(path, MAX_SHEET_BYTES)
    text = text_of(data, encoding, path)
    if not encoding_of(data, encoding) and text.encode() != re.sub(b"\r\n?", b"\n", data):
        cells = (cell for cell in re.split(f'[{DELIMITERS}"\n]', text) if not cell.isascii())
        note(
            f'Note: {path}: is not UTF-8, and was read as Windows-1252: "{next(cells)[:40]}". '
            f"If that is wrong, save it as UTF-8 or give {parameter('encoding')}, such as cp1251."
        )
    return text


def _find_header(
    path: Path, text: str, headers: Mapping[str, str], required: Collection[str]
) -> tuple[str, int, list[str]]:
    """Return the delimiter, and the number and cells of the row that names the most columns."""

    def fit(cells: list[str]) -> tuple[int, int, int]:
        known = set(filter(None, _names(cells, headers)))
        return len(known & {*required}), len(known), 0 if known else sum(map(bool, cells))

    top = "\n".join(text.split("\n", MAX_TITLE_LINES)[:MAX_TITLE_LINES])
    rows = [(mark, *row) for mark in DELIMITERS for row in _rows(path, top, mark)]
    delimiter, number, cells = max(rows, key=lambda row: fit(row[2]), default=(",", 0, []))
    missing = [name for name in required if name not in _names(cells, headers)]
    if missing and len(missing) == len(required):
        raise InputError(f"{path}: found no header row. It must name {', '.join(required)}.")
    if missing:
        raise InputError(f'{path}, row {number}: the header has no "{missing[0]}" column. Add it.')
    return delimiter, number, cells


def _names(cells: list[str], headers: Mapping[str, str]) -> list[str | None]:
    names = [headers.get(folded(cell).replace("_", " ")) for cell in cells]
    width = max((place for place, cell in enumerate(cells, 1) if cell), default=0)
    return names[:width]


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [from_text(" ".join(_visible(cell).split())) for cell in cells]
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: {error}. Check its quotes.") from None


def _visible(text: str) -> str:
    """Drop control characters, and the zero-width ones that come with pasted text."""
    return re.sub("[\0-\b\x0e-\x1b\x7f\u200b\u2060\ufeff]", "", text)
