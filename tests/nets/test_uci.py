import chess
import chess.engine
import pytest
from helpers import TABIYA
from net_samples import write_net

from tabiya.nets.uci import UciEngine, _seconds


@pytest.fixture(scope="module")
def net(tmp_path_factory):
    return str(write_net(tmp_path_factory.mktemp("uci") / "net.pb.gz"))


def test_another_client_plays_it_from_a_handicap_and_stops_its_analysis(net):
    with chess.engine.SimpleEngine.popen_uci([*TABIYA, "nets", "uci", net], timeout=120) as engine:
        board = chess.Board("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/4K2R w Kkq - 0 1")
        clock = chess.engine.Limit(white_clock=5, black_clock=5)
        for limit in [clock, chess.engine.Limit(nodes=20), chess.engine.Limit(depth=3)] * 4:
            board.push(engine.play(board, limit).move)
        lines = engine.analyse(board, chess.engine.Limit(nodes=50), multipv=3)
        assert len({line["pv"][0] for line in lines}) == 3
        with engine.analysis(chess.Board("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1")) as analysis:
            assert next(info for info in analysis if info["nodes"] > 100)["pv"][0].uci() == "a1a8"


def answers(net, capsys, *commands, seed=0):
    UciEngine(net, 1, seed).serve(commands)
    return capsys.readouterr().out.splitlines()


@pytest.mark.parametrize(
    "position",
    [
        "startpos moves e2e5",
        "fen 8/8/8/8/8/8/8/8 w - - 0 1",
        "fen nonsense",
        "startpos moves 0000",
        "",
    ],
)
def test_a_bad_position_gets_no_move(position, net, capsys):
    error, move = answers(net, capsys, f"position {position}", "go")
    assert error.startswith("info string error")
    assert move == "bestmove 0000"


def test_a_right_without_its_rook_is_dropped_and_an_unclaimed_draw_is_played_on(net, capsys):
    odds = "position fen 4k3/8/8/8/8/8/7P/4K3 w KQkq - 120 90"
    move = answers(net, capsys, "\r\n", "nonsense", odds, "go nodes 30")[-1].split()[1]
    assert move in {"h2h3", "h2h4", "e1d1", "e1d2", "e1e2", "e1f1", "e1f2"}


def test_the_seed_fixes_its_moves(net, capsys):
    def moves(seed):
        return answers(net, capsys, *["go"] * 8, seed=seed)[1::2]

    assert moves(1) == moves(1) != moves(2)


def test_it_never_plans_to_use_more_than_half_of_its_clock():
    assert _seconds({"btime": 1000, "binc": 5000, "wtime": 90_000}, chess.BLACK) == 0.5
    assert _seconds({"wtime": 60_000, "movetime": 9000}, chess.WHITE) == 2
