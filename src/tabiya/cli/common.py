"""The options and the printing that all commands share."""

import json
from pathlib import Path
from typing import Annotated

import typer

from tabiya.runtime.answer import Answer

Json = Annotated[bool, typer.Option("--json", help="Print the answer as JSON.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder that receives the results.")]
Workers = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Worker processes. Default: all cores.")
]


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
