import random

from pgn_samples import random_board

from tabiya.rules.batches import all_moves, keys_of
from tabiya.rules.position import from_boards


def test_there_are_1968_moves():
    assert len(set(all_moves())) == len(all_moves()) == 1968


def test_keys_are_equal_exactly_when_positions_are():
    rng = random.Random(2)
    boards = [random_board(rng, rng.randint(0, 4)) for _ in range(1500)]
    keys, names = keys_of(from_boards(boards)).tolist(), [board.epd() for board in boards]
    assert len(set(keys)) == len(set(names)) == len(set(zip(keys, names, strict=True))) < 1500
