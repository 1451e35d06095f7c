"""Live rounds: the grid of boards, one board's overlay, and the events that feed both."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel

from tabiya.app.lab import Lab, TheLab
from tabiya.app.pages import page
from tabiya.app.rounds import FollowedRound
from tabiya.forecast.live.sources import broadcast_path, is_address
from tabiya.games.pools import given_pool
from tabiya.games.time_controls import given_time_control
from tabiya.runtime.errors import InputError

LOOK_EVERY_S, HEARTBEAT_S = 0.05, 5.0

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
async def live_events(lab: TheLab, given: GivenSource) -> Response:
    followed = lab.rounds.follow(**given.arguments(lab))
    return StreamingResponse(_events(followed), media_type="text/event-stream")


async def _events(followed: FollowedRound) -> AsyncIterator[str]:
    """Send each new state. If the following fails, the browser soon asks again."""
    sent, sent_at, is_alive = None, time.monotonic(), True
    while is_alive and not followed.is_closed:
        followed.watched_at, is_alive = time.monotonic(), followed.thread.is_alive()
        if (latest := followed.latest) is not sent:
            sent = latest
            yield f"data: {latest}\n\n"
        elif followed.watched_at > sent_at + HEARTBEAT_S:
            sent_at = followed.watched_at
            yield ":\n\n"
        await asyncio.sleep(LOOK_EVERY_S)
