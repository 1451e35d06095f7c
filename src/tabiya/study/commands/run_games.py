"""A run's games and moves as tables, for an analysis of your own."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from tabiya.play.searches import NO_SCORE
from tabiya.rules.colours import colour_named
from tabiya.rules.results import GameResult
from tabiya.runtime.storage.files import PathName
from tabiya.study.design.schedule import cells_of
from tabiya.study.runs.records import GameRecord, Records
from tabiya.study.runs.results import empty_results


def study_games(run: PathName) -> pd.DataFrame:
    """Read the games of a run that is going, stopped or finished.

    Every game is listed, also one that repeats another move for move, which a report may count
    only once.

    Args:
        run: The run's folder, which was the `out` of `run_study`.

    Returns:
        A frame with a row for each game, in schedule order. Its columns are `number` (the Round in
        `games.pgn`), `family`, `start`, `condition`, `block`, `pair`, `seed`, `white`, `black`,
        `counts_for` (the colour whose result counts), `result`, `termination`, `plies`,
        `finished_at`, `seconds`, `fen`, `moves` (in UCI), `san`, `overrun_s` (of a loss on time)
        and `score`. The score is 1, 0.5 or 0 for the colour that counts, and NaN if the game was
        censored. Each attribute of the starts is one more column, with `start_` before its name if
        that name is taken.

    Example:
        >>> import tabiya
        >>> games = tabiya.study_games("tabiya-demo")  # doctest: +SKIP
        >>> games.groupby("start")["score"].mean()  # doctest: +SKIP
    """
    with Records.open(Path(run)) as records:
        games = list(records.games())
        by_cell = {c.key: empty_results(records, c).attributes for c in cells_of(records.spec)}
    frame = pd.DataFrame(games, columns=GameRecord._fields).drop(columns="searches")
    frame = frame.astype({"pair": "Int64", "overrun_s": float})
    frame["result"] = [str(game.result) for game in games]
    points = [GameResult(game.result).points_for(colour_named(game.counts_for)) for game in games]
    frame["score"] = pd.Series(points, dtype=float)
    for name in dict.fromkeys(name for attributes in by_cell.values() for name in attributes):
        column = name
        while column in frame:
            column = f"start_{column}"
        frame[column] = [by_cell[g.family, g.start, g.condition].get(name) for g in games]
    return frame


def study_moves(run: PathName) -> pd.DataFrame:
    """Read what the engines of a run said of each of their moves.

    Args:
        run: The run's folder.

    Returns:
        A frame with a row for each move that an engine searched. Its columns are `game`, `ply`
        (from 1, the forced moves included), `player`, `move` (in UCI), `eval_cp`, `mate` (in
        moves), `depth`, `nodes` and `seconds`. The two scores are from the mover's side.

    Example:
        >>> import tabiya
        >>> tabiya.study_moves("my-match").groupby("player")["depth"].mean()  # doctest: +SKIP
    """
    with Records.open(Path(run)) as records:
        rows = [row for game in records.games() for row in _move_rows(game)]
    columns = ["game", "ply", "player", "move", "eval_cp", "mate", "depth", "nodes", "seconds"]
    return pd.DataFrame(rows, columns=columns).astype({"eval_cp": "Int64", "mate": "Int64"})


def _move_rows(game: GameRecord) -> Iterator[tuple[object, ...]]:
    moves = game.moves.split()
    for search in game.move_searches():
        has_centipawns = search.mate is None and search.centipawns != NO_SCORE
        place = game.number, search.ply, game.mover_at(search.ply), moves[search.ply - 1]
        scores = search.centipawns if has_centipawns else None, search.mate
        yield *place, *scores, search.depth, search.nodes, search.microseconds / 1e6
