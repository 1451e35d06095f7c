"""The app as its user starts it, and a client that has its token."""

import os
import re
import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
from helpers import TABIYA, wait_until

NOWHERE = "no-server"  # Not an address, so a test that names no stand-in can fetch nothing.


@dataclass
class App:
    folder: Path
    address: str
    process: subprocess.Popen
    client: httpx.Client

    @property
    def origin(self):
        return self.address.partition("/?")[0]

    def get(self, route, **query):
        return self.client.get(route, params=query or None)

    def post(self, route, **body):
        return self.client.post(route, json=body)

    def put(self, route, content, **query):
        return self.client.put(route, content=content, params=query)

    def job(self, started):
        assert started.is_success, started.text
        return self.get(f"/api/jobs/{started.json()['id']}").json()

    def finished(self, started):
        wait_until(lambda: self.job(started)["state"] != "running", 240)
        return self.job(started)


@contextmanager
def running_app(folder, *options, server=NOWHERE, program=TABIYA, env=None, **settings):
    command = [*program, "app", folder, "--no-browser", "--server", server, *options]
    variables = (env or dict(os.environ)) | {"no_proxy": "127.0.0.1", "LICHESS_TOKEN": ""}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=variables, **settings
    ) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            base = address.partition("/?")[0]
            with httpx.Client(base_url=base, timeout=240, trust_env=False) as client:
                client.get(address).raise_for_status()
                yield App(folder, address, process, client)
        finally:
            process.send_signal(signal.SIGTERM)
