"""Fetch over HTTP politely: one request at a time, waiting when told to, going on when cut off."""

import hashlib
import io
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import httpx

from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.progress import note
from tabiya.runtime.version import __version__
from tabiya.runtime.words import duration

Item = TypeVar("Item")
ReplyTest = Callable[[httpx.Response], bool]

ATTEMPTS = 5  # In a row, with nothing new received.
FIRST_RETRY_S = 1.0
RATE_LIMIT_WAIT_S = 60.0  # What Lichess asks for after a 429.
LONGEST_WAIT_S = 600.0
TIMEOUT_S = 60.0


class NotFoundError(InputError):
    """The server has nothing at an address. Whoever asked knows what that means to the user."""


class ServerError(TabiyaError):
    """The server keeps failing at one address, although it can be reached."""


class ChecksumError(TabiyaError):
    """A file that arrived whole is not the one that was published."""


class BusyError(Exception):
    """The server cannot answer now, and may later."""

    def __init__(self, status: int, wait_s: float) -> None:
        super().__init__(f"the server answered {status}")
        self.wait_s = wait_s  # Above 0 only if the server asks us to slow down.


class Downloader:
    """A connection to one server. httpx drops its `token` from a redirect to any other."""

    def __init__(
        self,
        server: str,
        contact: str | None = None,
        token: str | None = None,
        timeout_s: float = TIMEOUT_S,
    ) -> None:
        about = "open-source chess statistics" + (f"; contact: {contact}" if contact else "")
        agent = f"tabiya/{__version__} ({about})"
        if not (agent.isascii() and agent.isprintable()):
            raise InputError(f"The contact {contact!r} must be one line of plain ASCII.")
        try:
            address = httpx.URL(server)
        except httpx.InvalidURL:
            address = httpx.URL()
        if address.scheme not in ("http", "https") or not address.host:
            raise InputError(f'"{server}" is not a server. Give one such as https://example.org')
        self.server = server.rstrip("/")
        headers = {"User-Agent": agent} | ({"Authorization": f"Bearer {token}"} if token else {})
        self._client = httpx.Client(
            base_url=server, headers=headers, timeout=timeout_s, follow_redirects=True
        )

    def close(self) -> None:
        self._client.close()

    @contextmanager
    def get(
        self,
        path: str,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        is_fault: ReplyTest | None = None,
    ) -> Iterator[httpx.Response]:
        """Make one request, whose reply is streamed. Call it inside `persisting`.

        `is_fault` tells whether a "not found" is the server's own fault, and worth another try.
        """
        with self._client.stream("GET", path, params=query, headers=headers) as response:
            status = response.status_code
            if status in (httpx.codes.NOT_FOUND, httpx.codes.GONE):
                if is_fault and is_fault(response):
                    raise BusyError(status, 0)
                raise NotFoundError(f"{response.url}: not found.")
            if status == httpx.codes.TOO_MANY_REQUESTS:
                asked = response.headers.get("Retry-After", "")
                asked_s = min(int(asked), LONGEST_WAIT_S) if asked.isdecimal() else 0
                raise BusyError(status, max(RATE_LIMIT_WAIT_S, asked_s))
            if response.is_server_error:
                raise BusyError(status, 0)
            if status == httpx.codes.UNAUTHORIZED and "Authorization" in response.request.headers:
                raise InputError(
                    f"{self.server} refused the token in your environment. Renew or unset it."
                )
            if not response.is_success:
                raise TabiyaError(
                    f"{response.url}: the server refused, with {status} {response.reason_phrase}. "
                    "Try the address in a browser."
                )
            yield response

    def persisting(self, attempt: Callable[[], Iterator[Item]]) -> Iterator[Item]:
        """Call `attempt` until it runs to its end. Each call must go on where the last stopped."""
        failures = 0
        while True:
            try:
                for item in attempt():
                    failures = 0
                    yield item
                return
            except (httpx.RequestError, BusyError) as error:
                cause, failures = str(error).rstrip(".") or type(error).__name__, failures + 1
                if failures == ATTEMPTS:
                    is_server_fault = isinstance(error, BusyError) and not error.wait_s
                    raise (ServerError if is_server_fault else TabiyaError)(
                        f"{self.server}: gave up after {ATTEMPTS} tries ({cause}). "
                        "Check the connection, and run the same command to go on."
                    ) from error
                asked_s = error.wait_s if isinstance(error, BusyError) else 0
                wait_s = max(asked_s, FIRST_RETRY_S * 2 ** (failures - 1))
                note(f"{self.server}: {cause}. Trying again in {duration(wait_s)}.")
                time.sleep(wait_s)

    def read(self, path: str, is_fault: ReplyTest | None = None) -> bytes:
        """Fetch a small reply whole."""

        def attempt() -> Iterator[bytes]:
            with self.get(path, is_fault=is_fault) as response:
                yield response.read()

        return b"".join(self.persisting(attempt))


