"""Read a library: as SQL views, or as a stream of Arrow batches."""

import glob
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from tabiya.games.filters import UNPLAYED
from tabiya.games.library.given_control import under_control
from tabiya.games.library.manifest import Manifest, damaged
from tabiya.games.library.old_parts import NEW_FLAGS, current_file
from tabiya.games.library.pool_columns import with_pools
from tabiya.games.library.read_locks import reading
from tabiya.games.library.summary import ImportSummary
from tabiya.games.pools import RatingPool, given_pool
from tabiya.games.time_controls import TimeControl, given_time_control
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import parameter
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.storage.outputs import LIBRARY_FILE
from tabiya.runtime.storage.scratch import scratch_folder
from tabiya.runtime.words import counted

if TYPE_CHECKING:
    import pandas as pd

BATCH_ROWS = 4_096
# SQL conditions and expressions that several commands share. The first is for
# a game of standard chess from the usual start.
ORDINARY = "NOT chess960 AND start_fen = 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1'"
RATED = f"{ORDINARY} AND white_elo IS NOT NULL AND black_elo IS NOT NULL"
UNLESS_RATED = {ORDINARY: "Chess960, odds or a set-up position", RATED: "a rating is missing"}
PLAYED = f"termination IS DISTINCT FROM '{UNPLAYED}'"  # Neither a forfeit nor a bye.
# The tag "3.12" means board 12 of round 3.
ROUND = r"try_cast(regexp_extract(tags['Round'], '^\s*(\d{1,4})(\D|$)', 1) AS INTEGER)"
HAS_BOT = "coalesce('BOT' IN (tags['WhiteTitle'], tags['BlackTitle']), false)"

# The stored columns of each view, in order. The files also hold the keys by which copies are found.
VIEWS = {
    "games": {
        "game": "BIGINT",
        "white": "VARCHAR",
        "black": "VARCHAR",
        "result": "VARCHAR",
        "white_elo": "INTEGER",
        "black_elo": "INTEGER",
        "plies": "INTEGER",
        "date": "DATE",
        "year": "INTEGER",
        "event": "VARCHAR",
        "eco": "VARCHAR",
        "opening": "VARCHAR",
        "speed": "VARCHAR",
        "base_s": "DOUBLE",
        "increment_s": "DOUBLE",
        "termination": "VARCHAR",
        "ending": "VARCHAR",
        "result_corrected": "BOOLEAN",
        "start_fen": "VARCHAR",
        "chess960": "BOOLEAN",
        "moves": "VARCHAR[]",
        "evals_cp": "INTEGER[]",
        "mates": "INTEGER[]",
        "clocks_s": "DOUBLE[]",
        "tags": "MAP(VARCHAR, VARCHAR)",
        "site_id": "VARCHAR",
        "source": "VARCHAR",
        "line": "BIGINT",
        "place": "BIGINT",
        "control_inferred": "BOOLEAN",
        "control_ambiguous": "BOOLEAN",
    },
    "set_aside": {"source": "VARCHAR", "line": "BIGINT", "reason": "VARCHAR", "text": "VARCHAR"},
}

_READING = (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN)
_READING_WORD = re.compile(r"[\s(]*(pivot|select|from|with)\b", re.IGNORECASE)
_MISTAKES_IN_SQL = (
    duckdb.ParserException,
    duckdb.BinderException,
    duckdb.CatalogException,
    duckdb.ConversionException,
)


