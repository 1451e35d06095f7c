"""Add rows to a library, so that a kill at any moment leaves it as it was at the last commit."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tabiya.games.arrays import Mask, to_arrow, to_numpy
from tabiya.games.identity import UNSEEN, KeyIndex, Keys, contradicts, is_better
from tabiya.games.manifest import (
    MANIFEST_NAME,
    PART_NAME,
    TABLES,
    Manifest,
    Part,
    damaged,
)
from tabiya.runtime.files import flush_to_disk, make_folder, sole_writer

ROW_GROUP_ROWS = 4_096
ROW_GROUP_BYTES = 32 << 20
WRITES_IN_FLIGHT = 2
_UNFINISHED_NAME = ".unfinished"


class Admission(NamedTuple):
    added: int
    replaced: int  # Better copies of games that the library had.
    disputed_lines: NDArray[np.int64]  # Of copies that contradict the one that was kept.


@contextmanager
def writing(folder: Path) -> Iterator["LibraryWriter"]:
    """Open a library, or make one in a new or empty folder, as its only writer."""
    make_folder(folder)
    # Before the lock, whose file would be a change to a folder that is not ours to change.
    is_new = not any(not path.name.startswith(".") for path in folder.iterdir())
    if not is_new:
        Manifest.load(folder)
    with sole_writer(folder), ThreadPoolExecutor(1) as background:
        if not (folder / MANIFEST_NAME).exists():
            Manifest().save(folder)
        writer = LibraryWriter(folder, background)
        try:
            yield writer
        finally:
            background.shutdown(cancel_futures=True)
            writer.abandon()


class _PartWriter:
    """One Parquet file in the making. Encoding runs in the background, beside the reading."""

    def __init__(self, path: Path, background: Executor) -> None:
        self.path, self.rows = path, 0
        self._background = background
        self._file: pq.ParquetWriter | None = None
        self._waiting: list[pa.Table] = []
        self._waiting_rows = self._waiting_bytes = 0
        self._writes: deque[Future[None]] = deque()

    def add(self, rows: pa.Table) -> None:
        if not rows.num_rows:
            return
        self.rows += rows.num_rows
        self._waiting.append(rows)
        self._waiting_rows += rows.num_rows
        self._waiting_bytes += rows.nbytes
        if self._waiting_rows >= ROW_GROUP_ROWS or self._waiting_bytes >= ROW_GROUP_BYTES:
            self._hand_over(WRITES_IN_FLIGHT)

    def finish(self, path: Path) -> Part:
        """Complete the file under its lasting name."""
        self._hand_over(in_flight=0)
        self.close()
        flush_to_disk(self.path)
        self.path.replace(path)
        return Part(path.name, self.rows, path.stat().st_size)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _hand_over(self, in_flight: int) -> None:
        if self._waiting:
            self._writes.append(self._background.submit(self._write, self._waiting))
            self._waiting, self._waiting_rows, self._waiting_bytes = [], 0, 0
        while len(self._writes) > in_flight:
            self._writes.popleft().result()

    def _write(self, tables: list[pa.Table]) -> None:
        rows = pa.concat_tables(tables)
        if self._file is None:
            self._file = pq.ParquetWriter(
                self.path,
                rows.schema,
                compression="zstd",
                store_schema=False,  # So that every reader sees moves as plain text.
                write_page_checksum=True,
                write_statistics=[field.name for field in rows.schema if not field.type.num_fields],
            )
        self._file.write_table(rows)


class LibraryWriter:
    """Takes games in order, keeps the best copy of each, and commits them in parts."""

    def __init__(self, folder: Path, background: Executor) -> None:
        self.folder, self.manifest = folder, Manifest.load(folder)
        self._background = background
        self._known = {table: KeyIndex(str(folder)) for table in TABLES}
        for table in TABLES:
            for part in self.manifest.parts[table]:
                self._known[table].offer(*_keys_and_scores(self._read_keys(table, part)))
            (folder / table).mkdir(exist_ok=True)
        self._remove_strays()
        self._open = {table: self._new_part(table) for table in TABLES}
        self._outdone: dict[int, int] = {}  # The completeness that a key's row must now have.

    @property
    def uncommitted_rows(self) -> int:
        return sum(part.rows for part in self._open.values())

    def add_games(self, games: pa.Table) -> Admission:
        keys, scores = _keys_and_scores(games)
        before = self._known["games"].offer(keys, scores)
        admitted = is_better(scores, before)
        disputed = to_numpy(games["line"])[contradicts(scores, before) & ~admitted]
        replacing = admitted & (before != UNSEEN)
        self._outdone.update(zip(keys[replacing].tolist(), scores[replacing].tolist(), strict=True))
        games = _only(games, admitted)
        numbers = self.manifest.last_game + 1 + np.arange(games.num_rows)
        self.manifest.last_game += games.num_rows
        self._open["games"].add(games.add_column(0, "game", to_arrow(numbers)))
        return Admission(games.num_rows - int(replacing.sum()), int(replacing.sum()), disputed)

    def add_set_aside(self, entries: pa.Table) -> None:
        before = self._known["set_aside"].offer(*_keys_and_scores(entries))
        self._open["set_aside"].add(_only(entries, before == UNSEEN))

    def commit(self, checkpoints: dict[str, dict[str, Any]]) -> None:
        """Make all that was added part of the library, in one step."""
        for table, part in self._open.items():
            if part.rows:
                self.manifest.parts[table].append(part.finish(self._next_path(table)))
                self._open[table] = self._new_part(table)
        if self._outdone:
            parts = map(self._without_outdone, self.manifest.parts["games"])
            self.manifest.parts["games"] = [part for part in parts if part]
            self._outdone.clear()
        self.manifest.checkpoints = checkpoints
        self.manifest.save(self.folder)
        self._remove_strays()

    def abandon(self) -> None:
        """Discard what was added since the last commit."""
        for part in self._open.values():
            part.close()
            part.path.unlink(missing_ok=True)

    def _new_part(self, table: str) -> _PartWriter:
        return _PartWriter(self.folder / table / _UNFINISHED_NAME, self._background)

    def _next_path(self, table: str) -> Path:
        self.manifest.last_part += 1
        return self.folder / table / f"{self.manifest.last_part:06}.parquet"

    def _read_keys(self, table: str, part: Part) -> pa.Table:
        try:
            with self._opened(table, part) as file:
                return file.read(["key", "completeness"] if table == "games" else ["key"])
        except (OSError, pa.ArrowException) as error:
            raise damaged(self.folder, f"{table}/{part.name} cannot be read") from error

    def _opened(self, table: str, part: Part) -> pq.ParquetFile:
        return pq.ParquetFile(self.folder / table / part.name, page_checksum_verification=True)

    def _without_outdone(self, part: Part) -> Part | None:
        """Write a part again without the games that have a better copy, if it has any."""
        keys, scores = _keys_and_scores(self._read_keys("games", part))
        stays = np.ones(len(keys), np.bool_)
        for row in np.flatnonzero(np.isin(keys, list(self._outdone))):
            stays[row] = scores[row] >= self._outdone[int(keys[row])]
        if stays.all() or not stays.any():
            return part if stays.any() else None
        copy, start = self._new_part("games"), 0
        with self._opened("games", part) as file:
            for rows in file.iter_batches(ROW_GROUP_ROWS):
                copy.add(_only(pa.Table.from_batches([rows]), stays[start : start + len(rows)]))
                start += len(rows)
        return copy.finish(self._next_path("games"))

    def _remove_strays(self) -> None:
        """Remove the parts that were replaced, or that a killed import never committed."""
        for table, parts in self.manifest.parts.items():
            listed = {part.name for part in parts}
            for path in (self.folder / table).iterdir():
                if PART_NAME.fullmatch(path.name) and path.name not in listed:
                    # Windows keeps a file that a reader has open. A later import removes it.
                    with suppress(PermissionError):
                        path.unlink()


def _keys_and_scores(rows: pa.Table) -> tuple[Keys, NDArray[np.int32]]:
    keys = to_numpy(rows["key"])
    scored = "completeness" in rows.column_names
    return keys, to_numpy(rows["completeness"]) if scored else np.zeros(len(keys), np.int32)


def _only(rows: pa.Table, wanted: Mask) -> pa.Table:
    return rows if wanted.all() else rows.filter(to_arrow(wanted))
