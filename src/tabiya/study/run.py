"""Run a study, from its spec to its report."""

from importlib import resources
from pathlib import Path
from typing import TYPE_CHECKING

from tabiya.runtime.errors import check_count
from tabiya.runtime.files import make_folder, sole_writer
from tabiya.study.design.limits import MAX_GAMES_PER_CELL
from tabiya.study.design.spec_file import load_spec
from tabiya.study.runs.runner import play_study, prepare_players, worker_count

if TYPE_CHECKING:
    from tabiya.study.report import StudyReport


def run_study(
    spec: str | Path,
    out: str | Path,
    *,
    games_per_cell: int | None = None,
    workers: int | None = None,
) -> "StudyReport":
    """Play the study in the file `spec`, and write its records, games and report to `out`.

    Called again, it resumes; with a larger `games_per_cell`, it extends the run.
    """
    check_count("games_per_cell", games_per_cell, MAX_GAMES_PER_CELL)
    check_count("workers", workers)
    study, text = load_spec(Path(spec))
    players = prepare_players(study, Path(spec))
    folder = make_folder(Path(out))
    with sole_writer(folder):
        size = games_per_cell or study.games_per_cell
        play_study(study, text, players, folder, size, worker_count(players, workers))
        # The statistics take seconds to import, which neither games nor errors should wait for.
        from tabiya.study.report import report_study

        return report_study(folder, folder)


def demo(out: str | Path = "tabiya-demo", *, workers: int | None = None) -> "StudyReport":
    """Run a study of 1,000 Stockfish games, which takes about a minute and a half on two cores."""
    with resources.as_file(resources.files("tabiya.study") / "specs" / "demo.toml") as spec:
        return run_study(spec, out, workers=workers)
