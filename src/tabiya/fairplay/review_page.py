"""The page of `fairplay review`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import chess
import pandas as pd
from matplotlib.axes import Axes

from tabiya.fairplay import NOT_A_VERDICT
from tabiya.fairplay.evidence import LEAST_DECISIONS, Evidence
from tabiya.fairplay.screen_page import told
from tabiya.human import display
from tabiya.human.decisions import LAST_PLY
from tabiya.report.figures import ACCENT, CONTRAST, MUTED, Chart, height_for_rows, label_rows
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.tables import (
    CHANGE,
    DECIMAL,
    PERCENT,
    WHOLE,
    Column,
    Table,
    named_rows,
    text_columns,
)
from tabiya.report.viewer import PLAYED, Step, ViewedGame, Viewer, move_label
from tabiya.runtime.words import counted

NOTABLE = 0.8
FEATURES_DRAWN = 10
_HEADERS = [header.replace("People", "Blend") for header in display.HEADERS]

_DECISIONS = [
    *text_columns("player"),
    Column("Ply", "ply", WHOLE),
    Column("Move", "move"),
    Column("Engine's rank", "engine_rank", WHOLE),
    Column("Loss, centipawns", "loss_cp", WHOLE),
    Column("Model of people %", "human_probability", PERCENT),
    Column("Blend %", "blend_probability", PERCENT),
    Column("Difficulty", "difficulty", DECIMAL),
    Column("Seconds", "seconds", WHOLE),
    Column("Resemblance", "resemblance", DECIMAL),
    *text_columns("raised_by"),
]
_FEATURES = [
    *text_columns("player", "feature"),
    Column("Value", "value", DECIMAL),
    Column("Contribution", "contribution", CHANGE),
]


def review_page(
    evidence: Evidence,
    tables: Mapping[str, pd.DataFrame],
    facts: Sequence[tuple[str, str]],
    cautions: list[str],
) -> Page:
    sides, features = tables["sides"], tables["features"]
    games = [
        ViewedGame(
            f"The decisions of {side.player}, with {'White' if side.is_white else 'Black'}",
            steps := list(_steps(evidence, tables["decisions"], side.Index)),
            next((place for place, step in enumerate(steps) if step.rows), 0),
            not side.is_white,
        )
        for side in named_rows(sides.sort_values("score", ascending=False))
    ]
    charts = (
        [_chart(str(player), rows) for player, rows in features.groupby("player", sort=False)]
        if len(features)
        else []
    )
    sections = [
        Section(
            "Decision by decision",
            "A decision is a move from the ninth on, with a choice, in a position within three "
            "pawns of level. Its resemblance, from 0 to 1, says how like a planted engine move it "
            "is: honest players make such moves in most games. Blue is the engine's move, and "
            "orange the one played.",
            viewer=Viewer(
                games, [("Resemblance", ACCENT)], _HEADERS, "close resemblance", bars=True
            ),
            tables=[Table("Every decision", "", tables["decisions"], _DECISIONS, "decisions")],
        ),
        Section(
            "Behind the score",
            "What each feature adds to the trees' output (its SHAP value), before that is "
            "adjusted for rating and length. A ratio is the log of how much likelier the moves "
            "are with that help.",
            facts=facts,
            galleries=[Gallery("The largest contributions", "Orange raises the score.", charts)],
            tables=[Table("Every feature", "", features, _FEATURES, "features")],
        ),
    ]
    finding = Finding(
        "One game is weak evidence, and the most striking of many is no evidence.",
        list(map(_in_words, named_rows(sides))),
    )
    return Page(
        "Fair-play review of one game",
        " – ".join(sides["player"]),
        [finding],
        [NOT_A_VERDICT, *cautions],
        sections,
    )


def _in_words(side: Any) -> str:
    head = f"{side.player} ({side.rating:.0f}), {counted(side.decisions, 'decision')}"
    if pd.isna(side.score):
        return f"{head}: too few for a score, which needs {LEAST_DECISIONS}."
    return f"{head}: score {DECIMAL(side.score)}, p {told(side.p_value, side.extrapolated)}."


def _steps(evidence: Evidence, table: pd.DataFrame, side: int) -> Iterator[Step]:
    """Each step shows the position before its move."""
    turns, board = evidence.decisions.turns, chess.Board()
    by_ply = {turns.ply[turn]: turn for turn in range(len(turns)) if turns.game[turn] == side}
    moves = evidence.decisions.sides["moves"][side].as_py()[: LAST_PLY + 1]
    for ply, move in enumerate(map(chess.Move.from_uci, moves)):
        label = move_label(board, move)
        if (turn := by_ply.get(ply)) is None:
            yield Step(
                board.board_fen(), label, arrows=[(move.from_square, move.to_square, PLAYED)]
            )
        else:
            row, played = table.iloc[turn], int(evidence.decisions.played[turn])
            options = display.move_table(turns, turn, board, evidence.blend[turn])
            shown = display.cells(options, played), display.arrows(options, played)
            yield Step(
                board.board_fen(),
                label,
                _about_move(row),
                [round(row["resemblance"], 3)],
                *shown,
                bool(row["resemblance"] >= NOTABLE),
            )
        board.push(move)
    yield Step(board.board_fen(), "End")


def _about_move(row: pd.Series) -> str:
    parts = [f"took {row['seconds']:.0f} s"] * pd.notna(row["seconds"])
    parts += [f"loses {row['loss_cp']:.0f} centipawns", f"difficulty {row['difficulty']:.2f}"]
    reasons = f", raised by: {row['raised_by']}" if row["resemblance"] > 0.5 else ""
    return "; ".join([*parts, f"resemblance {row['resemblance']:.2f}{reasons}."])


def _chart(player: str, features: pd.DataFrame) -> Chart:
    rows = features.head(FEATURES_DRAWN)

    def draw(axes: Axes) -> None:
        axes.axvline(0, color=MUTED, lw=0.8)
        colours = [CONTRAST if share > 0 else ACCENT for share in rows["contribution"]]
        axes.barh(range(len(rows)), rows["contribution"], 0.6, color=colours)
        label_rows(axes, list(rows["feature"]))

    return Chart(f"Contributions for {player}", player, height_for_rows(len(rows)), draw)
