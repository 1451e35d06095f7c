import numba
import numpy as np
from people import VALUES, random_game

from tabiya.rules.position import POSITION, from_boards
from tabiya.rules.tactics import can_mate_at_once, exchange


@numba.njit
def run_exchange(positions, origin, target):
    return exchange(positions[0], origin, target)


@numba.njit
def run_mate(positions, scratch):
    return can_mate_at_once(positions[0], scratch)


def boards(games=40):
    for seed in range(games):
        board = random_game(seed, 120)[0].copy()
        while board.move_stack:
            board.pop()
            yield board


def worth(board, square):
    kind = board.piece_type_at(square)
    return VALUES.get(kind, 50) if kind else 0


def slow_exchange(board, origin, target):
    """Minimax over takes by the cheapest piece, on a real board."""
    after = board.copy(stack=False)
    after.set_piece_at(target, after.remove_piece_at(origin))
    takers = after.attackers(not board.color_at(origin), target)
    cheapest = min(takers, key=lambda square: (after.piece_type_at(square), square), default=None)
    reply = 0 if cheapest is None else max(0, slow_exchange(after, cheapest, target))
    return worth(board, target) - reply


def test_exchanges_agree_with_a_search_on_the_board():
    gains = []
    for board in boards(8):
        for move in board.generate_legal_captures():
            gains.append(run_exchange(from_boards([board]), move.from_square, move.to_square))
            assert gains[-1] == slow_exchange(board, move.from_square, move.to_square), board.fen()
    assert min(gains) < -5 < 5 < max(gains)


def test_every_direct_mate_in_one_is_found_and_no_false_one():
    mates = 0
    for board in boards():
        direct = anyhow = False
        for move in filter(board.gives_check, board.legal_moves):
            board.push(move)
            anyhow |= board.is_checkmate()
            direct |= (
                board.is_checkmate() and not move.promotion and move.to_square in board.checkers()
            )
            board.pop()
        assert direct <= run_mate(from_boards([board]), np.zeros(1, POSITION)) <= anyhow, (
            board.fen()
        )
        mates += direct
    assert mates > 10
