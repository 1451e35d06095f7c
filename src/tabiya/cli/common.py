"""The options and the printing that all commands share."""

import json
import os
import shlex
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from tabiya.games.pools import RatingPool
from tabiya.runtime.answer import Answer
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import parameters_spelled
from tabiya.runtime.storage.files import existing_file

Json = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder that receives the results.")]
OptionalOut = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Also write a report to this folder.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Worker processes. Default: all cores.")
]


def option(name: str, metavar: str, description: str, **settings: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=description, **settings)


Cluster = Annotated[
    str | None, option("--cluster", "ADDRESS", "Of a Dask scheduler, whose workers do the work.")
]
Seed = Annotated[int, option("--seed", "N", "All randomness comes from it.", min=0)]
Device = Annotated[str | None, option("--device", "NAME", "Default: a GPU, or cpu.")]
Rounds = Annotated[int | None, option("--rounds", "N", "At most. Each ends with a validation.")]
Moves = Annotated[str | None, option("--moves", "TEXT", 'In place of GAMES: "1. e4 e5 2. Nf3".')]
Fen = Annotated[str | None, option("--fen", "FEN", "The position before --moves.")]
Engine = Annotated[str, option("--engine", "NAME", 'A name, a path, or "a command".')]
Depth = Annotated[int, option("--depth", "N", "Of the engine's five lines.")]
GameNumber = Annotated[int | None, option("--game", "N", "Its place in GAMES. Default: the first.")]
Encoding = Annotated[
    str | None, option("--encoding", "NAME", "Of files that are not UTF-8, such as cp1251.")
]
TimeControl = Annotated[
    str | None, option("--time-control", "TEXT", "In place of the games' own: 600+5, 90min+30s.")
]
Pool = Annotated[
    str | None,
    option("--pool", "NAME", f"Whose ratings these are: {', '.join(RatingPool)}."),
]
Sources = Annotated[
    str | None, option("--sources", "TEXT", "For the card: the games' origin and terms.")
]
_GAMES = "A PGN file, compressed or not, or a library."
Games = Annotated[Path, typer.Argument(metavar="GAMES", help=_GAMES)]
OptionalGames = Annotated[Path | None, typer.Argument(metavar="[GAMES]", help=_GAMES)]
Libraries = Annotated[list[Path], typer.Argument(metavar="GAMES...", help=_GAMES)]
Files = Annotated[
    list[Path],
    typer.Argument(metavar="GAMES...", help="PGN files, a folder of them, or a library."),
]


def engine_command(text: str) -> list[str]:
    """Read a name, a path, or a command such as "node stockfish.js"."""
    if existing_file(text):
        return [text]
    try:  # Windows has backslashes in its paths, and they escape nothing.
        return shlex.split(text if os.name == "posix" else text.replace("\\", "\\\\")) or [text]
    except ValueError as error:
        raise InputError(f"--engine {text}: {error}.") from None


def whole_numbers(name: str, texts: Iterable[str]) -> list[int]:
    words = comma_parted(texts)
    if wrong := [
        word for word in words if not (word.isascii() and word.isdigit() and len(word) < 19)
    ]:
        raise InputError(f'{name}: "{wrong[0]}" is not a whole number.')
    return list(map(int, words))


def share(text: str) -> float:
    """Read `0.08` or `8%`."""
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f'"{text}" is not a share. Write it as 0.08 or as 8%.') from None


def comma_parted(texts: Iterable[str]) -> list[str]:
    """List the values of an option that may be repeated, or hold several with commas between."""
    return [word.strip() for text in texts for word in text.split(",") if word.strip()]


def comma_joined(values: Iterable[object]) -> str:
    return ",".join(map(str, values))


class _Command(TyperCommand):
    """Has the library's messages name each parameter by its flag, or as the argument it is."""

    def invoke(self, ctx: Any) -> Any:
        names = {
            each.name: each.opts[0] if each.param_type_name == "option" else str(each.name).upper()
            for each in self.params
        }
        with parameters_spelled(lambda name: names.get(name, f"--{name.replace('_', '-')}")):
            return super().invoke(ctx)


class _Group(typer.Typer):
    def command(self, name: str | None = None, **settings: Any) -> Any:
        return super().command(name, cls=_Command, **settings)


def command_group(description: str) -> typer.Typer:
    """Make a group with plain help: Rich's would double the time that `--help` takes."""
    return _Group(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def show(answer: Answer, as_json: bool) -> None:
    """Print an answer for a person or for a program."""
    if as_json:
        # A forecast's whole text is far larger than its data, and a write for each token is slow.
        tokens = json.JSONEncoder(indent=2, allow_nan=False).iterencode(answer.to_dict())
        while text := "".join(islice(tokens, 10_000)):
            sys.stdout.write(text)
    print("" if as_json else answer)
