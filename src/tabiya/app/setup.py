"""What was decided when the app was launched. The browser can change none of it."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from tabiya.app.folder import LabFolder
from tabiya.engines.find import HOW_TO_GET_STOCKFISH, locate
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError, suggestion


class Setup(BaseModel, frozen=True):
    root: Path
    engines: dict[str, list[str]]  # The command of each, by the name that the browser is shown.
    server: str | None
    workers: int | None

    @classmethod
    def of(
        cls,
        root: Path,
        engines: Sequence[str | Sequence[str]],
        server: str | None,
        workers: int | None,
    ) -> Self:
        commands = {}
        with suppress(InputError):  # The first page says how to get it.
            commands[defaults.ENGINE] = list(locate(defaults.ENGINE))
        for command in map(locate, engines):
            name = " ".join(Path(word).name for word in command)
            if list(command) not in commands.values():
                commands[" ".join(command) if name in commands else name] = list(command)
        return cls(root=root, engines=commands, server=server, workers=workers)

    @property
    def folder(self) -> LabFolder:
        return LabFolder(self.root)

    def engine(self, name: str | None = None) -> list[str]:
        """Give the command of an engine on offer, and by default that of the first."""
        if not self.engines:
            raise InputError(f"This needs Stockfish. {HOW_TO_GET_STOCKFISH} Then restart the app.")
        if name is not None and name not in self.engines:
            raise InputError(f'"{name}" is not on offer. {suggestion(name, self.engines)}')
        return self.engines[name or next(iter(self.engines))]
