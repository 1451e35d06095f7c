"""`tabiya games`: import, download, query and export games."""

import inspect
import io
import sys
from collections.abc import Callable
from datetime import datetime
from functools import update_wrapper
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

import tabiya
from tabiya.cli.common import (
    Cluster,
    Encoding,
    Fen,
    Games,
    Json,
    OptionalOut,
    Pool,
    Seed,
    TimeControl,
    comma_joined,
    comma_parted,
    command_group,
    option,
    show,
    whole_numbers,
)
from tabiya.games.filters import SPEEDS, Bots, Colour, GameFilter, Site
from tabiya.runtime import defaults

app = command_group("Import, download, query and export people's games.")


_BANDS = (
    f"Where each band begins, or 'none'. Default: {comma_joined(defaults.RATING_BANDS)}, and none "
    "for one player."
)
_MIN_GAMES = (
    f"For a move in a band. Default: {defaults.OPENINGS_MIN_GAMES}, and "
    f"{defaults.PLAYER_OPENINGS_MIN_GAMES} for one player."
)
_DAY = {"formats": ["%Y-%m-%d", "%Y.%m.%d"]}
Threads = Annotated[int | None, option("--workers", "N", "Default: all cores, up to 8.", min=1)]
MinRating = Annotated[int | None, option("--min-rating", "ELO", "For both players.", min=0)]
MaxRating = Annotated[int | None, option("--max-rating", "ELO", "For both players.", min=0)]
Speeds = Annotated[
    list[str] | None, option("--speed", "NAME", f"{', '.join(SPEEDS)}. Repeat it for several.")
]
Since = Annotated[datetime | None, option("--since", "YYYY-MM-DD", "The first day.", **_DAY)]
Until = Annotated[datetime | None, option("--until", "YYYY-MM-DD", "The last day.", **_DAY)]
Terminations = Annotated[
    list[str] | None, option("--termination", "NAME", "normal, 'time forfeit', and so on.")
]
MinPlies = Annotated[int | None, option("--min-plies", "N", "The shortest game.", min=0)]
MaxPlies = Annotated[int | None, option("--max-plies", "N", "The longest game.", min=0)]
HasEvals = Annotated[bool, typer.Option("--has-evals", help="Only games with evals.")]
HasClocks = Annotated[bool, typer.Option("--has-clocks", help="Only games with clocks.")]
BotGames = Annotated[Bots, typer.Option(help="Games in which a player is a bot.")]
Players = Annotated[
    list[str] | None, option("--player", "NAME", "With either colour. Repeat it for several.")
]
PlayersColour = Annotated[
    Colour | None,
    typer.Option("--colour", "--color", case_sensitive=False, help="That of the --player."),
]
Sample = Annotated[float, option("--sample", "SHARE", "Keep each game with this chance.")]
UnclearControl = Annotated[
    str | None, option("--time-control", "TEXT", "If a game's own is unclear: 600+5, 90min+30s.")
]
Limit = Annotated[int | None, option("--limit", "N", "Stop once this many have passed.", min=1)]


def _filter(
    min_rating: MinRating = None,
    max_rating: MaxRating = None,
    speeds: Speeds = None,
    since: Since = None,
    until: Until = None,
    terminations: Terminations = None,
    min_plies: MinPlies = None,
    max_plies: MaxPlies = None,
    has_evals: HasEvals = False,
    has_clocks: HasClocks = False,
    bots: BotGames = "include",
    players: Players = None,
    sample: Sample = 1.0,
    seed: Seed = 0,
    limit: Limit = None,
) -> GameFilter:
    given = dict(locals())
    for name in ("speeds", "terminations"):
        given[name] = comma_parted(given[name] or [])
    given["players"] = players or []
    return GameFilter(**given)


def _with_filter_options(command: Callable[..., None]) -> Any:
    """Put the options of `_filter` in the place of a command's `keep`: Typer has no groups."""
    options = inspect.signature(_filter).parameters

    def run(**given: Any) -> None:
        keep = _filter(**{name: given.pop(name) for name in options})
        command(**given, keep=keep)

    parameters = [
        each.replace(kind=each.KEYWORD_ONLY)
        for name, own in inspect.signature(command).parameters.items()
        for each in (options.values() if name == "keep" else [own])
    ]
    vars(run)["__signature__"] = inspect.Signature(parameters)
    return update_wrapper(run, command)


