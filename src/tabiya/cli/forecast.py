"""`tabiya forecast`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import tabiya
from tabiya.cli.common import (
    Cluster,
    Device,
    Fen,
    Json,
    Libraries,
    Moves,
    OptionalGames,
    OptionalOut,
    Out,
    Rounds,
    Seed,
    Workers,
    comma_parted,
    command_group,
    engine_command,
    option,
    share,
    show,
    whole_numbers,
)

app = command_group("Forecast the result of a game between people, move by move.")

Protocol = Annotated[
    Literal["all", "paper"], typer.Option(help="paper: only the games that the report kept.")
]


@app.command()
def predict(
    games: OptionalGames = None,
    out: OptionalOut = None,
    moves: Moves = None,
    fen: Fen = None,
    white_elo: Annotated[int | None, option("--white-elo", "N", "In place of White's own.")] = None,
    black_elo: Annotated[int | None, option("--black-elo", "N", "In place of Black's own.")] = None,
    time_control: Annotated[
        str | None, option("--time-control", "600+5", "In seconds, in place of the game's own.")
    ] = None,
    evals: Annotated[bool, typer.Option(help="Use the evals that the games have.")] = True,
    engine: Annotated[
        str | None, option("--engine", "NAME", "Add missing evals, say with stockfish.")
    ] = None,
    depth: Annotated[int, option("--depth", "N", "Of that engine's search.")] = 10,
    model: Annotated[Path | None, option("--model", "DIR", "Default: the shipped one.")] = None,
    workers: Workers = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Give the chances of a win, a draw and a loss after every ply."""
    answer = tabiya.forecast_games(
        games,
        out,
        moves=moves,
        fen=fen,
        white_elo=white_elo,
        black_elo=black_elo,
        time_control=time_control,
        use_evals=evals,
        engine=engine and engine_command(engine),
        depth=depth,
        model=model,
        workers=workers,
        cluster=cluster,
    )
    show(answer, json)


@app.command()
def train(
    games: Libraries,
    out: Out,
    kind: Annotated[
        Literal["ours", "cnn-rnn", "rnn"], typer.Option(help="Ours, or one of the report's.")
    ] = "ours",
    protocol: Protocol = "all",
    horizon: Annotated[
        int | None, option("--horizon", "PLY", "For the report's models. Default: 10 or 30.")
    ] = None,
    new_judge: Annotated[
        bool, typer.Option("--new-judge", help="Also learn to judge positions, from the evals.")
    ] = False,
    compare_sampling: Annotated[
        bool,
        typer.Option("--compare-sampling", help="Also try fewer games, chosen in two ways."),
    ] = False,
    rounds: Rounds = None,
    seed: Seed = 0,
    device: Device = None,
    json: Json = False,
) -> None:
    """Train a model on the earlier games. Run it again to resume."""
    answer = tabiya.train_forecast(
        games,
        out,
        kind=kind,
        protocol=protocol,
        horizon=horizon,
        new_judge=new_judge,
        compare_sampling=compare_sampling,
        rounds=rounds,
        seed=seed,
        device=device,
    )
    show(answer, json)


@app.command()
def evaluate(
    games: Libraries,
    out: OptionalOut = None,
    model: Annotated[
        list[str] | None, option("--model", "DIR", "May be repeated. Default: shipped.")
    ] = None,
    part: Annotated[
        Literal["training", "validation", "test", "all"] | None,
        typer.Option(help="Default: test for the games that a model was trained on, else all."),
    ] = None,
    protocol: Protocol = "all",
    plies: Annotated[
        list[str] | None, option("--plies", "20,40,60", "Where to look closely.")
    ] = None,
    accuracy: Annotated[
        list[str] | None, option("--accuracy", "75%", "Find the move that reaches it.")
    ] = None,
    as_is: Annotated[
        bool, typer.Option("--as-is", help="Also score games that seem chosen by their future.")
    ] = False,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Score models against the baselines, by ply, rating and speed."""
    answer = tabiya.evaluate_forecast(
        games,
        out,
        models=model or "shipped",
        part=part,
        protocol=protocol,
        plies=whole_numbers("--plies", plies or []),
        accuracies=list(map(share, comma_parted(accuracy or []))),
        as_is=as_is,
        seed=seed,
    )
    show(answer, json)
