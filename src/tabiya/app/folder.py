"""The app's folder. The browser names what is in it by relative paths, and can reach no other."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path
from typing import Literal, NamedTuple

from tabiya.games.pgn.sources import COMPRESSORS
from tabiya.report.folder import PAGE_FILE
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.outputs import LIBRARY_FILE, RUN_FILE

# Where the app puts what it makes. It finds the command line's work anywhere in the folder.
UPLOADS, LIBRARIES, STUDIES, EVENTS, REPORTS = (
    "uploads",
    "libraries",
    "studies",
    "events",
    "reports",
)
GAME_SUFFIXES = (".pgn", ".zip", *COMPRESSORS)
MAX_NAME_BYTES = 120
SEARCH_DEPTH, MOST_FOLDERS = 3, 2000

Kind = Literal["library", "run", "report", "spec", "pgn"]
_MARKS: dict[str, Kind] = {LIBRARY_FILE: "library", RUN_FILE: "run", PAGE_FILE: "report"}


class Item(NamedTuple):
    kind: Kind
    path: str
    changed_at: float

    @property
    def name(self) -> str:
        """Its path, without the folder in which the app puts its kind."""
        parent, _, name = self.path.rpartition("/")
        return name if parent in (LIBRARIES, STUDIES, REPORTS) else self.path


@dataclass(frozen=True)
class LabFolder:
    root: Path  # With no links in it.

    def inside(self, name: str) -> Path:
        """Find a path, which need not exist. Links are followed first, and hidden files refused."""
        try:
            path = (self.root / name).resolve()
            parts = path.relative_to(self.root).parts
        except (OSError, RuntimeError, ValueError):
            parts = (".",)
        if Path(name).anchor or any(part.startswith(".") for part in parts):
            raise InputError(f'"{name}" is not in the app\'s folder.')
        return path

    def wholly_inside(self, name: str) -> Path:
        """Find a path whose contents will be read or written: no link below it may lead out."""
        waiting, seen = [self.inside(name)], set()
        while waiting:
            seen.add(top := waiting.pop())
            waiting += {self.inside(self.name_of(link)) for link in _links_below(top)} - seen
        return self.inside(name)

    def existing(self, name: str) -> Path:
        if not os.path.exists(path := self.inside(name)):  # noqa: PTH110 (a long name is no error)
            raise InputError(f'"{name}" is not in the app\'s folder. It may have been moved.')
        return path

    def name_of(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def unused(self, parent: str, title: str, suffix: str = "") -> Path:
        """Choose a path that is free, both with the suffix and without."""
        names = (safe_name(title) + f" {number}" * (number > 1) for number in count(1))
        return next(
            self.inside(f"{parent}/{name}{suffix}")
            for name in names
            if not any(self.inside(f"{parent}/{name}{end}").exists() for end in ("", suffix))
        )

    def items(self, *kinds: Kind) -> list[Item]:
        """List what the folder holds of these kinds, the newest first."""
        found = (item for item in self._items() if item.kind in kinds)
        return sorted(found, key=lambda item: -item.changed_at)

    def _items(self) -> Iterator[Item]:
        for folder, below, files in islice(os.walk(self.root), MOST_FOLDERS):
            here = Path(folder)
            mark = next((name for name in _MARKS if name in files), None)
            if mark:
                yield from self._item(_MARKS[mark], here, here / mark)
            if mark and here != self.root:
                below.clear()
                continue
            is_deepest = len(here.relative_to(self.root).parts) >= SEARCH_DEPTH
            below[:] = [name for name in below if not (is_deepest or name.startswith("."))]
            for path in (here / name for name in files if not name.startswith(".")):
                if path.suffix.lower() in (".toml", ".pgn"):
                    kind: Kind = "spec" if path.suffix.lower() == ".toml" else "pgn"
                    yield from self._item(kind, path, path)

    def _item(self, kind: Kind, path: Path, file: Path) -> Iterator[Item]:
        """Leave out a link that leads nowhere, and a file that a job has just replaced."""
        try:
            yield Item(kind, self.name_of(path), file.stat().st_mtime)
        except OSError:
            return


def _links_below(top: Path) -> Iterator[Path]:
    """Pass over what is hidden, as the readers of games do."""
    for folder, below, files in os.walk(top):
        below[:] = [name for name in below if not name.startswith(".")]
        paths = (Path(folder, name) for name in below + files if not name.startswith("."))
        yield from filter(Path.is_symlink, paths)


def safe_name(text: str) -> str:
    """Make a file's name of a user's text.

    >>> safe_name("../O'Neil, Zoë: <b>"), safe_name("..")
    ("O'Neil, Zoë b", 'untitled')
    """
    name = " ".join(re.sub(r"[^\w.,'()+ -]", " ", text).split())
    return name.encode()[-MAX_NAME_BYTES:].decode(errors="ignore").strip(" .-") or "untitled"
