"""A trained model on disk: a folder with its files, and a model card that lists their hashes."""

import hashlib
import json
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameter
from tabiya.runtime.storage import formats
from tabiya.runtime.storage.files import PathName, make_folder, read_bytes, read_text, write_bytes
from tabiya.runtime.storage.outputs import CARD_FILE, foreign_file_error
from tabiya.runtime.version import __version__

MAX_FILE_BYTES = 200_000_000


@dataclass(frozen=True)
class FolderFormat:
    """The stored format of a kind of model, the command that makes it, and its files' names."""

    stored: formats.Format[formats.Document]
    command: str
    files: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.stored.name


@dataclass(frozen=True)
class ModelFolder:
    """What a model's folder holds: the card, and the bytes of the other files by name."""

    card: dict[str, Any]
    files: Mapping[str, bytes]

    def save(self, folder: Path, form: FolderFormat) -> None:
        """Write the card last, so that a half-written folder is never taken for a model."""
        for name, data in self.files.items():
            write_bytes(make_folder(folder) / name, data, durable=True)
        head = {"holds": form.name, "format": form.stored.version, "tabiya": __version__}
        card = head | self.card | {"files": {n: _digest(d) for n, d in self.files.items()}}
        text = json.dumps(card, indent=1, ensure_ascii=False) + "\n"
        write_bytes(make_folder(folder) / CARD_FILE, text.encode(), durable=True)

    @classmethod
    @contextmanager
    def reading(cls, folder: Path, form: FolderFormat) -> Iterator[Self]:
        """Read a model's folder. An error from malformed content in the block names the card."""
        cure = f"Give a folder that `{form.command}` wrote."
        if not (folder / CARD_FILE).is_file():
            raise InputError(f"{folder} holds no {form.name}. {cure}")
        with _card_in(folder, form, cure) as card:
            files = {name: read_bytes(folder / name, MAX_FILE_BYTES) for name in card["files"]}
            if wrong := [name for name in files if _digest(files[name]) != card["files"][name]]:
                raise _damaged(folder / wrong[0], form)
            yield cls(card, files)


def folder_for(out: PathName, form: FolderFormat, kind: str | None = None) -> Path:
    """Make the folder of a new model, which may replace only an undamaged one of its `kind`."""
    check_model_folder(Path(out), form, kind)
    return make_folder(Path(out))


def check_model_folder(folder: Path, form: FolderFormat, kind: str | None = None) -> None:
    cure = f"Choose another {parameter('out')}."
    if (folder / CARD_FILE).exists():
        with _card_in(folder, form, cure) as card:
            if card.get("kind") != kind:
                raise InputError(f"{folder} holds a {form.name} of the kind {card['kind']}. {cure}")
    elif taken := [name for name in form.files if (folder / name).exists()]:
        raise foreign_file_error(folder / taken[0])


def command_line(command: str, games: Iterable[str], **options: object) -> str:
    """Write the command that makes a model again, for its card.

    >>> command_line("tabiya x train", ["my games.pgn"], new_judge=True, rounds=None, seed=0)
    "tabiya x train 'my games.pgn' --new-judge --seed 0 --out DIR"
    >>> command_line("tabiya x train", ["lib"], engine=["node", "fish.js"])
    "tabiya x train lib --engine 'node fish.js' --out DIR"
    """
    words = list(games)
    for name, value in options.items():
        if value is not None and value is not False:
            text = shlex.join(value) if isinstance(value, list | tuple) else str(value)
            words += [f"--{name.replace('_', '-')}", *[text] * (value is not True)]
    return f"{command} {shlex.join(words)} --out DIR"


@contextmanager
def _card_in(folder: Path, form: FolderFormat, cure: str) -> Iterator[dict[str, Any]]:
    try:
        card = json.loads(read_text(folder / CARD_FILE, MAX_FILE_BYTES))
        if card["holds"] != form.name:
            raise InputError(f"{folder} holds a {card['holds']}, not a {form.name}. {cure}")
        yield form.stored.upgraded(card, card["format"], folder) | {"format": form.stored.version}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(folder / CARD_FILE, form) from error


def _damaged(path: Path, form: FolderFormat) -> InputError:
    return InputError(
        f"{path}: this file of a {form.name} is damaged. It was left untouched. "
        f"Restore it from a copy, or run `{form.command}` into a new folder."
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
