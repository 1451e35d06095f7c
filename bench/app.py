"""Time the app as a browser meets it: the board, a live round and a large library.

    python -m bench.app [board] [live] [hour] [library]

`hour` makes as many changes as an hour of a round has, without the waits between them.
"""

import io
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from shutil import copytree, which
from tempfile import TemporaryDirectory

import chess.pgn
import numpy as np
import psutil
from playwright.sync_api import Page, sync_playwright

import tabiya
from bench.import_games import DATA, GAMES, write_copies
from tabiya.games.pgn.sources import COMPRESSORS
from tabiya.runtime.storage.files import make_folder
from tabiya.runtime.storage.home import home_folder

BROADCAST = DATA / "otb" / "broadcast.pgn.zst"
BOARDS, PLIES, CHANGES = 100, 40, 20
CHANGES_IN_AN_HOUR = 1200  # One at each reading of an address.
MILLION_COPIES = 18
BROWSER_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Each gives the milliseconds until the page has drawn the answer, and then the engine's first.
TIME_A_MOVE = """async (move) => {
    const until = (test) => new Promise(function look(done) {
        requestAnimationFrame(() => (test() ? done(performance.now() - began) : look(done)));
    });
    const find = (selector) => document.querySelector(selector), began = performance.now();
    const before = find(".tree").childElementCount;
    find(".typed input").value = move;
    find(".typed").requestSubmit();
    const isShown = () => find(".tree").childElementCount > before && !find(".hints").inert;
    return [await until(isShown), await until(() => find(".depth").textContent.includes("depth"))];
}"""


@contextmanager
def opened_app(folder: Path) -> Iterator[tuple[Page, str]]:
    command = [sys.executable, "-m", "tabiya", "app", folder, "--no-browser"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as app,
        sync_playwright() as p,
    ):
        try:
            address = re.search(r"http://\S+", app.stdout.readline())[0]
            page = p.chromium.launch(
                executable_path=which("chromium"), args=BROWSER_FLAGS
            ).new_page()
            page.goto(address)
            yield page, address.partition("/?")[0]
        finally:
            app.terminate()


def real_games() -> Iterator[chess.pgn.Game]:
    with COMPRESSORS[".zst"](BROADCAST) as packed:
        text = io.TextIOWrapper(packed, "utf-8")
        games = iter(lambda: chess.pgn.read_game(text), None)
        yield from (game for game in games if game.end().ply() > PLIES + CHANGES)


def spread(milliseconds: object) -> str:
    return "median {:.0f} ms, 95% within {:.0f} ms".format(*np.quantile(milliseconds, [0.5, 0.95]))


def board(folder: Path) -> None:
    with opened_app(folder) as (page, origin):
        for load, game in zip(("Warming up", "Idle", "Beside a study"), real_games(), strict=False):
            if load == "Beside a study":
                tabiya.new_study(folder / "busy.toml", preset="first-moves")
                page.request.post(f"{origin}/api/jobs", data={"kind": "study", "spec": "busy.toml"})
            page.goto(f"{origin}/board")
            page.click(".new")
            page.wait_for_selector("text=at depth", timeout=0)
            moves = islice(game.mainline_moves(), PLIES)
            quick, engine = np.transpose([page.evaluate(TIME_A_MOVE, m.uci()) for m in moves])
            print(f"{load}: people's moves {spread(quick)}; the engine's lines {spread(engine)}")


def round_text(games: list[chess.pgn.Game], plies: list[int]) -> str:
    texts = []
    for game, length in zip(games, plies, strict=True):
        tags = {**game.headers, "Result": "*", "Round": f"1.{len(texts) + 1}"}
        moves = (f"{n.move} {{{' '.join(n.comments)}}}" for n in islice(game.mainline(), length))
        head = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
        texts.append(f"{head}\n{' '.join(moves)} *\n\n")
    return "".join(texts)


def live(folder: Path) -> None:
    games, times = list(islice(real_games(), BOARDS)), []
    (path := folder / "round.pgn").write_text(round_text(games, [PLIES] * BOARDS))
    with opened_app(folder) as (page, origin):
        page.goto(f"{origin}/live/round?source=round.pgn")
        page.wait_for_selector(".boards article", timeout=0)
        for plies in range(PLIES + 1, PLIES + CHANGES + 1):
            text = round_text(games, [plies] * BOARDS)
            position = list(games[-1].mainline())[plies - 1].board().board_fen()
            began = time.perf_counter()
            path.write_text(text)
            page.wait_for_selector(f'.board[aria-label="Board: {position}"]', state="attached")
            page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            times.append(1000 * (time.perf_counter() - began))
    print(f"A move on each of {BOARDS} boards is shown: {spread(times)}")


def hour(folder: Path) -> None:
    games, plies = list(islice(real_games(), BOARDS)), [PLIES] * BOARDS
    with closing(tabiya.follow_games(path := folder / "round.pgn")) as states:
        for change in range(1, CHANGES_IN_AN_HOUR + 1):
            plies[change % BOARDS] += 1
            path.write_text(round_text(games, plies))
            next(states)
            if change % (CHANGES_IN_AN_HOUR // 4) == 0:
                print(f"After {change} changes: {psutil.Process().memory_info().rss / 1e6:.0f} MB")


def library(folder: Path) -> None:
    with COMPRESSORS[".zst"](GAMES) as packed:
        write_copies(packed.read(), folder / "copies.pgn.zst", MILLION_COPIES)
    count = tabiya.import_games(folder / "copies.pgn.zst", folder / "large").library_games
    with opened_app(folder) as (page, origin):
        page.request.post(f"{origin}/api/board/position", data={"fen": "", "moves": []}, timeout=0)
        for query in ("number=1", "number=20000", "search=p1234", "search=sicilian+rated"):
            began = time.perf_counter()
            page.goto(f"{origin}/games/library?path=large&{query}")
            print(f"{query} in {count:,} games: {1000 * (time.perf_counter() - began):.0f} ms")


PARTS = {part.__name__: part for part in (board, live, hour, library)}


def main() -> None:
    if not (BROADCAST.exists() and which("chromium")):
        print("The app: skipped, as it needs Chromium, and the data folder in TABIYA_TEST_DATA.")
        return
    with TemporaryDirectory() as scratch:
        # In a home without analysis, the engine's lines come from no cache.
        copytree(home_folder() / "compiled", Path(scratch, "home", "compiled"))
        os.environ["TABIYA_HOME"] = str(Path(scratch, "home"))
        for name in sys.argv[1:] or PARTS:
            PARTS[name](make_folder(Path(scratch, name)))


if __name__ == "__main__":
    main()
