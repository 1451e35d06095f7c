"""The page of `moves predict`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import chess
import pandas as pd

from tabiya.human import display
from tabiya.report.figures import ACCENT, line_chart
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import PERCENT, RATING, WHOLE, Column, Table, named_rows
from tabiya.report.viewer import Step, ViewedGame, Viewer, move_label

SURPRISING = 0.02
_COLUMNS = [
    Column("Move", "move"),
    Column("People %", "probability", PERCENT),
    Column("Engine's rank", "engine_rank", WHOLE),
    Column("Value", "value_cp", display.pawns),
]


class Position(NamedTuple):
    board: chess.Board
    table: pd.DataFrame
    rating: int
    played: int | None

    @property
    def mover(self) -> str:
        return f"{'White' if self.board.turn else 'Black'}, rated {self.rating}"

    def step(self) -> Step:
        step = Step(self.board.board_fen(), "To move", f"{self.mover}.")
        step = replace(
            step,
            rows=display.cells(self.table, self.played),
            arrows=display.arrows(self.table, self.played),
        )
        if self.played is None:
            return step
        chance = float(self.table["probability"][self.played])
        return replace(
            step,
            label=move_label(self.board, chess.Move.from_uci(self.table["uci"][self.played])),
            text=f"{self.mover}, chose a move that {chance:.1%} would.",
            shares=[round(chance, 3)],
            notable=chance < SURPRISING,
        )


def prediction_page(
    about: Mapping[str, Any],
    positions: Sequence[Position],
    focus: int,
    tables: Mapping[str, pd.DataFrame],
    subtitle: str,
    cautions: list[str],
) -> Page:
    position, title = positions[focus], f"{about['white'] or 'White'} – {about['black'] or 'Black'}"
    likeliest, best = position.table.iloc[0], position.table.sort_values("engine_rank").iloc[0]
    verdict = (
        "as the engine would"
        if best["move"] == likeliest["move"]
        else f"where the engine plays {best['move']}"
    )
    details = [
        f"{move}: {chance}" + (f"; the engine's number {rank}, {value}" if rank else "")
        for move, chance, rank, value in display.cells(position.table, position.played)
    ]
    when = f"At move {position.board.fullmove_number}, {position.mover}"
    headline = f"{when}, most likely plays {likeliest['move']}, {verdict}."
    findings = [Finding(headline, details)]
    if len(players := tables["players"]):
        ratings = [
            f"{row.player}: {RATING(row.intrinsic_rating)} [{RATING(row.intrinsic_rating_low)}, "
            f"{RATING(row.intrinsic_rating_high)}], from {row.decisions} decisions"
            for row in named_rows(players)
        ]
        findings.append(
            Finding(
                "Intrinsic ratings by our reconstruction of Regan's model. One game says little:",
                ratings,
            )
        )
    game = ViewedGame(title, [each.step() for each in positions], focus, not position.board.turn)
    axes = ("rating", "Rating of both players"), ("probability", "")
    chart = line_chart("Moves by rating", tables["by_rating"], *axes, "move", percent=True)
    sections = [
        Section(
            "On the board",
            "Blue is the engine's move, and orange the one that was played. Values are the "
            "mover's, in pawns.",
            viewer=Viewer(
                [game],
                [("Probability of the move played", ACCENT)],
                display.HEADERS,
                "surprise",
                bars=True,
            ),
        ),
        Section(
            f"Move {position.board.fullmove_number} by rating",
            galleries=[
                Gallery(
                    "How the choice changes",
                    "The likeliest moves, and the engine's first.",
                    [chart],
                )
            ],
            tables=[
                Table("Every legal move", position.board.fen(), tables["moves"], _COLUMNS, "moves")
            ],
        ),
    ]
    return Page("What would a person play?", subtitle, findings, cautions, sections)
