"""`tabiya moves`."""

from typing import Annotated, Literal

import typer

import tabiya
from tabiya.cli.common import (
    Cluster,
    Depth,
    Device,
    Encoding,
    Engine,
    Fen,
    GameNumber,
    Games,
    Json,
    Libraries,
    OptionalGames,
    OptionalOut,
    Out,
    Pool,
    Rounds,
    Seed,
    Sources,
    TimeControl,
    Workers,
    command_group,
    engine_command,
    option,
    show,
)
from tabiya.runtime import defaults

app = command_group("Predict the move that a person would play.")

_MODELS = "builtin, blend, regan, maia1, maia3-5m, llm:NAME, or a trained model's folder"
Protocol = Annotated[
    Literal["all", "movelens"],
    typer.Option(help="movelens: as in MoveLens, one game for each player, evenly by rating."),
]


@app.command()
def predict(
    games: OptionalGames = None,
    out: OptionalOut = None,
    moves: Annotated[
        str | None,
        option("--moves", "TEXT", 'A game, as "1. e4 e5". With GAMES, your own moves after --ply.'),
    ] = None,
    fen: Fen = None,
    game: GameNumber = None,
    ply: Annotated[int | None, option("--ply", "N", "The position after N plies.")] = None,
    rating: Annotated[int | None, option("--rating", "N", "In place of the players' own.")] = None,
    model: Annotated[str, option("--model", "NAME", f"{_MODELS}.")] = defaults.MOVE_MODEL,
    engine: Engine = defaults.ENGINE,
    depth: Depth = defaults.ANALYSIS_DEPTH,
    workers: Workers = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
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
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(answer, json)


@app.command()
def compare(
    games: Games,
    more_models: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="")] = None,
    out: OptionalOut = None,
    models: Annotated[
        list[str] | None,
        option("--model", "NAME...", f"{_MODELS}; projection. Default: all installed."),
    ] = None,
    part: Annotated[
        Literal["training", "validation", "calibration", "test", "all"] | None,
        typer.Option(help="Whose moves. Default: test for games trained on, else all."),
    ] = None,
    protocol: Protocol = "all",
    decisions: Annotated[
        int, option("--decisions", "N", "Draw games until they hold N decisions.")
    ] = defaults.COMPARED_DECISIONS,
    engine: Engine = defaults.ENGINE,
    depth: Depth = defaults.ANALYSIS_DEPTH,
    seed: Seed = 0,
    workers: Workers = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    json: Json = False,
) -> None:
    """Score models on the same decisions, overall and by rating."""
    answer = tabiya.compare_moves(
        games,
        out,
        models=[*(models or []), *(more_models or [])],
        part=part,
        protocol=protocol,
        decisions=decisions,
        engine=engine_command(engine),
        depth=depth,
        seed=seed,
        workers=workers,
        cluster=cluster,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(answer, json)


@app.command()
def train(
    games: Libraries,
    out: Out,
    kind: Annotated[
        Literal["builtin", "blend", "regan"], typer.Option(help="What to train.")
    ] = defaults.MOVE_MODEL_KIND,
    base: Annotated[
        str, option("--base", "NAME", "The model that a blend builds on.")
    ] = defaults.BLEND_BASE,
    protocol: Protocol = "all",
    sample: Annotated[
        int, option("--sample", "N", "Games of each GAMES, for blend and regan.")
    ] = defaults.SAMPLED_GAMES,
    engine: Engine = defaults.ENGINE,
    depth: Depth = defaults.ANALYSIS_DEPTH,
    rounds: Rounds = None,
    seed: Seed = 0,
    device: Device = None,
    workers: Workers = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    sources: Sources = None,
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
        encoding=encoding,
        time_control=time_control,
        pool=pool,
        sources=sources,
    )
    show(answer, json)
