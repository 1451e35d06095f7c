"""A job's own process: `python -m tabiya.app.jobs.process JOB_FOLDER SETUP`.

It stops when its standard input closes: when the app asks, or ends in any way.
"""

import os
import sys
import threading
import time
from pathlib import Path

from tabiya.app.jobs.record import JobFolder, State, Step, field_name
from tabiya.app.setup import Setup
from tabiya.runtime.errors import CancelledError, TabiyaError
from tabiya.runtime.monitor import Monitor, Progress
from tabiya.runtime.parameters import parameters_spelled
from tabiya.runtime.progress import monitored_by

WRITE_EVERY_S = 0.25
STOP_PATIENCE_S = 5.0  # Then the process just ends. All of Tabiya's work survives that.
MOST_NOTES = 20
NICENESS = 10  # So that the board stays quick.


class _JobMonitor(Monitor):
    def __init__(self, folder: JobFolder) -> None:
        self.folder, self.job = folder, folder.read()
        self.stop, self._lock = threading.Event(), threading.Lock()
        self._written_at, self._label = 0.0, ""

    def on_progress(self, progress: Progress) -> None:
        if progress.label != self._label or time.monotonic() > self._written_at + WRITE_EVERY_S:
            self._label, self._written_at = progress.label, time.monotonic()
            text = f"{progress.label}: {progress}"
            self._write(step=Step(text=text, done=progress.done, total=progress.total))

    def on_note(self, text: str) -> None:
        text = text.replace("the same command", "resuming")  # The app has a button for that.
        self._write(notes=[*self.job.notes, text][-MOST_NOTES:])

    def is_cancelled(self) -> bool:
        return self.stop.is_set()

    def end(self, state: State, message: str = "") -> None:
        self._write(state=state, message=message)

    def _write(self, **changes: object) -> None:
        with self._lock:
            self.job = self.job.model_copy(update=changes)
            self.folder.write(self.job)


def run_job(folder: JobFolder, setup: Setup) -> None:
    monitor = _JobMonitor(folder)
    threading.Thread(target=_stop_with_input, args=(monitor,), daemon=True).start()
    try:
        with monitored_by(monitor), parameters_spelled(field_name):
            monitor.end("finished", str(monitor.job.request.run(setup)))
    except CancelledError:
        monitor.end("stopped")
    except TabiyaError as error:
        monitor.end("failed", str(error))
    except OSError as error:
        monitor.end("failed", f"{error}. Mend that, and try again.")
    except Exception as error:
        monitor.end("failed", f"Tabiya has a fault: {error!r}. The details are in {folder.log}.")
        raise


def _stop_with_input(monitor: _JobMonitor) -> None:
    os.read(sys.stdin.fileno(), 1)
    monitor.stop.set()
    time.sleep(STOP_PATIENCE_S)
    os._exit(1)


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    run_job(JobFolder(Path(sys.argv[1])), Setup.model_validate_json(sys.argv[2]))
