import chess
import pytest
from helpers import wait_until

from tabiya.engines.find import locate
from tabiya.engines.limits import Clocks, Limit
from tabiya.engines.process import EngineError
from tabiya.engines.uci import Engine


def second_search(engine, timeout_s=30):
    engine.search("startpos", chess.WHITE, "go nodes 100", 30)
    return engine.search("startpos", chess.WHITE, "go nodes 100", timeout_s)


def test_stockfish_scores_a_mated_position_for_white():
    with Engine(locate("stockfish")) as engine:
        search = engine.search("fen R6k/8/6K1/8/8/8/8/8 b - - 0 1", chess.BLACK, "go depth 1", 30)
    assert search.lines()[0].score.white().wdl().expectation() == 1


def test_stockfish_cut_short_still_gives_lines_of_one_depth():
    with Engine(locate("stockfish")) as engine:
        for nodes in range(500, 5000, 450):
            engine.new_game({"MultiPV": "4"})
            lines = engine.search("startpos", chess.WHITE, f"go nodes {nodes}", 30).lines()
            assert len({line.move for line in lines}) == 4
            assert len({line.depth for line in lines}) == 1


def test_a_crash_comes_with_the_last_words(fakes):
    with Engine(fakes.command("exit")) as engine, pytest.raises(EngineError) as fault:
        second_search(engine)
    assert fault.value.kind == "crash"
    assert "exited with code 3 instead of answering `go nodes 100`" in str(fault.value)
    assert fault.value.last_words == "info string about to fail\nout of cheese\n"


@pytest.mark.parametrize("behaviour", ["sleep", "babble", "late"])
def test_an_overdue_engine_is_killed_and_can_never_answer_the_next_search(fakes, behaviour):
    with Engine(fakes.command(behaviour)) as engine:
        with pytest.raises(EngineError, match=r"did not answer `go nodes 100` within 0\.3 s"):
            second_search(engine, timeout_s=0.3)
        assert engine.process.closed
        assert not fakes.alive()


def test_a_flood_of_error_output_does_not_block(fakes):
    with Engine(fakes.command("flood")) as engine:
        assert second_search(engine).best_move == "a2a3"


def test_an_engine_that_ignores_quit_is_killed_with_its_children(fakes):
    with Engine(fakes.command("stubborn")):
        assert len(fakes.alive()) == 2
    wait_until(lambda: not fakes.alive())


def test_only_changed_options_are_sent_and_dropped_ones_are_reset(fakes):
    with Engine(fakes.command()) as engine:
        engine.configure({"UCI_Elo": "2000", "UCI_LimitStrength": "true"})
        engine.configure({"UCI_Elo": "2000"})
        engine.search("startpos", chess.WHITE, "go depth 1", 30)
    assert [line for line in fakes.logs()[0] if line.startswith("setoption")] == [
        "setoption name UCI_Elo value 2000",
        "setoption name UCI_LimitStrength value true",
        "setoption name UCI_LimitStrength value false",
    ]


def test_an_empty_clock_is_not_sent_as_no_clock():
    assert Limit().go_command(Clocks(0.0, 9.5, 0.1, 0)) == "go wtime 1 btime 9500 winc 100 binc 0"
