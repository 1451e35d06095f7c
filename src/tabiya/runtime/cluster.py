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
from concurrent.futures import CancelledError, Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, WorkerPlugin, get_worker
from distributed.client import ClosedClientError

from tabiya.runtime.errors import InputError, TabiyaError
from tabiya.runtime.executor import Outcome, Pool
from tabiya.runtime.files import existing_file, read_text
from tabiya.runtime.hardware import hardware
from tabiya.runtime.needs import Need
from tabiya.runtime.progress import note
from tabiya.runtime.version import edition
from tabiya.runtime.words import counted

CONNECT_S = 10
RECOUNT_S = 2.0
MAX_FILE_BYTES = 10_000_000
_ADDRESS = re.compile(r"((tcp|tls)://)?[^/\s]+:[0-9]{1,5}/?")
_RESUME = "Finished work is kept: run the same command to go on."
_LOST_TOUCH = (OSError, ClosedClientError, CancelledError, asyncio.CancelledError)
_KIT = "tabiya-"
_admitting = threading.Lock()


@contextmanager
def cluster_pool(address: str, needs: Sequence[Need]) -> Iterator[Pool]:
    """`address` is a scheduler's, or the file in which it wrote that."""
    client = _connect(address)
    kit = _Kit(client.id, needs)
    try:
        yield _ClusterPool(client, kit)
    except KilledWorker as error:
        raise TabiyaError(
            f"One batch was on several workers when they died, last on {error.last_worker.name}, "
            f"perhaps for lack of memory. {_RESUME}"
        ) from error
    except _LOST_TOUCH as error:
        if isinstance(error, OSError) and error.errno:  # This machine's own trouble.
            raise
        raise TabiyaError(f"The cluster at {address} stopped answering. {_RESUME}") from error
    finally:
        if client.status == "running":
            with suppress(OSError, ValueError, KeyError):
                client.unregister_worker_plugin(kit.name)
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


class _Kit(WorkerPlugin):
    """What a worker is checked against. Dask gives it to those that join later, too."""

    def __init__(self, owner: str, needs: Sequence[Need]) -> None:
        self.name, self.edition = _KIT + owner, edition()
        self.needs = pickle.dumps(needs)  # Only the same edition can be trusted to read them.
        self.paths: dict[str, str] | None = None


class _DaskExecutor(Executor):
    """Work and results travel as pickles. Dask would look inside them, and unname named tuples.

    Its own executor would also wait for ever if the scheduler died while a result was on its way.
    """

    def __init__(self, client: Any, kit: str, paths: Collection[str]) -> None:
        self._client, self._kit, self._paths = client, kit, paths

    def submit(self, fn: Callable[..., Outcome], /, *args: Any, **kwargs: Any) -> Future[Outcome]:
        _Packer(packed := io.BytesIO(), self._paths).dump(partial(fn, *args, **kwargs))
        task = self._client.submit(_work, self._kit, packed.getvalue(), pure=False)
        future = Future[Outcome]()

        async def fetch() -> None:
            try:
                future.set_result(pickle.loads(await self._client.gather(task, asynchronous=True)))
            except BaseException as error:
                future.set_exception(error)

        self._client.loop.add_callback(fetch)
        return future


class _ClusterPool(Pool):
    def __init__(self, client: Any, kit: _Kit) -> None:
        self._client, self._counted_at = client, -math.inf
        _clear_abandoned_kits(client)
        if not client.nthreads():
            note(f"Waiting for workers to join {client.scheduler.address}.")
            client.wait_for_workers(1)
        self._ask_all(_greet)
        client.register_plugin(kit)
        found = self._ask_all(_survey, kit.name)
        self._machines = sorted({machine for machine, _ in found})
        paths = {path for _, paths in found for path in paths}
        super().__init__(_DaskExecutor(client, kit.name, paths), len(found))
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


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, paths: Collection[str]) -> None:
        super().__init__(file)
        self._paths = paths

    def persistent_id(self, obj: object) -> str | None:
        return obj if type(obj) is str and obj in self._paths else None


class _Unpacker(pickle.Unpickler):
    def __init__(self, data: bytes, paths: Mapping[str, str]) -> None:
        super().__init__(io.BytesIO(data))
        self._paths = paths

    def persistent_load(self, pid: str) -> str:
        return self._paths[pid]


def _clear_abandoned_kits(client: Any) -> None:
    """A coordinator that is killed leaves its kit behind."""
    try:
        names = client.run_on_scheduler(_abandoned_kits)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"The scheduler at {client.scheduler.address} cannot load Tabiya: {error}. "
            "Start it in an environment like this one."
        ) from error
    for name in names:
        with suppress(ValueError, KeyError):  # Another coordinator was quicker.
            client.unregister_worker_plugin(name)


def _abandoned_kits(dask_scheduler: Any) -> list[str]:
    kits = (name for name in dask_scheduler.worker_plugins if name.startswith(_KIT))
    return [name for name in kits if name.removeprefix(_KIT) not in dask_scheduler.clients]


def _work(kit: str, packed: bytes) -> bytes:
    work = _Unpacker(packed, _admitted(get_worker(), kit)).load()
    return pickle.dumps(work())


def _greet() -> None:
    """Fail on a worker that cannot import this module, and so could not even take the kit."""


def _survey(kit: str, dask_worker: Any) -> tuple[str, list[str]]:
    return hardware(), list(_admitted(dask_worker, kit))


def _admitted(worker: Any, name: str) -> Mapping[str, str]:
    """Check a worker once for each run, and give its paths."""
    kit: _Kit = worker.plugins[name]
    with _admitting:
        if kit.paths is None:
            try:
                if edition() != kit.edition:
                    raise InputError(f"it has Tabiya {edition()}, and this is {kit.edition}.")
                scratch = Path(worker.local_directory)
                found = [need.meet(scratch) for need in pickle.loads(kit.needs)]
            except (InputError, OSError) as error:
                raise _refusal(worker.name, worker.address, f"{error}".rstrip(".") + ".") from None
            kit.paths = {theirs: own for paths in found for theirs, own in paths.items()}
        return kit.paths


def _refusal(name: object, address: str, cause: str) -> InputError:
    worker = address if name == address else f'"{name}" at {address}'
    return InputError(
        f"The worker {worker} is refused: {cause} Mend or stop that worker, and run the same "
        "command again."
    )
