"""One game on a board, with what the engine and the model of people make of its decisions."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import chess
import pandas as pd

from tabiya.fairplay.pages.words import p_value_in_words
from tabiya.fairplay.scoring.predicted_decisions import MIN_GAME_DECISIONS, SCREENED_DECISIONS
from tabiya.human.pages import move_rows
from tabiya.human.predicted_position import PredictedPosition
from tabiya.report.page import Finding, Section
from tabiya.report.style import ACCENT
from tabiya.report.tables import DECIMAL, PERCENT, WHOLE, Column, Table, named_rows, text_columns
from tabiya.report.viewer import PLAYED, SUGGESTED, Step, ViewedGame, Viewer, move_label
from tabiya.runtime.words import counted

NOTABLE = 0.8  # A decision with this much resemblance is marked.

_HEADERS = ["Move", "People", "Rank in the quick search", "Value"]
_RESULTS = {"1-0": "White won", "0-1": "Black won", "1/2-1/2": "The game was drawn"}
_DECISIONS = [
    *text_columns("player"),
    Column("Ply", "ply", WHOLE),
    Column("Move", "move"),
    Column("Rank in the quick search", "engine_rank", WHOLE),
    Column("Loss, centipawns", "deepest_loss_cp", WHOLE),
    Column("At depth", "deepest_depth", WHOLE),
    Column("People who play it %", "blend_probability", PERCENT),
    Column("Seconds", "seconds", WHOLE),
    Column("Resemblance", "resemblance", DECIMAL),
    *text_columns("raised_by"),
]


def pairing_of(sides: pd.DataFrame) -> str:
    """Name White and then Black, also where only one of them has a row."""
    first = sides.iloc[0].fillna({"opponent": "?"})
    white, black = ("player", "opponent") if first["is_white"] else ("opponent", "player")
    return f"{first[white]} – {first[black]}"


def game_finding(sides: pd.DataFrame) -> Finding:
    """Give the result and each side's score."""
    result = _RESULTS.get(sides["result"].iloc[0], "The game has no result")
    return Finding(
        f"{result}. One game is weak evidence, and the most striking of many is no evidence.",
        list(map(_in_words, named_rows(sides))),
    )


def game_section(
    moves: Sequence[str],
    sides: pd.DataFrame,
    decisions: pd.DataFrame,
    positions: Mapping[int, PredictedPosition],
    source: str | None = None,
) -> Section:
    """Show the game from each side. A ply in `positions` also gets its likely moves."""
    if len(decisions):
        reasons = decisions["raised_by"].where(decisions["resemblance"] > 0.5, "")
        decisions = decisions.assign(raised_by=reasons)
    games = []
    for side in named_rows(sides.sort_values("score", ascending=False)):
        steps = list(_steps(moves, decisions, positions, side.is_white))
        title = f"The decisions of {side.player}, with {'White' if side.is_white else 'Black'}"
        first = next((place for place, step in enumerate(steps) if step.shares), 0)
        games.append(ViewedGame(title, steps, first, not side.is_white))
    headers = _HEADERS if positions else []
    return Section(
        "Decision by decision",
        "A decision is a move with a real choice, after the opening, in a position within three "
        "pawns of level. Its resemblance, from 0 to 1, says how like an engine's move it is: "
        "honest players make such moves in most games. Blue is the engine's move, and orange the "
        "one played.",
        viewer=Viewer(games, [("Resemblance", ACCENT)], headers, "close resemblance", bars=True),
        tables=[Table("Every decision", "", decisions, _DECISIONS, source)],
    )


def _in_words(side: Any) -> str:
    head = f"{side.player} ({side.rating:.0f}), {counted(side.decisions, 'decision')}"
    if pd.isna(side.score):
        return f"{head}: too few for a score, which needs {MIN_GAME_DECISIONS}."
    if pd.isna(side.p_value):
        return f"{head}: score {DECIMAL(side.score)}."
    p_value = p_value_in_words(side.p_value, side.extrapolated)
    return f"{head}: score {DECIMAL(side.score)}, p {p_value}."


def _steps(
    moves: Sequence[str],
    decisions: pd.DataFrame,
    positions: Mapping[int, PredictedPosition],
    is_white: bool,
) -> Iterator[Step]:
    """Step through the game, with one side's decisions. A step is the position before its move."""
    board, rows = chess.Board(), {row.ply - 1: row for row in named_rows(decisions)}
    for ply, uci in enumerate(moves[: SCREENED_DECISIONS.last_ply + 1]):
        move = chess.Move.from_uci(uci)
        fen, label = board.board_fen(), move_label(board, move)
        arrows = [(move.from_square, move.to_square, PLAYED)]
        if ply in rows and board.turn == is_white:
            row, best = rows[ply], chess.Move.from_uci(rows[ply].best_move)
            arrows[:0] = [(best.from_square, best.to_square, SUGGESTED)] * (best != move)
            cells = move_rows.cells(positions[ply]) if ply in positions else []
            text = _about_move(row, "" if best == move else board.san(best))
            shares, is_notable = [round(row.resemblance, 3)], row.resemblance >= NOTABLE
            yield Step(fen, label, text, shares, cells, arrows, is_notable)
        else:
            yield Step(fen, label, arrows=arrows)
        board.push(move)
    yield Step(board.board_fen(), "End")


def _about_move(row: Any, better: str) -> str:
    depth = f"at depth {row.deepest_depth}"
    parts = [f"took {row.seconds:.0f} s"] * pd.notna(row.seconds)
    if not better:
        parts.append(f"the engine's move {depth}")
    elif row.deepest_loss_cp:
        parts.append(f"{depth} it is {row.deepest_loss_cp:.0f} centipawns worse than {better}")
    else:
        parts.append(f"{depth} it is as good as the engine's {better}")
    parts.append(f"{row.blend_probability:.0%} of such players would play it")
    reasons = f", raised by: {row.raised_by}" if row.raised_by else ""
    return "; ".join([*parts, f"resemblance {row.resemblance:.2f}{reasons}."])
