"""Kill real processes at random moments. Nothing may be lost or repeated."""

import random
import subprocess
import sys
import time
from itertools import count

import pytest
from helpers import MATCH, SEEDED, TABIYA, games_in, records, write_spec
from pgn_samples import site_game

import tabiya

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_figures")]

KILLS = 50
# Small batches and commits, so that kills fall in and between many of them.
IMPORT = """
import sys, tabiya
from tabiya.games.importing import coordinator as importing
from tabiya.games.pgn import splitting
splitting.BATCH_GAMES, importing.COMMIT_EVERY_ROWS = 40, 100
print("ready", file=sys.stderr)
tabiya.import_games(sys.argv[1], sys.argv[2])
"""


def torment(command, span_s, progress, check, folder):
    """Kill `command` within `span_s` of its start, words or progress. Finished work starts anew."""
    chance, seen = random.Random(KILLS), []
    for out in (folder / f"killed-{number}" for number in count()):
        while len(seen) < KILLS:
            before = progress(out)
            with subprocess.Popen(
                [*command, out], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL
            ) as process:
                if len(seen) % 5 != 4:  # Else it may still be starting.
                    process.stderr.readline()
                # On a busy machine, the workers may take longer than the span to start.
                while len(seen) % 5 < 3 and process.poll() is None and progress(out) == before:
                    time.sleep(0.05)
                time.sleep(chance.uniform(0, span_s))
                process.kill()
            assert process.returncode in (0, -9)
            seen += [progress(out)] * (process.returncode != 0)
            if progress(out) == 1:
                break
        check(out)
        if len(seen) == KILLS:
            midway = {share for share in seen if 0 < share < 1}
            print(f"{KILLS} kills, at {len(midway)} different points between start and end")
            assert len(midway) >= KILLS // 5
            return


def test_a_killed_study_ends_as_an_undisturbed_one(tmp_path):
    spec = write_spec(tmp_path, a=SEEDED, conditions=MATCH, rules="max_plies = 16")
    size = 8 * KILLS
    tabiya.run_study(spec, calm := tmp_path / "calm", games_per_cell=size)

    def check(out):
        tabiya.run_study(spec, out, games_per_cell=size)
        assert records(out) == records(calm)
        assert (out / "tables/cells.csv").read_text() == (calm / "tables/cells.csv").read_text()

    command = [*TABIYA, "study", "run", spec, "--games-per-cell", str(size), "--out"]
    torment(command, 3, lambda out: len(games_in(out)) / size / 2, check, tmp_path)


def test_a_killed_import_ends_as_an_undisturbed_one(tmp_path):
    (files := tmp_path / "files").mkdir()
    (files / "a.pgn").write_text(
        "".join(site_game(n, "e4 e5" if n % 50 else "e5") for n in range(2500))
    )
    (files / "b.pgn").write_text("".join(site_game(n, "e4 e5 d4") for n in range(2300, 3500)))
    (files / "c.pgn").write_text('[White "engine"]\n\n1. e4 e5 *\n\n' * 600)
    total = tabiya.import_games(files, calm := tmp_path / "calm").library_games

    def rows(library, view):
        return tabiya.query_games(library, f"FROM {view}").table.to_pylist()

    def progress(out):
        return len(rows(out, "games")) / total if (out / "library.json").exists() else 0

    def check(out):
        tabiya.import_games(files, out)
        assert all(rows(out, view) == rows(calm, view) for view in ("games", "set_aside"))

    torment([sys.executable, "-c", IMPORT, files], 1.5, progress, check, tmp_path)
