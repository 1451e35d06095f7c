"""Games: dropping and downloading them, browsing a library, and going on from a player."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

import tabiya
from tabiya.app.event_files import add_to_event
from tabiya.app.folder import EVENTS, UPLOADS, safe_name
from tabiya.app.lab import TheLab
from tabiya.app.pages import page
from tabiya.app.uploads import MAX_UPLOAD_BYTES, keep, received
from tabiya.games.library.browse import search_games, set_aside_games
from tabiya.runtime.storage.outputs import LIBRARY_FILE

PageNumber = Annotated[int, Query(ge=1, le=10**9)]

router = APIRouter()


@router.get("/games")
def games_page(lab: TheLab) -> Response:
    return page("games", libraries=lab.folder.items("library"), files=lab.folder.items("pgn"))


@router.put("/api/uploads", max_body_size=MAX_UPLOAD_BYTES)
async def upload(lab: TheLab, request: Request, name: str, event: str = "") -> dict[str, Any]:
    folder = lab.folder.inside(f"{EVENTS}/{safe_name(event)}" if event else UPLOADS)
    async with received(request.stream(), folder, name) as arrived:
        path, notes = await run_in_threadpool(add_to_event if event else keep, arrived, folder)
    return {"path": lab.folder.name_of(path), "folder": lab.folder.name_of(folder), "notes": notes}


@router.get("/games/library")
def library_page(
    lab: TheLab, path: str, search: str = "", number: PageNumber = 1, aside: PageNumber = 1
) -> Response:
    job, games, set_aside = lab.jobs.for_folder(path), None, None
    folder = lab.folder.wholly_inside(path)
    if (folder / LIBRARY_FILE).exists() or not job:
        library = tabiya.Library.open(lab.folder.existing(path))
        games, set_aside = search_games(library, search, number), set_aside_games(library, aside)
    place = {"path": path, "search": search, "number": number, "aside": aside}
    return page("library", name=folder.name, job=job, games=games, set_aside=set_aside, **place)


@router.get("/games/player")
def player_page(lab: TheLab, path: str, name: str) -> Response:
    return page("player", library=lab.folder.existing(path).name, path=path, name=name)
