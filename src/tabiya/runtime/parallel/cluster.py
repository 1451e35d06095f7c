"""A pool of Dask workers, which share no folder with the coordinator.

Each worker is checked before its first batch, however late it joins. The paths in a batch then
become the worker's own as the batch is unpickled.
"""

import asyncio
import io
import json
import logging
import math
import pickle
import re
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent import futures
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError

from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.hardware import hardware
from tabiya.runtime.parallel.pool import POLL_S, Pool, ResultT
from tabiya.runtime.parallel.requirements import Requirement
from tabiya.runtime.progress import note, stop_if_cancelled
from tabiya.runtime.storage.files import existing_file, read_text
from tabiya.runtime.version import build_id
from tabiya.runtime.words import counted

CONNECT_S = 10
RECOUNT_S = 2.0
MAX_FILE_BYTES = 10_000_000
_ADDRESS = re.compile(r"((tcp|tls)://)?[^/\s]+:[0-9]{1,5}/?")
_RESUME = "Finished work is kept: run the same command to go on."
_CONNECTION_ERRORS = (OSError, ClosedClientError, futures.CancelledError, asyncio.CancelledError)
_CHECK_PREFIX = "tabiya-"
_checking_lock = threading.Lock()


@contextmanager
def cluster_pool(address: str, requirements: Sequence[Requirement]) -> Iterator[Pool]:
    """Connect to a Dask scheduler, given its address or its scheduler file."""
    client = _connect(address)
    check = _WorkerCheck(client.id, requirements)
    try:
        yield _ClusterPool(client, check)
    except KilledWorker as error:
        raise TabiyaError(
            f"One batch was on several workers when they died, last on {error.last_worker.name}, "
            f"perhaps for lack of memory. {_RESUME}"
        ) from error
    except _CONNECTION_ERRORS as error:
        if isinstance(error, OSError) and error.errno:  # This machine's own trouble.
            raise
        raise TabiyaError(f"The cluster at {address} stopped answering. {_RESUME}") from error
    finally:
        if client.status == "running":
            with suppress(OSError, ValueError, KeyError):
                client.unregister_worker_plugin(check.name)
        client.close()


def _connect(address: str) -> Any:
    if file := existing_file(address):
        try:
            address = str(json.loads(read_text(file, MAX_FILE_BYTES))["address"])
        except (ValueError, KeyError, TypeError, RecursionError):
            raise InputError(f"{file}: this is not a scheduler's file.") from None
    if not _ADDRESS.fullmatch(address):
        raise InputError(
            f'"{address}" is neither a scheduler\'s address, such as tcp://head:8786, nor its file.'
        )
    # Its tracebacks of a lost connection would bury our message.
    for part in ("client", "batched"):
        logging.getLogger(f"distributed.{part}").setLevel(logging.CRITICAL)
    try:
        return Client(address.rstrip("/"), timeout=CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints."
        ) from error


class _WorkerCheck(WorkerPlugin):
    """What a worker is checked against. Dask gives it to those that join later, too."""

    def __init__(self, owner: str, requirements: Sequence[Requirement]) -> None:
        self.name, self.build = _CHECK_PREFIX + owner, build_id()
        # They stay pickled until the worker is known to have the same build.
        self.requirements = pickle.dumps(requirements)
        self.paths: dict[str, str] | None = None


class _DaskExecutor(Executor):
    """Sends work and results as pickles, since Dask would turn named tuples into plain ones.

    Dask's own executor also waits for ever if the scheduler dies while a result is on its way.
    """

    def __init__(self, client: Any, check: str, paths: Collection[str]) -> None:
        self._client, self._check, self._paths = client, check, paths

    def submit(self, fn: Callable[..., ResultT], /, *args: Any, **kwargs: Any) -> Future[ResultT]:
        _PathPickler(packed := io.BytesIO(), self._paths).dump(partial(fn, *args, **kwargs))
        task = self._client.submit(_work, self._check, packed.getvalue(), pure=False)
        future = Future[ResultT]()

        async def fetch() -> None:
            try:
                future.set_result(pickle.loads(await self._client.gather(task, asynchronous=True)))
            except BaseException as error:
                future.set_exception(error)

        self._client.loop.add_callback(fetch)
        return future


