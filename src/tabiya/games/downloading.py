"""Download games, into a library through the filters or into a file as they come."""

import io
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from tabiya.games import sites
from tabiya.games.facts import Facts
from tabiya.games.filters import GameFilter, Site
from tabiya.games.importing import import_sources, megabytes_read
from tabiya.games.sources import Source
from tabiya.games.summary import ImportSummary
from tabiya.runtime.download import BlockStream, Downloader, RemoteFile
from tabiya.runtime.errors import InputError, check_choice
from tabiya.runtime.files import PathName, make_folder, replacing
from tabiya.runtime.progress import progress

_SERVERS = {
    "lichess-month": sites.LICHESS_DATABASE,
    "lichess-user": sites.LICHESS,
    "lichess-tournament": sites.LICHESS,
    "chesscom-user": sites.CHESS_COM,
}
_STREAMS = {
    "lichess-user": sites.lichess_user,
    "lichess-tournament": sites.lichess_tournament,
    "chesscom-user": sites.chess_com_user,
}


@dataclass(frozen=True, repr=False)
class SavedDownload(Facts):
    """A download that was kept as a file."""

    out: str
    size_bytes: int

    def __str__(self) -> str:
        if not self.size_bytes:
            return f"The server sent no games, so {self.out} is empty."
        return f"Saved {self.size_bytes:,} bytes as {self.out}."


def download_games(
    site: Site,
    name: str,
    *,
    into: PathName | None = None,
    out: PathName | None = None,
    keep: GameFilter | None = None,
    contact: str | None = None,
    server: str | None = None,
    workers: int | None = None,
) -> ImportSummary | SavedDownload:
    """Download a month, a user's games or a tournament, either `into` a library or to a file.

    A library is filled as the games arrive, and the download stops at the limit of `keep`.
    chess.com wants a `contact`, such as an email address. `server` replaces the site's address.
    """
    keep = keep or GameFilter()
    _check_request(site, into, out, keep, contact)
    with closing(Downloader(server or _SERVERS[site], contact)) as downloader:
        if site == "lichess-month":
            month = sites.lichess_month(downloader, name)
            if out is not None:
                return _save_month(month, Path(out))
            version = f"{downloader.server} {name} {month.size} {month.version}"
            blocks, size, fingerprint = month.blocks(), month.size, version
        else:
            blocks, size, fingerprint = _STREAMS[site](downloader, name, keep), None, None
            blocks = _counting_games(blocks)
        with closing(_started(blocks)) as blocks:
            if into is None:
                return _save(blocks, Path(out or ""))
            with megabytes_read("Downloading", size or 0) as on_read:
                stream = io.BufferedReader(BlockStream(blocks))
                source = Source.of(f"{site} {name}", stream, on_read, fingerprint)
                return import_sources([source], Path(into), keep, workers)


def _check_request(
    site: str, into: PathName | None, out: PathName | None, keep: GameFilter, contact: str | None
) -> None:
    check_choice("kind of download", site, _SERVERS)
    if (into is None) == (out is None):
        raise InputError("Say where the games go, with one of --into LIBRARY and --out FILE.")
    if out is not None and keep != GameFilter():
        raise InputError(
            "--out saves the games as they come, without filters or a limit. "
            "Use --into LIBRARY, and then `tabiya games export` if you need a file."
        )
    if out is not None and Path(out).is_dir():
        raise InputError(f"{out}: is a folder. Give --out the name of a file.")
    if site == "chesscom-user" and not contact:
        raise InputError(
            "chess.com asks every program for a way to reach its user. "
            "Add --contact with your email address or your chess.com name."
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
    make_folder(path.parent)
    with megabytes_read("Downloading", month.size) as on_read:
        month.save(path, on_read)
    return SavedDownload(str(path), path.stat().st_size)


def _save(blocks: Iterator[bytes], path: Path) -> SavedDownload:
    make_folder(path.parent)
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.writelines(blocks)
    return SavedDownload(str(path), path.stat().st_size)
