"""A report's folder. It changes whole or not at all, and the user's own files in it are safe.

Files go by their names within the folder, such as "tables/cells.csv".
"""

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

import pandas as pd

from tabiya.runtime.storage.files import make_folder, sha256_of, sole_writer, write_text
from tabiya.runtime.storage.outputs import check_not_an_input, check_writable, foreign_file_error

PAGE_FILE = "report.html"
MANIFEST_FILE = ".report-files"  # What Tabiya wrote here, as `sha256sum` lists files.
DRAFT_FOLDER = ".report-draft"
LOCK_FILE = ".report-lock"
PATIENCE_S = 60  # For another report to the same folder.
_PATTERNS = (
    *(PAGE_FILE, "*.pgn", "pages/*.html", "tables/*.csv"),
    *("figures/*.svg", "figures/*.png", "paper/*.tex", "paper/figure-*.pdf"),
)


def check_report_folder(
    folder: Path, tables: Iterable[str], inputs: Iterable[Path], files: Iterable[str] = ()
) -> None:
    """Refuse, before the work, a folder where a report with these tables would destroy a file."""
    check_writable(folder)
    own, sources = _own_files(folder), list(inputs)
    for name in own:
        check_not_an_input(folder / name, sources)
    _check_replaceable(
        folder, [PAGE_FILE, *files, *(f"tables/{table}.csv" for table in tables)], own
    )


def foreign_figures(folder: Path) -> set[str]:
    """Name the user's own figures, without their suffixes, so that ours can take other names."""
    own = _own_files(folder)
    figures = [*folder.glob("figures/*.svg"), *folder.glob("figures/*.png")]
    return {path.stem.lower() for path in figures if f"figures/{path.name}" not in own}


def own_table(folder: Path, name: str) -> pd.DataFrame:
    """Read, as text, a table that Tabiya wrote here. It is empty if it is gone or was changed."""
    if (file := f"tables/{name}.csv") not in _own_files(folder):
        return pd.DataFrame()
    return pd.read_csv(folder / file, dtype=str, keep_default_na=False)


@contextmanager
def replacing_report(folder: Path) -> Iterator[Path]:
    """Yield an empty draft folder, whose files replace the last report if the block succeeds."""
    draft = make_folder(folder) / DRAFT_FOLDER
    with sole_writer(folder, PATIENCE_S, LOCK_FILE):
        shutil.rmtree(draft, ignore_errors=True)  # A killed report may have left one.
        try:
            yield make_folder(draft)
            _publish(draft, folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def _publish(draft: Path, folder: Path) -> None:
    old, new = _own_files(folder), _report_files(draft, lambda name: True)
    _check_replaceable(folder, new, old)
    # All that needs room on the disk comes first. Until the move is over the manifest lists both
    # reports, so that after a kill the next one still knows every file.
    for name in new:
        make_folder((folder / name).parent)
    write_text(draft / MANIFEST_FILE, _manifest(new))
    write_text(folder / MANIFEST_FILE, _manifest(old) + _manifest(new))
    # The old page goes first and the new one comes last, so no page is ever beside others' tables.
    outdated = [PAGE_FILE, *(old.keys() - new.keys())]
    arriving = [*(new.keys() - {PAGE_FILE}), PAGE_FILE, MANIFEST_FILE]
    try:
        _move(draft, folder, outdated, arriving)
    except KeyboardInterrupt:
        if (draft / PAGE_FILE).exists():
            _move(draft, folder, outdated, arriving)
        raise


def _move(draft: Path, folder: Path, outdated: list[str], arriving: list[str]) -> None:
    for name in outdated:
        (folder / name).unlink(missing_ok=True)
    for name in arriving:
        if (draft / name).exists():
            (draft / name).replace(folder / name)


def _check_replaceable(folder: Path, names: Iterable[str], own: dict[str, str]) -> None:
    for name in names:
        if (folder / name).exists() and name not in own:
            raise foreign_file_error(folder / name)


def _own_files(folder: Path) -> dict[str, str]:
    """Return the digest of each file that Tabiya wrote, and that nobody has changed since."""
    manifest = folder / MANIFEST_FILE
    if not manifest.is_file():
        return {}
    listed = set(manifest.read_text("utf-8", errors="replace").splitlines())
    if not any("  " in line for line in listed):
        # The first release listed bare names, and left out the page and a forecast's plies.
        listed |= {PAGE_FILE, "plies.csv"} if "turning_points.csv" in listed else {PAGE_FILE}
        return _report_files(folder, lambda n: PurePosixPath(n).name in listed)
    names = {line.partition("  ")[2] for line in listed}
    digests = _report_files(folder, names.__contains__)
    return {name: digest for name, digest in digests.items() if f"{digest}  {name}" in listed}


def _report_files(folder: Path, is_wanted: Callable[[str], bool]) -> dict[str, str]:
    """Return the digest of each wanted file that lies where a report's files do."""
    paths = [path for pattern in _PATTERNS for path in folder.glob(pattern) if path.is_file()]
    named = {path.relative_to(folder).as_posix(): path for path in paths}
    return {name: sha256_of(path) for name, path in named.items() if is_wanted(name)}


def _manifest(files: dict[str, str]) -> str:
    return "".join(f"{digest}  {name}\n" for name, digest in sorted(files.items()))
