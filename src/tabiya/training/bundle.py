"""A trained model on disk: a folder with a card, and the files that the card vouches for."""

import hashlib
import json
import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from tabiya.runtime.errors import InputError
from tabiya.runtime.files import PathName, make_folder, read_bytes, read_text, write_bytes
from tabiya.runtime.version import __version__

CARD_FILE = "card.json"
MAX_FILE_BYTES = 200_000_000


@dataclass(frozen=True)
class Format:
    """A kind of bundle: what it is called, its newest version, and the command that makes one."""

    name: str
    version: int
    command: str


@dataclass(frozen=True)
class Bundle:
    card: dict[str, Any]
    files: Mapping[str, bytes]

    def save(self, folder: Path, form: Format) -> None:
        """The card goes last, so a folder never passes for whole before it is."""
        for name, data in self.files.items():
            write_bytes(make_folder(folder) / name, data, durable=True)
        head = {"holds": form.name, "format": form.version, "tabiya": __version__}
        card = head | self.card | {"files": {n: _digest(d) for n, d in self.files.items()}}
        text = json.dumps(card, indent=1, ensure_ascii=False) + "\n"
        write_bytes(make_folder(folder) / CARD_FILE, text.encode(), durable=True)

    @classmethod
    @contextmanager
    def reading(cls, folder: Path, form: Format) -> Iterator[Self]:
        """Open a bundle. Whatever the block finds misshapen in it is reported as damage."""
        if not (folder / CARD_FILE).is_file():
            raise InputError(f"{folder} holds no {form.name}. Give the --out of `{form.command}`.")
        with _card_in(folder, form, f"Give the --out of `{form.command}`.") as card:
            files = {name: read_bytes(folder / name, MAX_FILE_BYTES) for name in card["files"]}
            if wrong := [name for name in files if _digest(files[name]) != card["files"][name]]:
                raise _damaged(folder / wrong[0], form)
            yield cls(card, files)


def folder_for(out: PathName, form: Format, kind: str | None = None) -> Path:
    """Make the folder of a new bundle, which may replace only a sound one of its own `kind`."""
    if ((folder := Path(out)) / CARD_FILE).exists():
        with _card_in(folder, form, "Choose another --out.") as card:
            if card.get("kind") != kind:
                raise InputError(
                    f"{folder} holds a {form.name} of the kind {card['kind']}. "
                    "Choose another --out."
                )
    return make_folder(folder)


def command_line(command: str, games: Iterable[str], **options: object) -> str:
    """Write for a card the command that makes its bundle again.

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
def _card_in(folder: Path, form: Format, cure: str) -> Iterator[dict[str, Any]]:
    try:
        card = json.loads(read_text(folder / CARD_FILE, MAX_FILE_BYTES))
        if card["holds"] != form.name:
            raise InputError(f"{folder} holds a {card['holds']}, not a {form.name}. {cure}")
        if card["format"] > form.version:
            raise InputError(
                f"{folder}: this is {form.name} format {card['format']}, and this Tabiya reads up "
                f"to {form.version}. Upgrade Tabiya."
            )
        yield card
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise _damaged(folder / CARD_FILE, form) from error


def _damaged(path: Path, form: Format) -> InputError:
    return InputError(
        f"{path}: this file of a {form.name} is damaged. It was left untouched. "
        f"Restore it from a copy, or run `{form.command}` with a new --out."
    )


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
