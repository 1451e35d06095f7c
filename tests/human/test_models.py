import json
from dataclasses import replace

import chess
import numpy as np
import pytest
from people import (
    AWKWARD_BOARDS,
    board_after,
    by_move,
    sampled,
    tournament_games,
    turns_on,
    with_made_up_lines,
)

from tabiya import InputError
from tabiya.human.fitting.regan import fit_curve
from tabiya.human.models import move_traits
from tabiya.human.models.prediction_cache import cached_predictions
from tabiya.human.models.regan import CandidateLosses, SkillCurve
from tabiya.human.registry import SHIPPED, load_move_model, load_regan


@pytest.mark.parametrize("name", ["builtin", "regan", "blend:builtin"])
def test_every_legal_move_gets_a_probability_whatever_came_after(name):
    model, turns = load_move_model(name), with_made_up_lines(turns_on(*AWKWARD_BOARDS))
    chances = model(turns)
    assert chances.sum(1) == pytest.approx(1)
    assert ((chances > 0) == turns.is_legal).all()
    for choice in (0, -1):
        longer = [board.copy() for board in AWKWARD_BOARDS]
        for board in longer:
            board.push(list(board.legal_moves)[choice])
        # Each turn now shares its batch with the next, whose history holds the move played.
        both = with_made_up_lines(turns_on(*AWKWARD_BOARDS, *longer))
        assert model(both)[: len(turns), : chances.shape[1]] == pytest.approx(chances, abs=1e-6)


def test_turns_give_back_their_boards_and_moves():
    turns = turns_on(*AWKWARD_BOARDS)
    for turn, board in enumerate(AWKWARD_BOARDS):
        assert turns.board(turn).fen() == board.fen()
        assert set(turns.moves_on(board, turn)) == set(board.legal_moves)


def test_builtin_recaptures_sees_either_colour_alike_and_knows_ratings():
    model, board = load_move_model("builtin"), board_after("e4 e5 Nf3 Nc6 d4 exd4 Nxd4 Nxd4")
    turns = turns_on(board)
    assert by_move(turns, model(turns))["d1d4"] > 0.9
    both = turns_on(chess.Board(board.fen()), board.mirror())
    assert np.sort(model(both)[0]) == pytest.approx(np.sort(model(both)[1]), abs=1e-5)
    threatened = board_after("e4 e5 Bc4 Nc6 Qh5")
    weak, strong = (
        by_move(t := turns_on(threatened, ratings=(r, r)), model(t))["g8f6"] for r in (800, 2200)
    )
    assert weak > 2 * strong


def test_the_traits_of_moves_agree_with_python_chess():
    _, moves = tournament_games()[0]
    boards = [
        board_after(" ".join(moves[:ply])) for ply in range(0, len(moves), 3)
    ] + AWKWARD_BOARDS
    boards.append(board_after("Nf3 Nf6 Ng1"))
    turns = turns_on(*boards)
    traits = iter(move_traits.describe_turns(turns).move_traits)
    for turn, board in enumerate(map(chess.Board.copy, boards)):
        for move, row in zip(turns.moves_on(board, turn), traits, strict=False):
            castles = board.is_castling(move)
            board.push(move)
            expected = castles, board.is_check(), board.is_checkmate(), board.is_repetition(2)
            board.pop()
            found = row[
                [move_traits.CASTLES, move_traits.CHECKS, move_traits.MATES, move_traits.REPEATS]
            ]
            assert tuple(found > 0) == expected, (board.fen(), move)


def test_regans_probabilities_solve_his_equation():
    curve, losses = SkillCurve(0, 0, 0, 0, np.log(0.1)), np.array([[0, 0.02, 0.1, 0.1, 0.3, 0.3]])
    [chances] = curve.chances(
        CandidateLosses(losses, np.array([[1, 1, 1, 1, 1, 20]])), 0.168, 0.436
    )
    expected = chances[0] ** np.exp((np.array([0, 0.02, 0.1, 0.1, 0.3, 0.4]) / 0.168) ** 0.436)
    assert chances == pytest.approx(expected, abs=1e-4)
    assert chances @ [1, 1, 1, 1, 1, 20] == pytest.approx(1)


def test_regans_fit_and_intrinsic_ratings_recover_the_players_who_moved():
    regan, groups = load_regan(), np.arange(6000) % 3
    turns = with_made_up_lines(turns_on(AWKWARD_BOARDS[1])[0 * groups])
    turns = replace(turns, ratings=np.float32([1100, 1700, 2300])[np.c_[groups, groups]])
    played = sampled(regan(turns))
    curve = SkillCurve(**json.loads((SHIPPED / "regan" / "card.json").read_text())["curve"])
    assert fit_curve(turns, played).parameters(1700) == pytest.approx(
        curve.parameters(1700), rel=0.15
    )
    for rating, (_, low, high) in zip(
        (1100, 1700, 2300), regan.intrinsic_ratings(turns, played, groups), strict=True
    ):
        assert rating - 600 < low < rating < high < rating + 600


def test_maia_gives_what_lc0_prints_and_is_chosen_by_rating(maia, real_data):
    lines = (real_data.parent / "reference" / "lc0-outputs.jsonl").read_text().splitlines()
    cases = [case for case in map(json.loads, lines) if "maia" in case["net"]]
    model = load_move_model("maia1")
    for case in cases:
        board, level = board_after(" ".join(case["moves"]), case["fen"]), int(case["net"][5:9])
        turns = turns_on(board, ratings=(level + 99, 900))
        assert by_move(turns, model(turns)) == pytest.approx(case["policy"], abs=0.002)
    assert cases
    blended = load_move_model("blend")
    assert blended.name == "blend:maia1"
    assert blended(with_made_up_lines(turns_on(*AWKWARD_BOARDS))).sum(1) == pytest.approx(1)


def test_predictions_are_remembered_by_model_history_and_ratings(home):
    asked = []

    def predict(turns):
        asked.append(len(turns))
        return load_move_model("builtin")(turns)

    turns = turns_on(board_after("Nf3 Nf6 Nc3"), board_after("Nc3 Nf6 Nf3"))
    first = cached_predictions("a", predict, turns[:1])
    assert cached_predictions("a", predict, turns)[0] == pytest.approx(first[0])
    cached_predictions("a", predict, turns)
    cached_predictions("b", predict, turns)
    cached_predictions("a", predict, replace(turns, ratings=turns.ratings + 1))
    assert asked == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("biultin", 'Did you mean "builtin"'),
        ("maia1", "tabiya nets get"),
        ("blend:regan", "Train one"),
        ("projection", "no move"),
    ],
)
def test_a_model_that_is_not_here_is_explained(name, message, home):
    with pytest.raises(InputError, match=message):
        load_move_model(name)
