"""Start, stop and list jobs. One folder of results has one job: the latest that wrote there."""

import hashlib
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from tabiya.app.jobs.process import STOP_PATIENCE_S
from tabiya.app.jobs.record import JOB_FILE, Job, JobFolder
from tabiya.app.jobs.requests import JobRequest
from tabiya.app.setup import Setup
from tabiya.runtime.errors import InputError
from tabiya.runtime.storage.files import make_folder
from tabiya.runtime.storage.home import home_folder

JOBS_FOLDER = ".jobs"
MOST_RUNNING = 4

JobView = dict[str, Any]


class Jobs:
    def __init__(self, setup: Setup) -> None:
        self._setup, self._folder = setup, setup.root / JOBS_FOLDER
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._lock = threading.RLock()

    def start(self, request: JobRequest) -> JobView:
        request.check(self._setup)
        with self._lock:
            if self._is_running(job_id := _id_of(request.out)):
                raise InputError(f"{request.title}: is running already. Wait for it, or stop it.")
            if sum(map(self._is_running, self._processes)) >= MOST_RUNNING:
                raise InputError(f"{MOST_RUNNING} jobs are running. Wait for one, or stop one.")
            self._close_input(job_id)
            folder = JobFolder(make_folder(self._folder / job_id))
            folder.write(Job(request=request))
            self._processes[job_id] = self._spawn(folder)
        return self.view(job_id)

    def resume(self, job_id: str) -> JobView:
        return self.start(self._job(job_id).request)

    def stop(self, job_id: str) -> JobView:
        self._close_input(job_id)
        return self.view(job_id)

    def close(self) -> None:
        """Stop all jobs. They can be resumed when the app is next started."""
        for job_id in list(self._processes):
            self._close_input(job_id)
        for process in self._processes.values():
            with suppress(subprocess.TimeoutExpired):
                process.wait(2 * STOP_PATIENCE_S)

    def view(self, job_id: str) -> JobView:
        # The process is asked first: one that has ended has written all that it will.
        is_running, job = self._is_running(job_id), self._job(job_id)
        view = job.model_dump() | {"id": job_id, "title": job.request.title}
        if is_running or job.state == "running":
            view["state"] = "running" if is_running else "stopped"
        return view | {"page": job.request.page}

    def for_folder(self, out: str) -> JobView | None:
        return next(self._views([_id_of(out)]), None)

    def all(self) -> list[JobView]:
        """List the jobs, the newest first."""
        ids = [file.parent.name for file in self._folder.glob(f"*/{JOB_FILE}")]
        return sorted(self._views(ids), key=lambda view: -view["started_at"])

    def _views(self, ids: list[str]) -> Iterator[JobView]:
        for job_id in ids:
            with suppress(InputError):  # Its results are there without it.
                yield self.view(job_id)

    def _job(self, job_id: str) -> Job:
        if not (job_id.isalnum() and (self._folder / job_id[:64]).is_dir()):
            raise InputError("There is no such job.")
        return JobFolder(self._folder / job_id).read()

    def _close_input(self, job_id: str) -> None:
        if (process := self._processes.get(job_id)) and process.stdin:
            process.stdin.close()

    def _is_running(self, job_id: str) -> bool:
        with self._lock:
            process = self._processes.get(job_id)
            return process is not None and process.poll() is None

    def _spawn(self, folder: JobFolder) -> subprocess.Popen[bytes]:
        program = [sys.executable, "-m", "tabiya.app.jobs.process"]
        # Python must import nothing from the app's folder, and the home folder must not move.
        variables = {"PYTHONSAFEPATH": "1", "TABIYA_HOME": str(home_folder().absolute())}
        with folder.log.open("wb") as log:
            return subprocess.Popen(
                [*program, folder.path, self._setup.model_dump_json()],
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                cwd=self._setup.root,
                env=os.environ | variables,
                start_new_session=True,  # Ctrl-C is the app's to handle.
            )


def _id_of(out: str) -> str:
    return hashlib.sha256(out.encode()).hexdigest()[:16]
