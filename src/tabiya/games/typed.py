"""Read one game that the user typed, with all that the reader of PGN understands."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa

from tabiya.games.library import Library, open_games
from tabiya.runtime.errors import InputError
from tabiya.runtime.files import PathName


@contextmanager
def open_given(
    games: PathName | None, moves: str | None, fen: str | None, workers: int | None = None
) -> Iterator[Library]:
    """Open a `GAMES` argument, or else the `moves` played from `fen`."""
    if (games is None) == (moves is None and fen is None):
        raise InputError('Give either a file or library of games, or --moves "1. e4 e5" or --fen.')
    if games is not None:
        with open_games(Path(games), workers) as library:
            yield library
        return
    position = " ".join((fen or "").replace('"', " ").split())
    with TemporaryDirectory(prefix="tabiya-") as scratch:
        tags = f'[Event "?"]\n[FEN "{position}"]' if fen is not None else '[Event "?"]'
        text = f"{tags}\n\n{(moves or '').strip() or '*'}\n"
        (path := Path(scratch) / "typed.pgn").write_bytes(text.encode(errors="replace"))
        with open_games(path) as library:
            if reasons := library.read("SELECT reason FROM set_aside")["reason"].to_pylist():
                raise InputError(f"The typed game cannot be read: {reasons[0]}.")
            if len(library) != 1:
                raise InputError("--moves takes the moves of one game. Put several in a PGN file.")
            yield library


def one_game(library: Library, number: int | None) -> pa.RecordBatch:
    """Read the game with that number, or else the first."""
    where = f"{library.numbering} = {int(number)}" if number else "true"
    if not len(batch := library.read(f"FROM games WHERE {where} ORDER BY game LIMIT 1")):
        unread = " ".join(library.omissions())
        raise InputError(
            f"There is no game {number or 1} among these {len(library):,}. {unread}".strip()
        )
    return batch


def choice_cautions(library: Library, number: int | None) -> list[str]:
    """Say so if `one_game` had to choose."""
    first = f"This is the first of {len(library):,} games. Choose another with --game."
    return [] if number else [first] * (len(library) > 1) + library.omissions()
