"""Where live games come from: a PGN file that another program writes, or an address."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import httpx

from tabiya.games.download import lichess, names
from tabiya.games.pgn.limits import MIB
from tabiya.runtime.download import BusyError, Downloader
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.storage.files import PathName, read_bytes

MAX_SOURCE_BYTES = 20 * MIB
FILE_PAUSE_S, ADDRESS_PAUSE_S = 0.1, 3.0
TIMEOUT_S = 10.0  # After so long without a word from the server, the boards are marked as stale.


class LiveSource(ABC):
    pause_s: float  # Before the next read.

    @abstractmethod
    def read(self) -> bytes:
        """Fetch the whole text once, or raise a `TabiyaError` that says why not."""


class _File(LiveSource):
    pause_s = FILE_PAUSE_S

    def __init__(self, path: Path) -> None:
        self._path = path

    def read(self) -> bytes:
        return read_bytes(self._path, MAX_SOURCE_BYTES)


class _Address(LiveSource):
    def __init__(self, downloader: Downloader, address: str) -> None:
        self._downloader, self._address = downloader, address

    def read(self) -> bytes:
        self.pause_s, text = ADDRESS_PAUSE_S, bytearray()
        try:
            with self._downloader.get(self._address) as response:
                for block in response.iter_bytes():
                    text += block
                    if len(text) > MAX_SOURCE_BYTES:
                        limit = f"{MAX_SOURCE_BYTES // MIB} MiB"
                        raise InputError(f"{self._address}: is over {limit}. Follow one round.")
        except BusyError as error:
            self.pause_s = max(error.wait_s, ADDRESS_PAUSE_S)
            raise TabiyaError(f"{self._downloader.server}: {error}.") from error
        except httpx.RequestError as error:
            raise TabiyaError(f"{self._downloader.server}: the connection failed.") from error
        return bytes(text)


def is_address(source: PathName) -> bool:
    return str(source).lower().startswith(("http://", "https://", "lichess.org/"))


def broadcast_path(address: str) -> str | None:
    """Give the path of the PGN on Lichess's server, if this is a page of a broadcast there."""
    if not is_address(address):
        return None
    if round_id := names.BROADCAST_ROUND.find(address):
        return f"/api/broadcast/round/{round_id}.pgn"
    tournament_id = names.BROADCAST_TOURNAMENT.find(address)
    return tournament_id and f"/api/broadcast/{tournament_id}.pgn"


@contextmanager
def open_source(source: PathName, server: str | None) -> Iterator[LiveSource]:
    """Open a file, a Lichess broadcast, which `server` may mirror, or any address of PGN."""
    if not is_address(source):
        yield _File(Path(source))
        return
    host = address = str(source)
    if path := broadcast_path(address):
        host = (server or lichess.SERVER).rstrip("/")
        address = host + path
    downloader = Downloader(host, token=lichess.token_for(host), timeout_s=TIMEOUT_S)
    with closing(downloader):
        yield _Address(downloader, address)
