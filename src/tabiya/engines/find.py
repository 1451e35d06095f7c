"""Find an engine's program, and fingerprint it so that a run notices when it changes."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tabiya.engines.process import EngineError
from tabiya.engines.uci import Engine
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import existing_file, sha256_of

# Debian and Homebrew install engines here, and neither is always on PATH.
USUAL_FOLDERS = ("/usr/games", "/usr/local/games", "/opt/homebrew/bin", "/usr/local/bin")

HOW_TO_GET_STOCKFISH = (
    "Install it (`sudo apt-get install stockfish`, `brew install stockfish`, or from "
    "stockfishchess.org), or set TABIYA_STOCKFISH to its path."
)


def locate(engine: str | Sequence[str], folder: Path = Path()) -> tuple[str, ...]:
    """Turn a name, a path or a command into a command that works from any directory.

    Relative paths are tried from `folder` first, and then from the current directory.
    """
    program, *arguments = [engine] if isinstance(engine, str) else engine
    return (
        _program(program, folder),
        *(str(existing_file(argument, folder) or argument) for argument in arguments),
    )


def fingerprint(command: Sequence[str], networks: Iterable[Path] = ()) -> str:
    """Return the program's SHA-256, and after a `+` that of its script and of each network."""
    program, *arguments = command
    scripts = [path for argument in arguments if (path := existing_file(argument))]
    return "+".join(sha256_of(path) for path in [Path(program), *scripts[:1], *networks])


@dataclass
class Program:
    """An engine that a cluster's worker must have too, and looks for by the name `given`."""

    given: str | Sequence[str]
    command: tuple[str, ...]
    engine_name: str
    fingerprint: str
    files: list[str] = field(init=False)  # Those words of the command that are paths.

    def __post_init__(self) -> None:
        self.files = list(filter(existing_file, self.command))

    def locate_on_worker(self, scratch: Path) -> dict[str, str]:
        own = self._found()
        if (digest := fingerprint(own)) != self.fingerprint:
            raise InputError(
                f"its engine {' '.join(own)} is not the same file as {self.engine_name} here "
                f"(SHA-256 {digest}, against {self.fingerprint})."
            )
        try:
            Engine(own).process.close()
        except EngineError as error:
            raise InputError(f"{self.engine_name} does not work there: it {error}") from error
        return {theirs: own[self.command.index(theirs)] for theirs in self.files}

    def _found(self) -> tuple[str, ...]:
        for engine in (self.given, self.command, [Path(self.command[0]).name, *self.command[1:]]):
            with suppress(InputError):
                own = locate(engine)
                if all(existing_file(own[self.command.index(file)]) for file in self.files):
                    return own
        raise InputError(f"it lacks {self.engine_name}, which is {' '.join(self.command)} here.")


def _program(name: str, folder: Path) -> str:
    if name == "stockfish":
        name = os.environ.get("TABIYA_STOCKFISH") or name
    search_path = os.pathsep.join([os.environ.get("PATH", ""), *USUAL_FOLDERS])
    is_bare_name = Path(name).name == name
    if is_bare_name and (installed := shutil.which(name, path=search_path)):
        return str(Path(installed).absolute())
    if path := existing_file(name, folder):
        if not os.access(path, os.X_OK):
            raise InputError(f"{path} is not executable. Try `chmod +x` on it.")
        return str(path)
    if name == "stockfish":
        raise InputError(f"Stockfish was not found. {HOW_TO_GET_STOCKFISH}")
    raise InputError(
        f'the engine "{name}" was not found. Give a program on PATH, the path of one, '
        'or a command as a list: ["node", "engine.js"].'
    )
