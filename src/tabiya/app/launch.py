"""Start the app."""

import secrets
import socket
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path

import uvicorn

from tabiya.app.jobs.runner import JOBS_FOLDER
from tabiya.app.lab import Lab
from tabiya.app.server import build_app
from tabiya.app.setup import Setup
from tabiya.runtime import defaults
from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.parallel.workers import Workers
from tabiya.runtime.parameters import check_count, parameter, takes_numpy_numbers
from tabiya.runtime.progress import note
from tabiya.runtime.storage.files import PathName, make_folder, sole_writer

LOOPBACK, MAX_PORT = "127.0.0.1", 65_535
SHUTDOWN_S = 1  # Ctrl-C need not wait for a deep search or a long upload.


@takes_numpy_numbers
def serve_app(
    folder: PathName = defaults.APP_FOLDER,
    *,
    port: int = 0,
    browser: bool = True,
    engines: Sequence[str | Sequence[str]] = (),
    server: str | None = None,
    workers: int | None = None,
) -> None:
    """Serve the lab to a browser on this machine, until Ctrl-C. It prints the address to open.

    Args:
        folder: Where its libraries, runs and reports are. The browser can reach nothing else.
        port: The port to listen on. By default, any free one.
        browser: Whether to open the address in the system's browser.
        engines: UCI engines to offer beside Stockfish, each as a name, a path or a command.
        server: The address of a mirror, to use in place of Lichess and chess.com.
        workers: How many processes a job uses. By default, one for each core.

    Example:
        >>> import tabiya
        >>> tabiya.serve_app("club", engines=["ethereal"])  # doctest: +SKIP
    """
    check_count("port", port, MAX_PORT, least=0)
    root = make_folder(Path(folder)).resolve()
    setup, token = (
        Setup.of(root, engines, server, Workers(workers).count),
        secrets.token_urlsafe(24),
    )
    with (
        sole_writer(make_folder(root / JOBS_FOLDER)),
        _listener(port) as listener,
        closing(Lab(setup, token)) as lab,
        suppress(KeyboardInterrupt),
    ):
        port = listener.getsockname()[1]
        address = f"http://{LOOPBACK}:{port}/?token={token}"
        print(f"Tabiya is at {address}", flush=True)
        note(f"Its work is kept in {root}. Ctrl-C ends it.")
        threading.Thread(target=_warm_up, args=(lab,), daemon=True).start()
        if browser:
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        config = uvicorn.Config(
            build_app(lab, port),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_S,
        )
        uvicorn.Server(config).run([listener])


def _listener(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} cannot be used: {error.strerror}. Give another {parameter('port')}."
        ) from error


def _warm_up(lab: Lab) -> None:
    with suppress(TabiyaError):  # The board's page will say what is wrong.
        lab.warm_up()
