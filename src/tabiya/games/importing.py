"""Import PGN into a library: hand batches to workers, and record their results in order."""

import hashlib
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from tabiya.games.arrays import to_arrow, to_numpy
from tabiya.games.filters import GameFilter
from tabiya.games.identity import KeyIndex, hash_rows
from tabiya.games.library_writer import LibraryWriter, writing
from tabiya.games.reading import FILTERED, KEPT, NOT_A_GAME, SET_ASIDE, ReadBatch, read_batch
from tabiya.games.sources import Source, find_files, open_sources, read_blocks
from tabiya.games.splitting import Bookmark, PgnBatch, split_games
from tabiya.games.summary import EXAMPLES_SHOWN, ImportSummary, Remark
from tabiya.runtime.errors import InputError, TabiyaError, check_count
from tabiya.runtime.executor import Pool, open_pool, thread_pool
from tabiya.runtime.files import PathName, as_paths
from tabiya.runtime.hardware import available_cores
from tabiya.runtime.progress import note, progress
from tabiya.runtime.words import counted

COMMIT_EVERY_ROWS = 250_000
COMMIT_EVERY_S = 30.0
MAX_WORKERS = 8  # One thread unpacks the input, and cannot feed more.
MEGABYTE = 1_000_000

FILE_CUT_SHORT = "the file is cut short after this line, and every whole game before it was read"
DISPUTED = "an earlier game with this id has other moves or another result, and it was kept"
NO_GAMES = "the file holds no games"


