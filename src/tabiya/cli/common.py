"""The options and the printing that all commands share."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from tabiya.runtime.answer import Answer
from tabiya.runtime.errors import InputError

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


def share(text: str) -> float:
    """Read `0.08` or `8%`."""
    try:
        return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        raise InputError(f'"{text}" is not a share. Write it as 0.08 or as 8%.') from None


def comma_parted(texts: Iterable[str]) -> list[str]:
    """List the values of an option that may be repeated, or hold several with commas between."""
    return [word.strip() for text in texts for word in text.split(",") if word.strip()]


def command_group(description: str) -> typer.Typer:
    """Make a group with plain help: Rich's would double the time that `--help` takes."""
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


def show(answer: Answer, as_json: bool) -> None:
    """Print an answer for a person or for a program."""
    print(json.dumps(answer.to_dict(), indent=2, allow_nan=False) if as_json else answer)
