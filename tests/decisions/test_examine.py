import pytest
from people import TOURNAMENT

from tabiya import Workers
from tabiya.decisions.examine import DecisionFilter, examine, prepare_analysis
from tabiya.decisions.sides import list_sides, with_moves
from tabiya.engines.analysis import open_analyst
from tabiya.games.library.reader import RATED, open_games

EVERY_CHOICE = DecisionFilter(first_ply=0, last_ply=1000, max_imbalance_cp=1000)


@pytest.fixture(scope="module")
def decisions_under(shared_home):
    with (
        open_games(TOURNAMENT) as library,
        open_analyst(prepare_analysis("stockfish", 4), Workers(1)) as analyst,
    ):
        sides = with_moves(library, list_sides(library, RATED)[:2])
        yield lambda wanted: examine(sides, analyst, wanted)


def test_the_caller_chooses_which_turns_are_decisions(decisions_under):
    every = decisions_under(EVERY_CHOICE)
    assert every.turns.ply.min() == 0
    assert abs(every.turns.analysis.mover_cp[:, 0]).max() > 500
    narrow = DecisionFilter(first_ply=3, last_ply=30, max_imbalance_cp=100)
    plies = decisions_under(narrow).turns.ply.tolist()
    assert plies == every.turns.ply[narrow.passes(every.turns)].tolist()
    assert min(plies) == 3
    assert max(plies) <= 30


def test_turns_without_their_future_keep_their_boards(decisions_under):
    turns = decisions_under(EVERY_CHOICE).turns[::7]
    cut = turns.without_future()
    for turn in range(len(turns)):
        assert cut.board(turn).move_stack == turns.board(turn).move_stack
    assert (cut.positions == turns.positions).all()
    assert (cut.games.keys[cut.rows] == turns.games.keys[turns.rows]).all()
