"""A researcher's own model, from public names alone."""

import pickle

import chess
import numpy as np
import pytest
from people import AWKWARD_BOARDS, TOURNAMENT, by_move, tournament_games, turns_on

import tabiya

pytestmark = pytest.mark.usefixtures("shared_home")

QUICK = {"depth": 3, "workers": 1}


def uniform(board, rating):
    moves = list(board.legal_moves)
    return dict.fromkeys(moves, 1 / len(moves))


def first_in_the_alphabet(board, rating):
    return {min(map(board.uci, board.legal_moves)): 1}


class Uniform(tabiya.MoveModel):
    def predict(self, turns):
        return turns.is_legal / turns.is_legal.sum(1, keepdims=True)


def compare(models):
    return tabiya.compare_moves(TOURNAMENT, models=models, decisions=np.int64(100), **QUICK)


def test_functions_subclasses_and_loaded_models_are_compared_alike():
    result = compare([uniform, Uniform(), tabiya.load_move_model("builtin"), "projection"])
    nll = result.to_frame().set_index("model")["nll"]
    assert list(nll.index) == ["uniform", "Uniform", "builtin", "projection"]
    assert nll["uniform"] == pytest.approx(nll["Uniform"])
    assert nll["builtin"] == compare("builtin").to_frame()["nll"][0] < nll["uniform"] - 1
    each = result.tables["decisions"].iloc[0]
    board = chess.Board()
    for move in tournament_games()[each["game"] - 1][1][: each["ply"] - 1]:
        board.push_uci(move)
    assert each["p uniform"] == pytest.approx(1 / board.legal_moves.count())


def test_two_models_of_one_name_share_nothing():
    first, second = (compare({"maia1": each}) for each in (uniform, first_in_the_alphabet))
    assert first.to_frame()["nll"][0] < 4 < second.to_frame()["nll"][0]
    assert "no chance at all" in str(second)
    assert "no chance at all" not in str(first)
    with pytest.raises(tabiya.InputError, match=r'called "Uniform".*`models`'):
        compare([Uniform(), Uniform()])


def test_a_model_is_shown_no_move_before_it_has_predicted_it():
    batches = []

    class Spy(Uniform):
        def predict(self, turns):
            assert not hasattr(turns, "played")
            assert len(turns.games.positions) == (turns.ply + 1).sum()
            assert (turns.games.moves >= 0).sum() == turns.ply.sum()
            assert all(array.base is None for array in turns.games[:-1])
            batches.append(set(turns.ply))
            return super().predict(turns)

    result = compare(Spy())
    assert batches == [{ply} for ply in sorted(set(result.tables["decisions"]["ply"] - 1))]


def test_a_function_gets_the_game_and_the_movers_rating_and_its_result_pickles():
    asked = []

    def local(board, rating):
        asked.append((len(board.move_stack), rating))
        chances = uniform(board, rating)
        board.clear()  # It may do as it likes with its board.
        return chances

    result = tabiya.predict_moves(TOURNAMENT, ply=0, model=local, **QUICK)
    tags = tournament_games()[0][0]
    assert asked[:2] == [(0, int(tags["WhiteElo"])), (1, int(tags["BlackElo"]))]
    assert pickle.loads(pickle.dumps(result)).to_frame()["probability"].tolist() == [0.05] * 20


@pytest.mark.parametrize("spell", [lambda board, move: move, chess.Board.uci])
def test_castling_and_promotion_find_their_columns(spell):
    def by_length(board, rating):
        lengths = {spell(board, move): len(board.san(move)) for move in board.legal_moves}
        return {move: length / sum(lengths.values()) for move, length in lengths.items()}

    turns = turns_on(*AWKWARD_BOARDS)
    chances = tabiya.load_move_model(by_length)(turns)
    for turn, board in enumerate(AWKWARD_BOARDS):
        expected = {
            board.uci(move): by_length(board, 0)[spell(board, move)] for move in board.legal_moves
        }
        assert by_move(turns, chances, turn) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("returned", "message"),
    [
        ([0.05] * 20, "gave a list"),
        ({"e4": 1.0}, "gave 'e4': 1.0 in rnbq"),
        ({chess.Move.from_uci("e2e5"): 1.0}, "gave 'e2e5'"),
        ({"e2e4": "1"}, "gave 'e2e4': '1'"),
        ({"e2e4": 60, "d2d4": 40}, "sum is not 1"),
        ({}, "sum is not 1"),
        ({"e2e4": 1.5, "d2d4": -0.5}, "negative"),
        ({"e2e4": np.nan}, "NaN"),
    ],
)
def test_a_functions_mistake_is_explained(returned, message):
    with pytest.raises(tabiya.InputError, match=f"<lambda> .*{message}"):
        tabiya.load_move_model(lambda board, rating: returned)(turns_on(chess.Board()))


@pytest.mark.parametrize(
    ("predict", "message"),
    [
        (lambda self, turns: None, "array of shape"),
        (lambda self, turns: np.ones(len(turns)), "array of shape"),
        (lambda self, turns: [[1], [0.5, 0.5]], "array of shape"),
        (lambda self, turns: np.full(turns.legal.shape, 1 / turns.legal.shape[1]), "padding"),
    ],
)
def test_the_mistake_of_a_subclass_is_explained(predict, message):
    model = type("Mine", (tabiya.MoveModel,), {"predict": predict})()
    with pytest.raises(tabiya.InputError, match=f"Mine .*{message}"):
        model(turns_on(*AWKWARD_BOARDS))


@pytest.mark.parametrize("given", [Uniform, 3, None])
def test_what_is_no_model_is_refused(given):
    with pytest.raises(tabiya.InputError, match="is no move model"):
        tabiya.load_move_model(given)
