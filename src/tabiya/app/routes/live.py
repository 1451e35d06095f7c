"""Live rounds: the grid of boards, one board's overlay, and the state that both show."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from tabiya.app.lab import Lab, TheLab
from tabiya.app.pages import page
from tabiya.forecast.live.sources import broadcast_path, is_address
from tabiya.games.pools import given_pool
from tabiya.games.time_controls import given_time_control
from tabiya.runtime.errors import InputError

router = APIRouter()


class Source(BaseModel):
    source: str
    time_control: str = ""
    pool: str = ""
    encoding: str = ""
    engine: bool = False

    def arguments(self, lab: Lab) -> dict[str, Any]:
        """Check what may be followed: a file in the folder, or a broadcast on Lichess."""
        source = self.source.strip()
        if is_address(source) and not broadcast_path(source):
            raise InputError(
                "The app follows only Lichess's broadcasts, and files in its folder. For another "
                "address, use `tabiya forecast live`."
            )
        given_pool(self.pool or None)
        given_time_control(self.time_control or None)
        return {
            "source": source if is_address(source) else lab.folder.inside(source),
            "engine": lab.setup.engine() if self.engine else None,
            "server": lab.setup.server,
            "workers": lab.setup.workers,
            **{name: getattr(self, name) or None for name in ("time_control", "pool", "encoding")},
        }


class Poll(Source):
    since: str = ""  # The version of the state that the page has.


GivenSource = Annotated[Source, Query()]


@router.get("/live")
def choice_page(lab: TheLab) -> Response:
    return page("live", files=lab.folder.items("pgn"), root=lab.folder.root)


@router.get("/live/round")
def round_page(lab: TheLab, given: GivenSource) -> Response:
    given.arguments(lab)
    return page("round", source=given.source, token=lab.token)


@router.get("/live/overlay")
def overlay_page(lab: TheLab, given: GivenSource) -> Response:
    given.arguments(lab)
    return page("overlay")


@router.get("/api/live")
async def live_state(lab: TheLab, given: Annotated[Poll, Query()]) -> Response:
    """Pages ask again and again. A stream each would use up a browser's six connections."""
    followed = lab.rounds.follow(**given.arguments(lab))
    return Response(followed.json_since(given.since), media_type="application/json")
