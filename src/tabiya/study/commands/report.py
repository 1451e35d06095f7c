"""Analyse runs, counts or games, and report on them."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

from tabiya.report.page import Page
from tabiya.report.result import Report
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.storage.files import PathName, as_paths
from tabiya.runtime.storage.outputs import LIBRARY_FILE, RUN_FILE, check_store
from tabiya.runtime.words import listed
from tabiya.study.analysis.ratings import Anchor
from tabiya.study.analysis.study import Questions, StudyAnalysis, analyse_study
from tabiya.study.design.questions import Sprt
from tabiya.study.design.spec import Spec
from tabiya.study.design.spec_file import load_spec
from tabiya.study.pages.study import study_page
from tabiya.study.runs.pgn import write_pgn
from tabiya.study.runs.records import Records
from tabiya.study.sources import FileOrigin, LoadedStudy
from tabiya.study.sources.by_position import compared_by_position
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
        paper: Whether it is saved with its parts for a paper.

    Example:
        >>> import tabiya
        >>> report = tabiya.report_study("my-run")  # doctest: +SKIP
        >>> report.tables["ranks"].query("shown_best")  # doctest: +SKIP
        >>> report.figure(report.figure_names[0]).savefig("scores.pdf")  # doctest: +SKIP
    """

    main_tables = (
        *("cells", "ranks", "tests", "matches", "ratings", "hypotheses", "sprt", "leaders"),
        *("handicaps", "agreement", "piece_values", "even", "extended_hypotheses", "forfeits"),
        *("question", "contrasts", "source_agreement", "engines", "time_losses"),
    )
    other_tables = (
        *("rank_chances", "rank_correlations", "pairwise", "spread", "changes"),
        *("against_rest", "first_move", "first_move_bounds", "draw_tests", "dispersion"),
        *("terminations", "lengths", "groups", "one_scale", "faults"),
        *("run_rates", "run_tests", "pairs", "pair_changes", "power_check"),
        *("choices", "evaluation", "composition", "held_out"),
        *("contrast_starts", "source_leads", "continuations", "unrated", "odds_curve"),
    )
    store_file: ClassVar[str | None] = RUN_FILE

    analysis: StudyAnalysis
    paper: bool = False

    def _page(self) -> Page:
        return study_page(self.analysis, self.paper)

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
    about: str | None = None,
    bands: Sequence[int] = defaults.RATING_BANDS,
    anchor: tuple[str, float] | None = None,
    sprt: tuple[float, float] | None = None,
    player: str | None = None,
    side_by_side: bool = False,
    pool: str | None = None,
    paper: bool = False,
) -> StudyReport:
    """Analyse a run, a CSV file of counts or a set of games.

    Args:
        source: A run's folder, a CSV file of counts, a PGN file or a library. A run may be going
            or stopped. Several sources of one design are compared and pooled, and others are set
            side by side, with their starts matched by position. Beside a run or a spec's file,
            people's games are searched for its starts.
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
        about: The name of a start, with which the answer then begins.
        bands: For people's games, the ratings at which a new band begins.
        anchor: A player and its rating, such as `("stockfish", 3500)`, which fix a rating list.
        sprt: The two hypotheses of a sequential test of a match, in normalised Elo.
        player: The player whose gain that tests. By default it is White in the first game.
        side_by_side: Whether to keep sources apart even if their cells have the same names.
        pool: Whose ratings people's games have, such as "fide". By default, the tags say.
        paper: Whether to write PDF figures, LaTeX tables and the methods to `out/paper`.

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
    asked = _questions(draw_rates, about, anchor, sprt, player)
    _check_out(out, paths)
    reading = _GamesReading(starts_by, side, bands, encoding, pool, rates_all=bool(anchor))
    sources = _read_sources(paths, out, protocol, reading)
    combine = compared_by_position if side_by_side else pool_studies
    whole = combine(sources) if len(sources) > 1 else next(iter(sources.values()))
    if whole.compared and (draw_rates or anchor or sprt):
        options = listed(list(map(parameter, ("draw_rates", "anchor", "sprt"))))
        raise InputError(f"These sources are set side by side, and {options} are for one alone.")
    analysis = analyse_study(whole, asked)
    return StudyReport(tables=analysis.tables, analysis=analysis, paper=paper).save(out)


def _questions(
    draw_rates: Mapping[str, float] | None,
    about: str | None,
    anchor: tuple[str, float] | None,
    sprt: tuple[float, float] | None,
    player: str | None,
) -> Questions:
    if player and not sprt:
        raise InputError(
            f"{parameter('player')} is for a sequential test. Add {parameter('sprt')}."
        )
    if anchor and not math.isfinite(anchor[1]):
        raise InputError(f"{parameter('anchor')} needs a rating, such as 3000.")
    test = Sprt(elo0=sprt[0], elo1=sprt[1]) if sprt else None
    return Questions(draw_rates, about, Anchor(*anchor) if anchor else None, test, player)


class _GamesReading(NamedTuple):
    """How to read a PGN file or a library: for its own starts, or for those of a spec."""

    starts_by: str | int | None
    side: str | None
    bands: Sequence[int]
    encoding: str | None
    pool: str | None
    rates_all: bool

    def read(self, path: Path, spec: Spec | None, must_look_up: bool) -> LoadedStudy:
        # They are imported here, as they load the PGN reader.
        from tabiya.games.library.reader import open_games
        from tabiya.study.sources.games import read_games
        from tabiya.study.sources.lookup import has_peoples_games, look_up

        with open_games(path, encoding=self.encoding, pool=self.pool) as library:
            # Games with handicaps are matched by their missing pieces, whoever played them.
            has_own_starts = self.starts_by or self.side or (spec and spec.starts[0].handicap)
            if spec and (must_look_up or (not has_own_starts and has_peoples_games(library))):
                return look_up(spec, library, path, self.bands)
            return read_games(library, path, self.starts_by, self.side, self.rates_all)


def _read_sources(
    paths: list[Path], out: PathName | None, protocol: PathName | None, reading: _GamesReading
) -> dict[str, LoadedStudy]:
    """Read the games last, since they may be searched for the starts of a spec or a run."""
    labelled = dict(zip(_labels(paths), paths, strict=True))
    sources, given_spec = {}, None
    for label, path in labelled.items():
        if _is_games(path):
            continue
        if path.is_dir():
            own_protocol = Path(protocol) if protocol and path == paths[0] else None
            sources[label] = _read_run(path, out, own_protocol)
        elif path.suffix.lower() == ".toml":
            given_spec = _spec_beside_games(path, paths, reading)
        else:
            origins = {path.name: FileOrigin("counts", path.name)}
            sources[label] = LoadedStudy(read_counts(path, reading.encoding), origins)
    spec = given_spec or next((each.spec for each in sources.values() if each.spec), None)
    for label, path in labelled.items():
        if _is_games(path):
            sources[label] = reading.read(path, spec, must_look_up=bool(given_spec))
    return {label: sources[label] for label in labelled if label in sources}


def _spec_beside_games(path: Path, sources: list[Path], reading: _GamesReading) -> Spec:
    if (
        reading.starts_by
        or reading.side
        or sum(each.suffix.lower() == ".toml" for each in sources) > 1
    ):
        options = f"{parameter('starts_by')}, {parameter('side')}"
        raise InputError(f"{path} gives the starts. Leave out {options} and any other spec.")
    if not any(map(_is_games, sources)):
        raise InputError(
            f"{path}: this is a spec. Play it first, with `tabiya study run`, or give people's "
            "games beside it."
        )
    return load_spec(path).spec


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
