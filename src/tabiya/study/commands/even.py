"""Find the handicap that makes two unequal players even, without writing a spec."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tabiya.play.handicaps import Handicap
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError, errors_at
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, takes_numpy_numbers
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import PathName
from tabiya.study.commands.run import run_spec
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.player_shorthand import player_tables
from tabiya.study.design.spec_file import spec_from_document

if TYPE_CHECKING:
    from tabiya.study.commands.report import StudyReport

LADDER = (
    *("P", "2P", "N", "N+P", "R", "R+P", "R+2P", "R+N"),
    *("Q", "Q+P", "Q+N", "Q+R", "Q+R+N", "Q+R+R+N"),
)
DEFAULT_NODES = 3000


@takes_numpy_numbers
def find_even_handicap(
    stronger: str,
    weaker: str,
    out: PathName,
    *,
    handicaps: Sequence[str] | None = None,
    survey_games: int = defaults.EVEN_SURVEY_GAMES,
    games: int = defaults.EVEN_GAMES,
    nodes: int | None = None,
    seed: int = 0,
    workers: int | Workers | None = None,
    cluster: str | None = None,
) -> "StudyReport":
    """Survey the handicaps that the stronger player could give, and test the fairest in new games.

    Args:
        stronger: The player who gives the odds, written as for `play_match`.
        weaker: The player who takes them.
        out: The run's folder.
        handicaps: Two or more, such as "N", "R+P" or "f7". By default, 14 from a pawn upward.
        survey_games: The games with each handicap in the survey.
        games: The new games with the fairest one.
        nodes: The most nodes for each move, for a player with no limit of its own. By default an
            engine has 3,000, and a network does not search.
        seed: All randomness comes from it.
        workers: How many worker processes to use, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, whose workers then play the games.

    Returns:
        The report, whose table "even" has the fairest handicap and its score in the new games.

    Example:
        >>> import tabiya
        >>> print(tabiya.find_even_handicap("stockfish", "maia-1500", "odds"))  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    check_count("survey_games", survey_games, MAX_GAMES_PER_CELL)
    check_count("games", games, MAX_GAMES_PER_CELL)
    handicaps = LADDER if handicaps is None else handicaps
    if isinstance(handicaps, str) or len(names := _distinct(handicaps)) < 2:
        raise InputError('Give two or more different handicaps, such as "N" and "R".')
    players = player_tables([stronger, weaker], {"nodes": nodes}, {"nodes": DEFAULT_NODES})
    for keys in players.values():
        if ("engine" in keys and "elo" not in keys) or keys.get("search") == "puct":
            keys["random_opening"] = {}  # Else it would play one game over and over.
    giver, taker = players
    ladder = [
        {"name": name, "remove": squares, "family": "survey"} for squares, name in names.items()
    ]
    fairest = {"name": "the fairest", "best_of": "survey", "aim": "even", "both_colours": True}
    document = {
        "title": f"What odds can {giver} give {taker}?",
        "seed": seed,
        "games_per_cell": survey_games,
        "rules": {"at_cap": "draw"},
        "players": players,
        "conditions": [{"name": f"{giver} gives odds", "odds": [giver, taker]}],
        "starts": [*ladder, fairest | {"family": "new games", "games_per_cell": games}],
    }
    return run_spec(spec_from_document(document, "the search"), Path(out), workers)


def _distinct(handicaps: Sequence[str]) -> dict[str, str]:
    """Name each handicap once, by its squares. The giver plays both colours, so f2 is f7."""
    names: dict[str, str] = {}
    for name in handicaps:
        if (squares := _squares_for_white(name)) in names:
            note(f'Note: "{name}" is the same handicap as "{names[squares]}", and is played once.')
        names.setdefault(squares, name)
    return names


def _squares_for_white(text: str) -> str:
    """Return the squares that a giver with White lacks, also for odds such as "f7"."""
    with errors_at(f'the handicap "{text}"'):
        handicap = Handicap.parse(text)
    return handicap.square_names() if handicap.own.squares else handicap.reversed().square_names()