@dataclass(frozen=True)
class Library:
    """A library of games, which `import_games` makes: Parquet files that you query in SQL.

    `len(library)` counts its games. Every function that takes `games` takes a `Library` too.
    It shows the library as it was when it was opened, so open it again after an import. Once an
    import has replaced some of its games, it shows the library as that import left it.

    Attributes:
        folder: Where the library is.

    Example:
        >>> import tabiya
        >>> tabiya.import_games("games.pgn", "library")  # doctest: +SKIP
        >>> library = tabiya.Library.open("library")  # doctest: +SKIP
        >>> library.query("SELECT speed, count(*) FROM games GROUP BY speed")  # doctest: +SKIP
        >>> tabiya.forecast_games(library)  # doctest: +SKIP
    """

    folder: Path
    manifest: Manifest
    summary: ImportSummary | None = None  # Set if it was made just now, from PGN.
    is_pinned: bool = False  # Whether whoever made it keeps its files from being removed.
    control: TimeControl | None = None  # What the user gave in place of the games' own.
    pool: RatingPool | None = None  # Likewise.

    @staticmethod
    def open(folder: PathName) -> "Library":
        """Open the library in a folder. It holds no file open, so it needs no closing."""
        with reading(Path(folder)) as manifest:
            return Library(Path(folder), manifest)

    def __fspath__(self) -> str:
        """Let a library stand for its folder, wherever a function takes a path to games."""
        return str(self.folder)

    def __len__(self) -> int:
        return self.manifest.rows("games")

    def __repr__(self) -> str:
        return f"<Library of {counted(len(self), 'game')} in {self.folder}>"

    def query(self, sql: str) -> "pd.DataFrame":
        """Run a DuckDB query on the views `games` and `set_aside`, and return a pandas frame.

        `DESCRIBE games` lists the columns.
        """
        with self.connect() as connection:
            table = connection.sql(one_select(sql)).to_arrow_table()
        frame: pd.DataFrame = table.to_pandas(maps_as_pydicts="strict")
        return frame

    def to_frame(self) -> "pd.DataFrame":
        """Return every game as a row of a pandas frame. For a large library, use `query`."""
        return self.query("FROM games")

    @cached_property
    def numbering(self) -> str:
        """The column that numbers games: `place` if one PGN file was opened, and else `game`."""
        if not self.summary:
            return "game"
        [files] = self.read("SELECT count(DISTINCT source) FROM games")[0].to_pylist()
        return "place" if files == 1 else "game"

    def fingerprint(self, where: str = "true") -> str:
        """Identify the games, whatever their order and whichever file they came from."""
        digest = "bit_xor(md5_number_lower(concat(white, black, date, plies, result)))"
        [found] = self.read(
            f"SELECT count(*) AS n, {digest} AS digest FROM games WHERE {where}"
        ).to_pylist()
        return f"{found['n']}:{found['digest'] or 0:016x}"

    def omissions(self) -> list[str]:
        """Give a report's cautions on games that were set aside, repeated or not played."""
        count = self.manifest.rows("set_aside")
        cautions = [f"{counted(count, 'game')} could not be read on import."] if count else []
        if self.summary and (copies := self.summary.repeated + self.summary.replaced):
            cautions.append(f"{counted(copies, 'game')} came twice, and the fuller copy was kept.")
        if unplayed := self.count(f"NOT ({PLAYED})"):
            cautions.append(
                f"{counted(unplayed, 'game')} left out: a forfeit or a bye, not played."
            )
        return cautions

    def control_cautions(self, where: str = "true", ambiguous: bool = True) -> list[str]:
        """Give the cautions that are due wherever the games' time controls are used.

        They count the games that meet the SQL condition. A caller that settles `ambiguous` controls
        by itself can leave those out.
        """
        option = parameter("time_control")
        doubts = {
            "control_ambiguous": "the time control is read in seconds, but looks like minutes. "
            f"Settle it with {option}, such as 90min+30s or 90s+30s",
            "control_inferred": "the time control is not stated, and was inferred from the "
            f"clocks. If you know it, give it with {option}",
        }
        if not ambiguous:
            del doubts["control_ambiguous"]
        used = f"{PLAYED} AND ({where})"
        counts = {doubt: self.count(f"{flag} AND {used}") for flag, doubt in doubts.items()}
        if self.control:
            is_clear = f"NOT control_ambiguous AND NOT control_inferred AND {used}"
            overruled = f"the tag gives another speed than {option}, which was used in its place"
            as_tagged = replace(self, control=None)
            counts[overruled] = as_tagged.count(f"speed != '{self.control.speed}' AND {is_clear}")
        return [f"In {counted(n, 'game')}: {doubt}." for doubt, n in counts.items() if n]

    def count(self, where: str) -> int:
        """Count the games that meet an SQL condition."""
        return int(self.read(f"SELECT count(*) FROM games WHERE {where}")[0][0].as_py())

    def plies(self) -> int:
        """Count the plies of all games."""
        return int(self.read("SELECT coalesce(sum(plies), 0) FROM games")[0][0].as_py())

    def left_out(self, reasons: Mapping[str, str]) -> list[str]:
        """Count the played games that fail SQL conditions, in cautions with the first reason."""
        cases = " ".join(f"WHEN NOT ({needed}) THEN {n}" for n, needed in enumerate(reasons))
        counts = self.read(
            f"SELECT CASE {cases} END AS failed, count(*) AS games FROM games WHERE {PLAYED} "
            "GROUP BY failed HAVING failed IS NOT NULL ORDER BY failed"
        )
        return [
            f"{counted(row['games'], 'game')} left out: {list(reasons.values())[row['failed']]}."
            for row in counts.to_pylist()
        ]

    def files(self, table: str) -> list[Path]:
        """List the Parquet files of "games" or "set_aside"."""
        return [self.folder / table / part.name for part in self.manifest.parts[table]]

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """Open DuckDB with the views `games`, in the order of import, and `set_aside`.

        An error of DuckDB's inside the block becomes an `InputError`.
        """
        with self._pinned(), scratch_folder() as spill:
            # A query must not download an extension, nor leave files in the working folder.
            settings = {"autoinstall_known_extensions": "false", "temp_directory": str(spill)}
            with duckdb.connect(config={**settings}) as connection:
                try:
                    connection.execute("SET enable_progress_bar = false")
                    for table in VIEWS:
                        connection.execute(f"CREATE VIEW {table} AS {self._view(table)}")
                    yield connection
                except (duckdb.Error, pa.ArrowException) as error:
                    raise self._explained(error) from error

    def batches(
        self, query: str = "FROM games", rows: int = BATCH_ROWS
    ) -> Iterator[pa.RecordBatch]:
        """Stream the result of a query, in memory that does not grow with the library."""
        with self.connect() as connection:
            reader = connection.sql(one_select(query)).to_arrow_reader(rows)
            try:
                yield from reader
            except OSError as error:  # How Arrow passes on an error of DuckDB's.
                raise self._explained(error) from error

    def read(self, query: str, **tables: pa.Table) -> pa.RecordBatch:
        """Return a query's whole result as an Arrow batch. The query may also name `tables`."""
        with self.connect() as connection:
            for name, table in tables.items():
                connection.register(name, table)
            found = connection.sql(query).to_arrow_table()
        columns = [column.combine_chunks() for column in found.columns]
        return pa.RecordBatch.from_arrays(columns, schema=found.schema)

    @contextmanager
    def _pinned(self) -> Iterator[None]:
        if self.is_pinned:
            yield
            return
        with reading(self.folder) as current:
            if not set(self.manifest.parts["games"]) <= set(current.parts["games"]):
                vars(self.manifest).update(vars(current))
            yield

    def _view(self, table: str) -> str:
        view = self._stored_view(table)
        if table != "games":
            return view
        return with_pools(under_control(view, self.control) if self.control else view, self.pool)

    def _stored_view(self, table: str) -> str:
        columns = VIEWS[table]
        if not self.manifest.parts[table]:
            nulls = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in columns.items())
            return f"SELECT {nulls} WHERE false"
        names = ", ".join(f'"{name}"' for name in columns)
        if table != "games":
            return f"SELECT {names} FROM {_read_parquet(self.files(table))}"
        files = (current_file(self.folder, part) for part in self.manifest.parts[table])
        selects = []
        for has_flags, group in groupby(files, attrgetter("has_new_flags")):
            flags = "" if has_flags else "".join(f", false AS {flag}" for flag in NEW_FLAGS)
            parquet = _read_parquet([file.path for file in group])
            selects.append(f"SELECT {names} FROM (SELECT *{flags} FROM {parquet})")
        return " UNION ALL ".join(selects)

    def _explained(self, error: Exception) -> InputError:
        if not isinstance(error, _MISTAKES_IN_SQL):
            if not all(path.exists() for table in VIEWS for path in self.files(table)):
                Manifest.load(self.folder)  # It names the file, if the library is damaged.
                return InputError(f"{self.folder}: an import changed it meanwhile. Try again.")
            for path in (path for table in VIEWS for path in self.files(table)):
                if not _is_readable(path):
                    return damaged(self.folder, f"{path.parent.name}/{path.name} cannot be read")
        return InputError(f"The query failed. {error}\n`DESCRIBE games` lists the columns.")


