"""`tabiya moves`."""

from typing import Annotated, Literal

import typer

import tabiya
from tabiya.cli.common import (
    Cluster,
    Depth,
    Device,
    Engine,
    Fen,
    GameNumber,
    Games,
    Json,
    Libraries,
    Moves,
    OptionalGames,
    OptionalOut,
    Out,
    Rounds,
    Seed,
    Workers,
    command_group,
    engine_command,
    option,
    show,
)

app = command_group("Predict the move that a person would play.")

_MODELS = "builtin, blend, regan, maia1, maia3-5m, llm:NAME, or a trained model's folder"
Protocol = Annotated[
    Literal["all", "movelens"],
    typer.Option(help="movelens: the report's games, one to a player, even by rating."),
]


@app.command()
def predict(
    games: OptionalGames = None,
    out: OptionalOut = None,
    moves: Moves = None,
    fen: Fen = None,
    game: GameNumber = None,
    ply: Annotated[int | None, option("--ply", "N", "After so many. Default: the last.")] = None,
    rating: Annotated[int | None, option("--rating", "N", "In place of the players' own.")] = None,
    model: Annotated[str, option("--model", "NAME", f"{_MODELS}.")] = "blend",
    engine: Engine = "stockfish",
    depth: Depth = 8,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Give the likely moves beside the engine's, and how they change with rating."""
    answer = tabiya.predict_moves(
        games,
        out,
        moves=moves,
        fen=fen,
        game=game,
        ply=ply,
        rating=rating,
        model=model,
        engine=engine_command(engine),
        depth=depth,
        workers=workers,
    )
    show(answer, json)


@app.command()
def compare(
    games: Games,
    more_models: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    out: OptionalOut = None,
    model: Annotated[
        list[str] | None,
        option("--model", "NAME...", f"{_MODELS}; projection. Default: all at hand."),
    ] = None,
    part: Annotated[
        Literal["training", "validation", "calibration", "test", "all"] | None,
        typer.Option(help="Of the players. Default: test in games trained on, else all."),
    ] = None,
    protocol: Protocol = "all",
    decisions: Annotated[int, option("--decisions", "N", "Draw games until so many.")] = 12_000,
    engine: Engine = "stockfish",
    depth: Depth = 8,
    seed: Seed = 0,
    workers: Workers = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Score models on the same decisions, overall and by rating."""
    answer = tabiya.compare_moves(
        games,
        out,
        models=[*(model or []), *(more_models or [])],
        part=part,
        protocol=protocol,
        decisions=decisions,
        engine=engine_command(engine),
        depth=depth,
        seed=seed,
        workers=workers,
        cluster=cluster,
    )
    show(answer, json)


@app.command()
def train(
    games: Libraries,
    out: Out,
    kind: Annotated[
        Literal["builtin", "blend", "regan"], typer.Option(help="What to train.")
    ] = "builtin",
    base: Annotated[str, option("--base", "NAME", "The model that a blend builds on.")] = "builtin",
    protocol: Protocol = "all",
    sample: Annotated[int, option("--sample", "N", "Games, for blend and regan.")] = 1600,
    engine: Engine = "stockfish",
    depth: Depth = 8,
    rounds: Rounds = None,
    seed: Seed = 0,
    device: Device = None,
    workers: Workers = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Train a model on the training players' moves. Run it again to resume."""
    answer = tabiya.train_moves(
        games,
        out,
        kind=kind,
        base=base,
        protocol=protocol,
        sample=sample,
        engine=engine_command(engine),
        depth=depth,
        rounds=rounds,
        seed=seed,
        device=device,
        workers=workers,
        cluster=cluster,
    )
    show(answer, json)
