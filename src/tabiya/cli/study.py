"""`tabiya study`."""

from pathlib import Path
from typing import Annotated

import typer

import tabiya
from tabiya.cli.common import Json, Out, Workers, command_group, show

app = command_group("Play and analyse studies of openings.")

RunFolder = Annotated[Path, typer.Argument(metavar="RUN_DIR", help="The --out of a run.")]


@app.command()
def new(
    path: Annotated[Path, typer.Argument(metavar="SPEC")] = Path("study.toml"), json: Json = False
) -> None:
    """Write a commented spec to start from."""
    show(tabiya.new_study(path), json)


@app.command()
def run(
    spec: Annotated[str, typer.Argument(metavar="SPEC", help="A TOML file.")],
    out: Out,
    games_per_cell: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Resize the study, or extend a run.")
    ] = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Play a study and write its report. Run it again to resume."""
    show(tabiya.run_study(spec, out, games_per_cell=games_per_cell, workers=workers), json)


@app.command()
def status(run: RunFolder, json: Json = False) -> None:
    """Say how far a run has come."""
    show(tabiya.study_status(run), json)


@app.command()
def report(
    source: Annotated[Path, typer.Argument(metavar="SOURCE", help="A run, or a CSV of counts.")],
    out: Out,
    json: Json = False,
) -> None:
    """Analyse a run or a table of counts."""
    show(tabiya.report_study(source, out), json)


@app.command()
def replay(
    run: RunFolder,
    game: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="A game's number. Default: the first of each cell."),
    ] = None,
    all_games: Annotated[bool, typer.Option("--all", help="Replay every game.")] = False,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Play stored games again, and compare them move for move."""
    replayed = tabiya.replay_study(run, game or (), all_games=all_games, workers=workers)
    show(replayed, json)
    raise typer.Exit(0 if replayed.identical else 1)