@app.command("import")
@_with_filter_options
def import_(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="PGN files, archives or folders; - for stdin."),
    ],
    into: Annotated[Path, option("--into", "LIBRARY", "A library, or a new folder for one.")],
    keep: GameFilter,
    workers: Threads = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    time_control: UnclearControl = None,
    as_json: Json = False,
) -> None:
    """Add PGN games to a library, checking every move.

    It keeps all tags, the main line, evals and clocks, and drops variations, glyphs and comments
    in words. Running it again adds nothing twice, and goes on after a kill.
    """
    show(
        tabiya.import_games(
            files,
            into,
            keep=keep,
            workers=workers,
            cluster=cluster,
            encoding=encoding,
            time_control=time_control,
        ),
        as_json,
    )


@app.command()
@_with_filter_options
def download(
    site: Annotated[Site, typer.Argument(help="What to download.")],
    name: Annotated[str, typer.Argument(help="A month as 2024-03, or a name, id or address.")],
    into: Annotated[Path | None, option("--into", "LIBRARY", "Import while it streams.")] = None,
    out: Annotated[Path | None, option("--out", "FILE", "Save it whole instead.")] = None,
    *,
    keep: GameFilter,
    contact: Annotated[str | None, option("--contact", "EMAIL", "chess.com asks for it.")] = None,
    server: Annotated[str | None, option("--server", "URL", "A mirror of the site.")] = None,
    workers: Threads = None,
    as_json: Json = False,
) -> None:
    """Download games from Lichess or chess.com."""
    answer = tabiya.download_games(
        site, name, into=into, out=out, keep=keep, contact=contact, server=server, workers=workers
    )
    show(answer, as_json)


@app.command()
def info(
    games: Games,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    as_json: Json = False,
) -> None:
    """Count the games, players, ratings, results and speeds."""
    show(
        tabiya.describe_games(games, encoding=encoding, time_control=time_control, pool=pool),
        as_json,
    )


@app.command()
def sql(
    games: Games,
    query: Annotated[str, typer.Argument(help='DuckDB SQL. "DESCRIBE games" lists the columns.')],
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")] = False,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Query the views `games` and `set_aside`."""
    if as_csv and as_json:
        raise tabiya.InputError("--csv and --json ask for different output. Give one of them.")
    result = tabiya.query_games(games, query, encoding=encoding)
    if as_csv:
        if isinstance(sys.stdout, io.TextIOWrapper):  # On Windows it would have a local code page.
            sys.stdout.reconfigure(encoding="utf-8", newline="")
        result.write_csv(sys.stdout)
    else:
        show(result, as_json)


@app.command()
def export(
    games: Games,
    out: Annotated[Path, option("--out", "FILE", "A name that ends in .pgn, .csv or .parquet.")],
    by: Annotated[Literal["game", "move"], typer.Option(help="What a row is.")] = "game",
    where: Annotated[str | None, option("--where", "SQL", "Such as 'plies > 40'.")] = None,
    set_aside: Annotated[
        bool, typer.Option("--set-aside", help="Write the games that were set aside instead.")
    ] = False,
    encoding: Encoding = None,
    as_json: Json = False,
) -> None:
    """Write games as PGN, CSV or Parquet."""
    show(
        tabiya.export_games(games, out, by=by, where=where, set_aside=set_aside, encoding=encoding),
        as_json,
    )


@app.command()
def openings(
    games: Games,
    out: OptionalOut = None,
    moves: Annotated[str, option("--moves", "MOVES", "The position, as '1.e4 c5'.")] = "",
    fen: Fen = None,
    chess960: Annotated[bool, typer.Option("--chess960", help="Search Chess960 games.")] = False,
    bands: Annotated[str | None, option("--bands", "RATINGS", _BANDS)] = None,
    top: Annotated[
        int, option("--top", "N", "How many of the commonest moves.")
    ] = defaults.OPENINGS_TOP,
    min_games: Annotated[int | None, option("--min-games", "N", _MIN_GAMES)] = None,
    player: Annotated[
        list[str] | None, option("--player", "NAME", "Their games alone. Repeat for spellings.")
    ] = None,
    colour: PlayersColour = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    as_json: Json = False,
) -> None:
    """Compare how the moves from a position score for people, by rating."""
    ratings = None if bands is None else whole_numbers("--bands", [bands] * (bands != "none"))
    report = tabiya.compare_openings(
        games,
        out,
        moves=moves,
        fen=fen,
        chess960=chess960,
        bands=ratings,
        top=top,
        min_games=min_games,
        player=player,
        colour=colour,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(report, as_json)
