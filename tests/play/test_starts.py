import chess
import pytest

from tabiya import InputError
from tabiya.play.starts import Opening


@pytest.mark.parametrize(
    "moves",
    [
        "e4 e5 Nf3 Nf6 Bc4 Bc5 O-O",
        "1. e4 e5 2. Nf3 Nf6 3. Bc4 Bc5 4. 0-0",
        "1.e4 1...e5 2.Nf3! 2. ... Nf6?! 3.Bc4 3…Bc5 4.0-0",
        "e2e4, e7e5, g1f3, g8f6,\nf1c4 f8c5 e1g1",
    ],
)
def test_moves_are_read_however_they_are_written(moves):
    assert " ".join(Opening.parse(moves=moves).moves) == "e2e4 e7e5 g1f3 g8f6 f1c4 f8c5 e1g1"


@pytest.mark.parametrize(
    ("moves", "cause"),
    [
        ("e4 e5 Ke3", r"2\.Ke3 is illegal"),
        ("1...c5", r"1\.c5 is illegal"),
        ("e4 --", "is illegal"),
        ("e4 e5 Sf3", r"2\.Sf3 is not a move in English"),
        ("d4 d5 Nf3 Nf6 Nd2", "two pieces"),
        ("f3 e5 g4 Qh4#", r"2\.\.\.Qh4# ends the game by checkmate"),
    ],
)
def test_bad_moves_are_named(moves, cause):
    with pytest.raises(InputError, match=cause):
        Opening.parse(moves=moves)


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBN1 w KQkq - 0 1", "castling right.* w kq - 0 1"),
        ("8/8/8/8/8/8/8/R3K3 w - - 0 1", "missing king"),
        ("4k3/8/8/8/8/8/4R3/4K3 w - - 0 1", "opposite check"),
        ("R6k/8/6K1/8/8/8/8/8 b - - 0 1", "already over"),
        (chess.STARTING_BOARD_FEN, "whose move"),
        ("e4 e5", "not a FEN"),
        ("", "not a FEN"),
    ],
)
def test_impossible_positions_are_refused(fen, cause):
    with pytest.raises(InputError, match=cause):
        Opening.parse(fen)


def test_white_opens_a_handicap_with_either_army():
    rook_odds = Opening.parse("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBNR w Kkq - 0 1")
    assert rook_odds.mirrored().fen == "1nbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQk - 0 1"


def test_elsewhere_the_move_goes_with_its_army():
    assert (
        Opening.parse("7k/8/6K1/8/8/8/8/R7 w - - 0 1").mirrored().fen
        == "r7/8/8/8/8/6k1/8/7K b - - 0 1"
    )
    mirror = Opening.parse(moves="e4 c5").mirrored()
    assert mirror == Opening.parse(chess.STARTING_FEN.replace(" w ", " b "), "e5 c4")
