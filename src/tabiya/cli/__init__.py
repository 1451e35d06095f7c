"""The `tabiya` command: parse arguments, call one public function, print.

Commands reach the library through `tabiya.NAME`, which loads on first use, so `--help` is quick.
"""

import sys
from typing import Annotated

import typer

import tabiya
from tabiya.cli.common import command_group

app = command_group("Answers about chess, with evidence and honest error bars.")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"tabiya {tabiya.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command, and turn the errors that users can mend into messages."""
    try:
        app(prog_name="tabiya")
    except tabiya.TabiyaError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}. Mend that and run the command again.")
