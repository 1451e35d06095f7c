"""`tabiya fairplay`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

import tabiya
from tabiya.cli.common import (
    Cluster,
    Depth,
    Encoding,
    Engine,
    Files,
    GameNumber,
    Games,
    Json,
    OptionalOut,
    Out,
    Pool,
    Seed,
    Sources,
    TimeControl,
    Workers,
    command_group,
    engine_command,
    option,
    show,
)
from tabiya.cli.moves import Protocol
from tabiya.runtime import defaults

app = command_group("Screen games for engine assistance. A screen is never a verdict.")

Model = Annotated[
    str | None,
    option("--model", "NAME", "builtin, maia1 or a blend's folder."),
]
Calibration = Annotated[
    Path | None,
    option(
        "--calibration", "DIR", "Or classical, titled-blitz or lichess-rapid. Default: by pool."
    ),
]
CalibratedDepth = Annotated[int | None, option("--depth", "N", "Default: the calibration's.")]
Ratings = Annotated[Path | None, option("--ratings", "CSV", "Columns: player, rating, spellings.")]
Anonymise = Annotated[bool, typer.Option("--anonymise", "--anonymize", help="Hide the names.")]
Sample = Annotated[int, option("--sample", "N", "Games to draw.")]
Regulars = Annotated[int, option("--regulars", "N", "Players with 12 games to add, in each part.")]


@app.command()
def screen(
    games: Files,
    out: OptionalOut = None,
    ratings: Ratings = None,
    player: Annotated[
        str | None, option("--player", "NAME", "This one alone, with a case note.")
    ] = None,
    anonymise: Anonymise = False,
    model: Model = None,
    calibration: Calibration = None,
    engine: Engine = defaults.ENGINE,
    depth: CalibratedDepth = None,
    workers: Workers = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    json: Json = False,
) -> None:
    """Rank a tournament's players by evidence, corrected for how many there are."""
    answer = tabiya.screen_games(
        games,
        out,
        ratings=ratings,
        player=player,
        anonymise=anonymise,
        model=model,
        calibration=calibration,
        engine=engine_command(engine),
        depth=depth,
        workers=workers,
        cluster=cluster,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(answer, json)


@app.command()
def review(
    games: Files,
    out: OptionalOut = None,
    game: GameNumber = None,
    player: Annotated[str | None, option("--player", "NAME", "Show this player's side.")] = None,
    ratings: Ratings = None,
    anonymise: Anonymise = False,
    model: Model = None,
    calibration: Calibration = None,
    engine: Engine = defaults.ENGINE,
    depth: CalibratedDepth = None,
    workers: Workers = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    json: Json = False,
) -> None:
    """Show one game on a board, with all that lies behind its score."""
    answer = tabiya.review_game(
        games,
        out,
        game=game,
        player=player,
        ratings=ratings,
        anonymise=anonymise,
        model=model,
        calibration=calibration,
        engine=engine_command(engine),
        depth=depth,
        workers=workers,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(answer, json)


@app.command()
def calibrate(
    games: Games,
    out: Out,
    ratings: Ratings = None,
    part: Annotated[
        Literal["all", "calibration"] | None,
        typer.Option(help="calibration: keep the test players for a check."),
    ] = None,
    protocol: Protocol = "all",
    sample: Sample = defaults.SAMPLED_GAMES,
    regulars: Regulars = defaults.REGULAR_PLAYERS,
    model: Model = None,
    scorer: Annotated[
        Path | None, option("--scorer", "DIR", "Score games as this calibration does.")
    ] = None,
    engine: Engine = defaults.ENGINE,
    depth: CalibratedDepth = None,
    seed: Seed = 0,
    workers: Workers = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    sources: Sources = None,
    json: Json = False,
) -> None:
    """Build a calibration from your own games and engine. Run it again to resume."""
    answer = tabiya.calibrate_screen(
        games,
        out,
        ratings=ratings,
        part=part,
        protocol=protocol,
        sample=sample,
        regulars=regulars,
        model=model,
        scorer=scorer,
        engine=engine_command(engine),
        depth=depth,
        seed=seed,
        workers=workers,
        cluster=cluster,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
        sources=sources,
    )
    show(answer, json)


@app.command()
def benchmark(
    games: Games,
    out: Out,
    part: Annotated[
        Literal["validation", "test"], typer.Option(help="The players to score.")
    ] = "test",
    sample: Sample = defaults.SAMPLED_GAMES,
    regulars: Regulars = defaults.REGULAR_PLAYERS,
    replays: Annotated[
        int, option("--replays", "N", "Games for a model to replay, with and without help.")
    ] = defaults.REPLAYED_GAMES,
    model: Model = None,
    engine: Engine = defaults.ENGINE,
    depth: Depth = defaults.ANALYSIS_DEPTH,
    other_engine: Annotated[
        str | None, option("--other-engine", "NAME", "Also try its moves, and its analysis.")
    ] = None,
    seed: Seed = 0,
    workers: Workers = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    json: Json = False,
) -> None:
    """Plant engine moves in real games, and measure what finds them. Run it again to resume."""
    answer = tabiya.benchmark_screen(
        games,
        out,
        part=part,
        sample=sample,
        regulars=regulars,
        replays=replays,
        model=model,
        engine=engine_command(engine),
        depth=depth,
        other_engine=other_engine and engine_command(other_engine),
        seed=seed,
        workers=workers,
        cluster=cluster,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(answer, json)
