import chess
import pytest
from chess.engine import Cp, Mate

from tabiya.engines.search import SearchOutput


def search(*lines, turn=chess.WHITE):
    return SearchOutput("\n".join(lines) + "\n", turn, 0.0)


@pytest.mark.parametrize("bound", ["lowerbound", "upperbound"])
def test_a_bound_is_not_a_score(bound):
    (line,) = search(
        "info depth 8 score cp 20 pv e2e4", f"info depth 9 score cp 90 {bound} pv d2d4"
    ).lines()
    assert (line.move, line.score.white(), line.depth) == ("e2e4", Cp(20), 8)


@pytest.mark.parametrize(
    "unfinished",
    [
        ["info depth 6 multipv 1 score cp 35 pv d2d4"],
        [
            "info depth 6 multipv 1 score cp 35 pv d2d4",
            "info depth 5 multipv 2 score cp 30 pv e2e4",
        ],
        [
            "info depth 6 multipv 1 score cp 35 pv d2d4",
            "info depth 6 multipv 2 score cp 25 pv d2d4",
        ],
    ],
)
def test_an_unfinished_depth_is_left_out(unfinished):
    lines = search(
        "info depth 4 multipv 1 score cp 10 pv c2c4",
        "info depth 4 multipv 2 score cp 5 pv g1f3",
        "info depth 5 multipv 1 score cp 30 pv e2e4 e7e5",
        "info depth 5 multipv 2 score cp 25 pv d2d4",
        *unfinished,
    ).lines()
    assert [(line.move, line.depth) for line in lines] == [("e2e4", 5), ("d2d4", 5)]


def test_mate_0_is_a_win_for_the_side_that_is_not_to_move():
    (line,) = search("info depth 0 score mate 0", "bestmove (none)", turn=chess.BLACK).lines()
    assert line.score.white() > Mate(1)
    assert line.score.black() < Mate(-1)


def test_chatter_is_not_read_as_a_result():
    result = search(
        "info depth 3 score mate -2 pv a2a3",
        "info string bestmove h2h4 depth 9 score cp 999 pv h2h4",
        "info depth 4 score cp nonsense",
        "info depth 4 currmove e2e4 currmovenumber 1",
        "bestmove a2a3 ponder e7e5\r",
    )
    assert result.best_move == "a2a3"
    assert [line.score.white() for line in result.lines()] == [Mate(-2)]
