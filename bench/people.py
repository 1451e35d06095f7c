"""The speed and memory of forecasts, analysis, screens and reports on players, on real games.

All run in a home folder without analysis, so that nothing comes from an earlier run's cache.
Arguments choose among the parts.
"""

import os
import shutil
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import tabiya
from bench.import_games import (
    DATA,
    GAMES,
    PYTHON_CHESS_GAMES,
    measure,
    python_chess_seconds,
    write_copies,
)
from tabiya.decisions.examine import examine, prepare_analysis
from tabiya.decisions.sides import sampled_sides, with_moves
from tabiya.engines.analysis import open_analyst
from tabiya.games.library.reader import Library
from tabiya.games.pgn.sources import COMPRESSORS
from tabiya.human.decision_filter import MOVELENS_DECISIONS
from tabiya.runtime import defaults
from tabiya.runtime.hardware import available_cores
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.storage.home import home_folder
from tabiya.training.stream import GAMES_PER_ROUND

TABIYA = (sys.executable, "-m", "tabiya")
EVENT_GAMES, TRAINING_GAMES = 100, 100_000
ANALYSED_SIDES = {
    defaults.ANALYSIS_DEPTH: 100,
    12: 15,
}  # By depth. MoveLens used 12.


def forecasts(library: Path, scratch: Path) -> None:
    games = len(Library.open(library))
    measure(*TABIYA, "forecast", "predict", "--moves", "e4")  # Compiles, if this is the first use.
    seconds, megabytes = measure(*TABIYA, "forecast", "predict", library, "--out", scratch / "out")
    tabiya.export_games(library, scratch / "plain.pgn", where=f"game <= {PYTHON_CHESS_GAMES}")
    peer = PYTHON_CHESS_GAMES / python_chess_seconds(scratch / "plain.pgn")
    print(
        f"Forecast of {games:,} games with its report: {games / seconds:,.0f} games a second in "
        f"{megabytes:,.0f} MB, {games / seconds / peer:.1f} times as fast as python-chess reads "
        "them"
    )


def training(library: Path, scratch: Path) -> None:
    """No real file has so many games, so the library repeats them."""
    if not find_spec("torch"):
        print("Training: skipped, as PyTorch is not installed.")
        return
    with COMPRESSORS[".zst"](GAMES) as packed:
        write_copies(packed.read(), scratch / "copies.pgn.zst", copies=3)
    tabiya.import_games(
        scratch / "copies.pgn.zst",
        scratch / "copies",
        keep=tabiya.GameFilter(limit=TRAINING_GAMES * 10 // 7 + 1),
    )
    rounds = -(-TRAINING_GAMES // GAMES_PER_ROUND)
    command = ("forecast", "train", scratch / "copies", "--rounds", rounds)
    seconds, megabytes = measure(*TABIYA, *command, "--out", scratch / "model")
    print(f"A training pass over {TRAINING_GAMES:,} games: {seconds:.0f} s in {megabytes:,.0f} MB")


def processor_seconds() -> tuple[float, float]:
    """Give the engines' time so far, and that of all our processes with them."""
    processes = [psutil.Process(), *psutil.Process().children(recursive=True)]
    seconds = {process: sum(process.cpu_times()[:2]) for process in processes}
    return sum(s for p, s in seconds.items() if "stockfish" in p.name()), sum(seconds.values())


def analysis(folder: Path, scratch: Path) -> None:
    for depth in ANALYSED_SIDES:
        analyse_twice(Library.open(folder), depth)


def analyse_twice(library: Library, depth: int) -> None:
    settings = prepare_analysis("stockfish", depth)
    sides = with_moves(library, sampled_sides(library, "all", 0)[: ANALYSED_SIDES[depth]])
    with open_analyst(settings, Workers()) as engine:
        # This starts the engines.
        examine(
            with_moves(library, sampled_sides(library, "all", 0)[-2:]), engine, MOVELENS_DECISIONS
        )
        for run in (f"Analysis at depth {depth}", "Again"):
            before, started = processor_seconds(), time.perf_counter()
            count = len(examine(sides, engine, MOVELENS_DECISIONS))
            seconds = time.perf_counter() - started
            engines, total = (
                now - then for now, then in zip(processor_seconds(), before, strict=True)
            )
            print(
                f"{run}: {count:,} decisions in {seconds:.1f} s. The engines had "
                f"{engines / total:.1%} of the processor time, and "
                f"{engines / seconds / available_cores():.1%} of the cores"
            )


def screen(library: Path, scratch: Path) -> None:
    event = scratch / "event.pgn"
    tabiya.export_games(library, event, where=f"game <= {EVENT_GAMES}")
    first, second = (
        measure(*TABIYA, "fairplay", "screen", event, "--out", scratch / "screen")[0]
        for _ in range(2)
    )
    print(f"Screen of {EVENT_GAMES} games with its report: {first:.0f} s, and {second:.0f} s again")


def player(library: Path, scratch: Path) -> None:
    games = ("--player", "p52134", "--max-games", EVENT_GAMES, DATA / "lichess" / "league.pgn.zst")
    first, second = (
        measure(*TABIYA, "players", "report", *games, "--out", scratch / "player")[0]
        for _ in range(2)
    )
    print(f"A player's report of {EVENT_GAMES} games: {first:.0f} s, and {second:.0f} s again")


PARTS = {part.__name__: part for part in (forecasts, analysis, screen, player, training)}


def main() -> None:
    if not GAMES.exists():
        print(f"People: skipped, as there is no {GAMES}. Set TABIYA_TEST_DATA to the data folder.")
        return
    with TemporaryDirectory() as folder:
        scratch, library = Path(folder), Path(folder) / "library"
        tabiya.import_games(GAMES, library)
        shutil.copytree(home_folder() / "compiled", scratch / "home" / "compiled")
        os.environ["TABIYA_HOME"] = str(scratch / "home")
        tabiya.import_networks(sorted((DATA / "nets").glob("maia-1*")))
        for name in sys.argv[1:] or PARTS:
            PARTS[name](library, scratch)


if __name__ == "__main__":
    main()
