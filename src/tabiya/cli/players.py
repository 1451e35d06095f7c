"""`tabiya players`."""

from typing import Annotated

import tabiya
from tabiya.cli.common import (
    Cluster,
    Encoding,
    Engine,
    Files,
    Json,
    OptionalOut,
    Pool,
    TimeControl,
    Workers,
    comma_parted,
    command_group,
    engine_command,
    option,
    show,
)
from tabiya.cli.games import PlayersColour, Since, Speeds, Until
from tabiya.runtime import defaults

app = command_group("Set one player beside their peers, and prepare for an opponent.")

Player = Annotated[
    list[str] | None,
    option("--player", "NAME", "Repeat it for other spellings. Default: whose games these are."),
]
Rating = Annotated[int | None, option("--rating", "ELO", "In place of the player's own.")]
MaxGames = Annotated[int, option("--max-games", "N", "The newest are taken.")]


@app.command()
def report(
    games: Files,
    out: OptionalOut = None,
    player: Player = None,
    rating: Rating = None,
    speeds: Speeds = None,
    colour: PlayersColour = None,
    since: Since = None,
    until: Until = None,
    max_games: MaxGames = defaults.PLAYER_GAMES,
    engine: Engine = defaults.ENGINE,
    workers: Workers = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    json: Json = False,
) -> None:
    """Say where a player gains and loses points beside peers, with lessons."""
    answer = tabiya.report_player(
        games,
        out,
        player=player,
        rating=rating,
        speeds=comma_parted(speeds or []),
        colour=colour,
        since=since,
        until=until,
        max_games=max_games,
        engine=engine_command(engine),
        workers=workers,
        cluster=cluster,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(answer, json)


@app.command()
def prepare(
    games: Files,
    out: OptionalOut = None,
    player: Player = None,
    for_player: Annotated[
        list[str] | None, option("--for", "NAME", "Who prepares. GAMES has their games too.")
    ] = None,
    rating: Rating = None,
    for_rating: Annotated[
        int | None, option("--for-rating", "ELO", "Likewise, for the one who prepares.")
    ] = None,
    speeds: Speeds = None,
    colour: PlayersColour = None,
    since: Since = None,
    until: Until = None,
    max_games: MaxGames = defaults.PLAYER_GAMES,
    encoding: Encoding = None,
    time_control: TimeControl = None,
    pool: Pool = None,
    json: Json = False,
) -> None:
    """Say what an opponent, the --player, is likely to play. It prints on two pages."""
    answer = tabiya.prepare_for_opponent(
        games,
        out,
        player=player,
        for_player=for_player,
        rating=rating,
        for_rating=for_rating,
        speeds=comma_parted(speeds or []),
        colour=colour,
        since=since,
        until=until,
        max_games=max_games,
        encoding=encoding,
        time_control=time_control,
        pool=pool,
    )
    show(answer, json)