class _ClusterPool(Pool):
    def __init__(self, client: Any, check: _WorkerCheck) -> None:
        self._client, self._counted_at = client, -math.inf
        _clear_abandoned_checks(client)
        if not client.nthreads():
            note(f"Waiting for workers to join {client.scheduler.address}.")
        while not client.nthreads():
            stop_if_cancelled()
            time.sleep(POLL_S)
        self._ask_all(_greet)
        client.register_plugin(check)
        found = self._ask_all(_describe_worker, check.name)
        self._machines = sorted({machine for machine, _ in found})
        paths = {path for _, paths in found for path in paths}
        super().__init__(_DaskExecutor(client, check.name, paths), len(found))
        note(f"Working on {counted(self.size, 'worker thread')} of {client.scheduler.address}.")

    @property
    def size(self) -> int:
        """Workers come and go. With none, batches wait for the next."""
        if time.monotonic() - self._counted_at > RECOUNT_S:
            before, self._size = self._size, sum(self._client.nthreads().values())
            self._counted_at = time.monotonic()
            if before and not self._size:
                note("All workers have left. Waiting for others to join.")
        return max(self._size, 1)

    @property
    def hardware(self) -> str:
        return f"a cluster of {' and of '.join(self._machines)}"

    def _ask_all(self, question: Callable[..., Any], *arguments: Any) -> list[Any]:
        replies = self._client.run(question, *arguments, on_error="return")
        for address, reply in replies.items():
            if isinstance(reply, InputError):
                raise reply
            if isinstance(reply, Exception) and not isinstance(reply, OSError):  # Else it died.
                about = self._client.scheduler_info(n_workers=-1)["workers"][address]
                raise _refusal(about["name"], address, f"it cannot load Tabiya: {reply}.")
        answers = [reply for reply in replies.values() if not isinstance(reply, Exception)]
        if not answers:
            raise OSError("no worker answered")
        return answers


class _PathPickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, paths: Collection[str]) -> None:
        super().__init__(file)
        self._paths = paths

    def persistent_id(self, obj: object) -> str | None:
        return obj if type(obj) is str and obj in self._paths else None


class _PathUnpickler(pickle.Unpickler):
    def __init__(self, data: bytes, paths: Mapping[str, str]) -> None:
        super().__init__(io.BytesIO(data))
        self._paths = paths

    def persistent_load(self, pid: str) -> str:
        return self._paths[pid]


def _clear_abandoned_checks(client: Any) -> None:
    """A coordinator that is killed leaves its check behind."""
    try:
        names = client.run_on_scheduler(_abandoned_checks)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"The scheduler at {client.scheduler.address} cannot load Tabiya: {error}. "
            "Start it in an environment like this one."
        ) from error
    for name in names:
        with suppress(ValueError, KeyError):  # Another coordinator was quicker.
            client.unregister_worker_plugin(name)


def _abandoned_checks(dask_scheduler: Any) -> list[str]:
    checks = (name for name in dask_scheduler.worker_plugins if name.startswith(_CHECK_PREFIX))
    return [
        name for name in checks if name.removeprefix(_CHECK_PREFIX) not in dask_scheduler.clients
    ]


def _work(check: str, packed: bytes) -> bytes:
    work = _PathUnpickler(packed, _checked_paths(get_worker(), check)).load()
    return pickle.dumps(work())


def _greet() -> None:
    """Fail on a worker that cannot import this module, and so could not even take the check."""


def _describe_worker(check: str, dask_worker: Any) -> tuple[str, list[str]]:
    return hardware(), list(_checked_paths(dask_worker, check))


def _checked_paths(worker: Any, name: str) -> Mapping[str, str]:
    """Check a worker once for each run, and give its paths."""
    check: _WorkerCheck = worker.plugins[name]
    with _checking_lock:
        if check.paths is None:
            try:
                if build_id() != check.build:
                    raise InputError(f"it has Tabiya {build_id()}, and this is {check.build}.")
                scratch = Path(worker.local_directory)
                requirements = pickle.loads(check.requirements)
                found = [each.locate_on_worker(scratch) for each in requirements]
            except (InputError, OSError) as error:
                raise _refusal(worker.name, worker.address, f"{error}".rstrip(".") + ".") from None
            check.paths = {theirs: own for paths in found for theirs, own in paths.items()}
        return check.paths


def _refusal(name: object, address: str, cause: str) -> InputError:
    worker = address if name == address else f'"{name}" at {address}'
    return InputError(
        f"The worker {worker} is refused: {cause} Mend or stop that worker, and run the same "
        "command again."
    )
