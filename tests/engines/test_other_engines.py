"""Engines that read UCI otherwise than Stockfish does: real ones, and Stockfish behind a filter."""

import os
import shutil
import sys
from pathlib import Path

import chess
import pytest
from chess.engine import Cp, Mate

import tabiya
from tabiya import InputError, PlayerSpec
from tabiya.engines.analysis import AnalysisSettings, analyse_batch
from tabiya.engines.analysis_cache import decoded
from tabiya.engines.find import locate
from tabiya.engines.limits import Limit
from tabiya.engines.query import Query
from tabiya.engines.search import SearchOutput
from tabiya.play.players import prepare_player

FILTER = """
import re, subprocess, sys
engine = subprocess.Popen([sys.argv[1]], stdout=subprocess.PIPE, text=True)
for line in engine.stdout:
    print(re.sub(sys.argv[2], sys.argv[3], line), end="", flush=True)
"""


def installed(name):
    try:
        return locate(name)[0]
    except InputError:
        pytest.skip(f"no {name} here")


def filtered(folder, pattern, *more, replacement=""):
    """Stockfish, with whatever matches the pattern replaced in its output."""
    (script := folder / "filter.py").write_text(FILTER)
    return [sys.executable, str(script), installed("stockfish"), pattern, replacement, *more]


def analysed(engine, query, lines=5):
    method = AnalysisSettings.prepare(engine, lines, Limit(depth=4))
    return decoded(analyse_batch(method, [query])[query], query.turn)


@pytest.mark.parametrize("name", ["ethereal-chess", "toga2"])
@pytest.mark.parametrize("nodes", [100, 1_000_000])
def test_an_engine_that_ignores_nodes_is_refused(name, nodes):
    with pytest.raises(InputError, match="It ignores nodes: use depth or a clock"):
        prepare_player("a", PlayerSpec(engine=installed(name), nodes=nodes))
    with pytest.raises(InputError, match="It ignores nodes"):
        AnalysisSettings.prepare(name, 1, Limit(nodes=nodes))


def test_an_engine_that_runs_a_little_past_its_nodes_is_accepted():
    assert prepare_player("a", PlayerSpec(engine=installed("glaurung"), nodes=100)).engine_name


def test_an_engine_that_seldom_counts_its_nodes_is_refused_only_a_small_limit(tmp_path):
    engine = filtered(tmp_path, r"nodes \d+", replacement="nodes 30000")
    with pytest.raises(InputError, match=r"searched 30,000\. It cannot stop sooner"):
        prepare_player("a", PlayerSpec(engine=engine, nodes=1000))
    assert prepare_player("a", PlayerSpec(engine=engine, nodes=100_000)).engine_name


@pytest.mark.parametrize("name", ["glaurung", "ethereal-chess", "toga2"])
def test_five_lines_and_a_single_move_are_analysed(name):
    engine, board = installed(name), chess.Board()
    for move in ("e4", "d5"):
        board.push_san(move)
    assert len(analysed(engine, Query.of(board))) == 5
    [blunder] = analysed(engine, Query.of(board)._replace(only="d1g4"))
    assert blunder.move == "d1g4"
    assert blunder.score.white() < Cp(-400)


@pytest.mark.parametrize(
    ("fen", "move", "score"),
    [
        ("7k/8/6K1/8/8/8/8/R7 w - - 0 1", "a1a8", Mate(1)),
        ("7k/8/6K1/8/8/8/8/R7 w - - 0 1", "a1b1", Mate(2)),
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7", Cp(0)),
    ],
)
def test_a_move_is_scored_from_the_next_position_without_searchmoves(fen, move, score):
    method = AnalysisSettings.prepare(installed("ethereal-chess"), 5, Limit(depth=12))
    query = Query(fen, only=move)
    [line] = decoded(analyse_batch(method, [query])[query], chess.WHITE)
    assert line.score.white() == score


@pytest.mark.parametrize("pattern", [r"multipv \d+ ", r".* multipv [2-9].*"])
def test_an_engine_that_only_declares_multipv_is_refused(tmp_path, pattern):
    engine = filtered(tmp_path, pattern, replacement=" ")
    with pytest.raises(InputError, match="accepts MultiPV=5, but gave 1"):
        AnalysisSettings.prepare(engine, 5, Limit(depth=4))
    opening = {"plies": 4, "best": 3, "temperature_cp": 100}
    with pytest.raises(InputError, match=r"random_opening: .* accepts MultiPV=3"):
        prepare_player("a", PlayerSpec(engine=engine, depth=2, random_opening=opening))


def test_an_engine_without_multipv_gives_its_one_line():
    [line] = analysed(installed("gnuchessu"), Query.of(chess.Board()), lines=1)
    assert chess.Move.from_uci(line.move) in chess.Board().legal_moves


def test_a_promotion_may_be_written_in_capitals():
    search = SearchOutput("info depth 1 score cp 9 pv b7b8Q\nbestmove b7b8Q\n", chess.WHITE, 0)
    assert search.best_move == search.lines()[0].move == "b7b8q"


def test_a_script_finds_the_program_beside_it(tmp_path, monkeypatch, no_figures):
    folder = str(Path(installed("gnuchessu")).parent)
    elsewhere = [each for each in os.get_exec_path() if each != folder]
    monkeypatch.setenv("PATH", os.pathsep.join(elsewhere))
    report = tabiya.play_match(["gnuchessu", "stockfish"], tmp_path, games=2, depth=1, workers=1)
    assert report.to_frame()["games"].sum() == 2


def test_the_cache_tells_engines_apart_by_their_arguments_and_files(tmp_path):
    def key(*arguments):
        engine = filtered(tmp_path, "^$", *arguments)
        return AnalysisSettings.prepare(engine, 1, Limit(depth=1)).key

    (weights := tmp_path / "net.pb").write_text("one network")
    first, copy = key(f"--weights={weights}"), shutil.copy(weights, tmp_path / "copy.pb")
    assert key(f"--weights={copy}") == first
    weights.write_text("another")
    assert len({first, key(f"--weights={weights}"), key("a"), key("b"), key()}) == 5


def test_only_plain_stockfish_is_served_the_first_releases_entries(tmp_path):
    (script := tmp_path / "fish").write_text(f'#!/bin/sh\nexec "{installed("stockfish")}"\n')
    script.chmod(0o755)
    for engine, is_served in (("stockfish", True), (str(script), False)):
        method = AnalysisSettings.prepare(engine, 5, Limit(depth=2))
        old = f"{method.engine_name} {method.program.fingerprint} Hash=2 MultiPV=5 Threads=1"
        assert (method.key == f"{old} go depth 2") == is_served
