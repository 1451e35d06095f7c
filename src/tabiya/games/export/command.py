"""Write games out as PGN, CSV or Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from gzip import GzipFile
from io import TextIOWrapper
from itertools import chain
from pathlib import Path
from typing import Literal, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from tabiya.games.export.csv_writer import write_csv
from tabiya.games.library.positions import san_moves
from tabiya.games.library.queries import mention_omissions
from tabiya.games.library.reader import Library, one_select, open_games
from tabiya.games.named_values import NamedValues
from tabiya.games.pgn.sources import COMPRESSORS
from tabiya.games.pgn.writer import format_game, standard_tags
from tabiya.rules.results import GameResult
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import takes_numpy_numbers
from tabiya.runtime.progress import progress
from tabiya.runtime.storage.files import PathName, existing_file
from tabiya.runtime.storage.outputs import check_output_file, output_file, refuse_to_replace
from tabiya.runtime.words import counted

COMMAND = "games export"
FORMATS = (".pgn", ".csv", ".parquet")
_PGN_COLUMNS = ["tags", "result", "start_fen", "evals_cp", "mates", "clocks_s"]


@dataclass(frozen=True, repr=False)
class ExportSummary(NamedValues):
    """What `export_games` wrote.

    Attributes:
        out: The name of the file.
        games: How many games it holds.
    """

    out: str
    games: int

    def __str__(self) -> str:
        return f"Wrote {counted(self.games, 'game')} to {self.out}."


@takes_numpy_numbers
def export_games(
    games: PathName,
    out: PathName,
    *,
    by: Literal["game", "move"] = "game",
    where: str | None = None,
    set_aside: bool = False,
    encoding: str | None = None,
) -> ExportSummary:
    """Write games as PGN, CSV or Parquet.

    Args:
        games: A PGN file, compressed or not, or a library.
        out: The file to write. Its name ends with the format: .pgn, .csv or .parquet. To compress
            either of the first two, add .zst, .gz, .bz2 or .xz. If it exists, it must be an
            earlier export that nobody has changed, and it stays if no game is chosen.
        by: Whether a row of CSV or Parquet is a "game" or a "move".
        where: An SQL condition that the games must meet, such as "plies > 40".
        set_aside: Write the games that could not be read on import instead.
        encoding: Of PGN files, such as "cp1251". By default UTF-8, or else Windows-1252.

    Returns:
        The file's name, and how many games it holds.

    Example:
        >>> import tabiya
        >>> tabiya.export_games("library", "moves.csv", by="move")  # doctest: +SKIP
    """
    source, path = Path(games), Path(out)
    kind, compression = _format_of(path)
    if by not in ("game", "move") or (by == "move" and (kind == ".pgn" or set_aside)):
        raise InputError(f"{path}: cannot be written by {by}. Only CSV and Parquet go by move.")
    if path.is_dir() or _is_within(path, source):
        raise InputError(f"{path}: is a folder, or part of the input. Name another file.")
    check_output_file(path, COMMAND)
    # Without the line breaks, an SQL comment in the condition would hide the closing bracket.
    query = f"FROM {'set_aside' if set_aside else 'games'} WHERE (\n{where or 'true'}\n)"
    with open_games(source, encoding=encoding) as library:
        _check_not_a_source(path, library)
        mention_omissions(library)
        count, schema = _count_and_schema(library, query)
        batches = _with_progress(library.batches(query), count)
        if by == "move":
            schema = _by_move(pa.RecordBatch.from_pylist([], schema)).schema
            batches = map(_by_move, batches)
        with output_file(path, COMMAND) as scratch:
            if kind == ".parquet":
                _write_parquet(schema, batches, scratch)
            else:
                with _text_file(scratch, compression) as file:
                    _write_text(kind, schema, batches, file)
            if not count:
                refuse_to_replace(path, scratch, "There is no such game to export")
    return ExportSummary(str(path), count)


def _format_of(path: Path) -> tuple[str, str]:
    compression = path.suffix.lower() if path.suffix.lower() in COMPRESSORS else ""
    kind = (path.with_suffix("") if compression else path).suffix.lower()
    if kind not in FORMATS or (compression and kind == ".parquet"):
        raise InputError(
            f"{path}: its name must end with the format: {', '.join(FORMATS)}. "
            f"The first two may be followed by {', '.join(COMPRESSORS)}."
        )
    return kind, compression


def _is_within(path: Path, source: Path) -> bool:
    """Compare the files, not their names: on macOS, letter case makes no other file."""
    places = filter(Path.exists, (path, *path.resolve().parents))
    return source.exists() and any(map(source.samefile, places))


def _check_not_a_source(path: Path, library: Library) -> None:
    """Refuse an earlier export too, once games have been imported from it into this library."""
    if not path.exists():
        return
    names = library.read("SELECT source FROM games UNION SELECT source FROM set_aside")
    # A name is as it was typed, most likely here or in the folder that holds the library.
    folders = (Path(), library.folder.absolute().parent)
    found = (existing_file(name, folder) for name in names[0].to_pylist() for folder in folders)
    if any(source and source.samefile(path) for source in found):
        raise InputError(f"{path}: the library's games came from this file. Name another one.")


@contextmanager
def _text_file(path: Path, compression: str) -> Iterator[TextIO]:
    # gzip would record the time, and the scratch file's name, to which some programs unpack.
    compressors = COMPRESSORS | {
        ".gz": lambda file, mode: GzipFile("", mode, fileobj=file, mtime=0)
    }
    with path.open("wb") as file:
        stream = compressors[compression](file, "wb") if compression else file
        with TextIOWrapper(stream, "utf-8", newline="") as text:
            yield text


def _count_and_schema(library: Library, query: str) -> tuple[int, pa.Schema]:
    with library.connect() as connection:
        rows = connection.sql(one_select(query))
        return rows.count("*").fetchall()[0][0], rows.limit(0).to_arrow_table().schema


def _with_progress(batches: Iterator[pa.RecordBatch], count: int) -> Iterator[pa.RecordBatch]:
    with progress("Exporting", count, "games") as advance:
        for batch in batches:
            yield batch
            advance(len(batch))


def _write_parquet(schema: pa.Schema, batches: Iterator[pa.RecordBatch], path: Path) -> None:
    with pq.ParquetWriter(path, schema, compression="zstd") as writer:
        for batch in batches:
            writer.write_batch(batch)


def _write_text(
    kind: str, schema: pa.Schema, batches: Iterator[pa.RecordBatch], file: TextIO
) -> None:
    if kind == ".csv":
        write_csv(schema.names, map(_with_moves_as_words, batches), file)
    else:
        as_pgn = _games_as_pgn if "moves" in schema.names else _set_aside_as_pgn
        file.writelines(chain.from_iterable(map(as_pgn, batches)))


def _with_moves_as_words(batch: pa.RecordBatch) -> pa.RecordBatch:
    if "moves" not in batch.column_names:
        return batch
    words = pc.binary_join(batch["moves"], " ")
    return batch.set_column(batch.column_names.index("moves"), "moves", words)


def _plies_before(fen: str) -> int:
    _, turn, *_, number = fen.split()
    return 2 * (int(number) - 1) + (turn == "b")


def _by_move(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Make a row for each ply. Its eval and clock are those after the move."""
    counts = batch["plies"].to_numpy()
    rows = np.repeat(np.arange(len(batch)), counts)
    plies = np.arange(len(rows)) - np.repeat(np.cumsum(counts) - counts, counts)
    before = np.array([_plies_before(fen) for fen in batch["start_fen"].to_pylist()], np.int64)
    by_white = pa.array((before[rows] + plies) % 2 == 0)

    def of_mover(white: str, black: str) -> pa.Array:
        return pc.if_else(by_white, batch[white].take(rows), batch[black].take(rows))

    def of_ply(name: str) -> pa.Array:
        lists = batch[name]
        absent = lists.is_null().to_numpy(zero_copy_only=False)[rows]
        return lists.values.take(pa.array(lists.offsets.to_numpy()[rows] + plies, mask=absent))

    return pa.record_batch(
        {
            "game": batch["game"].take(rows),
            "ply": plies + 1,
            "side": pc.if_else(by_white, "white", "black"),
            "player": of_mover("white", "black"),
            "elo": of_mover("white_elo", "black_elo"),
            "san": san_moves(batch).flatten(),
            "uci": batch["moves"].flatten(),
            "eval_cp": of_ply("evals_cp"),
            "mate": of_ply("mates"),
            "clock_s": of_ply("clocks_s"),
            "result": batch["result"].take(rows),
        }
    )


