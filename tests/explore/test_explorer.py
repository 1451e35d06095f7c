"""One position between two people."""

import chess
import pytest

import tabiya

SCHOLAR = "e4 e5 Bc4 Nc6"


@pytest.fixture(scope="module")
def explore(shared_home):
    with tabiya.Explorer() as explorer:
        yield explorer.explore


@pytest.mark.parametrize(("pool", "control"), [("lichess", "180+2"), ("fide", "90min+30s")])
def test_it_agrees_with_the_commands(explore, pool, control):
    setting, moves = {"pool": pool, "time_control": control}, "e4 c5 Nf3"
    ratings = {"white_elo": 2100, "black_elo": 1700}
    forecast = tabiya.forecast_games(moves=moves, **ratings, **setting).to_frame()
    assert explore(moves, **ratings, **setting).chances == pytest.approx(
        forecast[["p_white", "p_draw", "p_black"]].iloc[-1].tolist(), abs=1e-5
    )
    game = f'[WhiteElo "2100"]\n[BlackElo "1700"]\n\n{moves}'
    for model, depth in (("builtin", None), ("blend:builtin", 8)):
        expected = tabiya.predict_moves(moves=game, model=model, workers=1, **setting).to_frame()
        found = explore(moves, **ratings, **setting, depth=depth).to_frame()
        assert found["probability"].tolist() == pytest.approx(expected["probability"], abs=1e-5)
        assert found["uci"][:5].tolist() == expected["uci"][:5].tolist()


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_mate_scores_one_for_either_colour(explore, mirrored):
    board = chess.Board("7k/8/6K1/8/8/8/8/R7 w - - 0 1")
    position = explore(fen=(board.mirror() if mirrored else board).fen(), depth=8)
    best = position.to_frame().query("engine_rank == 1").iloc[0]
    assert (best["mate"], best["practical_score"]) == (-1 if mirrored else 1, 1)
    assert position.chances[2 if mirrored else 0] > 0.85
    assert "Practical" in str(position)


def test_a_trap_is_worth_more_against_a_weaker_opponent(explore):
    def gain(rating):
        position = explore(SCHOLAR, white_elo=rating, black_elo=rating, depth=8)
        scores = position.to_frame().set_index("move")["practical_score"]
        return scores["Qf3"] - scores["Nf3"]

    assert gain(700) > 0 > gain(2000)


def test_little_time_lowers_the_chances(explore):
    def black_wins(seconds):
        return explore(SCHOLAR, time_control="300+0", clocks_s=[None, None, 290, seconds]).chances[
            2
        ]

    assert black_wins(3) < black_wins(290) - 0.1


@pytest.mark.parametrize("plies", [0, 1, 2, 3])
def test_the_present_clocks_count_after_any_number_of_moves(explore, plies):
    moves, board = SCHOLAR.split(), chess.Board()
    for move in moves[: 4 - plies]:
        board.push_san(move)
    given = {"moves": moves[4 - plies :], "fen": board.fen(), "time_control": "300+0"}
    for clocks, recorded in [
        ({"white_clock_s": 3, "black_clock_s": 200}, [3, 200]),
        ({"black_clock_s": 3}, [300, 3]),
    ]:
        found = explore(**given, **clocks)
        expected = explore(SCHOLAR, time_control="300+0", clocks_s=[None, None, *recorded])
        assert found.chances == pytest.approx(expected.chances, abs=0.02)
        assert not found.to_frame().equals(explore(**given).to_frame())


def test_practical_scores_know_the_clocks(explore):
    def mean_score(seconds):
        position = explore(SCHOLAR, time_control="300+0", white_clock_s=seconds, depth=8)
        return position.to_frame()["practical_score"].mean()

    assert mean_score(3) < mean_score(290) - 0.1


def test_a_repetition_can_be_claimed_and_a_mate_has_a_result(explore):
    repeated, mated = explore("Nf3 Nf6 Ng1 Ng8 " * 2), explore("f3 e5 g4 Qh4")
    assert (repeated.draw_claim, repeated.result) == ("threefold repetition", None)
    assert (mated.draw_claim, mated.result) == (None, "0-1")


def test_moves_are_drawn_as_people_choose_them(explore):
    position = explore()
    draws = [position.draw_move(seed) for seed in range(400)]
    assert draws.count("e2e4") / 400 == pytest.approx(
        position.to_frame()["probability"][0], abs=0.07
    )
    assert explore("f3 e5 g4 Qh4").draw_move(0) is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"moves": "e4 e4"}, r"1\.\.\.e4 is illegal"),
        ({"fen": "8/8/8/8/8/8/8/8 w - - 0 1"}, "not a possible position"),
        ({"white_elo": 5}, "`white_elo` must be"),
        ({"moves": "e4", "clocks_s": [1, 2]}, "for each move"),
        ({"black_clock_s": float("nan")}, "`black_clock_s` must be"),
    ],
)
def test_mistakes_are_explained(explore, arguments, message):
    with pytest.raises(tabiya.InputError, match=message):
        explore(**arguments)
