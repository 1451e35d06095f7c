from random import Random

import chess
import pytest

from tabiya.engines import fen


@pytest.mark.parametrize("chess960", [False, True])
def test_fens_agree_with_python_chess_all_through_random_games(chess960):
    random, passed = Random(5), 0
    for game in range(12):
        board = chess.Board.from_chess960_pos(80 * game) if chess960 else chess.Board()
        while board.ply() < 200 and not board.is_game_over():
            board.push(random.choice(list(board.legal_moves)))
            text = fen.written(board)
            assert text == f"{board.epd()} {board.halfmove_clock} 1"
            assert fen.read(text, chess960) == chess.Board(text, chess960=chess960)
            passed += board.has_legal_en_passant()
    assert passed
