"""A real Dask scheduler and worker processes on this machine, for the tests and the benchmark."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil

_ONLY_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PATIENCE_S = 60


class Loopback:
    """Each process has a folder of its own under `folder`, with its `log`."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.file = folder, folder / "scheduler.json"
        self.processes: dict[str, psutil.Popen] = {}
        self._start("scheduler", ["scheduler", "--port", "0"], "dashboard at")
        self.address = json.loads(self.file.read_text())["address"]

    def add_worker(self, name: str, threads: int = 1, **environment: object) -> None:
        options = ["--name", name, "--nthreads", str(threads), "--local-directory", "."]
        self._start(name, ["worker", "--no-nanny", *options], "Registered to", **environment)

    def kill(self, name: str) -> None:
        with self.processes.pop(name) as process:
            process.kill()

    def close(self) -> None:
        for name in list(self.processes):
            self.kill(name)

    def _start(self, name: str, arguments: list[str], ready: str, **environment: object) -> None:
        (own := self.folder / name).mkdir(parents=True)
        command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", str(self.file)]
        variables = os.environ | {key: str(value) for key, value in environment.items()}
        with (own / "log").open("w") as log:
            self.processes[name] = process = psutil.Popen(
                command + _ONLY_LOOPBACK,
                cwd=own,
                env=variables,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        deadline = time.monotonic() + PATIENCE_S
        while not (ready in (text := (own / "log").read_text()) and self.file.exists()):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{name} did not start:\n{text}")
            time.sleep(0.1)
