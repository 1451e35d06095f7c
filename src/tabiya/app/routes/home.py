"""The first page, and the sample tournament."""

import shutil
from pathlib import Path

from fastapi import APIRouter, Response

from tabiya.app.folder import EVENTS
from tabiya.app.jobs.requests import Import
from tabiya.app.jobs.runner import JobView
from tabiya.app.lab import TheLab
from tabiya.app.pages import page
from tabiya.engines.find import HOW_TO_GET_STOCKFISH
from tabiya.nets.store import is_maia, known_networks
from tabiya.runtime.storage.files import make_folder

SAMPLE, SAMPLE_FILE = "Sample tournament", Path(__file__).parents[1] / "sample.pgn"
MOST_RECENT = 12

router = APIRouter()


@router.get("/")
def first_page(lab: TheLab) -> Response:
    missing = []
    if not lab.setup.engines:
        missing.append(
            "Stockfish is missing. Players' reports, screens, most studies and the board's "
            f"analysis need it. {HOW_TO_GET_STOCKFISH} Then restart the app."
        )
    if not any(map(is_maia, known_networks())):
        missing.append(
            "Maia is not installed. Only studies with those players, who imitate people, need it. "
            "`tabiya nets get` in a terminal downloads it."
        )
    recent = lab.folder.items("library", "run", "report")[:MOST_RECENT]
    unfinished = [job for job in lab.jobs.all()[:MOST_RECENT] if job["state"] != "finished"]
    return page("home", missing=missing, recent=recent, jobs=unfinished, root=lab.folder.root)


@router.post("/api/sample")
def import_sample(lab: TheLab) -> JobView:
    path = lab.folder.inside(f"{EVENTS}/{SAMPLE}/all rounds.pgn")
    if not path.exists():
        shutil.copyfile(SAMPLE_FILE, make_folder(path.parent) / path.name)
    return lab.jobs.start(Import(kind="import", files=[lab.folder.name_of(path)], library=SAMPLE))
