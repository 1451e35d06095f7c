"""Follow live rounds, each in one thread, however many pages show it."""

import json
import threading
import time
import traceback
import uuid
from typing import Any, NamedTuple

import tabiya
from tabiya.app.jobs.record import field_name
from tabiya.runtime.errors import CancelledError, InputError, TabiyaError
from tabiya.runtime.monitor import Monitor
from tabiya.runtime.parameters import parameters_spelled
from tabiya.runtime.progress import monitored_by

MOST_ROUNDS = 8
# A round that no page has asked for in so long is let go. A hidden tab asks only once a minute.
UNWATCHED_S = 120.0
RETRY_S = 3.0


class Update(NamedTuple):
    version: str  # Never used twice, since a page may outlast the thread that it asked.
    json: str  # The state, with its version.


class FollowedRound(Monitor):
    def __init__(self, arguments: dict[str, Any]) -> None:
        self.watched_at, self.closed = time.monotonic(), threading.Event()
        self.latest: Update | None = None
        self.thread = threading.Thread(target=self._follow, args=(arguments,), daemon=True)

    def is_cancelled(self) -> bool:
        return self.closed.is_set() or time.monotonic() > self.watched_at + UNWATCHED_S

    def json_since(self, version: str) -> str:
        """Give the latest state, or null if the page that asks has it already."""
        self.watched_at, latest = time.monotonic(), self.latest
        return latest.json if latest and latest.version != version else "null"

    def _follow(self, arguments: dict[str, Any]) -> None:
        try:
            with monitored_by(self), parameters_spelled(field_name):
                for state in tabiya.follow_games(**arguments):
                    self._publish(state.to_dict())
        except CancelledError:
            return
        except TabiyaError as error:
            self._publish({"problem": str(error)})
        except Exception as error:
            traceback.print_exc()
            self._publish({"problem": f"Tabiya failed with {error!r}. Its terminal says more."})
        # Once this thread ends, the next request begins anew, which must not hammer the source.
        self.closed.wait(RETRY_S)

    def _publish(self, state: dict[str, Any]) -> None:
        version = uuid.uuid4().hex
        self.latest = Update(version, json.dumps(state | {"version": version}))


class Rounds:
    def __init__(self) -> None:
        self._followed: dict[str, FollowedRound] = {}

    def follow(self, **arguments: Any) -> FollowedRound:
        """Join those who watch a source with these arguments of `follow_games`, or be the first."""
        self._followed = {k: each for k, each in self._followed.items() if each.thread.is_alive()}
        if (key := repr(arguments)) not in self._followed:
            if len(self._followed) >= MOST_ROUNDS:
                raise InputError(f"{MOST_ROUNDS} rounds are open. Close one, and wait 2 minutes.")
            self._followed[key] = FollowedRound(arguments)
            self._followed[key].thread.start()
        return self._followed[key]

    def close(self) -> None:
        for followed in self._followed.values():
            followed.closed.set()
        for followed in self._followed.values():
            followed.thread.join(timeout=1)