def quoted(text: str) -> str:
    """Write text as an SQL string literal."""
    return "'" + text.replace("'", "''") + "'"


def _read_parquet(files: list[Path]) -> str:
    paths = ", ".join(quoted(glob.escape(str(path.absolute()))) for path in files)
    return f"read_parquet([{paths}], hive_partitioning = false)"


def _is_readable(path: Path) -> bool:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return bool(sum(map(len, file.iter_batches(BATCH_ROWS))) == file.metadata.num_rows)
    except (OSError, pa.ArrowException):
        return False


def one_select(query: str) -> str:
    """Return the query if it is a single statement that only reads, and else refuse it."""
    kinds = [statement.type for statement in duckdb.extract_statements(query)]
    # DuckDB makes several statements of one that holds a PIVOT.
    is_pivot = kinds == [duckdb.StatementType.MULTI] and _READING_WORD.match(query)
    if not (is_pivot or (len(kinds) == 1 and kinds[0] in _READING)):
        raise InputError(
            "The query must be one statement that reads, such as: SELECT count(*) FROM games"
        )
    return query


def is_library(path: Path) -> bool:
    return (path / LIBRARY_FILE).exists() or any(path.glob("games/*.parquet"))


@contextmanager
def open_games(
    games: PathName | Sequence[Path],
    workers: Workers | None = None,
    encoding: str | None = None,
    time_control: str | None = None,
    pool: str | None = None,
) -> Iterator[Library]:
    """Open a `GAMES` argument. PGN is imported into a library that lasts as long as the block.

    That import always runs on this machine. A `time_control` or `pool` replaces the games' own.
    """
    control, rating_pool = given_time_control(time_control), given_pool(pool)
    paths = as_paths(games)
    if folders := list(filter(is_library, paths)):
        if len(paths) > 1:
            raise InputError(
                f"{folders[0]} is a library, and must be given alone. Add the other games to it "
                "with `tabiya games import`."
            )
        with reading(paths[0]) as manifest:
            yield Library(paths[0], manifest, is_pinned=True, control=control, pool=rating_pool)
        return
    from tabiya.games.importing.coordinator import import_games  # Here, as it loads the compiler.
    from tabiya.games.importing.notes import CONTROL_KEPT

    with scratch_folder() as scratch:
        summary = import_games(
            paths,
            scratch,
            encoding=encoding,
            time_control=time_control,
            workers=workers and workers.count,
        )
        summary.library = None
        for remark in summary.notes:
            if remark.quotes_value:
                note(f"Note: {remark}")
        # An import keeps a clear time control, but here the given one overrules it.
        notes = (each for each in summary.notes if each.text != str(CONTROL_KEPT))
        summary.notes = [each for each in notes if not each.quotes_value]
        yield Library(
            scratch,
            Manifest.load(scratch),
            summary,
            is_pinned=True,
            control=control,
            pool=rating_pool,
        )
