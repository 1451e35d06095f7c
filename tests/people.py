"""Made-up games for the models of people: quick to make, with a known truth."""

import datetime
import math
import pickle
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import chess
import chess.pgn
import numpy as np

from tabiya.decisions.turns import LINES, UNLISTED, RankedLines, Turns

TOURNAMENT = Path(__file__).parents[1] / "examples" / "simulated-tournament.pgn"
VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}


def material(board):
    return sum(
        v * (len(board.pieces(p, True)) - len(board.pieces(p, False))) for p, v in VALUES.items()
    )


@cache
def random_game(seed, plies):
    """Random moves, with a liking for captures. Gives the board, and the material after each."""
    chance, board, leads = random.Random(seed), chess.Board(), []
    while len(leads) < plies and not board.is_game_over():
        captures = list(board.generate_legal_captures())
        board.push(
            chance.choice(
                captures if captures and chance.random() < 0.5 else list(board.legal_moves)
            )
        )
        leads.append(material(board))
    return board, leads


def made_up_games(count=500, seed=0):
    """Games in order of date, whose result follows the last material and the ratings."""
    chance, games = random.Random(seed), []
    for number in range(count):
        plies = 22 + number % 30 if number % 4 < 3 else 1 + number % 21
        board, leads = random_game(number, plies)
        white, black = (chance.randrange(1200, 2000) for _ in range(2))
        white_wins = chance.random() < 1 / (1 + math.exp(-leads[-1] / 2 - (white - black) / 200))
        result = "1/2-1/2" if chance.random() < 0.05 else "1-0" if white_wins else "0-1"
        tags = {
            "White": f"w{number}",
            "Black": f"b{number}",
            "Date": f"{datetime.date(2020, 1, 1) + datetime.timedelta(number):%Y.%m.%d}",
            "Result": board.result() if board.is_game_over() else result,
            "WhiteElo": white,
            "BlackElo": black,
            "TimeControl": "600+0",
        }
        moves = [
            f"{move} {{[%eval {lead}] [%clk 0:{9 - ply // 10:02}:{59 - ply:02}]}}"
            for ply, (move, lead) in enumerate(zip(board.move_stack, leads, strict=True))
        ]
        games.append((tags, moves))
    return games


def write_games(path, games):
    texts = (
        "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
        + f"\n{' '.join(moves)} {tags.get('Result', '*')}\n\n"
        for tags, moves in games
    )
    path.write_text("".join(texts), encoding="utf-8")
    return path


def tournament_games():
    with TOURNAMENT.open(encoding="utf-8") as file:
        games = iter(lambda: chess.pgn.read_game(file), None)
        return [
            (dict(game.headers), [move.uci() for move in game.mainline_moves()]) for game in games
        ]


def board_after(moves="", fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return board


def turns_on(*boards, ratings=(1500, 1600)):
    return Turns.of_boards(boards, np.tile(np.float32(ratings), (len(boards), 1)))


def with_made_up_lines(turns, seed=0):
    """The first five legal moves become the engine's."""
    losses = np.random.default_rng(seed).exponential(25, (len(turns), LINES)).cumsum(1)
    values = np.where(turns.is_legal[:, :LINES], 20 + losses[:, :1] - losses, np.nan)
    ranks = np.where(
        turns.is_legal, np.minimum(np.arange(turns.legal.shape[1]) + 1, UNLISTED), UNLISTED
    )
    return replace(turns, lines=RankedLines(ranks, values, 0 * turns.ply))


def sampled(chances, seed=0):
    return (chances.cumsum(1) < np.random.default_rng(seed).random((len(chances), 1))).sum(1)


def by_move(turns, chances, turn=0):
    board = turns.board(turn)
    return dict(zip(map(board.uci, turns.moves_on(board, turn)), chances[turn], strict=False))


def assert_is_plain_data(result, figure=None):
    """Check that a pickled copy says the same, and draws that figure, or else has none."""
    copy = pickle.loads(pickle.dumps(result))
    assert (type(copy), copy.to_dict(), str(copy)) == (type(result), result.to_dict(), str(result))
    if figure:
        assert copy.figure(figure).axes[0].has_data()
    else:
        assert copy.figure_names == []


AWKWARD_BOARDS = [
    board_after(),
    board_after("e4 e5 Nf3 Nc6 Bc4 Bc5"),
    board_after("d4 d5 Nc3 Nc6 Bf4 Bf5 Qd2 Qd7 O-O-O"),
    board_after("e4 a6 e5 d5"),
    board_after(fen="1n2k3/P7/8/8/8/8/8/R3K2R w KQ - 0 1"),
    board_after("Kd2", fen="r3k2r/8/8/8/8/8/6p1/4K2N w kq - 3 1"),
]
