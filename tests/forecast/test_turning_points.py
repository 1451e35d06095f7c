"""A turning point is a real loss, and not a wobble of the forecast or of a shallow search."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from chess.engine import Cp, PovScore

from tabiya import Workers, forecast_games
from tabiya.engines.analysis import AnalysisSettings
from tabiya.engines.limits import Limit
from tabiya.engines.search import EngineLine
from tabiya.forecast.inputs.engine_evals import with_evals
from tabiya.forecast.inputs.timelines import Timelines
from tabiya.forecast.prediction.turning_points import turning_points
from tabiya.games.library.arguments import open_given

pytestmark = pytest.mark.usefixtures("no_figures")

QUIET = "e4 e5 Nf3 Nc6 Bc4 Bc5 d3 d6"
QUEEN_TRADE = "e4 e5 d4 d6 dxe5 dxe5 Qxd8+ Kxd8"


def read(moves):
    with open_given(None, moves, None, Workers(1)) as library:
        batch = library.read("FROM games")
    return batch, Timelines.of(batch)


def plies_found(moves, scores, checks_swings=True):
    """`scores` are White's from ply 5 on, in a game that was level until then."""
    batch, games = read(moves)
    white = np.array([0.5] * 5 + scores)
    chances = np.column_stack([white, 0 * white, 1 - white])
    return turning_points(batch, games, chances, checks_swings)["ply"].tolist()


@pytest.mark.parametrize(
    ("moves", "scores", "real", "unchecked"),
    [
        (QUIET, [0.3, 0.3, 0.3, 0.3], [5], [5]),
        (QUIET, [0.3, 0.35, 0.44, 0.44], [], [5]),
        (QUIET, [0.7, 0.7, 0.7, 0.7], [], [5]),
        (QUIET, [0.5, 0.5, 0.5, 0.7], [8], [8]),
        (QUEEN_TRADE, [0.5, 0.5, 0.3, 0.3], [], [7]),
        (QUEEN_TRADE, [0.5, 0.5, 0.5, 0.7], [], [8]),
        (QUEEN_TRADE.removesuffix(" Kxd8"), [0.5, 0.5, 0.3], [], [7]),
        ("e4 e5 Qh5 Nc6 Qxe5+ Nxe5 d4", [0.3, 0.3, 0.3], [5], [5]),
    ],
)
def test_without_evals_a_loss_must_last_and_be_no_trade(moves, scores, real, unchecked):
    assert plies_found(moves, scores) == real
    assert plies_found(moves, scores, checks_swings=False) == unchecked


@pytest.mark.parametrize(("after", "real"), [(-3, [7]), (0, [])])
def test_with_evals_they_decide(after, real):
    moves = QUEEN_TRADE.replace("Qxd8+", f"{{[%eval 0]}} Qxd8+ {{[%eval {after}]}}")
    assert plies_found(moves, [0.5, 0.5, 0.3, 0.3]) == real


@pytest.mark.parametrize(
    "moves",
    [QUEEN_TRADE, "e4 e5 Nf3 Nc6 Bb5 Nf6 O-O Nxe4 d4 Nd6 Bxc6 dxc6 dxe5 Nf5 Qxd8+ Kxd8 Nc3"],
)
def test_the_shipped_model_finds_no_turning_point_in_a_queen_trade(moves):
    found = forecast_games(moves=moves).tables["turning_points"]["move"]
    assert not found.str.contains("xd8").any()


@dataclass
class ShortSightedAnalyst:
    """Sees a win for White after 3.Bc4, at any depth under 14. It notes each search's depth."""

    method: AnalysisSettings
    depths: list[int]

    def using(self, method):
        return replace(self, method=method)

    def analyse(self, queries):
        depth = self.method.limit.depth
        self.depths += [depth] * len(queries)
        errs = [depth < 14 and "/2n5/4p3/2B1P3/" in query.fen for query in queries]
        return [[EngineLine("a2a3", PovScore(Cp(300 * e), True), depth, 1, True)] for e in errs]


@pytest.mark.parametrize(("rechecks", "spike", "deeper"), [(True, 0, 2), (False, 300, 0)])
def test_an_eval_that_jumps_is_searched_again(rechecks, spike, deeper):
    batch, games = read(QUIET)
    analyst = ShortSightedAnalyst(AnalysisSettings(None, {}, Limit(depth=10), ""), [])
    evals = with_evals(games, batch, analyst, rechecks).evals
    assert evals[1:].tolist() == [0, 0, 0, 0, spike, 0, 0, 0]
    assert analyst.depths == [10] * 8 + [14] * deeper
