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

from tabiya.games.csv_writer import write_csv
from tabiya.games.facts import Facts
from tabiya.games.library import Library, one_select, open_games
from tabiya.games.pgn_writer import format_game
from tabiya.games.positions import san_moves
from tabiya.games.queries import mention_omissions
from tabiya.games.sources import PACKERS
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import PathName, make_folder, replacing
from tabiya.runtime.progress import progress
from tabiya.runtime.words import counted

FORMATS = (".pgn", ".csv", ".parquet")
_PGN_COLUMNS = ["tags", "result", "start_fen", "evals_cp", "mates", "clocks_s"]


@dataclass(frozen=True, repr=False)
class ExportSummary(Facts):
    """What an export wrote."""

    out: str
    games: int

    def __str__(self) -> str:
        return f"Wrote {counted(self.games, 'game')} to {self.out}."


def export_games(
    games: PathName,
    out: PathName,
    *,
    by: Literal["game", "move"] = "game",
    where: str | None = None,
    set_aside: bool = False,
) -> ExportSummary:
    """Write the games of a library or a PGN file, in the format that the name of `out` ends with.

    `where` is an SQL condition on them. `set_aside` writes the games that were set aside instead.
    """
    source, path = Path(games), Path(out)
    kind, packing = _format_of(path)
    if by not in ("game", "move") or (by == "move" and (kind == ".pgn" or set_aside)):
        raise InputError(f"{path}: cannot be written by {by}. Only CSV and Parquet go by move.")
    if path.is_dir() or _is_within(path, source):
        raise InputError(f"{path}: is a folder, or part of the input. Name another file.")
    # The line breaks keep a comment in the condition from swallowing its bracket.
    query = f"FROM {'set_aside' if set_aside else 'games'} WHERE (\n{where or 'true'}\n)"
    with open_games(source) as library:
        mention_omissions(library)
        count, schema = _count_and_schema(library, query)
        batches = _with_progress(library.batches(query), count)
        if by == "move":
            schema, batches = _by_move(_empty_batch(schema)).schema, map(_by_move, batches)
        make_folder(path.parent)
        with replacing(path) as scratch:
            if kind == ".parquet":
                _write_parquet(schema, batches, scratch)
            else:
                with _text_file(scratch, packing) as file:
                    _write_text(kind, schema, batches, file)
    return ExportSummary(str(path), count)


def _format_of(path: Path) -> tuple[str, str]:
    packing = path.suffix.lower() if path.suffix.lower() in PACKERS else ""
    kind = (path.with_suffix("") if packing else path).suffix.lower()
    if kind not in FORMATS or (packing and kind == ".parquet"):
        raise InputError(
            f"{path}: its name must end with the format: {', '.join(FORMATS)}. "
            f"The first two may be followed by {', '.join(PACKERS)}."
        )
    return kind, packing


def _is_within(path: Path, source: Path) -> bool:
    """Compare the files, not their names: on macOS, letter case makes no other file."""
    places = filter(Path.exists, (path, *path.resolve().parents))
    return source.exists() and any(map(source.samefile, places))


@contextmanager
def _text_file(path: Path, packing: str) -> Iterator[TextIO]:
    # gzip would record the scratch file's name, and some programs unpack to that.
    packers = PACKERS | {".gz": lambda file, mode: GzipFile("", mode, fileobj=file)}
    with path.open("wb") as file:
        stream = packers[packing](file, "wb") if packing else file
        with TextIOWrapper(stream, "utf-8", newline="") as text:
            yield text


def _count_and_schema(library: Library, query: str) -> tuple[int, pa.Schema]:
    with library.connect() as connection:
        rows = connection.sql(one_select(query))
        return rows.count("*").fetchall()[0][0], rows.limit(0).to_arrow_table().schema


def _empty_batch(schema: pa.Schema) -> pa.RecordBatch:
    return pa.RecordBatch.from_pylist([], schema)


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
        tags = game["tags"] | {"Result": game["result"]}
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
