"""`library.json`: the format's version, and the list of the files that make up a library.

A file belongs to the library only once the manifest names it, and the manifest is replaced whole.
"""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from tabiya.runtime.errors import InputError
from tabiya.runtime.files import write_bytes

MANIFEST_NAME = "library.json"
FORMAT_NAME = "tabiya-library"
FORMAT_VERSION = 1
TABLES = ("games", "set_aside")
PART_NAME = re.compile(r"[0-9]{6,}\.parquet")


@dataclass(frozen=True)
class Part:
    """One Parquet file, in the folder named after its table."""

    name: str
    rows: int
    size: int


@dataclass
class Manifest:
    parts: dict[str, list[Part]] = field(default_factory=lambda: {table: [] for table in TABLES})
    last_game: int = 0  # Numbers are never used twice, even after a game is replaced.
    last_part: int = 0
    checkpoints: dict[str, dict[str, Any]] = field(default_factory=dict)  # Of a killed import.

    def rows(self, table: str) -> int:
        return sum(part.rows for part in self.parts[table])

    def save(self, folder: Path) -> None:
        content = {"format": FORMAT_NAME, "version": FORMAT_VERSION, **asdict(self)}
        write_bytes(folder / MANIFEST_NAME, json.dumps(content, indent=1).encode(), durable=True)

    @staticmethod
    def load(folder: Path) -> "Manifest":
        """Read the manifest, and check that the files it names are there."""
        try:
            manifest = _parsed(folder, json.loads((folder / MANIFEST_NAME).read_bytes()))
        except (FileNotFoundError, NotADirectoryError) as error:
            raise InputError(
                f"{folder}: is not a library, as it has no {MANIFEST_NAME}. Check the name, "
                "or make one in a new folder with: tabiya games import FILE --into LIBRARY"
            ) from error
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
            raise damaged(folder, f"{MANIFEST_NAME} cannot be read") from error
        for table, parts in manifest.parts.items():
            for part in parts:
                path = folder / table / part.name
                if not path.is_file() or path.stat().st_size != part.size:
                    raise damaged(folder, f"{table}/{part.name} is missing or has changed")
        return manifest


def _parsed(folder: Path, content: dict[str, Any]) -> Manifest:
    if content["format"] != FORMAT_NAME:
        raise ValueError("another program's file")
    if content["version"] > FORMAT_VERSION:
        raise InputError(
            f"{folder}: this library has format version {content['version']}, which is newer "
            f"than the version {FORMAT_VERSION} that this Tabiya reads. Upgrade Tabiya."
        )
    parts = {table: [Part(**part) for part in content["parts"][table]] for table in TABLES}
    if not all(PART_NAME.fullmatch(part.name) for table in TABLES for part in parts[table]):
        raise ValueError("a part outside the library")
    counters = int(content["last_game"]), int(content["last_part"])
    return Manifest(parts, *counters, dict(content["checkpoints"]))


def damaged(folder: Path, cause: str) -> InputError:
    return InputError(
        f"{folder}: this library is damaged: {cause}. "
        "Restore it from a copy, or import its games again into a new folder."
    )
