from random import Random

import chess
import pytest

from tabiya import InputError
from tabiya.play.handicaps import Handicap
from tabiya.play.starts import Opening

PUBLISHED = {  # The squares of HandiChess's seven patterns.
    "B+B+N": "b1 c1 f1",
    "B+N+3P": "b1 c1 a2 b2 c2",
    "R+B+P": "a1 c1 a2",
    "B+6P": "c1 a2 b2 c2 d2 e2 f2",
    "R+N+P": "a1 b1 a2",
    "N+6P": "b1 a2 b2 c2 d2 e2 f2",
    "R+4P": "a1 a2 b2 c2 d2",
}


@pytest.mark.parametrize(("name", "squares"), PUBLISHED.items())
def test_a_name_means_the_published_squares(name, squares):
    handicap = Handicap.parse(name, "Q")
    assert handicap == Handicap.parse(f"{squares} d8")
    assert (handicap.own.name, handicap.points_given) == (name, 0)


def test_castling_rights_follow_the_rooks():
    assert Handicap.parse("a1, h8").fen(chess.WHITE).split()[2] == "Kq"
    assert Handicap.parse("R + h8", side=chess.BLACK).fen(chess.BLACK).split()[2] == "KQ"


def test_random_handicaps_are_legal_unequal_and_recognised_in_the_mirror():
    random = Random(0)
    for _ in range(100):
        handicap = Handicap.draw(random, 4)
        assert 0 < abs(handicap.points_given) <= 4
        assert handicap.shuffled(random).name == handicap.name
        mirror = Opening.parse(handicap.fen(chess.WHITE)).mirrored()
        assert Handicap.of(mirror.fen, chess.BLACK) == handicap


@pytest.mark.parametrize(
    "fen",
    [
        "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 1",
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1BQKBNR b KQkq - 0 1",
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1BQKBNR w kq - 0 1",
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/R1NQKBNR w KQkq - 0 1",
    ],
)
def test_other_positions_are_no_handicaps(fen):
    assert Handicap.of(fen, chess.WHITE) is None


@pytest.mark.parametrize(
    ("own", "other", "cause"),
    [
        ("e1", "", "king"),
        ("K", "", "Kings stay"),
        ("e4", "", "empty already"),
        ("a1 a1", "", "twice"),
        ("3R", "", "only 2 R"),
        ("Q d1", "", "only 1 Q"),
        ("b+n", "", "neither a square"),
        ("d8", "N", "other side"),
    ],
)
def test_mistakes_are_named(own, other, cause):
    with pytest.raises(InputError, match=cause):
        Handicap.parse(own, other)
