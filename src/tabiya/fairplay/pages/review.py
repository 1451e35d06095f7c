"""The page of `fairplay review`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import chess
import pandas as pd
from matplotlib.axes import Axes

from tabiya.fairplay.pages.screen import HOW_TO_CALIBRATE, p_value_in_words
from tabiya.fairplay.scoring.predicted_decisions import (
    MIN_GAME_DECISIONS,
    SCREENED_DECISIONS,
)
from tabiya.human.pages import move_rows
from tabiya.report.chart import Chart
from tabiya.report.figures import height_for_rows, label_rows
from tabiya.report.page import Finding, Gallery, Page, Section
from tabiya.report.style import ACCENT, CONTRAST, MUTED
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

if TYPE_CHECKING:
    from tabiya.fairplay.review import GameReview

NOTABLE = 0.8  # A decision with this much resemblance is marked.
FEATURES_DRAWN = 10
_HEADERS = move_rows.headers("Blend")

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


def review_page(result: "GameReview") -> Page:
    sides, decisions, features = (
        result.tables[name] for name in ("sides", "decisions", "features")
    )
    games = [
        ViewedGame(
            f"The decisions of {side.player}, with {'White' if side.is_white else 'Black'}",
            steps := list(_steps(result, side.is_white)),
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
            tables=[Table("Every decision", "", decisions, _DECISIONS, "decisions")],
        ),
        Section(
            "Behind the score",
            "What each feature adds to the trees' output (its SHAP value), before that is "
            "adjusted for rating and length. A ratio is the log of how much likelier the moves "
            "are with that help.",
            facts=list(result.method.items()),
            galleries=[Gallery("The largest contributions", "Orange raises the score.", charts)],
            tables=[Table("Every feature", "", features, _FEATURES, "features")],
        ),
    ]
    finding = Finding(
        "One game is weak evidence, and the most striking of many is no evidence.",
        list(map(_in_words, named_rows(sides))),
    )
    findings, players = [finding], " – ".join(sides["player"])
    if result.not_covered:
        headline = "No calibration covers this game, so it cannot be called usual or unusual."
        findings.insert(0, Finding(headline, [*result.not_covered, HOW_TO_CALIBRATE]))
    return Page("Fair-play review of one game", players, findings, result.cautions, sections)


def _in_words(side: Any) -> str:
    head = f"{side.player} ({side.rating:.0f}), {counted(side.decisions, 'decision')}"
    if pd.isna(side.score):
        return f"{head}: too few for a score, which needs {MIN_GAME_DECISIONS}."
    if pd.isna(side.p_value):
        return f"{head}: score {DECIMAL(side.score)}."
    p_value = p_value_in_words(side.p_value, side.extrapolated)
    return f"{head}: score {DECIMAL(side.score)}, p {p_value}."


def _steps(result: "GameReview", is_white: bool) -> Iterator[Step]:
    """Step through the game, with one side's decisions. A step is the position before its move."""
    board = chess.Board()
    rows = {row["ply"] - 1: row for _, row in result.tables["decisions"].iterrows()}
    for ply, uci in enumerate(result.moves[: SCREENED_DECISIONS.last_ply + 1]):
        move = chess.Move.from_uci(uci)
        fen, label = board.board_fen(), move_label(board, move)
        if ply in rows and board.turn == is_white:
            position, resemblance = result.positions[ply], float(rows[ply]["resemblance"])
            shown = [round(resemblance, 3)], move_rows.cells(position), move_rows.arrows(position)
            yield Step(fen, label, _about_move(rows[ply]), *shown, resemblance >= NOTABLE)
        else:
            yield Step(fen, label, arrows=[(move.from_square, move.to_square, PLAYED)])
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