def import_games(
    files: PathName | Iterable[PathName],
    into: PathName,
    *,
    keep: GameFilter | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> ImportSummary:
    """Add the games of PGN files, archives or folders (`-` is standard input) to a library.

    Every move is checked, and no game is added twice. After a kill, the same call goes on.
    This machine unpacks and writes; the workers of a `cluster` get the text, and check it.
    """
    paths = find_files(names := as_paths(files))
    size = sum(path.stat().st_size for path in paths) if all(map(Path.is_file, paths)) else None
    with megabytes_read("Importing", size) as on_read:
        sources = chain.from_iterable(open_sources(path, on_read) for path in paths)
        summary = import_sources(sources, Path(into), keep or GameFilter(), workers, cluster)
    if not summary.read:
        raise InputError(
            f"{', '.join(map(str, names)) or 'No file was named'}: no games found. "
            'Give a PGN file, which has tags such as [White "Name"] and moves such as 1. e4 e5.'
        )
    return summary


@contextmanager
def megabytes_read(label: str, size: int | None) -> Iterator[Callable[[int], None]]:
    """Show progress through `size` bytes, unless they are too few to wait for."""
    if size is not None and size < MEGABYTE:
        yield lambda count: None
        return
    total, read = None if size is None else size // MEGABYTE, 0

    def on_read(count: int) -> None:
        nonlocal read
        shown, read = read // MEGABYTE, read + count
        if read // MEGABYTE > shown:
            advance(read // MEGABYTE - shown)

    with progress(label, total, "MB") as advance:
        yield on_read


def import_sources(
    sources: Iterable[Source],
    folder: Path,
    keep: GameFilter,
    workers: int | None,
    cluster: str | None = None,
) -> ImportSummary:
    """Import open streams. If one fails, the games before the failure are committed."""
    check_count("workers", workers)
    threads = min(workers or available_cores(), MAX_WORKERS)
    with open_pool(threads, cluster, local=thread_pool) as pool, writing(folder) as writer:
        run = _Import(writer, keep, pool)
        try:
            # Under a limit, where a file stops depends on those before, so none is read ahead.
            for group in ([source] for source in sources) if keep.limit else [sources]:
                run.read(group)
                if run.summary.stopped_at_limit:
                    break
        except TabiyaError:
            run.commit()
            if run.summary.passed:
                note(f"Nothing after the error below was read. Before it: {run.summary}")
            raise
        run.finish()
    return run.summary


@dataclass
class _Reading:
    """How far the import has come in one source."""

    checkpoint: str | None  # Its name, if the source can be known again.
    bookmark: Bookmark = field(default_factory=Bookmark)
    summary: ImportSummary = field(default_factory=ImportSummary)
    copies: KeyIndex = field(default_factory=KeyIndex)  # Of each game that has no site id.
    all_have_ids: bool = True


class _Import:
    """The coordinator's state. Only this writes."""

    def __init__(self, writer: LibraryWriter, keep: GameFilter, pool: Pool) -> None:
        self.writer, self.keep, self._pool = writer, keep, pool
        self.summary = ImportSummary(str(writer.folder))
        self._saved = dict(writer.manifest.checkpoints)  # By killed imports, this one's included.
        self._reached: dict[str, dict[str, Any]] = {}
        self._accounts: list[tuple[str, ImportSummary]] = []  # By source.
        self._committed_at = time.monotonic()

    def read(self, sources: Iterable[Source]) -> None:
        owners: deque[_Reading] = deque()  # Of the batches that the workers have.
        work, batches = partial(read_batch, keep=self.keep), self._batches(sources, owners)
        with closing(self._pool.in_order(work, batches)) as results:
            for batch in results:
                self._record(batch, reading := owners.popleft())
                if self.summary.stopped_at_limit:
                    return
                # Copies of a game without an id are told apart by counting from the file's start.
                if reading.checkpoint and reading.all_have_ids:
                    account = reading.summary.to_dict()
                    self._reached[reading.checkpoint] = {"bookmark": batch.end, "summary": account}
                overdue = time.monotonic() - self._committed_at > COMMIT_EVERY_S
                if overdue or self.writer.uncommitted_rows >= COMMIT_EVERY_ROWS:
                    self.commit()

    def _batches(self, sources: Iterable[Source], owners: deque[_Reading]) -> Iterator[PgnBatch]:
        for source in sources:
            name = self._checkpoint_name(source) if source.fingerprint else None
            reading = (
                self._resumed(source, name) if name and name in self._saved else _Reading(name)
            )
            self._accounts.append((source.name, reading.summary))
            for batch in split_games(source.name, read_blocks(source), reading.bookmark):
                owners.append(reading)
                yield batch

    def commit(self) -> None:
        self.writer.commit(self._saved | self._reached)
        self._committed_at = time.monotonic()
        self.summary.library_games = self.writer.manifest.rows("games")

    def finish(self) -> None:
        for name, account in self._accounts:
            if not account.read:
                self.summary.add_note(Remark(NO_GAMES, name, line=1))
        self._reached.clear()
        self.commit()

    def _checkpoint_name(self, source: Source) -> str:
        before = self.summary.passed if self.keep.limit else None
        job = repr((source.fingerprint, self.keep, before))
        return hashlib.sha256(job.encode()).hexdigest()[:16]

    def _resumed(self, source: Source, name: str) -> _Reading:
        saved = self._reached[name] = self._saved.pop(name)
        account = ImportSummary.from_dict(saved["summary"])
        reading = _Reading(name, Bookmark(*saved["bookmark"]), account)
        games = counted(reading.summary.read, "game")
        note(f"{source.name}: going on after the {games} already read.")
        self.summary.include(reading.summary)
        return reading

    def _record(self, batch: ReadBatch, reading: _Reading) -> None:
        fates = batch.fates[: self._entries_within_limit(batch)]
        places = reading.summary.read + np.cumsum(fates != NOT_A_GAME)
        rows = batch.games.slice(0, np.count_nonzero(fates == KEPT))
        rows = rows.append_column("place", to_arrow(places[fates == KEPT]))
        added, replaced, disputed = self.writer.add_games(_with_copies_told_apart(rows, reading))
        set_aside = batch.set_aside.slice(0, np.count_nonzero(fates == SET_ASIDE))
        self.writer.add_set_aside(set_aside)

        account = ImportSummary(
            read=int(np.count_nonzero(fates != NOT_A_GAME)),
            added=added,
            replaced=replaced,
            repeated=rows.num_rows - added - replaced,
            filtered=int(np.count_nonzero(fates == FILTERED)),
            set_aside=set_aside.num_rows,
            results_corrected=int(to_numpy(rows["result_corrected"]).sum()),
            first_set_aside=[
                Remark(entry["reason"], entry["source"], entry["line"])
                for entry in set_aside.slice(0, EXAMPLES_SHOWN).to_pylist()
            ],
            notes=list(_remarks(batch, len(fates))),
        )
        if len(disputed):
            account.add_note(Remark(DISPUTED, batch.source, int(disputed[0]), len(disputed)))
        reading.summary.include(account)
        self.summary.include(account)
        self.summary.stopped_at_limit = self.summary.passed == self.keep.limit

    def _entries_within_limit(self, batch: ReadBatch) -> int:
        kept = np.flatnonzero(batch.fates == KEPT)
        room = self.keep.limit - self.summary.passed if self.keep.limit else len(kept) + 1
        return int(kept[room - 1]) + 1 if room <= len(kept) else len(batch.fates)


def _with_copies_told_apart(rows: pa.Table, reading: _Reading) -> pa.Table:
    """Key the nth copy in a file of a game without an id as a game of its own: engines repeat."""
    nameless = to_numpy(rows["site_id"].is_null())
    if not nameless.any():
        return rows
    reading.all_have_ids = False
    keys = to_numpy(rows["key"]).copy()
    keys[nameless] = hash_rows(keys[nameless], reading.copies.count_in(keys[nameless]))
    return rows.set_column(rows.column_names.index("key"), "key", to_arrow(keys))


def _remarks(batch: ReadBatch, entries: int) -> Iterator[Remark]:
    for text, about in batch.notes.items():
        if len(indices := np.flatnonzero(about[:entries])):
            yield Remark(text, batch.source, int(batch.lines[indices[0]]), len(indices))
    if batch.cut_short:
        yield Remark(FILE_CUT_SHORT, batch.source, batch.end.line)
