"""Fill in the app's pages."""

import time
from pathlib import Path

import jinja2
from fastapi.responses import HTMLResponse

from tabiya.app.folder import GAME_SUFFIXES
from tabiya.app.jobs.requests import page_address
from tabiya.app.uploads import MAX_UPLOAD_BYTES
from tabiya.games.pools import USUAL_CONTROLS, RatingPool
from tabiya.report.files import with_commands
from tabiya.report.viewer import viewer_assets
from tabiya.runtime.words import counted

STATIC = Path(__file__).with_name("static")

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("tabiya.app"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "with_commands": with_commands,
    "counted": counted,
    "moment": lambda seconds: time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds)),
}
_templates.globals |= {
    "address": page_address,
    "pieces": viewer_assets().pieces,
    "pools": {pool.value: pool.ratings for pool in RatingPool},
    "speeds": list(USUAL_CONTROLS),
    "game_suffixes": GAME_SUFFIXES,
    "max_upload_bytes": MAX_UPLOAD_BYTES,
}


def page(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(values), status)
