"""`library.json`: the format's version, and the list of the files that make up a library.

A file belongs to the library only once the manifest names it, and the manifest is replaced whole.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import write_bytes
from tabiya.runtime.storage.formats import LIBRARY
from tabiya.runtime.storage.outputs import LIBRARY_FILE

FORMAT_NAME = "tabiya-library"
TABLES = ("games", "set_aside")
PART_NAME = re.compile(r"[0-9]{6,}\.parquet")


@dataclass(frozen=True)
class ParquetFile:
    """One Parquet file, in the folder named after its table."""

    name: str
    rows: int
    size: int
    format: int = LIBRARY.version  # In which its rows were written.


@dataclass
class Manifest:
    """The files of each table, and the counters from which new games and files are numbered."""

    parts: dict[str, list[ParquetFile]]
    last_game: int = 0  # Numbers are never used twice, even after a game is replaced.
    last_part: int = 0
    checkpoints: dict[str, dict[str, Any]] = field(default_factory=dict)  # For resuming imports.

    def rows(self, table: str) -> int:
        return sum(part.rows for part in self.parts[table])

    def save(self, folder: Path) -> None:
        content = {"format": FORMAT_NAME, "version": LIBRARY.version, **asdict(self)}
        write_bytes(folder / LIBRARY_FILE, json.dumps(content, indent=1).encode(), durable=True)

    @staticmethod
    def load(folder: Path) -> "Manifest":
        """Read the manifest, and check that the files it names are there."""
        try:
            manifest = _parsed(folder, json.loads((folder / LIBRARY_FILE).read_bytes()))
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(
                f"{folder}: is not a library, as it has no {LIBRARY_FILE}. Check the name, "
                "or make one in a new folder with: tabiya games import FILE --into LIBRARY"
            ) from error
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise damaged(folder, f"{LIBRARY_FILE} cannot be read") from error
        for table, parts in manifest.parts.items():
            for part in parts:
                path = folder / table / part.name
                if not path.is_file() or path.stat().st_size != part.size:
                    raise damaged(folder, f"{table}/{part.name} is missing or has changed")
        return manifest


def _parsed(folder: Path, content: dict[str, Any]) -> Manifest:
    if content["format"] != FORMAT_NAME:
        raise ValueError("another program's file")
    content = LIBRARY.upgraded(content, content["version"], folder)
    parts = {table: [ParquetFile(**part) for part in content["parts"][table]] for table in TABLES}
    if not all(PART_NAME.fullmatch(part.name) for table in TABLES for part in parts[table]):
        raise ValueError("a part outside the library")
    counters = int(content["last_game"]), int(content["last_part"])
    return Manifest(parts, *counters, dict(content["checkpoints"]))


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(
        f"{folder}: this library is damaged: {cause}. "
        "Restore it from a copy, or import its games again into a new folder."
    )
