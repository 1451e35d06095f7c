"""What counts as evidence, and the deep look at the games that stand out."""

import chess
import chess.engine
import numpy as np
import pytest
from people import TOURNAMENT, board_after, tournament_games, turns_on, write_games
from scipy.stats import norm

from tabiya import Workers, screen_games
from tabiya.decisions.deep_analysis import DeepAnalysis
from tabiya.decisions.examine import prepare_analysis
from tabiya.decisions.sides import list_sides, with_moves
from tabiya.decisions.turns import GameTurns
from tabiya.engines.analysis import open_analyst
from tabiya.engines.query import Query
from tabiya.fairplay.calibration.two_pass import CHOSEN_SHARE
from tabiya.fairplay.scoring.evidence import FORCED, evidence_of
from tabiya.fairplay.scoring.predicted_decisions import PredictedDecisions
from tabiya.fairplay.scoring.theory import OpeningTheory
from tabiya.fairplay.screener import Screener
from tabiya.fairplay.tables.clock_use import clock_use
from tabiya.games.library.reader import ORDINARY, open_games

pytestmark = pytest.mark.usefixtures("no_figures", "shared_home")

QUICK = {"depth": 3, "workers": 1}
MARSHALL = "e4 e5 Nf3 Nc6 Bb5 a6 Ba4 Nf6 O-O Be7 Re1 b5 Bb3 O-O c3 d5 exd5 Nxd5 Nxe5 Nxe5 Rxe5 c6"


@pytest.fixture(scope="module")
def analysed():
    screener = Screener.prepare("stockfish", 3, None, None)
    with open_games(TOURNAMENT) as library:
        sides = with_moves(library, list_sides(library, ORDINARY))
    with screener.analyst(sides, Workers(1)) as analyst:
        predicted = PredictedDecisions.of(sides, analyst, screener.models)
        games = screener.calibration.score(screener.calibration.counted(predicted), analyst)
    return screener.calibration, predicted, games


def test_a_trace_has_the_best_move_of_each_depth_as_python_chess_finds_it():
    board, settings = board_after(MARSHALL + " d4 Bd6"), prepare_analysis("stockfish", 3)
    with open_analyst(settings, Workers(1)) as analyst:
        deep = DeepAnalysis.of([Query.of(board)] * 2, ["e5e1", "e5e8"], analyst, 7)
    with chess.engine.SimpleEngine.popen_uci(list(settings.program.command)) as engine:
        engine.configure({"Hash": 2})
        with engine.analysis(board.copy(stack=False), chess.engine.Limit(depth=7)) as search:
            expected = [info["pv"][0].uci() for info in search if "pv" in info][::-1]
    assert [line.move for line in deep.traces[0]] == expected
    assert deep.leads(deep.moves, 7).tolist() == [[m == "e5e1" for m in expected], [False] * 7]
    assert deep.mover_cp[1] < deep.best_cp[1] - 200


def test_theory_is_a_position_of_three_games_by_any_order_of_moves(tmp_path):
    transposed = MARSHALL.replace("e4 e5 Nf3 Nc6", "Nf3 Nc6 e4 e5")
    lines = [MARSHALL + " d4", MARSHALL + " d4", transposed + " d3"]
    games = [({"Round": number}, [line]) for number, line in enumerate(lines)]
    with open_games(write_games(tmp_path / "book.pgn", games)) as library:
        theory = OpeningTheory.from_bytes(OpeningTheory.of(library.read("FROM games")).to_bytes())
    boards = map(board_after, (MARSHALL, MARSHALL + " d4"))
    assert theory.knows(turns_on(*boards)).tolist() == [True, False]


def test_the_shipped_theory_knows_a_main_line_past_move_eight(analysed):
    boards = map(board_after, (MARSHALL, MARSHALL + " a3 h6 Ra2"))
    assert analysed[0].scorer.theory.knows(turns_on(*boards)).tolist() == [True, False]


def test_a_forced_move_does_not_count(analysed):
    calibration, predicted, _ = analysed
    assert predicted.best_move_chance.max() > FORCED
    assert calibration.counted(predicted).best_move_chance.max() < FORCED


def test_evidence_is_the_log_ratio_of_help_at_half_of_the_moves():
    assert evidence_of(np.log([1, 3, 1e-9])) == pytest.approx([0, np.log(2), np.log(0.5)])


def test_only_the_games_that_the_quick_pass_chooses_rest_on_the_deep_one(analysed):
    calibration, predicted, games = analysed
    quick = games.assign(margin=calibration.scorer.margins(calibration.counted(predicted)))
    is_chosen = norm.sf(calibration.quick_reference.game_scores(quick)) <= CHOSEN_SHARE
    assert 0 < is_chosen.sum() < len(games)
    assert (games["passes"] == 2).tolist() == is_chosen.tolist()
    assert (games["margin"] != quick["margin"]).tolist() == is_chosen.tolist()


def test_a_game_has_one_p_value_whatever_is_screened_with_it(tmp_path):
    alone = screen_games(write_games(tmp_path / "one.pgn", tournament_games()[22:23]), **QUICK)
    among = screen_games(TOURNAMENT, **QUICK).tables["games"].query("game == 23")
    assert alone.tables["games"]["p_value"].tolist() == pytest.approx(among["p_value"].tolist())
    assert among["p_value"].notna().all()


def test_a_think_time_counts_the_increment_and_is_never_negative(tmp_path):
    clocks = ["10:00", "10:00", "09:50", "10:40", None, "10:30"]
    moves = [
        move + f" {{[%clk 0:{clock}]}}" * bool(clock)
        for move, clock in zip(MARSHALL.split(), clocks, strict=False)
    ]
    games = [({"TimeControl": "600+5"}, moves), ({"TimeControl": "600+5"}, MARSHALL.split())]
    with open_games(write_games(tmp_path / "timed.pgn", games)) as library:
        batch = library.read("FROM games")
    game, ply = np.repeat([0, 1], 4), np.tile(np.arange(2, 6), 2)
    seconds = GameTurns.in_batch(batch, game, ply, np.ones((8, 2))).seconds_taken(batch)
    assert seconds == pytest.approx([15, np.nan, np.nan, 15, *[np.nan] * 4], nan_ok=True)


def test_the_clock_tells_a_player_who_thinks_least_over_the_hardest_moves(analysed, monkeypatch):
    predicted, odd = analysed[1], "Simulated E"
    entropy = -np.sum(predicted.blend * np.log(predicted.blend.clip(1e-30)), 1)
    is_odd = predicted.decisions.of_side("player") == odd
    monkeypatch.setattr(type(predicted.decisions), "seconds", np.where(is_odd, -entropy, entropy))
    use = clock_use(predicted)
    assert use.loc[odd, ["time_correlation", "peers_time_correlation"]].tolist() == pytest.approx(
        [-1, 1]
    )
