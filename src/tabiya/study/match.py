"""Play engines against each other, without writing a spec."""

import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import tomli_w

from tabiya.play.settings import PlayerSpec
from tabiya.runtime.errors import InputError, check_count, errors_at
from tabiya.runtime.files import PathName
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.spec_file import SpecFile, parse_spec
from tabiya.study.run import run_spec

if TYPE_CHECKING:
    from tabiya.report.result import Report

DEFAULT_CLOCK = "10+0.1"
DEFAULT_GAMES, DEFAULT_SPRT_GAMES = 100, 100_000
_LIMITS = ("nodes", "depth", "movetime_ms", "clock")
_TEXT_KEYS = ("name", "clock", "limiter")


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
) -> "Report":
    """Play `games` between every two players, in colour-swapped pairs. Results count for the first.

    A player is an engine with any settings, as in "stockfish,elo=1500,Hash=16", or "random". Its
    own limit replaces the common one, which is a clock of 10+0.1 by default. `sprt` gives the two
    hypotheses in normalised Elo, and stops the match once one is accepted. A match resumes.
    """
    check_count("games", games, MAX_GAMES_PER_CELL)
    if isinstance(players, str) or len(players) < 2:
        raise InputError("A match needs two or more players, such as stockfish,elo=2000 stockfish.")
    limits = dict(zip(_LIMITS, (nodes, depth, movetime_ms, clock), strict=True))
    common = {key: value for key, value in limits.items() if value is not None}
    seated = _seated(players, common or {"clock": DEFAULT_CLOCK})
    rules: dict[str, Any] = {"at_cap": "draw", "on_fault": "forfeit"}
    rules |= {"game": "chess960"} if chess960 else {}
    rules |= {"adjudicate_win": {}, "adjudicate_draw": {}} if adjudicate else {}
    document = {
        "title": " against ".join(seated) if len(seated) == 2 else "Round robin",
        "seed": seed,
        "games_per_cell": games or (DEFAULT_SPRT_GAMES if sprt else DEFAULT_GAMES),
        "rules": rules,
        "players": seated,
        "conditions": [
            {"name": f"{one} against {other}", "match": [one, other]}
            for one, other in combinations(seated, 2)
        ],
        "starts": [_start(book, pick, chess960)],
        **({"sprt": {"elo0": sprt[0], "elo1": sprt[1]}} if sprt else {}),
    }
    text = tomli_w.dumps(document)
    with errors_at("the match"):
        file = SpecFile(parse_spec(text), text, Path("the match"))
    return run_spec(file, Path(out), None, workers)


def _start(book: PathName | None, pick: str | None, chess960: bool) -> dict[str, str]:
    start = {"family": "match", **({"pick": pick} if pick else {})}
    if book is not None:
        return start | {"book": str(Path(book).absolute() if Path(book).exists() else book)}
    return start if pick else start | {"book": "chess960" if chess960 else "two-plies"}


def _seated(players: Sequence[str], limit: dict[str, Any]) -> dict[str, dict[str, Any]]:
    seated: dict[str, dict[str, Any]] = {}
    for text in players:
        engine, *settings = (part.strip() for part in text.split(","))
        keys = _player_keys(engine, settings)
        name = keys.pop("name", " ".join([Path(engine).name.removesuffix(".exe"), *settings])[:90])
        while name in seated:
            name += "′"  # noqa: RUF001
        has_own_limit = "bot" in keys or keys.keys() & {*_LIMITS}
        seated[name] = keys if has_own_limit else keys | limit
    return seated


def _player_keys(engine: str, settings: list[str]) -> dict[str, Any]:
    """A key of a spec's player is taken as one, and any other as the name of a UCI option."""
    path = Path(engine).absolute() if Path(engine).name != engine else engine
    keys: dict[str, Any] = {"bot": engine} if engine == "random" else {"engine": str(path)}
    for setting in settings:
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals:
            raise InputError(f'{engine}: "{setting}" has no value. Write it like elo=1500.')
        if key == "name" or key in PlayerSpec.model_fields.keys() - {"options"}:
            keys[key] = text if key in _TEXT_KEYS else _number(text)
        else:
            keys.setdefault("options", {})[key] = text
    return keys


def _number(text: str) -> int | float | str:
    if not re.fullmatch(r"[0-9]{1,18}(\.[0-9]+)?", text):
        return text
    return float(text) if "." in text else int(text)
