"""The skills' statistics, and the rules that say which moves count under each."""

import numpy as np
import pandas as pd
import pytest
from people import tournament_games, write_games
from scipy import stats

from tabiya import Workers
from tabiya.decisions.sides import list_sides, with_moves
from tabiya.engines.analysis import open_analyst
from tabiya.games.library.reader import open_games
from tabiya.players.moves.comparison import ComparedTurns
from tabiya.players.moves.peers import Peers, expected_score
from tabiya.players.moves.situations import PHASES, Skill, phases_of
from tabiya.players.moves.skills import MODEL_ERROR, games_to_tell, skills_table, trend_table
from tabiya.players.moves.valued_turns import ValuedTurns, prepare_valuing


def totals_of(costs, peers_cost=0.0, variance=0.0):
    """`costs` has a row for each game, and a column for each skill."""
    frame = pd.DataFrame(costs, columns=list(map(str, Skill))[: np.shape(costs)[1]])
    rows = frame.stack().rename("cost").rename_axis(["side", "skill"]).reset_index()
    return rows.assign(
        gain=peers_cost - rows["cost"], moves=1, peers_cost=peers_cost, variance=variance
    )


@pytest.fixture(scope="module")
def compared(shared_home, tmp_path_factory):
    path = write_games(tmp_path_factory.mktemp("games") / "two.pgn", tournament_games()[:1])
    with open_games(path) as library:
        sides = with_moves(library, list_sides(library, "true"))
    with open_analyst(prepare_valuing("stockfish"), Workers()) as analyst:
        return ComparedTurns.of(ValuedTurns.of(sides, analyst), Peers.load())


def test_the_tests_are_students_with_bonferronis_intervals():
    costs = np.random.default_rng(0).normal(0.1, 0.3, (40, 3))
    table, expected = skills_table(totals_of(costs)), stats.ttest_1samp(-costs, 0)
    assert table["p_value"].to_numpy() == pytest.approx(expected.pvalue)
    assert table["q_value"].to_numpy() == pytest.approx(
        stats.false_discovery_control(expected.pvalue)
    )
    interval = expected.confidence_interval(1 - 0.05 / 3)
    assert table[["low", "high"]].T.to_numpy() == pytest.approx(np.array(interval))


def test_a_skill_that_did_not_hold_in_other_games_is_no_finding():
    table = skills_table(totals_of(np.random.default_rng(0).normal(0.5, 0.1, (40, 9))))
    assert (table["high"] < 0).all()
    assert table.query("finding")["skill"].tolist() == ["all moves", "opening", "tactics allowed"]


def test_a_few_games_without_a_blunder_prove_no_strength():
    assert not skills_table(totals_of(np.zeros((8, 1)), 0.05, variance=0.02))["finding"].any()
    assert skills_table(totals_of(np.zeros((400, 1)), 0.05, variance=0.02))["finding"].all()


def test_no_number_of_games_shows_less_than_the_peers_own_error():
    totals = totals_of(np.full((20_000, 1), 1 - MODEL_ERROR), peers_cost=1.0, variance=0.1)
    assert not skills_table(totals)["finding"].any()


def test_the_games_to_tell_give_the_promised_power():
    random = np.random.default_rng(0)
    needed = round(games_to_tell(skills_table(totals_of(random.normal(0, 0.3, (5000, 9)))), 0.1))
    tables = [skills_table(totals_of(random.normal(0.1, 0.3, (needed, 9)))) for _ in range(40)]
    assert np.mean([table["high"] < 0 for table in tables]) == pytest.approx(0.8, abs=0.07)


def test_the_games_to_tell_allow_for_the_errors_of_the_peers_and_of_an_anchor():
    costs = np.random.default_rng(0).normal(0.5, 0.2, (100, 9))
    exact, inexact = totals_of(costs), totals_of(costs, peers_cost=0.5)
    assert games_to_tell(skills_table(exact), 0.1) < 100 < games_to_tell(skills_table(inexact), 0.1)
    assert games_to_tell(skills_table(inexact), 0.05) == np.inf
    assert games_to_tell(skills_table(inexact, 0.1), 0.1) > 500


def test_a_trend_runs_from_the_oldest_games_to_the_newest():
    days = pd.date_range("2024-01-01", periods=30)[::-1]
    costs = np.repeat([0.1, 0.2, 0.3], 10)[:, None]
    trend = trend_table(totals_of(costs), pd.DataFrame({"date": days, "rating": 1500}))
    assert trend["estimate"].tolist() == pytest.approx([-0.3, -0.2, -0.1])
    assert trend["last_day"].dt.day.tolist() == [10, 20, 30]


def test_the_phases_share_out_all_that_is_lost(compared):
    totals = compared.skill_totals(compared.valued.played).set_index("skill")
    for column in ("moves", "cost", "peers_cost"):
        in_phases = totals.loc[list(PHASES), column].sum()
        assert in_phases == pytest.approx(totals.loc[Skill.OVERALL, column].sum())


def test_phases_are_counted_as_on_the_board(compared):
    turns = compared.valued.turns
    for turn, phase in enumerate(phases_of(turns)):
        board = turns.board(turn)
        pieces = (board.occupied & ~board.pawns & ~board.kings).bit_count()
        early = "opening" if board.fullmove_number <= 12 else "middlegame"
        assert phase == ("endgame" if pieces <= 6 else early)


def test_peers_gain_nothing_on_peers_and_vary_as_stated(compared):
    random, chances = np.random.default_rng(0), compared.chances
    draws = [(chances.cumsum(1) < random.random((len(chances), 1))).sum(1) for _ in range(300)]
    totals = pd.concat(map(compared.skill_totals, draws)).query("skill == 'all moves'")
    z = (totals["cost"] - totals["peers_cost"]) / np.sqrt(totals["variance"])
    assert (z.mean(), z.std()) == pytest.approx((0, 1), abs=0.13)


def test_a_lead_is_worth_more_to_a_stronger_player(compared):
    turns, peers = compared.valued.turns[[0, 0]], Peers.load()
    turns.ratings[:] = [[1000], [2400]]
    weak, strong = expected_score(np.array([300, 300]), peers.slopes(turns))
    assert 0.6 < weak < strong < 0.95
    turns.ratings[:], turns.context.base_s[:], turns.context.increment_s[:] = 100, 15, 0
    assert (expected_score(np.array([300, 300]), peers.slopes(turns)) > 0.52).all()
