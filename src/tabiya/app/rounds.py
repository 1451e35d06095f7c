"""Follow live rounds, each in one thread, however many pages show it."""

import json
import threading
import time
from typing import Any

import tabiya
from tabiya.app.jobs.record import field_name
from tabiya.runtime.errors import CancelledError, InputError, TabiyaError
from tabiya.runtime.monitor import Monitor
from tabiya.runtime.parameters import parameters_spelled
from tabiya.runtime.progress import monitored_by

MOST_ROUNDS = 8
UNWATCHED_S = 60.0  # A round that no page has shown for so long is let go.


class FollowedRound(Monitor):
    def __init__(self, arguments: dict[str, Any]) -> None:
        self.watched_at, self.is_closed = time.monotonic(), False
        self.latest: str | None = None  # As JSON.
        self.thread = threading.Thread(target=self._follow, args=(arguments,), daemon=True)

    def is_cancelled(self) -> bool:
        return self.is_closed or time.monotonic() > self.watched_at + UNWATCHED_S

    def _follow(self, arguments: dict[str, Any]) -> None:
        try:
            with monitored_by(self), parameters_spelled(field_name):
                for state in tabiya.follow_games(**arguments):
                    self.latest = json.dumps(state.to_dict())
        except CancelledError:
            pass
        except TabiyaError as error:
            self.latest = json.dumps({"problem": str(error)})


class Rounds:
    def __init__(self) -> None:
        self._followed: dict[str, FollowedRound] = {}

    def follow(self, **arguments: Any) -> FollowedRound:
        """Join those who watch a source with these arguments of `follow_games`, or be the first."""
        self._followed = {k: each for k, each in self._followed.items() if each.thread.is_alive()}
        if (key := repr(arguments)) not in self._followed:
            if len(self._followed) >= MOST_ROUNDS:
                raise InputError(f"{MOST_ROUNDS} rounds are open. Close one, and wait a minute.")
            self._followed[key] = FollowedRound(arguments)
            self._followed[key].thread.start()
        return self._followed[key]

    def close(self) -> None:
        for followed in self._followed.values():
            followed.is_closed = True
        for followed in self._followed.values():
            followed.thread.join(timeout=1)
