"""Read the games of an older library as they would be imported today, leaving its files alone.

Each old file is checked once. If any of its values differ, a corrected copy in Tabiya's home folder
is read in its place.
"""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from tabiya.games.library.manifest import ParquetFile, damaged
from tabiya.runtime.progress import note, stop_if_cancelled
from tabiya.runtime.storage.files import make_folder, replacing
from tabiya.runtime.storage.formats import FIRST_VERSION, LIBRARY
from tabiya.runtime.storage.home import home_folder

NEW_FLAGS = ("control_inferred", "control_ambiguous")  # The columns that format 1 lacks.
_BATCH_ROWS = 16_384


class CurrentFile(NamedTuple):
    path: Path
    has_new_flags: bool = True  # If not, they are false for all of its games.


def current_file(folder: Path, part: ParquetFile) -> CurrentFile:
    """Return the file from which to read a part of a library's games."""
    path = folder / "games" / part.name
    if part.format > FIRST_VERSION:
        return CurrentFile(path)
    identity = f"{path.resolve()} {part.size} {path.stat().st_mtime_ns} {LIBRARY.version}"
    name = hashlib.sha256(identity.encode(errors="replace")).hexdigest()[:32]
    copy = home_folder() / "libraries" / f"{name}.parquet"
    checked = copy.with_suffix(".unchanged")
    if copy.exists():
        return CurrentFile(copy)
    if checked.exists() or not any(differs for _, differs in _corrected(folder, path)):
        with suppress(OSError):  # Without the mark, it is only checked again.
            checked.parent.mkdir(parents=True, exist_ok=True)
            checked.touch()
        return CurrentFile(path, has_new_flags=False)
    note(f"{path}: was stored by an earlier Tabiya, so its tags are read again, once.")
    _write(copy, (games for games, _ in _corrected(folder, path)))
    return CurrentFile(copy)


def _corrected(folder: Path, path: Path) -> Iterator[tuple[pa.Table, bool]]:
    """Yield a file's games with today's values, and whether those differ from the stored ones."""
    from tabiya.games.importing.upgrade import corrected_columns  # Here, as it loads the compiler.

    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            for batch in file.iter_batches(_BATCH_ROWS):
                stop_if_cancelled()
                stored = dict(zip(batch.column_names, batch.columns, strict=True))
                stored |= dict.fromkeys(NEW_FLAGS, pa.repeat(False, len(batch)))
                columns = corrected_columns(batch)
                differs = not all(stored[name].equals(new) for name, new in columns.items())
                yield pa.table(stored | columns), differs
    except (OSError, pa.ArrowException) as error:
        raise damaged(folder, f"games/{path.name} cannot be read") from error


def _write(path: Path, tables: Iterator[pa.Table]) -> None:
    make_folder(path.parent)
    first = next(tables)
    with (
        replacing(path, durable=True) as scratch,
        pq.ParquetWriter(scratch, first.schema, compression="zstd") as writer,
    ):
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
