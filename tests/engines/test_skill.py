from collections import Counter
from random import Random

import chess
import pytest

from tabiya import InputError
from tabiya.engines.find import locate
from tabiya.engines.search import SearchOutput
from tabiya.engines.skill import Skill
from tabiya.engines.uci import Engine


@pytest.mark.parametrize(
    ("engine", "elo", "depth"),
    [
        ("Stockfish 15.1", 1350, 1),
        ("Stockfish 15.1", 2500, 14),
        ("Stockfish 17.1", 1320, 1),
        ("Stockfish 17.1", 2000, 5),
        ("Stockfish dev-20250330-03e27488", 3190, 19),
    ],
)
def test_the_depth_follows_the_version(engine, elo, depth):
    assert Skill.imitating(engine, elo).depth == depth


def test_an_elo_out_of_range_is_refused():
    with pytest.raises(InputError, match="from 1350 to 2850"):
        Skill.imitating("Stockfish 15.1", 1320)


def choices(*lines):
    search = SearchOutput("\n".join([*lines, "bestmove a2a3"]), chess.WHITE, 0)
    skill = Skill.imitating("Stockfish 15.1", 1350)
    return {skill.choose(search, Random(seed)) for seed in range(200)}


def test_a_mate_is_never_given_up_for_a_score():
    mate = "info depth 1 multipv 1 score mate 2 pv d1h5"
    assert choices(mate, "info depth 1 multipv 2 score cp 900 pv d1g4") == {"d1h5"}


def test_a_search_without_lines_gives_its_best_move():
    assert choices() == {"a2a3"}


# The second search runs out of nodes inside an iteration, long before the limiter's depth.
@pytest.mark.parametrize(("elo", "nodes"), [(1500, 100_000), (2500, 1000)])
def test_choices_are_spread_as_stockfishs_own(elo, nodes):
    trials, position = 400, "startpos moves e2e4 c7c5 g1f3 d7d6"
    with Engine(locate("stockfish")) as engine:
        skill = Skill.imitating(engine.name, elo)

        def search(**options):
            engine.new_game({"Hash": "1", **options})
            return engine.search(position, chess.WHITE, f"go nodes {nodes} depth {skill.depth}", 30)

        limited = {"UCI_LimitStrength": "true", "UCI_Elo": str(elo)}
        native = Counter(search(**limited).best_move for _ in range(trials))
        lines = search(MultiPV="4")
    seeded = Counter(skill.choose(lines, Random(seed)) for seed in range(10 * trials))
    assert len(native) > 1
    # Stockfish's side cannot be seeded, so the margin is five standard errors.
    for move in native | seeded:
        assert seeded[move] / 10 == pytest.approx(native[move], abs=0.13 * trials)
