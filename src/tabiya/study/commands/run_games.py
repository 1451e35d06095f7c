"""A run's games as a table, for an analysis of your own."""

from pathlib import Path

import pandas as pd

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
        `finished_at`, `seconds`, `fen`, `moves` (in UCI), `san` and `score`. The score is 1, 0.5 or
        0 for the colour that counts, and NaN if the game was censored. Each attribute of the starts
        is one more column, with `start_` before its name if that name is taken.

    Example:
        >>> import tabiya
        >>> games = tabiya.study_games("tabiya-demo")  # doctest: +SKIP
        >>> games.groupby("start")["score"].mean()  # doctest: +SKIP
    """
    with Records.open(Path(run)) as records:
        games = list(records.games())
        by_cell = {c.key: empty_results(records, c).attributes for c in cells_of(records.spec)}
    frame = pd.DataFrame(games, columns=GameRecord._fields).astype({"pair": "Int64"})
    frame["result"] = [str(game.result) for game in games]
    points = [GameResult(game.result).points_for(colour_named(game.counts_for)) for game in games]
    frame["score"] = pd.Series(points, dtype=float)
    for name in dict.fromkeys(name for attributes in by_cell.values() for name in attributes):
        column = name
        while column in frame:
            column = f"start_{column}"
        frame[column] = [by_cell[g.family, g.start, g.condition].get(name) for g in games]
    return frame
