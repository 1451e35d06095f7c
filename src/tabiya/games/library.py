"""Read a library: as SQL views, or as a stream of Arrow batches."""

import glob
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq

from tabiya.games.manifest import MANIFEST_NAME, Manifest, damaged
from tabiya.games.summary import ImportSummary
from tabiya.runtime.errors import InputError
from tabiya.runtime.words import counted

BATCH_ROWS = 4_096
# In SQL: a game of standard chess from the usual start.
ORDINARY = "NOT chess960 AND start_fen = 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1'"
RATED = f"{ORDINARY} AND white_elo IS NOT NULL AND black_elo IS NOT NULL"
UNLESS_RATED = {ORDINARY: "Chess960, odds or a set-up position", RATED: "a rating is missing"}
HAS_BOT = "coalesce('BOT' IN (tags['WhiteTitle'], tags['BlackTitle']), false)"
# Where the ratings are from. An id with a slash is of a study or a broadcast, not of play there.
SITE = "coalesce(nullif(regexp_extract(site_id, '^([^:]*):[^/]*$', 1), ''), 'unknown')"

# The columns of each view, in order. The files also hold the keys by which copies are found.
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
    """A library as it stood when it was opened."""

    folder: Path
    manifest: Manifest
    summary: ImportSummary | None = None  # Set if it was made just now, from PGN.

    @staticmethod
    def open(folder: Path, summary: ImportSummary | None = None) -> "Library":
        return Library(folder, Manifest.load(folder), summary)

    def __len__(self) -> int:
        return self.manifest.rows("games")

    @cached_property
    def numbering(self) -> str:
        """Name the column that numbers games as the user would: by their place in a lone file."""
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
        """Give a report's cautions on the games that were set aside or came twice."""
        count = self.manifest.rows("set_aside")
        cautions = [f"{counted(count, 'game')} could not be read on import."] if count else []
        if self.summary and (copies := self.summary.repeated + self.summary.replaced):
            cautions.append(f"{counted(copies, 'game')} came twice, and the fuller copy was kept.")
        return cautions

    def left_out(self, reasons: Mapping[str, str]) -> list[str]:
        """Give cautions on the games that fail each SQL condition, having met those before it."""
        cases = " ".join(f"WHEN NOT ({needed}) THEN {n}" for n, needed in enumerate(reasons))
        counts = self.read(
            f"SELECT CASE {cases} END AS failed, count(*) AS games FROM games "
            "GROUP BY failed HAVING failed IS NOT NULL ORDER BY failed"
        )
        return [
            f"{counted(row['games'], 'game')} left out: {list(reasons.values())[row['failed']]}."
            for row in counts.to_pylist()
        ]

    def files(self, table: str) -> list[Path]:
        return [self.folder / table / part.name for part in self.manifest.parts[table]]

    @contextmanager
    def connect(self) -> Iterator[duckdb.DuckDBPyConnection]:
        """Open DuckDB with the views `games`, in the order of import, and `set_aside`.

        An error of DuckDB's inside the block becomes an `InputError`.
        """
        with scratch_folder() as spill:
            # A query must not download an extension, nor leave files in the working folder.
            settings = {"autoinstall_known_extensions": "false", "temp_directory": spill}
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
        """Hold the whole result of a query, which may also name `tables`."""
        with self.connect() as connection:
            for name, table in tables.items():
                connection.register(name, table)
            found = connection.sql(query).to_arrow_table()
        columns = [column.combine_chunks() for column in found.columns]
        return pa.RecordBatch.from_arrays(columns, schema=found.schema)

    def _view(self, table: str) -> str:
        columns = VIEWS[table]
        if not (files := self.files(table)):
            nulls = ", ".join(f'NULL::{kind} AS "{name}"' for name, kind in columns.items())
            return f"SELECT {nulls} WHERE false"
        names = ", ".join(f'"{name}"' for name in columns)
        paths = ", ".join(quoted(glob.escape(str(path.absolute()))) for path in files)
        return f"SELECT {names} FROM read_parquet([{paths}], hive_partitioning = false)"

    def _explained(self, error: Exception) -> InputError:
        if not isinstance(error, _MISTAKES_IN_SQL):
            if Manifest.load(self.folder) != self.manifest:
                return InputError(f"{self.folder}: an import changed it meanwhile. Try again.")
            for path in (path for table in VIEWS for path in self.files(table)):
                if not _is_sound(path):
                    return damaged(self.folder, f"{path.parent.name}/{path.name} cannot be read")
        return InputError(f"The query failed. {error}\n`DESCRIBE games` lists the columns.")


def scratch_folder() -> "TemporaryDirectory[str]":
    """Windows cannot delete what an interrupted query holds open, which must not hide the cause."""
    return TemporaryDirectory(prefix="tabiya-", ignore_cleanup_errors=True)


def quoted(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def _is_sound(path: Path) -> bool:
    try:
        with pq.ParquetFile(path, page_checksum_verification=True) as file:
            return bool(sum(map(len, file.iter_batches(BATCH_ROWS))) == file.metadata.num_rows)
    except (OSError, pa.ArrowException):
        return False


def one_select(query: str) -> str:
    """Let through only a single statement that reads."""
    kinds = [statement.type for statement in duckdb.extract_statements(query)]
    # DuckDB makes several statements of one that holds a PIVOT.
    is_pivot = kinds == [duckdb.StatementType.MULTI] and _READING_WORD.match(query)
    if not (is_pivot or (len(kinds) == 1 and kinds[0] in _READING)):
        raise InputError(
            "The query must be one statement that reads, such as: SELECT count(*) FROM games"
        )
    return query


@contextmanager
def open_games(games: Path, workers: int | None = None) -> Iterator[Library]:
    """Open a `GAMES` argument. PGN is imported into a library that lasts as long as the block."""
    if (games / MANIFEST_NAME).exists() or any(games.glob("games/*.parquet")):
        yield Library.open(games)
        return
    from tabiya.games.importing import import_games  # Here, as it loads the compiler.

    with scratch_folder() as scratch:
        summary = import_games(games, scratch, workers=workers)
        summary.library = None
        yield Library.open(Path(scratch), summary)