def _games_as_pgn(batch: pa.RecordBatch) -> Iterator[str]:
    games = batch.select(_PGN_COLUMNS).to_pylist(maps_as_pydicts="strict")
    for game, moves in zip(games, san_moves(batch).to_pylist(), strict=True):
        if game["evals_cp"] or game["clocks_s"]:
            absent = [None] * len(moves)
            columns = (game[name] or absent for name in ("evals_cp", "mates", "clocks_s"))
            moves = map(_annotated, moves, *columns)
        tags = standard_tags(game["tags"])
        if game["result"] != GameResult.UNFINISHED:  # Else the tag may name a forfeit's winner.
            tags["Result"] = game["result"]
        yield format_game(tags, moves, _plies_before(game["start_fen"]))


def _annotated(san: str, eval_cp: int | None, mate: int | None, clock_s: float | None) -> str:
    commands = ""
    if mate is not None:
        commands += f"[%eval #{mate}] "
    elif eval_cp is not None:
        commands += f"[%eval {eval_cp / 100}] "
    if clock_s is not None:
        minutes, seconds = divmod(clock_s, 60)
        clock = f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".rstrip("0").rstrip(".")
        commands += f"[%clk {clock}] "
    return f"{san} {{ {commands}}}" if commands else san


def _set_aside_as_pgn(batch: pa.RecordBatch) -> Iterator[str]:
    for entry in batch.to_pylist():
        heading = " ".join(f"{entry['source']}, line {entry['line']}: {entry['reason']}.".split())
        yield f"% {heading}\n{entry['text']}\n\n"
