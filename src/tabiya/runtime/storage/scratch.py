"""Temporary folders, which a later run clears if this one is killed."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from tabiya.runtime.storage.files import has_writer, sole_writer

_NAME = re.compile(r"tabiya-scratch-([0-9]{1,9})-\w+")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yield an empty folder among the system's temporary files, and remove it afterwards."""
    _clear_abandoned()
    prefix = f"tabiya-scratch-{os.getpid()}-"
    with (
        tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as held,
        sole_writer(Path(held)),
    ):
        (folder := Path(held, "files")).mkdir()
        yield folder


def _clear_abandoned() -> None:
    for folder in Path(tempfile.gettempdir()).glob("tabiya-scratch-*"):
        named = _NAME.fullmatch(folder.name)
        # The lock speaks for an owner whose process we cannot see, as in another container.
        if named and not psutil.pid_exists(int(named[1])) and _is_unlocked(folder):
            shutil.rmtree(folder, ignore_errors=True)


def _is_unlocked(folder: Path) -> bool:
    return os.access(folder, os.W_OK) and not has_writer(folder)
