"""Reports, shown as the command line writes them."""

from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fastapi import APIRouter, Response
from fastapi.responses import FileResponse

from tabiya.app.lab import Lab, TheLab
from tabiya.app.pages import page
from tabiya.fairplay.pages.screen import CASE_NOTE_FILE
from tabiya.report.folder import PAGE_FILE
from tabiya.report.viewer import viewer_assets
from tabiya.runtime.errors import InputError

# Any page may be in the folder. It runs no script but the board's, and so cannot use the app.
_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; form-action 'none'; "
    f"script-src 'sha256-{viewer_assets().script_digest}'; frame-ancestors 'self'"
)
_DOWNLOADS = (".csv", ".pgn", ".png", ".svg")

router = APIRouter()


class ShownReport(NamedTuple):
    """The addresses of a report's files."""

    page: str
    case_note: str | None
    downloads: dict[str, str]  # By name.


def report_in(lab: Lab, path: str) -> ShownReport | None:
    if not ((folder := lab.folder.wholly_inside(path)) / PAGE_FILE).exists():
        return None

    def address(file: Path) -> str:
        return f"/files/{quote(lab.folder.name_of(file))}"

    files = [*sorted(folder.glob("*.pgn")), *sorted(folder.glob("tables/*.csv"))]
    note = folder / CASE_NOTE_FILE
    return ShownReport(
        address(folder / PAGE_FILE),
        address(note) if note.exists() else None,
        {file.name: address(file) for file in files},
    )


@router.get("/report")
def report_page(lab: TheLab, path: str) -> Response:
    job = lab.jobs.for_folder(path)
    folder = lab.folder.inside(path) if job else lab.folder.existing(path)
    name = job["title"] if job else folder.name
    return page("report", name=name, job=job, report=report_in(lab, path))


@router.get("/files/{name:path}")
def report_file(lab: TheLab, name: str) -> Response:
    path = lab.folder.existing(name)
    if not path.is_file() or path.suffix not in (".html", *_DOWNLOADS):
        raise InputError(f'"{name}" is no part of a report.')
    saved_as = path.name if path.suffix in _DOWNLOADS else None
    return FileResponse(path, headers={"Content-Security-Policy": _POLICY}, filename=saved_as)
