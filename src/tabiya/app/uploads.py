"""Keep the files that are dropped on the app. None is ever written over."""

import filecmp
import os
import re
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from tabiya.app.folder import GAME_SUFFIXES, safe_name
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import make_folder

MAX_UPLOAD_BYTES = 1_000_000_000
RATINGS_SUFFIX = ".csv"
EARLIER = ".earlier"  # A folder for the files that were replaced or taken out.


class Kept(NamedTuple):
    path: Path
    notes: list[str]  # For the user, unless the file was simply added under its own name.


@asynccontextmanager
async def received(blocks: AsyncIterator[bytes], folder: Path, name: str) -> AsyncIterator[Path]:
    """Hold a file in a hidden place in the folder, so that it is kept whole or not at all."""
    if Path(safe_name(name)).suffix.lower() not in (*GAME_SUFFIXES, RATINGS_SUFFIX):
        raise InputError(
            f"{name}: is not a file of games. Its name must end with {', '.join(GAME_SUFFIXES)}."
        )
    with tempfile.TemporaryDirectory(prefix=".upload-", dir=make_folder(folder)) as scratch:
        with (arrived := Path(scratch, safe_name(name))).open("wb") as file:
            async for block in blocks:
                file.write(block)
        yield arrived


def keep(arrived: Path, folder: Path) -> Kept:
    """Put a file beside the others, under a name of its own, unless it is there already."""
    if same := identical_file(arrived, folder):
        return Kept(same, [f"{arrived.name} was here already, as {same.name}."])
    if (path := arrived.replace(free_path(folder, arrived.name))).name == arrived.name:
        return Kept(path, [])
    return Kept(path, [f"Another {arrived.name} is here, so this one is kept as {path.name}."])


def is_ratings(path: Path) -> bool:
    return path.suffix.lower() == RATINGS_SUFFIX


def files_in(folder: Path) -> list[Path]:
    """List a folder's own files. A link could lead anywhere."""
    return sorted(path for path in folder.glob("[!.]*") if path.is_file() and not path.is_symlink())


def identical_file(arrived: Path, folder: Path) -> Path | None:
    filecmp.clear_cache()  # It knows files by name, size and time, which a replaced one may share.
    same = (path for path in files_in(folder) if filecmp.cmp(arrived, path, shallow=False))
    return next(same, None)


def free_path(folder: Path, name: str) -> Path:
    """Number a name that is taken. An underscore sorts games_2.pgn after games.pgn."""
    stem, suffixes = re.split(r"(?=(?:\.pgn)?\.\w+$)", name, maxsplit=1, flags=re.IGNORECASE)
    names = (f"{stem}_{number}{suffixes}" if number > 1 else name for number in count(1))
    return next(folder / each for each in names if not os.path.lexists(folder / each))


def put_away(path: Path) -> None:
    path.replace(Path(tempfile.mkdtemp(dir=make_folder(path.parent / EARLIER)), path.name))
