"""A clock that stands still while the machine sleeps or the process is suspended."""

import threading
import time

TICK_S = 0.1
PAUSE_S = 0.5


class AwakeClock:
    """Counts seconds, but leaves out any gap between readings that is longer than `PAUSE_S`.

    Some thread must read it every `TICK_S`: a long gap then means that nothing was running.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._last_reading = time.perf_counter()
        self._awake_s = 0.0

    def now(self) -> float:
        with self._lock:
            reading = time.perf_counter()
            if (gap := reading - self._last_reading) < PAUSE_S:
                self._awake_s += gap
            self._last_reading = reading
            return self._awake_s
