"""Download games, into a library through the filters or into a file as they come."""

import io
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from tabiya.games.download import chess_com, lichess
from tabiya.games.filters import GameFilter, Site
from tabiya.games.importing.coordinator import import_sources, megabytes_read
from tabiya.games.library.summary import ImportSummary, Remark
from tabiya.games.named_values import NamedValues
from tabiya.games.pgn.sources import PgnStream
from tabiya.runtime.download import BlockStream, Downloader, RemoteFile
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_choice, parameter, takes_numpy_numbers
from tabiya.runtime.progress import progress
from tabiya.runtime.storage.files import PathName, make_folder
from tabiya.runtime.storage.outputs import (
    check_output_file,
    keep_receipt,
    output_file,
    refuse_to_replace,
)

COMMAND = "games download"
_SERVERS = {
    "lichess-month": lichess.DATABASE_SERVER,
    "lichess-user": lichess.SERVER,
    "lichess-tournament": lichess.SERVER,
    "lichess-broadcast": lichess.SERVER,
    "chesscom-user": chess_com.SERVER,
}
_LICHESS_STREAMS = {
    "lichess-user": lichess.user_games,
    "lichess-tournament": lichess.tournament_games,
    "lichess-broadcast": lichess.broadcast_games,
}


@dataclass(frozen=True, repr=False)
class SavedDownload(NamedValues):
    """A download that `download_games` saved as a file.

    Attributes:
        out: The name of the file.
        size_bytes: Its size.
        missing_months: The months that chess.com lists but would not send, such as "2024-03".
    """

    out: str
    size_bytes: int
    missing_months: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        missing = f" But {_missing(self.missing_months)}." if self.missing_months else ""
        if not self.size_bytes:
            return f"The server sent no games, so {self.out} is empty.{missing}"
        return f"Saved {self.size_bytes:,} bytes as {self.out}.{missing}"


@takes_numpy_numbers
def download_games(
    site: Site,
    name: str,
    *,
    into: PathName | None = None,
    out: PathName | None = None,
    keep: GameFilter | None = None,
    contact: str | None = None,
    server: str | None = None,
    workers: int | Workers | None = None,
) -> ImportSummary | SavedDownload:
    """Download games from Lichess or chess.com, into a library or a file.

    A token in the environment variable `LICHESS_TOKEN` is sent to lichess.org, and nowhere else.

    Args:
        site: "lichess-month", "lichess-user", "lichess-tournament", "lichess-broadcast" or
            "chesscom-user".
        name: The month, as "2024-03". Otherwise the user's name or the event's id, or the address
            of its page. For a broadcast, the event is a round or the whole tournament.
        into: A library, which is filled as the games arrive. Give either this or `out`.
        out: A file, which receives the games as the site sends them. If it exists, it must be an
            earlier download that nobody has changed.
        keep: With `into`, the conditions that a game must meet. The download stops at its limit.
        contact: How the site can reach you, such as an email address. chess.com asks for it.
        server: The address of a mirror, to use in place of the site's.
        workers: How many threads read games. By default, one for each core, up to eight.

    Returns:
        With `into`, the summary of the import. With `out`, the file's name and size.

    Example:
        >>> import tabiya
        >>> keep = tabiya.GameFilter(speeds=["rapid"], limit=10_000)
        >>> tabiya.download_games("lichess-month", "2024-03", into="a", keep=keep)  # doctest: +SKIP
    """
    workers = Workers.of(workers)
    keep = keep or GameFilter()
    _check_request(site, into, out, keep, contact)
    server = server or _SERVERS[site]
    missing_months: list[str] = []
    with closing(Downloader(server, contact, lichess.token_for(server))) as downloader:
        size = fingerprint = None
        if site == "lichess-month":
            month = lichess.month_file(downloader, name)
            if out is not None:
                return _save_month(month, Path(out))
            fingerprint = f"{downloader.server} {name} {month.size} {month.version}"
            blocks, size = month.blocks(), month.size
        elif site == "chesscom-user":
            blocks = _counting_games(chess_com.user_games(downloader, name, keep, missing_months))
        else:
            blocks = _counting_games(_LICHESS_STREAMS[site](downloader, name, keep))
        with closing(_started(blocks)) as blocks:
            if into is None:
                path = Path(out or "")
                return SavedDownload(str(path), _save(blocks, path, missing_months), missing_months)
            with megabytes_read("Downloading", size or 0) as on_read:
                stream = io.BufferedReader(BlockStream(blocks))
                source = PgnStream.of(f"{site} {name}", stream, on_read, fingerprint)
                summary = import_sources([source], Path(into), keep, workers)
    if missing_months:
        summary.add_note(Remark(_missing(missing_months), source.name, line=1))
    return summary


def _not_sent(months: list[str]) -> str:
    return f"chess.com would not send {', '.join(months)}"


def _missing(months: list[str]) -> str:
    return f"{_not_sent(months)}: run the same command later for the rest"


def _check_request(
    site: str, into: PathName | None, out: PathName | None, keep: GameFilter, contact: str | None
) -> None:
    check_choice("site", site, _SERVERS)
    to_library, to_file = parameter("into"), parameter("out")
    if (into is None) == (out is None):
        raise InputError(f"Say where the games go: give either {to_library} or {to_file}.")
    if out is not None and keep != GameFilter():
        raise InputError(
            f"{to_file} saves the games as they come, without filters or a limit. "
            f"Use {to_library}, and then `tabiya games export` if you need a file."
        )
    if out is not None:
        check_output_file(Path(out), COMMAND)
    if site == "chesscom-user" and not contact:
        raise InputError(
            "chess.com asks every program for a way to reach its user. "
            f"Add {parameter('contact')} with your email address or your chess.com name."
        )


def _started(blocks: Iterator[bytes]) -> Generator[bytes]:
    """Fetch the first block now, so that a wrong name is reported before anything is written."""
    first = next(blocks, b"")

    def all_blocks() -> Generator[bytes]:
        yield first
        yield from blocks

    return all_blocks()


def _counting_games(blocks: Iterator[bytes]) -> Iterator[bytes]:
    with progress("Downloading", None, "games") as advance:
        for block in blocks:
            advance(block.count(b'[Event "'))
            yield block


def _save_month(month: RemoteFile, path: Path) -> SavedDownload:
    if month.size == 0:
        return SavedDownload(str(path), _save(iter(()), path, []))
    make_folder(path.parent)
    with megabytes_read("Downloading", month.size) as on_read:
        month.save(path, on_read, partial(keep_receipt, path, COMMAND))
    return SavedDownload(str(path), path.stat().st_size)


def _save(blocks: Iterator[bytes], path: Path, missing_months: list[str]) -> int:
    """Write a stream that cannot be resumed, and return its size."""
    with output_file(path, COMMAND) as scratch:
        with scratch.open("wb") as file:
            file.writelines(blocks)
        if not scratch.stat().st_size:
            refuse_to_replace(path, scratch, "The server sent no games")
        if missing_months:  # The earlier file may hold them.
            refuse_to_replace(path, scratch, _not_sent(missing_months))
    return path.stat().st_size
