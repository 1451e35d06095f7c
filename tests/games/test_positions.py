import random

import chess
import chess.pgn
from pgn_samples import random_board

from tabiya.games.library.positions import find_positions, moves_from, san_moves
from tabiya.games.library.reader import Library
from tabiya.rules.replay import NEVER


def test_a_position_is_found_by_any_order_of_moves(add, library):
    add("1. d4 Nf6 2. c4 e6 *\n1. c4 Nf6 2. d4 *\n1. e4 *\n1. Nf3 Nf6 2. c4 Ng8 3. d4 Nf6 4. Ng1 *")
    [batch] = Library.open(library).batches()
    board = chess.Board("rnbqkb1r/pppppppp/5n2/8/2PP4/8/PP2PPPP/RNBQKBNR b KQkq - 0 2")
    plies, from_the_start = find_positions(batch, [board, chess.Board()])
    assert plies.tolist() == [3, 3, NEVER, 7]
    assert moves_from(batch, plies, 2).to_pylist() == ["e7e6", None, None, None]
    assert moves_from(batch[1:3], from_the_start[1:3], 2).to_pylist() == ["c2c4 g8f6", "e2e4"]


def test_san_agrees_with_python_chess(add, library):
    rng = random.Random(9)
    games = [chess.pgn.Game.from_board(random_board(rng, 250, n % 3 == 0)) for n in range(20)]
    add("\n\n".join(map(str, games)))
    [batch] = Library.open(library).batches()
    for ours, game in zip(san_moves(batch).to_pylist(), games, strict=True):
        board = game.board()
        assert ours == [board.san_and_push(move) for move in game.mainline_moves()]
