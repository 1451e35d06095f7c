"""Analyse runs, counts or games, and report on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.storage.outputs import LIBRARY_FILE, RUN_FILE, check_store
from tabiya.study.analysis.study import StudyAnalysis, analyse_study
from tabiya.study.pages.study import study_page
from tabiya.study.runs.pgn import write_pgn
from tabiya.study.runs.records import Records
from tabiya.study.sources import FileOrigin, LoadedStudy
from tabiya.study.sources.counts import read_counts
from tabiya.study.sources.pooled import pool_studies
from tabiya.study.sources.run import read_run

MAX_PLIES_IN_START = 100
_GAMES_SUFFIXES = {".pgn", ".zip", ".zst", ".gz", ".bz2", ".xz"}


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class StudyReport(Report):
    """The results of a study or a match. Its frame is the table `cells`.

    Attributes:
        analysis: The data behind the report: the results by cell, where they came from, and the
            verdicts that are in no table.

    Example:
        >>> import tabiya
        >>> report = tabiya.report_study("my-run")  # doctest: +SKIP
        >>> report.tables["ranks"].query("shown_best")  # doctest: +SKIP
        >>> report.figure(report.figure_names[0]).savefig("scores.pdf")  # doctest: +SKIP
    """

    main_tables = (
        *("cells", "ranks", "tests", "matches", "ratings", "hypotheses", "sprt", "leaders"),
        *("handicaps", "agreement", "piece_values", "even", "extended_hypotheses", "forfeits"),
    )
    other_tables = (
        *("rank_chances", "rank_correlations", "pairwise", "spread", "changes"),
        *("against_rest", "first_move", "first_move_bounds", "draw_tests", "dispersion"),
        *("terminations", "lengths", "groups", "one_scale", "faults"),
        *("run_rates", "run_tests", "pairs", "pair_changes", "power_check"),
        *("choices", "evaluation", "composition", "held_out"),
    )
    store_file: ClassVar[str | None] = RUN_FILE

    analysis: StudyAnalysis

    def _page(self) -> Page:
        return study_page(self.analysis)

    def save(self, out: PathName | None) -> Self:
        if out and _is_run(Path(out)):
            with Records.open(Path(out)) as records:
                run = self.analysis.study.run
                if not (
                    run and run.spec == records.spec and run.launches[0] == records.launches()[0]
                ):
                    check_store(Path(out))
        return super().save(out)


@takes_numpy_numbers
def report_study(
    source: PathName | Sequence[PathName],
    out: PathName | None = None,
    *,
    protocol: PathName | None = None,
    starts_by: str | int | None = None,
    side: str | None = None,
    draw_rates: Mapping[str, float] | None = None,
    encoding: str | None = None,
) -> StudyReport:
    """Analyse a run, a CSV file of counts or a set of games.

    Args:
        source: A run's folder, a CSV file of counts, a PGN file or a library. A run may be going
            or stopped. Several sources of one design are compared and pooled, and sources in which
            different players played the same handicaps are set side by side.
        out: The folder for the report. If it is the run's own, `games.pgn` is renewed too.
            Without it, nothing is written or drawn.
        protocol: A protocol to hold the run to, in place of the one in its folder.
        starts_by: For games, what makes a start: a tag's name, "fen", "none" or a number of plies.
            By default it is found from the games.
        side: For games, whose results count: "white" or "black". In handicap games it may also be
            a player, or what the side lacks, such as "Q".
        draw_rates: For counts without draws, the share of draws under each condition, over the
            families "white" and "black" together. It bounds the first-move advantage.
        encoding: Of PGN and CSV files, such as "cp1251". By default UTF-8, or else Windows-1252.

    Returns:
        The tables, the answer in words and the figures.

    Example:
        >>> import tabiya
        >>> tabiya.report_study("games.pgn", starts_by=2).to_frame()  # doctest: +SKIP
    """
    paths = [path.parent if path.name == RUN_FILE else path for path in as_paths(source)]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Give a run, a file of counts or a set of games, and each only once.")
    if protocol and not _is_run(paths[0]):
        raise InputError(f"{paths[0]}: only a run can be held to a protocol. Leave that out.")
    if (starts_by is not None or side) and not any(map(_is_games, paths)):
        options = f"{parameter('starts_by')} and {parameter('side')}"
        raise InputError(f"{options} are for PGN files and libraries. Leave them out.")
    if isinstance(starts_by, str) and starts_by.isdecimal():
        starts_by = int(starts_by[:9])
    if isinstance(starts_by, int):
        check_count("starts_by", starts_by, MAX_PLIES_IN_START)
    _check_out(out, paths)
    sources: dict[str, LoadedStudy] = {}
    for label, path in zip(_labels(paths), paths, strict=True):
        if _is_games(path):
            from tabiya.study.sources.games import read_games  # Here, as it loads the PGN reader.

            sources[label] = read_games(path, starts_by, side, encoding)
        elif path.is_dir():
            own_protocol = Path(protocol) if protocol and not sources else None
            sources[label] = _read_run(path, out, own_protocol)
        elif path.suffix.lower() == ".toml":
            raise InputError(f"{path}: this is a spec. Play it first, with `tabiya study run`.")
        else:
            origins = {path.name: FileOrigin("counts", path.name)}
            sources[label] = LoadedStudy(read_counts(path, encoding), origins)
    whole = pool_studies(sources) if len(sources) > 1 else next(iter(sources.values()))
    analysis = analyse_study(whole, draw_rates)
    return StudyReport(tables=analysis.tables, analysis=analysis).save(out)


def _check_out(out: PathName | None, sources: list[Path]) -> None:
    if out and [path.resolve() for path in sources] != [Path(out).resolve()]:
        check_store(Path(out))  # A run's folder takes only that run's own report.
    StudyReport.check_out(out, *sources)


def _is_run(path: Path) -> bool:
    return (path / RUN_FILE).exists()


def _is_games(path: Path) -> bool:
    if path.is_dir():
        return not _is_run(path) and any([*path.glob(LIBRARY_FILE), *path.glob("*.pgn*")])
    return path.suffix.lower() in _GAMES_SUFFIXES or str(path) == "-"


def _labels(paths: list[Path]) -> list[str]:
    """Name each source by its file or folder, or by its whole path if two names are the same."""
    names = [path.resolve().name for path in paths]
    return names if len(set(names)) == len(names) else list(map(str, paths))


def _read_run(folder: Path, out: PathName | None, protocol: Path | None) -> LoadedStudy:
    """Read a run. If the report goes to its own folder, renew its PGN from the same games."""
    with Records.open(folder) as records, records.snapshot():
        if out and Path(out).exists() and folder.samefile(out):
            write_pgn(records, folder)
        return read_run(records, folder, protocol)
