"""All that a running app holds."""

import threading
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Annotated

from fastapi import Depends, Request

import tabiya
from tabiya.app.jobs.runner import Jobs
from tabiya.app.rounds import Rounds
from tabiya.app.setup import Setup

if TYPE_CHECKING:
    from tabiya.explore.explorer import Explorer


class Lab:
    def __init__(self, setup: Setup, token: str) -> None:
        self.setup, self.folder, self.token = setup, setup.folder, token
        self.jobs, self.rounds = Jobs(setup), Rounds()
        self._closer, self._lock = ExitStack(), threading.Lock()

    def explorer(self) -> "Explorer":
        with self._lock:
            return self._explorer

    def warm_up(self) -> None:
        """Load the models, and on first use compile the rules, while the first page is read."""
        self.explorer().explore(["e4"])

    def close(self) -> None:
        self.rounds.close()
        self.jobs.close()
        self._closer.close()

    @cached_property
    def _explorer(self) -> "Explorer":
        engine = self.setup.engine() if self.setup.engines else None
        return self._closer.enter_context(tabiya.Explorer(engine))


async def _lab_of(request: Request) -> Lab:
    lab: Lab = request.app.state.lab
    return lab


TheLab = Annotated[Lab, Depends(_lab_of)]