class RemoteFile:
    """A large file on a server. Once it is read to its end, it is checked against any `sha256`."""

    def __init__(self, downloader: Downloader, path: str) -> None:
        self._downloader, self._path = downloader, path
        self._offset, self._digest = 0, hashlib.sha256()  # Of what has been read so far.
        self.sha256: str | None = None
        [(self.size, self.version)] = downloader.persisting(self._ask_size_and_version)

    def blocks(self) -> Iterator[bytes]:
        """Yield the part of the file that has not been read yet."""
        if self._offset != self.size:
            for block in self._downloader.persisting(self._rest):
                self._digest.update(block)
                yield block
        if self.sha256 and self._digest.hexdigest() != self.sha256:
            raise ChecksumError(
                f"{self._downloader.server}{self._path}: what arrived does not have the published "
                "SHA-256. Discard any games that were imported from it, and download it again."
            )

    def save(
        self, path: Path, on_read: Callable[[int], None], on_whole: Callable[[str], None]
    ) -> None:
        """Download to `path`, going on from what an earlier try left beside it.

        `on_whole` gets the file's SHA-256, just before the file takes its place.
        """
        partial, marker = (path.with_name(path.name + end) for end in (".part", ".part.version"))
        if partial.exists() and not marker.exists():
            raise InputError(
                f"{partial} is another program's download. Move it, or name another file."
            )
        version = f"{self._path} {self.size} {self.version}".encode()
        if not (marker.exists() and marker.read_bytes() == version):
            partial.unlink(missing_ok=True)
            marker.write_bytes(version)
        try:
            with partial.open("a+b") as file:
                file.seek(0)
                self._digest, self._offset = hashlib.file_digest(file, "sha256"), file.tell()
                on_read(self._offset)
                for block in self.blocks():
                    on_read(file.write(block))
        except ChecksumError:  # Or the next try would go on from the same wrong bytes.
            partial.unlink()
            marker.unlink()
            raise
        on_whole(self._digest.hexdigest())
        partial.replace(path)
        marker.unlink()

    def _get(self, offset: int) -> Any:
        headers = {"Accept-Encoding": "identity"} | (
            {"Range": f"bytes={offset}-"} if offset else {}
        )
        return self._downloader.get(self._path, headers=headers)

    def _ask_size_and_version(self) -> Iterator[tuple[int | None, str]]:
        with self._get(offset=0) as response:
            size = response.headers.get("Content-Length", "")
            yield int(size) if size.isdecimal() else None, _version_of(response)

    def _rest(self) -> Iterator[bytes]:
        with self._get(self._offset) as response:
            if _version_of(response) != self.version:
                raise TabiyaError(f"{response.url}: changed on the server. Run the command again.")
            # A server may ignore the range and start from the beginning.
            surplus = 0 if response.status_code == httpx.codes.PARTIAL_CONTENT else self._offset
            for block in response.iter_raw():
                if new := block[surplus:]:
                    self._offset += len(new)
                    yield new
                surplus = max(surplus - len(block), 0)


def _version_of(response: httpx.Response) -> str:
    return str(response.headers.get("ETag") or response.headers.get("Last-Modified", ""))


class BlockStream(io.RawIOBase):
    """Blocks of bytes, as a file that can be read."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._left = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._blocks, b""))
        count = min(len(buffer), len(self._left))
        buffer[:count], self._left = self._left[:count], self._left[count:]
        return count
