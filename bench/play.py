"""Plies a second beside a plain `chess.engine` loop and fastchess, start-up time, and memory.

Every runner plays Stockfish against itself from the initial position, on all cores, with a process
for each side, and writes the games as PGN. Its time includes starting its workers and engines.
Tabiya's report is timed apart: it is a fixed cost, and the peers write none.
"""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

import chess
import chess.engine
import chess.pgn
import psutil

from tabiya.engines.find import locate
from tabiya.runtime.hardware import available_cores, hardware
from tabiya.runtime.parallel.local import process_pool
from tabiya.study.design.spec_file import SpecFile, parse_spec
from tabiya.study.runs.pgn import write_pgn
from tabiya.study.runs.records import Records
from tabiya.study.runs.runner import play_study, players_of

MAX_PLIES = 400
TABIYA = [sys.executable, "-m", "tabiya"]


class Work(NamedTuple):
    elo: int
    limit: str
    amount: int
    games_per_core: int

    @property
    def games(self) -> int:
        return self.games_per_core * available_cores()

    @property
    def spec(self) -> str:
        player = f'{{ engine = "stockfish", elo = {self.elo}, {self.limit} = {self.amount} }}'
        return _self_play_spec(player, MAX_PLIES)


WORKS = [Work(1350, "depth", 1, games_per_core=150), Work(2000, "nodes", 3000, games_per_core=50)]


def _self_play_spec(player: str, max_plies: int) -> str:
    return (
        f"rules = {{ max_plies = {max_plies} }}\nplayers = {{ a = {player} }}\n"
        'conditions = [{ name = "self-play", white = "a", black = "a" }]\n'
    )


def with_tabiya(work: Work, folder: Path) -> int:
    file = SpecFile(parse_spec(work.spec), work.spec, folder / "spec.toml")
    with process_pool(available_cores()) as pool:
        play_study(file, players_of(file), folder, work.games, pool)
    with Records.open(folder) as records:
        write_pgn(records, folder)
    return _plies_in(folder / "games.pgn")


def with_fastchess(program: Path, work: Work, folder: Path) -> int:
    (stockfish,) = locate("stockfish")
    command = [
        *(program, "-engine", "name=a", "-engine", "name=b", "-each", f"cmd={stockfish}"),
        *(f"{work.limit}={work.amount}", "option.UCI_LimitStrength=true"),
        *(f"option.UCI_Elo={work.elo}", "-rounds", work.games // 2, "-games", 2),
        *("-concurrency", available_cores(), "-maxmoves", MAX_PLIES // 2),
        *("-pgnout", "file=games.pgn"),
    ]
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
    return _plies_in(folder / "games.pgn")


def with_chess_engine(work: Work, folder: Path) -> int:
    files = [folder / f"{core}.pgn" for core in range(available_cores())]
    with ProcessPoolExecutor(len(files)) as pool:
        return sum(pool.map(partial(_plain_loop, work), files))


def _plain_loop(work: Work, path: Path) -> int:
    limit, plies = chess.engine.Limit(**{work.limit: work.amount}), 0
    start = partial(chess.engine.SimpleEngine.popen_uci, list(locate("stockfish")))
    with start() as white, start() as black, path.open("w") as file:
        for engine in (white, black):
            engine.configure({"UCI_LimitStrength": True, "UCI_Elo": work.elo})
        for game in range(work.games_per_core):
            board = chess.Board()
            while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
                if board.ply() == MAX_PLIES:
                    break
                board.push((white if board.turn else black).play(board, limit, game=game).move)
            print(chess.pgn.Game.from_board(board), file=file)
            plies += board.ply()
    return plies


def _plies_in(pgn: Path) -> int:
    return sum(map(int, re.findall(r'\[PlyCount "(\d+)"\]', pgn.read_text())))


def compare_speeds(runners: dict[str, Callable[[Work, Path], int]], repeats: int) -> None:
    for work in WORKS:
        rates: dict[str, list[float]] = {name: [] for name in runners}
        # Runners take turns, so that a change in the machine's speed falls on all of them.
        for _ in range(repeats):
            for name, runner in runners.items():
                with tempfile.TemporaryDirectory() as folder:
                    started = time.perf_counter()
                    plies = runner(work, Path(folder))
                    rates[name].append(plies / (time.perf_counter() - started))
        print(f"\n{work.limit} {work.amount}, Elo {work.elo}, {work.games} games, {repeats} times")
        for name, measured in rates.items():
            ratios = [ours / theirs for ours, theirs in zip(rates["Tabiya"], measured, strict=True)]
            line = f"  {name:13}{statistics.median(measured):7,.0f} plies/s"
            spread = f"{statistics.median(ratios):.2f}× ({min(ratios):.2f} to {max(ratios):.2f})"
            print(line if name == "Tabiya" else f"{line}   Tabiya is {spread}")


def _seconds(*arguments: str | Path) -> float:
    started = time.perf_counter()
    subprocess.run([*TABIYA, *arguments], check=True, capture_output=True)
    return time.perf_counter() - started


def measure_fixed_costs(folder: Path) -> None:
    print(f"\ntabiya --help: {statistics.median(_seconds('--help') for _ in range(11)):.2f} s")
    with_tabiya(WORKS[0]._replace(games_per_core=10), folder)
    print(f"the report of such a run: {_seconds('study', 'report', folder, '--out', folder):.1f} s")


def measure_memory(folder: Path, games: int = 20_000) -> None:
    """Watch a run of very short random games, in which anything kept for each game would show."""
    spec = folder / "spec.toml"
    spec.write_text(_self_play_spec('{ bot = "random" }', max_plies=8))
    command = [*TABIYA, "study", "run", spec, "--out", folder, "--games-per-cell", str(games)]
    run = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    print("\nmemory of the coordinator and its workers")
    for mark in (games // 10, games // 2, games * 9 // 10):
        while _games_played(folder) < mark:
            if run.poll() is not None:
                sys.exit("The run ended early.")
            time.sleep(0.1)
        resident = sum(each.memory_info().rss for each in [run, *run.children()])
        print(f"  after {mark:6,} games: {resident / 2**20:.0f} MiB")
    run.wait()


def _games_played(folder: Path) -> int:
    if not (folder / "run.sqlite").exists():
        return 0
    with Records.open(folder) as records:
        return records.game_count()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fastchess", type=Path, help="the path of a fastchess program")
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    runners = {"Tabiya": with_tabiya, "chess.engine": with_chess_engine}
    if arguments.fastchess:
        runners["fastchess"] = partial(with_fastchess, arguments.fastchess.absolute())
    print(hardware())
    compare_speeds(runners, arguments.repeats)
    for measure in (measure_fixed_costs, measure_memory):
        with tempfile.TemporaryDirectory() as folder:
            measure(Path(folder))


if __name__ == "__main__":
    main()
