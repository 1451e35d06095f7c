"""The preparation against an opponent: two printed pages, one for each of their colours."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from tabiya.players.openings.lines import board_after, spelled
from tabiya.players.pages.repertoire import ABOUT_EDGE, SCORES
from tabiya.players.pages.words import SHARE
from tabiya.report.board import board_chart
from tabiya.report.chart import Chart
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import GAMES, WHOLE, Column, Table, named_rows
from tabiya.runtime.words import chance, counted, listed, shortened

if TYPE_CHECKING:
    from tabiya.players.prepare import Preparation

BOARD_LETTERS = "ABCD"
MOST_WEAK_SPOTS, LEAST_GAMES = 3, 4
WORTH_NAMING, NEARLY_SURE = 0.1, 0.9  # Chances of a move.
_LONGEST_NAME, _LONGEST_OPENING = 32, 52
_LINE, _OPENING = Column("Line", "label"), Column("Opening", "name")
_BOARD = Column("Board", "board")
_CHANCE = Column("Chance %", "chance", lambda share: SHARE(share) if share >= 0.01 else "< 1")
_BOOK = Column("Book ends", "book_ends", WHOLE)
_FORECAST = [Column(f"{each.title()} %", f"p_{each}", SHARE) for each in ("win", "draw", "loss")]
_METHOD = (
    "A chance favours recent games, and leans on players of the same rating where there are few. "
    "Their book ends at the last move of a typical game that they have also played in another of "
    f"these games. {ABOUT_EDGE}"
)


def preparation_page(result: "Preparation") -> Page:
    choices, player = result.tables["choices"], shortened(result.player, _LONGEST_NAME)
    colours = list(choices["colour"].unique())
    findings = [_first_moves(player, choices[choices["colour"] == each]) for each in colours]
    sections = [_section(result, player, each) for each in colours]
    whose = f", for {shortened(result.for_player, _LONGEST_NAME)}" if result.for_player else ""
    return Page(
        f"Preparing against {player}{whose}",
        result.summary,
        findings,
        result.cautions,
        [*sections, Section("Method", _METHOD)],
        is_one_sheet=True,
    )


def _first_moves(player: str, choices: pd.DataFrame) -> Finding:
    parts = []
    for after, rows in choices.groupby("after", sort=False):
        likely = rows[(rows["chance"] >= WORTH_NAMING) | (rows["chance"] == rows["chance"].max())]
        moves = listed([f"{r.move} ({chance(r.chance)})" for r in named_rows(likely)], "or")
        unseen = "" if rows["games"].any() else ", going by peers alone"
        parts.append((f"meet {after!s} with {moves}" if after else f"open {moves}") + unseen)
    colour = choices["colour"].iloc[0].title()
    return Finding(f"As {colour}, {player} is likely to {', and '.join(parts)}.")


def _section(result: "Preparation", player: str, colour: str) -> Section:
    own = {name: rows[rows["colour"] == colour] for name, rows in result.tables.items()}
    about_lines = (
        "Likely lines. The chance is that they play all their moves of the line, if you "
        "play the others. A bracket has the chance of one move."
    )
    boards = own["meetings" if result.for_player else "lines"].head(len(BOARD_LETTERS))
    letters = pd.Series(list(BOARD_LETTERS[: len(boards)]), boards.index)
    lines = _labelled(_as_a_tree(own["lines"]))
    columns = [_LINE, _CHANCE, GAMES, SCORES[0], _BOOK, _OPENING]
    if not result.for_player:
        lines, columns = lines.assign(board=letters), [*columns, _BOARD]
    tables = [Table("Likely lines", about_lines, lines, columns, expanded=True)]
    tables.append(_weak_spots(own["repertoire"]))
    if result.for_player:
        me = shortened(result.for_player, _LONGEST_NAME)
        about = (
            "Where the repertoires meet. The chance is that both play this way. The forecast and "
            f"the own games are {me}'s."
        )
        games = [Column("Their games", "games", WHOLE), Column("Own games", "own_games", WHOLE)]
        columns = [_LINE, _CHANCE, *_FORECAST, *games, _OPENING, _BOARD]
        meetings = _labelled(own["meetings"], with_chances=False).assign(board=letters)
        tables.append(Table("Where the repertoires meet", about, meetings, columns, expanded=True))
    gallery = Gallery("", "", list(_boards(boards, colour)), small=True)
    return Section(f"{player} as {colour.title()}", tables=tables, galleries=[gallery])


def _as_a_tree(lines: pd.DataFrame) -> pd.DataFrame:
    """Keep lines with the same beginning together, and the likeliest branch first."""

    def place(row: Any) -> list[tuple[float, str]]:
        chances = (-float(each) for each in row.move_chances.split())
        return list(zip(chances, row.moves.split(), strict=True))

    return lines.loc[[row.Index for row in sorted(named_rows(lines), key=place)]]


def _weak_spots(tree: pd.DataFrame) -> Table:
    """List the worst lines. Of a line and its continuations, only the worst is shown."""
    weak, chosen = tree[(tree["games"] >= LEAST_GAMES) & (tree["edge"] <= -0.01)], dict[Any, str]()
    for row in named_rows(weak.sort_values("edge", kind="stable")):
        if not any(row.moves.startswith(m) or m.startswith(row.moves) for m in chosen.values()):
            chosen[row.Index] = row.moves
    rows = _labelled(weak.loc[list(chosen)[:MOST_WEAK_SPOTS]], with_chances=False)
    about = f"Where they score badly, of lines with {counted(LEAST_GAMES, 'game')} or more."
    if (rows["edge_high"] >= 0).all():
        about += " All of these may be luck."
    columns = [_LINE, GAMES, *SCORES, _BOOK, _OPENING]
    return Table("Where they score badly", about, rows, columns, expanded=True)


def _labelled(rows: pd.DataFrame, with_chances: bool = True) -> pd.DataFrame:
    labels = [_with_chances(row) if with_chances else row.line for row in named_rows(rows)]
    return rows.assign(label=labels, name=list(map(_short_name, rows["opening"])))


def _short_name(opening: str) -> str:
    fits = len(opening) <= _LONGEST_OPENING
    return shortened(opening if fits else opening.split(",")[0], _LONGEST_OPENING)


def _with_chances(row: Any) -> str:
    words, chances = row.line.split(), list(map(float, row.move_chances.split()))
    for ply in range(0 if row.colour == "white" else 1, len(words), 2):
        if chances[ply] < NEARLY_SURE:
            words[ply] += f"\N{NO-BREAK SPACE}({chances[ply]:.0%})"
    return " ".join(words)


def _boards(lines: pd.DataFrame, colour: str) -> Iterator[Chart]:
    for number, row in enumerate(named_rows(lines), 1):
        line = tuple(row.moves.split())
        title = f"{BOARD_LETTERS[number - 1]}: after {spelled(line, first=len(line) - 1)[0]}"
        fen = board_after(line).fen()
        yield board_chart(f"{colour} {number}", title, fen, flipped=colour == "white")
