"""Show games on a board: typical ones of each start, and those that a fault or a flag ended."""

import chess
import pandas as pd

from tabiya.play.searches import NO_SCORE, MoveSearch
from tabiya.report.style import FAINT
from tabiya.report.tables import DECIMAL, GAMES, PERCENT, Column, Table, text_columns
from tabiya.report.viewer import PLAYED, Step, ViewedGame, Viewer, move_label
from tabiya.study.analysis.study import StudyAnalysis
from tabiya.study.pages import StudySection
from tabiya.study.sources.examples import ShownGame

CHART_CP = 500  # The chart is full at this score.
_MISHAPS = {"fault": "a fault", "time": "a flag fell"}
_CONTINUATIONS = [
    *text_columns("start", "moves"),
    *(GAMES, Column("Share %", "share", PERCENT), Column("Score %", "score", PERCENT)),
]


def games_section(analysis: StudyAnalysis) -> StudySection | None:
    if not (examples := analysis.study.examples):
        return None
    has_starts = len({game.start for game in examples}) > 1
    viewed = (_viewed(game, has_starts) for game in examples)
    caption = (
        "The commonest two plies from where a start's games part, over all conditions. The players "
        "chose these moves, so their scores are no experiment."
    )
    frame = analysis.table("continuations")
    return StudySection(
        "Games",
        "A win, a draw and a loss of each start, for the side whose result counts. Each is of the "
        "median length among its kind.",
        viewer=Viewer(viewed, [("The engines’ score for White, to 5 pawns", FAINT)], [], ""),
        tables=[
            Table(
                "How the games go on",
                caption,
                frame,
                _CONTINUATIONS,
                "continuations",
                len(frame) <= 18,
            )
        ],
        comes_first=False,
    )


def mishap_links(analysis: StudyAnalysis) -> dict[str, str]:
    """Give the address on the page of each game that a caution or a finding may name."""
    mishaps = (game for game in analysis.study.examples if game.kind in _MISHAPS)
    return {f"game {game.number}": f"#{_anchor(game)}" for game in mishaps}


def linked_games(analysis: StudyAnalysis, table: str) -> pd.DataFrame:
    """Give a table that has a column `game`, with the `address` of each game that is shown."""
    frame, links = analysis.table(table), mishap_links(analysis)
    return frame.assign(
        address=[links.get(f"game {number}", "") for number in frame.get("game", [])]
    )


def _anchor(game: ShownGame) -> str:
    return f"game-{game.number}" if game.kind in _MISHAPS else ""


def _viewed(game: ShownGame, has_starts: bool) -> ViewedGame:
    board, searches = game.line.root(), {search.ply: search for search in game.searches}
    shares = [0.5] if any(search.centipawns != NO_SCORE for search in game.searches) else []
    steps = [Step(board.board_fen(), "Start", shares=shares)]
    for ply, move in enumerate(map(chess.Move.from_uci, game.line.moves), 1):
        label, text = move_label(board, move), ""
        if search := searches.get(ply):
            sign = 1 if board.turn == chess.WHITE else -1
            text = _search_in_words(search, sign)
            if search.centipawns != NO_SCORE:
                shares = [round(min(max(0.5 + sign * search.centipawns / CHART_CP / 2, 0), 1), 3)]
        board.push(move)
        arrows = [(move.from_square, move.to_square, PLAYED)]
        steps.append(Step(board.board_fen(), label, text, shares, arrows=arrows))
    if game.kind in _MISHAPS:
        title = f"Game {game.number}: {_MISHAPS[game.kind]}"
    else:
        title = f"{game.start}: a typical {game.kind}" if has_starts else f"A typical {game.kind}"
    about = f"Game {game.number}, {game.white} – {game.black}: {game.ending}"
    return ViewedGame(title, steps, game.first_ply, game.for_black, about, _anchor(game))


def _search_in_words(search: MoveSearch, sign: int) -> str:
    effort = f"{search.nodes:,} nodes in {search.microseconds / 1e6:.3f} s"
    if search.centipawns == NO_SCORE:
        return effort
    if search.mate is None:
        score = f"{DECIMAL(sign * search.centipawns / 100)} for White"
    else:
        score = (
            f"{'White' if sign * search.centipawns > 0 else 'Black'} mates in {abs(search.mate)}"
        )
    return f"{score} at depth {search.depth}, {effort}"
