"""Turn files, folders, archives and streams into UTF-8 text with plain line ends."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

from tabiya.games.limits import (
    MAX_PACKING_LAYERS,
    MAX_PACKING_RATIO,
    MIB,
    PACKING_RATIO_FROM_BYTES,
)
from tabiya.runtime.errors import InputError
from tabiya.runtime.progress import note

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

STANDARD_INPUT = Path("-")
PACKERS: dict[str, Callable[..., Any]] = {
    ".zst": zstd.open,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}

# Content decides, not the name: browsers unpack a download and keep its suffix.
_SIGNATURES = {
    b"\x28\xb5\x2f\xfd": ".zst",
    b"\x50\x2a\x4d\x18": ".zst",  # The skippable frame with which pzstd begins.
    b"\x1f\x8b": ".gz",
    b"BZh": ".bz2",
    b"\xfd7zXZ\0": ".xz",
}
_ZIP_SIGNATURES = (b"PK\3\4", b"PK\5\6")
_OTHER_FORMATS = {  # By the offset and bytes of their signatures.
    (0, b"PK\3\4"): "a zip archive inside a stream or an archive. Unpack it first",
    (0, b"7z\xbc\xaf"): "a 7z archive. Unpack it first",
    (0, b"Rar!"): "a RAR archive. Unpack it first",
    (257, b"ustar"): "a tar archive. Unpack it first",
    (0, b"%PDF"): "a PDF document. Save the games as PGN",
    (0, b"{\\rtf"): "rich text. Save it as plain text",
    (0, b"PAR1"): "a Parquet file. Give the library's folder to the other commands instead",
}
_UNMARKED_BY_ZEROS: dict[tuple[int, ...], str] = {(1, 3): "utf-16-le", (0, 2): "utf-16-be"}
_HEAD_BYTES = 512
_DAMAGE = (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)


class Meter(io.RawIOBase):
    """A stream that counts what is read from it, and what that unpacks to."""

    def __init__(self, stream: Any, on_read: Callable[[int], None]) -> None:
        self.stream, self.on_read = stream, on_read
        self.stored = self.unpacked = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return bool(self.stream.seekable())

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        return int(self.stream.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        count: int = self.stream.readinto1(buffer)
        self.stored += count
        self.on_read(count)
        return count


@dataclass(frozen=True)
class Source:
    """One open stream of PGN, which may be compressed."""

    name: str
    stream: Any
    meter: Meter  # Shared by the members of an archive.
    fingerprint: str | None = None  # Equal only if the bytes are, so that a killed read can go on.

    @staticmethod
    def of(
        name: str, stream: Any, on_read: Callable[[int], None], fingerprint: str | None = None
    ) -> "Source":
        meter = Meter(stream, on_read)
        return Source(name, io.BufferedReader(meter), meter, fingerprint)


def find_files(paths: Iterable[Path]) -> list[Path]:
    """List the files named, and the PGN files and archives under the folders named."""
    files = []
    for path in paths:
        if path != STANDARD_INPUT and not path.exists():
            raise InputError(f"{path}: no such file or folder. Check the name.")
        files += _files_under(path) if path != STANDARD_INPUT and path.is_dir() else [path]
    return files


def _files_under(folder: Path) -> list[Path]:
    names = []
    # Paths themselves sort without letter case on Windows, which would number the games otherwise.
    for path in sorted(folder.rglob("*"), key=lambda path: path.parts):
        if path.is_dir() and path.is_symlink():
            note(f"{path}: passing over this link to a folder. Name it to import it.")
        elif _is_zip_without_games(path):
            note(f"{path}: passing over this archive, which holds no .pgn file.")
        elif path.is_file():
            names.append(path.relative_to(folder).as_posix())
    return [folder / name for name in _choose(str(folder), names, also=".zip")]


def _is_zip_without_games(path: Path) -> bool:
    if path.suffix.lower() != ".zip":
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return not any(".pgn" in name.lower() for name in archive.namelist())
    except _DAMAGE:
        return False  # Reading it will say what is wrong.


def _choose(place: str, names: list[str], also: str = ".pgn") -> list[str]:
    """Pick the PGN among the names in a folder or an archive, and say what that leaves out."""
    paths = {name: PurePosixPath(name.lower()) for name in names}
    visible = [name for name in names if not any(p.startswith(".") for p in paths[name].parts)]
    suffixes = (also, ".pgn", *(f".pgn{suffix}" for suffix in PACKERS))
    chosen = [name for name in visible if paths[name].name.endswith(suffixes)]
    if not chosen:
        raise InputError(f"{place}: holds no .pgn file. Name the files with games instead.")
    if others := sorted(set(visible) - set(chosen)):
        note(f"{place}: passing over {len(others):,} not named .pgn, such as {others[0]}.")
    return chosen


def open_sources(path: Path, on_read: Callable[[int], None]) -> Iterator[Source]:
    """Open a file, or each PGN file of a zip archive in turn. `on_read` hears of stored bytes."""
    if path == STANDARD_INPUT:
        yield Source.of("standard input", sys.stdin.buffer, on_read)
        return
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    with file:
        status = os.fstat(file.fileno())
        fingerprint = f"{path.resolve()} {status.st_size} {status.st_mtime_ns}"
        source = Source.of(str(path), file, on_read, fingerprint if path.is_file() else None)
        if file.seekable() and source.stream.peek().startswith(_ZIP_SIGNATURES):
            yield from _members(source)
        else:
            yield source


def _members(packed: Source) -> Iterator[Source]:
    try:
        with zipfile.ZipFile(packed.stream) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            chosen = set(_choose(packed.name, [member.filename for member in members]))
            for member in members:
                if member.filename in chosen:
                    name = f"{packed.name}/{member.filename}"
                    fingerprint = f"{packed.fingerprint} {member.header_offset}"
                    with archive.open(member) as stream:
                        yield Source(name, stream, packed.meter, fingerprint)
    except (*_DAMAGE, RuntimeError, ValueError) as error:
        raise InputError(
            f"{packed.name}: this zip archive is damaged, cut short or locked by a password. "
            "Fetch it again, or unpack it and import its files."
        ) from error


def read_blocks(source: Source) -> Iterator[bytes]:
    """Yield the text in pieces. Raises `EOFError` after the last if its packing is cut short."""
    try:
        yield from _with_plain_line_ends(_as_utf8(_unpacked(source)))
    except _DAMAGE as error:
        raise InputError(f"{source.name}: is damaged ({error}). Fetch or pack it again.") from error


def _unpacked(source: Source) -> Iterator[bytes]:
    stream, meter = _without_packing(source), source.meter
    while block := stream.read1(MIB):
        meter.unpacked += len(block)
        if meter.unpacked > max(PACKING_RATIO_FROM_BYTES, MAX_PACKING_RATIO * meter.stored):
            raise InputError(
                f"{source.name}: unpacks to more than the limit of {MAX_PACKING_RATIO:,} times "
                "its size, which real games never do. If you trust it, unpack it first."
            )
        yield block


def _without_packing(source: Source) -> Any:
    stream = source.stream
    for _ in range(MAX_PACKING_LAYERS + 1):
        head = stream.peek(_HEAD_BYTES)
        for (offset, signature), description in _OTHER_FORMATS.items():
            if head.startswith(signature, offset):
                raise InputError(f"{source.name}: is not PGN but {description}.")
        suffix = next((suffix for mark, suffix in _SIGNATURES.items() if head.startswith(mark)), "")
        if not suffix:
            return stream
        stream = PACKERS[suffix](stream)
    raise InputError(
        f"{source.name}: is compressed more than {MAX_PACKING_LAYERS} times over. Unpack it first."
    )


def _wide_encoding(head: bytes) -> str | None:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Without a mark, the ASCII with which PGN begins still leaves every other byte zero.
    zeros = tuple(index for index, byte in enumerate(head[:4]) if byte == 0)
    return _UNMARKED_BY_ZEROS.get(zeros)


def _as_utf8(blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Transcode wide text. Windows-1252 stays as it is, because one file may mix it with UTF-8."""
    head = next(blocks, b"")
    if encoding := _wide_encoding(head):
        texts = codecs.iterdecode(chain([head], blocks), encoding, errors="replace")
        return (text.encode() for text in texts)
    return chain([head.removeprefix(codecs.BOM_UTF8)], blocks)


def _with_plain_line_ends(blocks: Iterator[bytes]) -> Iterator[bytes]:
    after_return = False
    for block in blocks:
        text = block.removeprefix(b"\n") if after_return else block
        after_return = block.endswith(b"\r")
        yield text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
