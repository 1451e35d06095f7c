"""Lessons and finds, as boards and as annotated PGN."""

from collections.abc import Iterator
from typing import Any

import chess
import chess.pgn
import pandas as pd

from tabiya.games.pgn.writer import format_tags, standard_tags
from tabiya.players.openings.lines import spelled
from tabiya.report.board import board_chart
from tabiya.report.page import Card, Section
from tabiya.report.tables import named_rows
from tabiya.runtime.words import chance, shortened

LESSONS_FILE = "lessons.pgn"
LESSONS_SHOWN = 12


def lessons_section(lessons: pd.DataFrame) -> Section:
    if lessons.empty:
        return Section("Lessons", "There is no costly move here that peers would mostly avoid.")
    introduction = (
        "Costly moves that peers mostly avoid, where peers do find a better one. The move played "
        "is orange, and the better one blue. A score is what a person of this rating can expect "
        f"from the position, against an equal. {LESSONS_FILE} has all {len(lessons)}, for a "
        "Lichess study or ChessBase."
    )
    shown = enumerate(named_rows(lessons.head(LESSONS_SHOWN)), 1)
    cards = [
        _card(f"Lesson {number}", row, row.better, [_played(row), _better(row)])
        for number, row in shown
    ]
    return Section("Lessons", introduction, cards=cards)


def finds_section(finds: pd.DataFrame) -> Section:
    if finds.empty:
        return Section("Best finds", "No move here was far better than what most peers would play.")
    introduction = "Strong moves that most peers would miss. The move played is orange."
    cards = [
        _card(f"Find {number}", row, None, [_found(row), _usual(row)])
        for number, row in enumerate(named_rows(finds), 1)
    ]
    return Section("Best finds", introduction, cards=cards)


def lessons_pgn(lessons: pd.DataFrame, finds: pd.DataFrame) -> str:
    """Write each as a game from its position: the move played, and the other as a variation."""
    return "".join(_chapters(lessons, finds))


def _chapters(lessons: pd.DataFrame, finds: pd.DataFrame) -> Iterator[str]:
    for number, row in enumerate(named_rows(lessons), 1):
        played = (row.played_line, chess.pgn.NAG_MISTAKE, _played(row))
        better = (row.better_line, chess.pgn.NAG_GOOD_MOVE, _better(row, with_line=False))
        yield _chapter(f"Lesson {number}", row, [played, better])
    for number, row in enumerate(named_rows(finds), 1):
        played = (row.played_line, chess.pgn.NAG_GOOD_MOVE, _found(row, with_line=False))
        usual = (row.worse_line, chess.pgn.NAG_MISTAKE, _usual(row))
        yield _chapter(f"Find {number}", row, [played, usual])


def _chapter(title: str, row: Any, variations: list[tuple[str, int, str]]) -> str:
    game = chess.pgn.Game.from_board(chess.Board(row.fen))
    game.comments = ["After the first move, each line is the engine's."]
    for line, glyph, comment in variations:
        first, *rest = map(chess.Move.from_uci, line.split())
        plain = comment.replace("…", "...")  # ChessBase reads PGN as Latin-1.
        game.add_variation(first, comment=plain, nags=[glyph]).add_line(rest)
    tags = {
        "Event": f"{title}, from game {row.game}",
        "Date": None if pd.isna(row.date) else f"{row.date:%Y.%m.%d}",
        "White": row.white,
        "Black": row.black,
        "FEN": row.fen,
        "Annotator": "Tabiya",
        "ChapterName": title,
        "Orientation": chess.COLOR_NAMES[game.turn()],
    }
    known = standard_tags({name: value for name, value in tags.items() if pd.notna(value)})
    return f"{format_tags(known)}\n{game.accept(chess.pgn.StringExporter(headers=False))}\n\n"


def _card(title: str, row: Any, better: str | None, sentences: list[str]) -> Card:
    board = board_chart(
        title,
        title,
        row.fen,
        chess.Move.from_uci(row.played),
        suggested=chess.Move.from_uci(better) if better else None,
        flipped=not chess.Board(row.fen).turn,
    )
    against = "" if pd.isna(row.opponent) else f" against {shortened(row.opponent)}"
    day = "" if pd.isna(row.date) else f", {row.date:%d %b %Y}"
    return Card(board, f"Game {row.game}{against}{day}", sentences)


def _played(row: Any) -> str:
    moves = _moves(row, row.played_line)
    times = f", played in {row.times} games," if row.times > 1 else ""
    words = f"{moves[0]}{times} {_harm(row)}. Peers who play it: {chance(row.peers_play)}."
    if len(moves) == 1:
        return words
    reply = spelled(tuple(row.played_line.split()), row.fen, first=1)[0]
    return f"{words} The best answer is {reply}."


def _harm(row: Any) -> str:
    """Name a mate as such. Its score is an average that allows for people who miss it."""
    played, better = _moves(row, row.played_line), _moves(row, row.better_line)
    if mate := _mate_in(better[::2]):
        if not _mate_in(played[::2]):
            return f"misses mate in {mate}"
    elif (mate := _mate_in(played[1::2])) and not _mate_in(better[1::2]):
        return f"allows mate in {mate}"
    return (
        f"costs {row.cost:.2f} points: the score falls from {row.better_score:.0%} to "
        f"{row.played_score:.0%}"
    )


def _mate_in(moves_of_one_side: list[str]) -> int:
    """Count the moves if the last one mates, and else give 0."""
    ends_in_mate = any(move.endswith("#") for move in moves_of_one_side)
    return len(moves_of_one_side) if ends_in_mate else 0


def _better(row: Any, with_line: bool = True) -> str:
    moves = _moves(row, row.better_line)
    line = " ".join(moves if with_line else moves[:1])
    return f"Better is {line}. Peers who find it: {chance(row.peers_better)}."


def _found(row: Any, with_line: bool = True) -> str:
    moves = _moves(row, row.played_line)
    line = " ".join(moves if with_line else moves[:1])
    return f"{line} scores {row.played_score:.0%}. Peers who find it: {chance(row.peers_play)}."


def _usual(row: Any) -> str:
    move = _moves(row, row.worse_line)[0]
    return (
        f"{move} would score {row.worse_score:.0%}. Peers who play it: {chance(row.peers_worse)}."
    )


def _moves(row: Any, line: str) -> list[str]:
    return spelled(tuple(line.split()), row.fen)
