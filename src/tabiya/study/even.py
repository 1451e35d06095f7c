"""Find the handicap that makes two unequal players even, without writing a spec."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tabiya.play.handicaps import Handicap
from tabiya.runtime.errors import InputError, check_count, errors_at
from tabiya.runtime.files import PathName
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.typed_players import seated
from tabiya.study.run import run_document

if TYPE_CHECKING:
    from tabiya.report.result import Report

LADDER = (
    *("P", "2P", "N", "N+P", "R", "R+P", "R+2P", "R+N"),
    *("Q", "Q+P", "Q+N", "Q+R", "Q+R+N", "Q+R+R+N"),
)
DEFAULT_NODES = 3000


def find_even_handicap(
    stronger: str,
    weaker: str,
    out: PathName,
    *,
    handicaps: Sequence[str] | None = None,
    survey_games: int = 30,
    games: int = 200,
    nodes: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
) -> "Report":
    """Survey the `handicaps` that the stronger player gives, and play the fairest in new `games`.

    Players are written as for `play_match`, and `nodes` is for those with no limit of their own.
    By default an engine has 3,000, and a network does not search.
    """
    check_count("survey_games", survey_games, MAX_GAMES_PER_CELL)
    check_count("games", games, MAX_GAMES_PER_CELL)
    handicaps = LADDER if handicaps is None else handicaps
    if isinstance(handicaps, str) or len(handicaps) < 2:
        raise InputError('Give two or more handicaps to choose from, such as "N" and "R".')
    players = seated([stronger, weaker], {"nodes": nodes}, {"nodes": DEFAULT_NODES})
    for keys in players.values():
        if ("engine" in keys and "elo" not in keys) or keys.get("search") == "puct":
            keys["random_opening"] = {}  # Else it would play one game over and over.
    giver, taker = players
    ladder = [{"name": each, "remove": _givers(each), "family": "survey"} for each in handicaps]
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
    return run_document(document, "the search", out, workers, cluster)


def _givers(text: str) -> str:
    """Give the squares for a giver with White. Odds such as "f7" are written for Black."""
    with errors_at(f'the handicap "{text}"'):
        handicap = Handicap.parse(text)
    return handicap.square_names() if handicap.own.squares else handicap.reversed().square_names()
