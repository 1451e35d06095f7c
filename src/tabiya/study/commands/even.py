"""Find the handicap that makes two unequal players even, without writing a spec."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName
from tabiya.runtime.storage.outputs import RUN_FILE
from tabiya.study.commands.run import run_spec
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.odds_ladder import ladder_starts
from tabiya.study.design.player_shorthand import player_tables
from tabiya.study.design.rated_players import rated_players
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import spec_from_document
from tabiya.study.runs.records import Records

if TYPE_CHECKING:
    from tabiya.study.commands.report import StudyReport

DEFAULT_NODES = 3000


@takes_numpy_numbers
def find_even_handicap(
    stronger: str | int,
    weaker: str | int,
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

    The survey refines its search by the results. Called again with the same `out`, it resumes, and
    with more `games` it adds new games of the same handicap.

    Args:
        stronger: The player who gives the odds: a program, written as for `play_match`, or a
            rating from 800 to 2200, which a model of people then plays. That needs Maia.
        weaker: The player who takes them, given in the same way.
        out: The run's folder.
        handicaps: Two or more, such as "N", "R+P" or "N+move". The giver has White, unless it gives
            the move or Black's squares, as in "f7". By default 54, from no odds upward.
        survey_games: The games with each handicap in the survey's first stage.
        games: The new games with the fairest one.
        nodes: The most nodes for each move, for a player with no limit of its own. By default an
            engine has 3,000, and a network does not search.
        seed: All randomness comes from it.
        workers: How many worker processes to use, or a `Workers`. By default, one for each core.
        cluster: The address of a Dask scheduler, whose workers then play the games.

    Returns:
        The report, whose table "even" has the fairest handicap, its `fen` and its new score.

    Example:
        >>> import tabiya
        >>> print(tabiya.find_even_handicap(2000, 1400, "odds"))  # doctest: +SKIP
    """
    workers = Workers.of(workers, cluster)
    check_count("survey_games", survey_games, MAX_GAMES_PER_CELL)
    check_count("games", games, MAX_GAMES_PER_CELL)
    ladder, out = ladder_starts(handicaps), Path(out)
    giver, taker = players = _players(stronger, weaker, nodes)
    fairest = {"name": "the fairest", "family": "new games", "best_of": "survey", "aim": "even"}
    document: dict[str, Any] = {
        "title": f"What odds can {giver} give {taker}?",
        "seed": seed,
        "games_per_cell": games,
        "rules": {"at_cap": "draw"},
        "players": players,
        "conditions": [{"name": f"{giver} gives odds", "odds": [giver, taker]}],
        "starts": [
            *(start | {"family": "survey", "games_per_cell": survey_games} for start in ladder),
            fairest | {"refine": True},
        ],
    }
    size = games
    if begun := _begun_search(out):
        document["games_per_cell"] = begun.games_per_cell
        is_same_list = handicaps is None or list(handicaps) == [s.name for s in begun.starts[:-1]]
        if is_same_list and not begun.refines:
            # An older search keeps its ladder. Its new games are a multiple of the spec's size.
            kept = {"starts": {"__all__": {"lines"}}}
            document["starts"] = begun.model_dump(exclude=kept, exclude_none=True)["starts"]
            size = math.ceil(
                games * begun.games_per_cell / (begun.starts[-1].games_per_cell or games)
            )
    return run_spec(spec_from_document(document, "the search"), out, workers, size)


def _players(
    stronger: str | int, weaker: str | int, nodes: int | None
) -> dict[str, dict[str, Any]]:
    given = [str(stronger), str(weaker)]
    if not any(are_ratings := [text.isdecimal() and len(text) < 6 for text in given]):
        players = player_tables(given, {"nodes": nodes}, {"nodes": DEFAULT_NODES})
        for keys in players.values():
            if ("engine" in keys and "elo" not in keys) or keys.get("search") == "puct":
                keys["random_opening"] = {}  # Else it would play one game over and over.
        return players
    if not all(are_ratings) or nodes:
        raise InputError(
            f"Give two ratings, without {parameter('nodes')}, or two programs. To set a program "
            "against a model of people, name the model, as maia-1500."
        )
    names = [f"the {given[0]} model", f"the {'other ' * (given[0] == given[1])}{given[1]} model"]
    return dict(zip(names, rated_players(*map(int, given)), strict=True))


def _begun_search(folder: Path) -> Spec | None:
    if not (folder / RUN_FILE).is_file():
        return None
    with Records.open(folder) as records:
        return records.spec if records.spec.aims_at_even else None
