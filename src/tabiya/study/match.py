"""Play engines against each other, without writing a spec."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.typed_players import LIMITS, seated
from tabiya.study.run import run_document

if TYPE_CHECKING:
    from tabiya.report.result import Report

DEFAULT_CLOCK = "10+0.1"
DEFAULT_GAMES, DEFAULT_SPRT_GAMES = 100, 100_000


def play_match(
    players: Sequence[str],
    out: PathName,
    *,
    games: int | None = None,
    nodes: int | None = None,
    depth: int | None = None,
    movetime_ms: int | None = None,
    clock: str | None = None,
    book: PathName | None = None,
    pick: str | None = None,
    sprt: tuple[float, float] | None = None,
    adjudicate: bool = False,
    chess960: bool = False,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
) -> "Report":
    """Play `games` between every two players, in colour-swapped pairs. Results count for the first.

    A player is an engine with any settings, as in "stockfish,elo=1500,Hash=16", a network, as in
    "maia-1900,nodes=50", or "random". Its own limit replaces the common one, which for engines
    is a clock of 10+0.1 by default. `sprt` gives the two
    hypotheses in normalised Elo, and stops the match once one is accepted. A match resumes.
    """
    check_count("games", games, MAX_GAMES_PER_CELL)
    if isinstance(players, str) or len(players) < 2:
        raise InputError("A match needs two or more players, such as stockfish,elo=2000 stockfish.")
    limits = dict(zip(LIMITS, (nodes, depth, movetime_ms, clock), strict=True))
    tables = seated(players, limits, {"clock": DEFAULT_CLOCK})
    rules: dict[str, Any] = {"at_cap": "draw", "on_fault": "forfeit"}
    rules |= {"game": "chess960"} if chess960 else {}
    rules |= {"adjudicate_win": {}, "adjudicate_draw": {}} if adjudicate else {}
    document = {
        "title": " against ".join(tables) if len(tables) == 2 else "Round robin",
        "seed": seed,
        "games_per_cell": games or (DEFAULT_SPRT_GAMES if sprt else DEFAULT_GAMES),
        "rules": rules,
        "players": tables,
        "conditions": [
            {"name": f"{one} against {other}", "match": [one, other]}
            for one, other in combinations(tables, 2)
        ],
        "starts": [_start(book, pick, chess960)],
        **({"sprt": {"elo0": sprt[0], "elo1": sprt[1]}} if sprt else {}),
    }
    return run_document(document, "the match", out, workers, cluster)


def _start(book: PathName | None, pick: str | None, chess960: bool) -> dict[str, str]:
    start = {"family": "match", **({"pick": pick} if pick else {})}
    if book is not None:
        return start | {"book": str(Path(book).absolute() if Path(book).exists() else book)}
    return start if pick else start | {"book": "chess960" if chess960 else "two-plies"}
