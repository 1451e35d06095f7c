"""Parallel work: a picklable batch goes in, a picklable result comes out."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import (
    FIRST_COMPLETED,
    BrokenExecutor,
    Executor,
    Future,
    ThreadPoolExecutor,
    wait,
)
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import islice
from typing import TypeVar

import loky
import psutil

from tabiya.runtime.errors import TabiyaError, check_count
from tabiya.runtime.extras import require
from tabiya.runtime.hardware import available_cores, hardware
from tabiya.runtime.needs import Need

Batch = TypeVar("Batch")
Outcome = TypeVar("Outcome")

PARENT_CHECK_S = 0.2
WAKE_S = 1.0  # To feed workers that have joined, and to hear Ctrl-C on Windows.


class Pool:
    """Workers of any kind. Batches are drawn as they are needed, so memory does not grow."""

    def __init__(self, executor: Executor, size: int) -> None:
        self._executor, self._size = executor, size

    @property
    def size(self) -> int:
        return self._size

    @property
    def hardware(self) -> str:
        return hardware()

    def submit(self, work: Callable[[Batch], Outcome], batch: Batch) -> Future[Outcome]:
        return self._executor.submit(work, batch)

    def as_finished(
        self, work: Callable[[Batch], Outcome], batches: Iterable[Batch], per_worker: int = 2
    ) -> Iterator[list[Outcome]]:
        """Yield results as they finish, those that are ready together in one list."""
        waiting, running = iter(batches), set[Future[Outcome]]()
        while True:
            room = max(per_worker * self.size - len(running), 0)
            running |= {self.submit(work, batch) for batch in islice(waiting, room)}
            if not running:
                return
            done, running = wait(running, WAKE_S, FIRST_COMPLETED)
            # What succeeded is handed over first, so that a failure beside it cannot lose it.
            if sound := [future.result() for future in done if future.exception() is None]:
                yield sound
            for future in done:
                future.result()

    def in_order(
        self, work: Callable[[Batch], Outcome], batches: Iterable[Batch]
    ) -> Generator[Outcome]:
        """Yield results in the order of their batches."""
        waiting, running = iter(batches), deque[Future[Outcome]]()
        while True:
            try:
                running.append(self.submit(work, next(waiting)))
            except (StopIteration, TabiyaError) as end:
                # If drawing a batch fails, those before it are sound, and are handed over first.
                while running:
                    yield running.popleft().result()
                if isinstance(end, StopIteration):
                    return
                raise
            while running and (len(running) > self.size + 1 or running[0].done()):
                yield running.popleft().result()


@contextmanager
def process_pool(workers: int) -> Iterator[Pool]:
    """Start worker processes that never outlive this block or this process."""
    # Unlike the standard pool, loky neither forks nor runs the user's script a second time.
    executor = loky.ProcessPoolExecutor(workers, initializer=_serve, initargs=(os.getpid(),))
    try:
        yield Pool(executor, workers)
        executor.shutdown()
    except BrokenExecutor as error:
        raise TabiyaError(
            "A worker process died, perhaps for lack of memory. "
            "Finished work is kept: run the same command to go on."
        ) from error
    finally:
        executor.shutdown(kill_workers=True)


@contextmanager
def thread_pool(workers: int) -> Iterator[Pool]:
    """For compiled work, which frees the GIL: a process would take longer to start."""
    with ThreadPoolExecutor(workers) as executor:
        yield Pool(executor, workers)


def open_pool(
    workers: int | None,
    cluster: str | None = None,
    needs: Iterable[Need] = (),
    local: Callable[[int], AbstractContextManager[Pool]] = process_pool,
) -> AbstractContextManager[Pool]:
    """Use the `cluster`, whose workers must meet the `needs`, or else `workers` on this machine."""
    check_count("workers", workers)
    if cluster is None:
        return local(workers or available_cores())
    require("cluster")
    from tabiya.runtime.cluster import cluster_pool

    return cluster_pool(cluster, list(needs))


def _serve(coordinator_pid: int) -> None:
    # Ctrl-C reaches the whole process group, and the coordinator alone decides what it means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_after, args=(coordinator_pid,), daemon=True).start()


def _exit_after(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        coordinator = psutil.Process(pid)
        while coordinator.status() != psutil.STATUS_ZOMBIE:
            time.sleep(PARENT_CHECK_S)
    os._exit(1)
