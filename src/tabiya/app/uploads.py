"""Keep the files that are dropped on the app. None is ever written over."""

import filecmp
import os
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path

from tabiya.app.folder import GAME_SUFFIXES, safe_name
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import make_folder

MAX_UPLOAD_BYTES = 1_000_000_000
RATINGS_SUFFIX = ".csv"
EARLIER = ".earlier"  # A folder for the files that were replaced or taken out.


async def save_upload(blocks: AsyncIterator[bytes], folder: Path, name: str) -> Path:
    """Write a file whole or not at all. Another of its name is put away."""
    path = folder / safe_name(name)
    if path.suffix.lower() not in (*GAME_SUFFIXES, RATINGS_SUFFIX):
        raise InputError(
            f"{name}: is not a file of games. Its name must end with {', '.join(GAME_SUFFIXES)}."
        )
    with tempfile.TemporaryDirectory(prefix=".upload-", dir=make_folder(folder)) as scratch:
        with (arriving := Path(scratch, path.name)).open("wb") as file:
            async for block in blocks:
                file.write(block)
        if not (path.is_file() and filecmp.cmp(arriving, path, shallow=False)):
            put_away(path)
            arriving.replace(path)
    return path


def put_away(path: Path) -> None:
    if os.path.lexists(path):
        path.replace(Path(tempfile.mkdtemp(dir=make_folder(path.parent / EARLIER)), path.name))
