"""Add rows to a library, so that a kill at any moment leaves it as it was at the last commit."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from tabiya.games.arrays import Mask, to_arrow, to_numpy
from tabiya.games.library.identity import (
    ANNOTATION_BITS,
    DIGEST_BITS,
    UNSEEN,
    KeyIndex,
    Keys,
    contradicts,
    is_more_complete,
)
from tabiya.games.library.manifest import TABLES, Manifest, ParquetFile, damaged
from tabiya.games.library.old_parts import current_file
from tabiya.games.library.read_locks import reading, remove_replaced, unlisted_parts
from tabiya.runtime.storage.files import flush_to_disk, make_folder, sole_writer
from tabiya.runtime.storage.outputs import LIBRARY_FILE

ROW_GROUP_ROWS = 4_096
ROW_GROUP_BYTES = 32 << 20
WRITES_IN_FLIGHT = 2
_UNFINISHED_NAME = ".unfinished"
_LENGTH_SHIFT = ANNOTATION_BITS + DIGEST_BITS
_FINISHED = 1 << 15  # More than any game's plies.


class AddedGames(NamedTuple):
    added: int
    replaced: int  # Better copies of games that the library had.
    disputed_lines: NDArray[np.int64]  # Of copies that contradict the one that was kept.


@contextmanager
def writing(folder: Path) -> Iterator["LibraryWriter"]:
    """Open a library, or make one in a new or empty folder, as its only writer."""
    make_folder(folder)
    # Check before locking: the lock's file must not be left in a folder that is no library.
    is_new = all(path.name.startswith(".") for path in folder.iterdir())
    if not is_new:
        with reading(folder):
            pass
    with sole_writer(folder), ThreadPoolExecutor(1) as background:
        if not (folder / LIBRARY_FILE).exists():
            Manifest({table: [] for table in TABLES}).save(folder)
        writer = LibraryWriter(folder, background)
        try:
            yield writer
        finally:
            background.shutdown(cancel_futures=True)
            writer.abandon()


class _PartWriter:
    """A Parquet file that is being written. A background thread encodes it."""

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

    def finish(self, path: Path) -> ParquetFile:
        """Complete the file, and move it to its final name."""
        self._hand_over(in_flight=0)
        self.close()
        flush_to_disk(self.path)
        self.path.replace(path)
        return ParquetFile(path.name, self.rows, path.stat().st_size)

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
        self.may_have_unfinished_games = False
        for table in TABLES:
            for part in self.manifest.parts[table]:
                self._record(table, *_keys_and_ranks(self._read_keys(table, part)))
            (folder / table).mkdir(exist_ok=True)
        for path in unlisted_parts(folder, self.manifest):
            if int(path.stem) > self.manifest.last_part:  # A killed import never committed it.
                path.unlink()
        self._open = {table: self._new_part(table) for table in TABLES}
        self._superseded: dict[int, int] = {}  # The rank that a key's row must now have.

    @property
    def uncommitted_rows(self) -> int:
        return sum(part.rows for part in self._open.values())

    def add_games(self, games: pa.Table) -> AddedGames:
        keys, ranks = _keys_and_ranks(games)
        before = self._record("games", keys, ranks)
        admitted = is_more_complete(ranks, before)
        length, length_before = ranks >> _LENGTH_SHIFT, before >> _LENGTH_SHIFT
        ends_sooner = (length >= _FINISHED) & (length < length_before)
        disputed = to_numpy(games["line"])[(contradicts(ranks, before) | ends_sooner) & ~admitted]
        replacing = admitted & (before != UNSEEN)
        replacements = zip(keys[replacing].tolist(), ranks[replacing].tolist(), strict=True)
        self._superseded.update(replacements)
        games = _only(games, admitted)
        numbers = self.manifest.last_game + 1 + np.arange(games.num_rows)
        self.manifest.last_game += games.num_rows
        self._open["games"].add(games.add_column(0, "game", to_arrow(numbers)))
        return AddedGames(games.num_rows - int(replacing.sum()), int(replacing.sum()), disputed)

    def add_set_aside(self, entries: pa.Table) -> None:
        before = self._record("set_aside", *_keys_and_ranks(entries))
        self._open["set_aside"].add(_only(entries, before == UNSEEN))

    def flush(self) -> None:
        """Complete the files of all that was added, and list them in the unsaved `manifest`."""
        for table, part in self._open.items():
            if part.rows:
                self.manifest.parts[table].append(part.finish(self._next_path(table)))
                self._open[table] = self._new_part(table)
        if self._superseded:
            self._keep_only(self._is_best_copy)
            self._superseded.clear()

    def remove_games(self, numbers: list[int]) -> None:
        """Remove games by their numbers. Only a commit may follow, as their keys stay known."""
        self.flush()
        self._keep_only(lambda rows: ~np.isin(to_numpy(rows["game"]), numbers))

    def commit(self, checkpoints: dict[str, dict[str, Any]]) -> None:
        """Make all that was added part of the library, in one step."""
        self.flush()
        self.manifest.checkpoints = checkpoints
        self.manifest.save(self.folder)
        remove_replaced(self.folder, self.manifest)

    def abandon(self) -> None:
        """Discard what was added since the last commit."""
        for part in self._open.values():
            part.close()
            part.path.unlink(missing_ok=True)

    def _record(self, table: str, keys: Keys, ranks: NDArray[np.int32]) -> NDArray[np.int32]:
        if table == "games" and (ranks >> _LENGTH_SHIFT < _FINISHED).any():
            self.may_have_unfinished_games = True
        return self._known[table].record(keys, ranks)

    def _new_part(self, table: str) -> _PartWriter:
        return _PartWriter(self.folder / table / _UNFINISHED_NAME, self._background)

    def _next_path(self, table: str) -> Path:
        self.manifest.last_part += 1
        return self.folder / table / f"{self.manifest.last_part:06}.parquet"

    def _read_keys(self, table: str, part: ParquetFile) -> pa.Table:
        path = self.folder / table / part.name
        try:
            with _opened(
                current_file(self.folder, part).path if table == "games" else path
            ) as file:
                return file.read(["game", "key", "completeness"] if table == "games" else ["key"])
        except (OSError, pa.ArrowException) as error:
            raise damaged(self.folder, f"{table}/{part.name} cannot be read") from error

    def _is_best_copy(self, rows: pa.Table) -> Mask:
        keys, ranks = _keys_and_ranks(rows)
        is_best = np.ones(len(keys), np.bool_)
        for row in np.flatnonzero(np.isin(keys, list(self._superseded))):
            is_best[row] = ranks[row] >= self._superseded[int(keys[row])]
        return is_best

    def _keep_only(self, choose: Callable[[pa.Table], Mask]) -> None:
        parts = self.manifest.parts["games"]
        filtered = [self._filtered(part, choose(self._read_keys("games", part))) for part in parts]
        self.manifest.parts["games"] = [part for part in filtered if part]

    def _filtered(self, part: ParquetFile, stays: Mask) -> ParquetFile | None:
        """Write a part again with only the games that stay, unless all do."""
        if stays.all() or not stays.any():
            return part if stays.any() else None
        copy, start = self._new_part("games"), 0
        with _opened(self.folder / "games" / part.name) as file:
            for rows in file.iter_batches(ROW_GROUP_ROWS):
                copy.add(_only(pa.Table.from_batches([rows]), stays[start : start + len(rows)]))
                start += len(rows)
        return replace(copy.finish(self._next_path("games")), format=part.format)


def _opened(path: Path) -> pq.ParquetFile:
    return pq.ParquetFile(path, page_checksum_verification=True)


def _keys_and_ranks(rows: pa.Table) -> tuple[Keys, NDArray[np.int32]]:
    """Rank copies by their stored completeness, but a finished game above any unfinished one.

    A live copy may be the longer by a stray move. A result without moves gets no such precedence.
    """
    keys = to_numpy(rows["key"])
    if "completeness" not in rows.column_names:
        return keys, np.zeros(len(keys), np.int32)
    length, rest = np.divmod(to_numpy(rows["completeness"]), 1 << _LENGTH_SHIFT)
    plies, has_result = np.divmod(length, 2)
    rank = np.where(plies * has_result, _FINISHED + plies, np.minimum(length, _FINISHED - 1))
    return keys, np.asarray(rank << _LENGTH_SHIFT | rest, np.int32)


def _only(rows: pa.Table, wanted: Mask) -> pa.Table:
    return rows if wanted.all() else rows.filter(to_arrow(wanted))
