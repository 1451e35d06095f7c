"""Fetch from a library the games that a report shows."""

import pandas as pd

from tabiya.games.library.reader import Library
from tabiya.play.starts import Opening
from tabiya.report.tables import named_rows
from tabiya.study.sources.examples import ShownGame, typical_games

_QUERY = """
    SELECT game, coalesce(white, '?'), coalesce(black, '?'),
        concat_ws(' by ', result, coalesce(tags['Ending'], ending)), start_fen, moves, chess960
    FROM games WHERE game IN (SELECT unnest($numbers))
"""


def library_examples(library: Library, games: pd.DataFrame) -> list[ShownGame]:
    """`games` is a frame for `examples`, which also has `counts_for` and `first_ply`."""
    chosen = typical_games(games)
    with library.connect() as connection:
        rows = connection.execute(_QUERY, {"numbers": chosen["number"].tolist()}).fetchall()
    fetched, shown = {number: row for number, *row in rows}, []
    for row in named_rows(chosen):
        white, black, ending, fen, moves, chess960 = fetched[row.number]
        line, for_black = Opening(fen, tuple(moves), chess960), row.counts_for == "black"
        names = row.kind, int(row.number), row.start, white, black
        shown.append(ShownGame(*names, ending, line, int(row.first_ply), for_black))
    return shown
