"""Files that are read as people save them, and written whole or not at all."""

import glob
import hashlib
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.encodings import decoded, encoding_of

PathName = str | os.PathLike[str]


def as_paths(names: PathName | Iterable[PathName]) -> list[Path]:
    """Take one name or several."""
    return [Path(names)] if isinstance(names, str | os.PathLike) else list(map(Path, names))


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """Read a file that the user named."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    if len(data) > max_bytes:
        raise InputError(f"{path}: larger than the limit of {max_bytes:,} bytes for such a file.")
    return data


def read_text(path: Path, max_bytes: int, encoding: str | None = None) -> str:
    """Read a small file, with any line ends made `\\n`."""
    return text_of(read_bytes(path, max_bytes), encoding, path)


def text_of(data: bytes, encoding: str | None, place: object) -> str:
    """Decode all of a file. For the `encoding`, see `encodings.decoded`."""
    text = "".join(decoded([data], encoding_of(data, encoding), place)).removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{place}: not a text file. Save it as plain text in UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def existing_file(text: str, folder: Path = Path()) -> Path | None:
    """Return the absolute path of the file that `text` names, if it names one."""
    for base in (folder, Path()):
        path = base / os.path.expanduser(text)  # noqa: PTH111 (pathlib raises for an unknown ~user)
        if os.path.isfile(path):  # noqa: PTH113 (pathlib raises for text too long to be a path)
            return path.absolute()
    return None


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def make_folder(path: Path) -> Path:
    """Create a folder that the user named, with its parents, unless it exists."""
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"{path}: cannot be used as a folder: {error.strerror}. Choose another place."
        ) from error
    return path


@contextmanager
def replacing(path: Path, durable: bool = False) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds.

    A `durable` file is on the disk by then, so that a power cut cannot leave it empty.
    """
    _clear_abandoned_scratch(path)
    scratch = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        yield scratch
        if durable:
            flush_to_disk(scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _clear_abandoned_scratch(path: Path) -> None:
    """Remove what killed processes left while they wrote this file."""
    for scratch in path.parent.glob(f".{glob.escape(path.name)}.*.part"):
        owner = re.fullmatch(rf"\.{re.escape(path.name)}\.([0-9]{{1,9}})\.part", scratch.name)
        if owner and not psutil.pid_exists(int(owner[1])):
            scratch.unlink(missing_ok=True)


def flush_to_disk(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def write_bytes(path: Path, data: bytes, durable: bool = False) -> None:
    """Write a file whole or not at all."""
    with replacing(path, durable) as scratch:
        scratch.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


@contextmanager
def sole_writer(folder: Path, patience_s: float = 1.0, lock_file: str = ".lock") -> Iterator[None]:
    """Hold the right to write to `folder`. The system takes it back if this process dies."""
    lock = FileLock(folder / lock_file)
    try:
        lock.acquire(timeout=patience_s)
    except Timeout:
        raise InputError(
            f"{folder}: another Tabiya process is writing here. "
            "Wait for it to finish, or choose another folder."
        ) from None
    try:
        yield
    finally:
        lock.release()


def has_writer(folder: Path, lock_file: str = ".lock") -> bool:
    """Tell whether some process is inside `sole_writer` for this folder."""
    if not (folder / lock_file).exists():
        return False
    try:
        with sole_writer(folder, patience_s=0, lock_file=lock_file):
            return False
    except InputError:
        return True
    except OSError:  # A folder that we may not write to, such as an archived run.
        return False
