"""Analyse runs, counts or games, and write the report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tabiya.report.page import Section
from tabiya.report.result import Report
from tabiya.runtime.errors import InputError, check_count
from tabiya.runtime.files import PathName, as_paths
from tabiya.study.analysis import analyse
from tabiya.study.chapters import Chapter, tables_of
from tabiya.study.chapters.first_move_bounds import bounds_chapter
from tabiya.study.chapters.groups import groups_chapter
from tabiya.study.chapters.handicaps import handicaps_chapter
from tabiya.study.chapters.hypotheses import hypotheses_chapter, with_status
from tabiya.study.chapters.judges import judges_chapter
from tabiya.study.chapters.piece_values import piece_values_chapter
from tabiya.study.chapters.ratings import ratings_chapter
from tabiya.study.pages.page import study_page
from tabiya.study.runs.pgn import write_pgn
from tabiya.study.runs.records import RUN_FILE, Records
from tabiya.study.sources import Source
from tabiya.study.sources.counts import counts_evidence
from tabiya.study.sources.pooled import pooled_source
from tabiya.study.sources.run import run_source

MAIN_TABLES = (
    *("cells", "ranks", "tests", "matches", "ratings", "hypotheses", "sprt", "leaders"),
    *("handicaps", "agreement", "piece_values", "even"),
)
MAX_PLIES_IN_START = 100
_GAMES_SUFFIXES = {".pgn", ".zip", ".zst", ".gz", ".bz2", ".xz"}


def report_study(
    source: PathName | Sequence[PathName],
    out: PathName,
    *,
    protocol: PathName | None = None,
    starts_by: str | int | None = None,
    side: str | None = None,
    draw_rates: Mapping[str, float] | None = None,
) -> Report:
    """Analyse a run's folder, a CSV file of counts or a set of games, and write the report.

    Several sources of one design are compared and pooled, and different judges of the same
    handicaps are set side by side. A run may be going or stopped, and if
    `out` is its own folder, `games.pgn` is renewed too. `protocol` replaces the one in its folder.

    For games, `starts_by` is a tag's name, "fen", "none" or a number of plies, and results count
    for `side`: "white" or "black", and in handicaps also a player or what the side lacks, such as
    "Q". For counts without draws, `draw_rates` gives the share over both colours' families
    under each condition, which bounds the first-move advantage.
    """
    paths = [path.parent if path.name == RUN_FILE else path for path in as_paths(source)]
    if not paths or len({path.resolve() for path in paths}) < len(paths):
        raise InputError("Give a run, a file of counts or a set of games, and each only once.")
    if isinstance(starts_by, str) and starts_by.isdecimal():
        starts_by = int(starts_by[:9])
    _check_options(paths, protocol, starts_by, side)
    sources: dict[str, Source] = {}
    for label, path in zip(_labels(paths), paths, strict=True):
        own_protocol = Path(protocol) if protocol and not sources else None
        sources[label] = _read(path, Path(out), own_protocol, starts_by, side)
    whole = pooled_source(sources) if len(sources) > 1 else next(iter(sources.values()))

    evidence = whole.evidence
    chapters = [
        *(hypotheses_chapter(whole.spec, evidence, whole.registration, {}) if whole.spec else ()),
        *ratings_chapter(() if evidence.is_sequential else evidence.cells),
        *bounds_chapter(evidence, draw_rates or {}),
        *whole.chapters,
        *piece_values_chapter(evidence),
        *handicaps_chapter(evidence),
        *judges_chapter(evidence),
        *groups_chapter(evidence),
    ]
    tables = analyse(evidence) | tables_of(chapters)
    if "hypotheses" in tables:
        tables["tests"] = with_status(tables["tests"], tables["hypotheses"])
    return Report.write(study_page(evidence, tables, chapters), tables, out, MAIN_TABLES)


def _is_run(path: Path) -> bool:
    return (path / RUN_FILE).exists()


def _is_games(path: Path) -> bool:
    if path.is_dir():
        return not _is_run(path) and any([*path.glob("library.json"), *path.glob("*.pgn*")])
    return path.suffix.lower() in _GAMES_SUFFIXES or str(path) == "-"


def _check_options(
    paths: list[Path], protocol: PathName | None, starts_by: str | int | None, side: str | None
) -> None:
    if protocol and not _is_run(paths[0]):
        raise InputError(f"{paths[0]}: only a run can be held to a protocol. Leave that out.")
    if (starts_by is not None or side) and not any(map(_is_games, paths)):
        raise InputError("--starts-by and --side are for PGN files and libraries. Leave them out.")
    if isinstance(starts_by, int):
        check_count("starts_by, as a number of plies,", starts_by, MAX_PLIES_IN_START)


def _labels(paths: list[Path]) -> list[str]:
    names = [path.resolve().name for path in paths]
    return names if len(set(names)) == len(names) else list(map(str, paths))


def _read(
    path: Path, out: Path, protocol: Path | None, starts_by: str | int | None, side: str | None
) -> Source:
    if _is_games(path):
        from tabiya.study.sources.games import games_source  # Here, as it loads the PGN reader.

        return games_source(path, starts_by, side)
    if path.is_dir():
        with Records.open(path) as records, records.snapshot():
            if out.exists() and out.samefile(path):
                write_pgn(records, path)
            return run_source(records, path, protocol)
    if path.suffix.lower() == ".toml":
        raise InputError(f"{path}: this is a spec. Play it first, with `tabiya study run`.")
    origin = Section("Configuration", facts=[("Counts from", path.name)])
    return Source(counts_evidence(path), [Chapter(origin)])
