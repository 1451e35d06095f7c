"""Let a library be read during an import: a file that was replaced stays while anyone reads.

A reader takes its lock before it loads the manifest, and files are removed only after the manifest
has dropped them. So either the lock is seen, or the reader gets a manifest without those files.
"""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tabiya.games.library.manifest import PART_NAME, Manifest
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import has_writer, sole_writer
from tabiya.runtime.storage.outputs import LIBRARY_FILE

_LOCK_NAME = re.compile(r"\.reader-([0-9]{1,9})-\w+")


@contextmanager
def reading(folder: Path) -> Iterator[Manifest]:
    """Yield a library's manifest, whose files all stay until the block ends."""
    with _read_lock(folder):
        yield Manifest.load(folder)
    with suppress(InputError, OSError):  # It may be changing again. Then its writer tidies up.
        remove_replaced(folder, Manifest.load(folder))


def remove_replaced(folder: Path, manifest: Manifest) -> None:
    """Remove the files that a saved manifest no longer lists, unless the library is being read."""
    if sum(map(_is_held, list(folder.glob(".reader-*")))):
        return
    for path in unlisted_parts(folder, manifest):
        if int(path.stem) <= manifest.last_part:  # Higher numbers are of an import in progress.
            with suppress(OSError):  # Windows keeps a file that is open. It goes next time.
                path.unlink()


def unlisted_parts(folder: Path, manifest: Manifest) -> list[Path]:
    listed = {
        folder / table / part.name for table, parts in manifest.parts.items() for part in parts
    }
    found = (path for table in manifest.parts for path in (folder / table).glob("*.parquet"))
    return [path for path in found if PART_NAME.fullmatch(path.name) and path not in listed]


@contextmanager
def _read_lock(folder: Path) -> Iterator[None]:
    lock = folder / f".reader-{os.getpid()}-{secrets.token_hex(4)}"
    with ExitStack() as stack:
        if (folder / LIBRARY_FILE).exists():
            with suppress(OSError):  # A library that we may not write to is read without a lock.
                lock.touch()
                stack.callback(lock.unlink, missing_ok=True)
                stack.enter_context(sole_writer(folder, lock_file=lock.name))
        yield


def _is_held(lock: Path) -> bool:
    """Tell whether a lock's reader is alive, and remove the lock of one that was killed."""
    if not (named := _LOCK_NAME.fullmatch(lock.name)):
        return False
    if psutil.pid_exists(int(named[1])) or has_writer(lock.parent, lock.name):
        return True
    with suppress(OSError):
        lock.unlink()
    return False
