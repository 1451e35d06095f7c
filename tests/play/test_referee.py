from contextlib import closing
from dataclasses import replace

import chess
import pytest

from tabiya.engines.running import EnginePool
from tabiya.play.players import prepare_player
from tabiya.play.referee import play
from tabiya.play.seated_game import Pairing
from tabiya.play.settings import PlayerSpec, Rules
from tabiya.play.starts import Opening

BOT = prepare_player("bot", PlayerSpec(bot="random"))


@pytest.fixture
def game():
    with closing(EnginePool()) as pool:

        def play_one(white, black=BOT, seed=1, fen=chess.STARTING_FEN, **rules):
            rules = Rules(**{"max_plies": 6, **rules})
            return play(Pairing(1, Opening(fen), white, black, rules, seed), pool)

        yield play_one


def player(engine="stockfish", **keys):
    return prepare_player("engine", PlayerSpec(engine=engine, **keys))


FAULTS = {
    "exit": "crash",
    "sleep": "hang",
    "late": "hang",
    "illegal": "illegal move",
    "(none)": "illegal move",
    "0000": "illegal move",
}


@pytest.mark.parametrize(("behaviour", "kind"), FAULTS.items())
def test_after_a_fault_the_game_is_played_again_and_never_scored(game, fakes, behaviour, kind):
    faulty = player(fakes.command(behaviour, times=1), nodes=100, timeout_s=1)
    played = game(faulty)
    assert [(fault.player, fault.plies, fault.kind) for fault in played.faults] == [
        ("engine", 2, kind)
    ]
    assert (played.game.result, played.game.plies) == ("*", 6)
    assert played.game.moves == game(faulty).game.moves


def test_a_game_is_given_up_after_three_faults(game, fakes):
    played = game(player(fakes.command("exit"), nodes=100))
    assert (played.game, len(played.faults)) == (None, 3)


def test_a_forfeit_is_a_loss_for_the_side_at_fault(game, fakes):
    played = game(BOT, player(fakes.command("illegal"), nodes=100), on_fault="forfeit")
    assert (played.game.result, played.game.termination, played.game.plies) == ("1-0", "forfeit", 3)
    assert len(played.faults) == 1


@pytest.mark.parametrize(
    ("fen", "result"), [(chess.STARTING_FEN, "0-1"), ("4k3/8/8/8/8/8/8/Q3K3 w - - 0 1", "1/2-1/2")]
)
def test_a_slow_move_is_a_flag_and_not_a_fault(game, fakes, fen, result):
    played = game(player(fakes.command("slow"), clock="0.1+0"), fen=fen)
    assert (played.game.result, played.game.termination, played.faults) == (result, "time", ())


def test_the_clock_loses_the_time_taken_and_gains_the_increment(game, fakes):
    game(player(fakes.command("slow"), clock="60+20"), max_plies=3)
    first, second = (line.split() for line in fakes.logs()[0] if line.startswith("go"))
    assert " ".join(first) == "go wtime 60000 btime 60000 winc 20000 binc 20000"
    assert 60_000 < int(second[2]) <= 79_750


@pytest.mark.parametrize(("processes", "count"), [("separate", 2), ("shared", 1)])
def test_processes_are_kept_between_games(game, fakes, processes, count):
    engine = player(fakes.command(), nodes=100)
    for _ in range(2):
        game(engine, engine, processes=processes)
    assert len(fakes.logs()) == count


def test_a_shared_process_changes_strength_with_the_side(game, fakes):
    weak, strong = (player(fakes.command(), nodes=100, elo=elo) for elo in (1400, 2400))
    game(weak, strong, processes="shared", max_plies=4)
    elo, searches = None, []
    for line in fakes.logs()[0]:
        elo = line.split()[-1] if "UCI_Elo" in line else elo
        searches += [elo] if line.startswith("go") else []
    assert searches == ["1400", "2400"] * 2


@pytest.mark.parametrize(
    "limit", [{"nodes": 200}, {"depth": 2}, {"movetime_ms": 5}, {"clock": "20+0.1", "depth": 3}]
)
def test_stockfish_mates_under_every_limit(game, limit):
    played = game(BOT, player(**limit), fen="r7/8/8/8/8/6k1/8/7K b - - 0 1")
    assert (played.game.san, played.game.result) == ("Ra1#", "0-1")


def test_a_seed_fixes_the_game_whatever_was_played_before(game):
    seeded = player(elo=1700, limiter="seeded", nodes=800)
    moves = [game(seeded, seeded, seed, max_plies=60).game.moves for seed in (1, 2, 1)]
    assert moves[0] == moves[2] != moves[1]


def test_stockfish_plays_the_same_from_a_short_history_as_from_the_whole(game):
    short = player(elo=2000, limiter="seeded", nodes=600)
    whole = replace(short, engine_name="not known to ignore old moves")
    for seed in range(3):
        games = [game(each, each, seed, max_plies=250).game for each in (short, whole)]
        assert games[0].plies > 40
        assert games[0].moves == games[1].moves
