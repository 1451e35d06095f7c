"""Fair play: an event's rounds, its screen, and the way to a case note."""

from fastapi import APIRouter, Response
from pydantic import BaseModel

from tabiya.app.folder import EVENTS
from tabiya.app.jobs.requests import Screen, page_address
from tabiya.app.lab import TheLab
from tabiya.app.pages import page
from tabiya.app.routes.reports import report_in
from tabiya.app.uploads import put_away
from tabiya.fairplay import NOT_A_VERDICT
from tabiya.report.folder import own_table
from tabiya.runtime.errors import InputError

router = APIRouter()


class Round(BaseModel):
    folder: str
    name: str


@router.get("/fairplay")
def events_page(lab: TheLab) -> Response:
    folders = sorted(lab.folder.inside(EVENTS).glob("[!.]*/"))
    events = [lab.folder.name_of(folder) for folder in folders]
    return page(
        "events", events=events, libraries=lab.folder.items("library"), caution=NOT_A_VERDICT
    )


@router.get("/fairplay/event")
def event_page(lab: TheLab, path: str) -> Response:
    folder, out = lab.folder.existing(path), Screen(kind="screen", games=path).out
    takes_rounds = folder.parent == lab.folder.inside(EVENTS)
    players = own_table(lab.folder.inside(out), "players")
    job = lab.jobs.for_folder(out)
    is_outdated = job and (job["state"] != "finished" or folder.stat().st_mtime > job["started_at"])
    return page(
        "event",
        path=path,
        name=folder.name,
        rounds=sorted(each.name for each in folder.glob("[!.]*")) if takes_rounds else None,
        job=job,
        is_outdated=is_outdated,
        report=report_in(lab, out),
        players=players["player"].tolist() if len(players) else [],
    )


@router.post("/api/fairplay/take-out")
def take_out(lab: TheLab, file: Round) -> dict[str, str]:
    path = lab.folder.existing(f"{file.folder}/{file.name}")
    if path.parent.parent != lab.folder.inside(EVENTS):
        raise InputError(f'"{file.name}" is no file of an event.')
    put_away(path)
    return {"page": page_address("/fairplay/event", path=file.folder)}
