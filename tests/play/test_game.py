from random import Random

import chess
import pytest

from tabiya.play.game import Game
from tabiya.play.settings import Rules
from tabiya.play.starts import Opening

PINNED = "4r1k1/3p4/8/4P3/8/8/8/4K3 b - - 0 1"
SHUFFLE = "d5 Kf1 Kh8 Ke1 Kg8 Kf1 Kh8 Ke1 Kg8"
KNIGHTS = "Nc3 Nc6 Nb1 Nb8 "


def after(moves, fen=chess.STARTING_FEN, **rules):
    game = Game(Opening(fen), Rules(**rules))
    for move in moves.split():
        assert game.ending() is None
        game.play(game.board.parse_san(move).uci())
    return game


@pytest.mark.parametrize(
    ("moves", "fen", "rules", "ending"),
    [
        ("Nc3 Nc6 Nb1 Nb8 Nc3 Nc6 Nb1", chess.STARTING_FEN, {}, None),
        (KNIGHTS * 2, chess.STARTING_FEN, {}, ("1/2-1/2", "threefold repetition")),
        (
            KNIGHTS * 4,
            chess.STARTING_FEN,
            {"draws": "automatic"},
            ("1/2-1/2", "fivefold repetition"),
        ),
        ("Ra8#", "7k/8/6K1/8/8/8/8/R7 w - - 99 80", {}, ("1-0", "checkmate")),
        ("Ra7", "7k/8/6K1/8/8/8/8/R7 w - - 99 80", {}, ("1/2-1/2", "fifty moves")),
        ("Ra7", "7k/8/6K1/8/8/8/8/R7 w - - 99 80", {"draws": "automatic"}, None),
        (
            "Ra7",
            "7k/8/6K1/8/8/8/8/R7 w - - 149 80",
            {"draws": "automatic"},
            ("1/2-1/2", "seventy-five moves"),
        ),
        (SHUFFLE, PINNED, {}, ("1/2-1/2", "threefold repetition")),
        (SHUFFLE, PINNED.replace("4r1k1", "6k1"), {}, None),
        ("Qf7", "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", {}, ("1/2-1/2", "stalemate")),
        ("Kxb2", "7k/8/8/8/8/8/1r6/K6N w - - 0 1", {}, ("1/2-1/2", "insufficient material")),
        ("e4 e5", chess.STARTING_FEN, {"max_plies": 2}, ("*", "ply cap")),
        ("e4 e5", chess.STARTING_FEN, {"max_plies": 2, "at_cap": "draw"}, ("1/2-1/2", "ply cap")),
        ("f3 e5 g4 Qh4#", chess.STARTING_FEN, {"max_plies": 4}, ("0-1", "checkmate")),
    ],
)
def test_how_games_end(moves, fen, rules, ending):
    assert after(moves, fen, **rules).ending() == ending


def test_a_flag_loses_only_if_the_other_side_could_mate():
    assert after("", "4k3/8/8/8/8/8/8/Q3K3 w - - 0 1").flag_fall() == ("1/2-1/2", "time")
    assert after("", "4k3/8/8/8/8/8/8/Q3K3 b - - 0 1").flag_fall() == ("1-0", "time")


def test_the_position_is_sent_with_its_history_or_bare():
    assert after("e4").position() == "startpos moves e2e4"
    assert after("e4", position="fen").position() == f"fen {after('e4').board.fen()}"


@pytest.mark.parametrize("seed", range(12))
def test_random_games_end_as_the_library_says_and_short_histories_lose_nothing(seed):
    random, game = Random(seed), after("", draws="automatic", max_plies=2000)
    while game.ending() is None:
        assert game.board.outcome() is None
        game.play(random.choice(list(game.board.legal_moves)).uci())
        root, _, moves = game.position(whole_history=False).partition(" moves ")
        assert len(moves.split()) >= game.board.halfmove_clock
    assert game.ending().result == game.board.result()
    rebuilt = chess.Board(root.removeprefix("fen "))
    for move in moves.split():
        rebuilt.push_uci(move)
    assert rebuilt.fen() == game.board.fen()
