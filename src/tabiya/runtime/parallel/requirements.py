"""The files that work names by their paths, and that a worker on another machine must have."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import make_folder, write_bytes


class Requirement(Protocol):
    def locate_on_worker(self, scratch: Path) -> Mapping[str, str]:
        """On a worker, give its own path for each of the coordinator's, or raise `InputError`."""


@dataclass(frozen=True)
class CopiedFile:
    """A file that travels to the workers."""

    path: str
    name: str
    data: bytes

    @classmethod
    def of(cls, path: str) -> Self:
        return cls(path, Path(path).name, Path(path).read_bytes())

    def locate_on_worker(self, scratch: Path) -> Mapping[str, str]:
        copy = make_folder(scratch / hashlib.sha256(self.data).hexdigest()[:16]) / self.name
        if not copy.exists():
            write_bytes(copy, self.data)
        return {self.path: str(copy)}


@dataclass(frozen=True)
class InstalledPath:
    """A file or folder that stays where it is, such as tablebases. A worker must have its own."""

    path: str

    def locate_on_worker(self, scratch: Path) -> Mapping[str, str]:
        if not Path(self.path).exists():
            raise InputError(f"it lacks {self.path}, which the rules or an engine's option name.")
        return {}
