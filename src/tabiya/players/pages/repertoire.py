"""The repertoire as a tree: a table for each colour, with each line indented under its stem."""

from collections.abc import Iterator

import pandas as pd

from tabiya.players.openings.lines import spelled
from tabiya.players.pages.words import EDGE, SHARE
from tabiya.report.page import Section
from tabiya.report.tables import GAMES, WHOLE, Column, Table, named_rows

MOST_ROWS = 14
SAME_LINE = 0.85  # A move that so many of a line's games go on with is shown as part of it.
_INDENT = "\N{EM SPACE}"

SCORES = [
    Column("Score %", "score", SHARE),
    Column("Predicted %", "expected", SHARE),
    Column("Edge", "edge", EDGE, "edge"),
]
ABOUT_EDGE = (
    "The edge is how far the score is likely to be above what ratings predict, in points per 100 "
    "games. It stays near 0 until there are many games."
)
_COLUMNS = [
    Column("Line", "label"),
    GAMES,
    *SCORES,
    Column("First costly move", "first_costly_move", WHOLE),
    Column("Repeated mistake", "repeated_mistake"),
    Column("Opening", "note"),
]


def repertoire_section(tree: pd.DataFrame) -> Section:
    introduction = (
        "Each line ends with the player's own move, and counts games that reach it in another "
        f"order too. {ABOUT_EDGE} The first costly move is where a typical game first goes "
        "clearly worse than peers would play."
    )
    tables = [
        Table(f"As {str(colour).title()}", "", _outline(rows), _COLUMNS, "repertoire", True)
        for colour, rows in tree.groupby("colour", sort=False)
    ]
    return Section("Repertoire", introduction, tables=tables)


def _outline(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep the commonest lines at the points where they branch."""
    games = dict(zip(rows["moves"], rows["games"], strict=True))
    goes_on = {
        stem
        for moves, count in games.items()
        if count >= SAME_LINE * games.get(stem := moves.rsplit(" ", 2)[0], 0) and stem != moves
    }
    shown = rows[~rows["moves"].isin(goes_on)].nlargest(MOST_ROWS, "games").sort_index()
    return shown.join(pd.DataFrame(_labels(shown), shown.index, ["label", "note"]))


def _labels(rows: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield the moves that each line adds to its stem, and what it adds to the stem's name."""
    stems: list[tuple[tuple[str, ...], str]] = []
    for row in named_rows(rows):
        line = tuple(row.moves.split())
        stems = [(stem, name) for stem, name in stems if line[: len(stem)] == stem]
        stem, stem_name = stems[-1] if stems else ((), "")
        name = row.opening.removeprefix(stem_name.split(":")[0] + ": ")
        notes = [] if row.opening in ("", stem_name) else [name]
        if row.move_orders > 1:
            notes.append(f"{row.move_orders} move orders")
        yield _INDENT * len(stems) + " ".join(spelled(line, first=len(stem))), "; ".join(notes)
        stems.append((line, row.opening))
