"""End a game by Syzygy tablebases."""

from functools import cache
from pathlib import Path

import chess
import chess.syzygy

from tabiya.play.game import Ending, loss_for
from tabiya.play.settings import Rules
from tabiya.rules.results import GameResult
from tabiya.runtime.errors import InputError

TABLEBASE_WIN, TABLEBASE_DRAW = "tablebase win", "tablebase draw"
MAX_PIECES = 7
_WIN, _WIN_BUT_FOR_FIFTY_MOVES = 2, 1


def tablebase_folder(given: str, beside: Path) -> str:
    """Find the folder that a spec names, and check that it holds tables of results."""
    folder = (beside / Path(given).expanduser()).absolute()
    if not any(folder.glob("*.rtbw")):
        raise InputError(f"{folder} holds no Syzygy tables. Give the folder of the .rtbw files.")
    return str(folder)


def tablebase_ending(board: chess.Board, rules: Rules) -> Ending | None:
    """Look a position up. The tables hold only just after a capture or a pawn move."""
    if not rules.syzygy or board.halfmove_clock or board.occupied.bit_count() > MAX_PIECES:
        return None
    try:
        result = _tablebase(rules.syzygy).get_wdl(board)
    except OSError as error:
        raise InputError(f"{rules.syzygy}: a table is damaged ({error}). Get it again.") from error
    if result is None or (abs(result) == _WIN_BUT_FOR_FIFTY_MOVES and rules.draws != "claimed"):
        return None
    if abs(result) == _WIN:
        return loss_for(board.turn if result < 0 else not board.turn, TABLEBASE_WIN)
    return Ending(GameResult.DRAW, TABLEBASE_DRAW)


@cache
def _tablebase(folder: str) -> chess.syzygy.Tablebase:
    return chess.syzygy.open_tablebase(folder, load_dtz=False)
