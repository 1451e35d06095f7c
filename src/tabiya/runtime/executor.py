"""Parallel work: a picklable batch goes in, a picklable result comes out."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from contextlib import contextmanager, suppress
from itertools import islice
from typing import TypeVar

import loky
import psutil

from tabiya.runtime.errors import TabiyaError

Batch = TypeVar("Batch")
Outcome = TypeVar("Outcome")

PARENT_CHECK_S = 0.2


def available_cores() -> int:
    """Count the cores that this process may use, within any affinity mask or container quota."""
    return int(loky.cpu_count())


@contextmanager
def local_executor(workers: int) -> Iterator[Executor]:
    """Start worker processes that never outlive this block or this process."""
    # Unlike the standard pool, loky neither forks nor runs the user's script a second time.
    executor = loky.ProcessPoolExecutor(workers, initializer=_serve, initargs=(os.getpid(),))
    try:
        yield executor
        executor.shutdown()
    except BrokenExecutor as error:
        raise TabiyaError(
            "A worker process died, perhaps for lack of memory. "
            "Finished work is kept: run the same command to go on."
        ) from error
    finally:
        executor.shutdown(kill_workers=True)


def as_finished(
    executor: Executor, work: Callable[[Batch], Outcome], batches: Iterable[Batch], in_flight: int
) -> Iterator[list[Outcome]]:
    """Yield results as they finish, those that are ready together in one list.

    At most `in_flight` batches are drawn ahead, so memory does not grow with their number.
    """
    waiting = iter(batches)
    running = {executor.submit(work, batch) for batch in islice(waiting, in_flight)}
    while running:
        done, running = wait(running, return_when=FIRST_COMPLETED)
        # What succeeded is handed over first, so that a failure beside it cannot lose it.
        yield [future.result() for future in done if future.exception() is None]
        for future in done:
            future.result()
        running |= {executor.submit(work, batch) for batch in islice(waiting, len(done))}


def in_order(
    executor: Executor, work: Callable[[Batch], Outcome], batches: Iterable[Batch], in_flight: int
) -> Generator[Outcome]:
    """Yield results in the order of their batches, with at most `in_flight` drawn ahead."""
    running: deque[Future[Outcome]] = deque()
    failure = None
    try:
        for batch in batches:
            running.append(executor.submit(work, batch))
            while running and (len(running) >= in_flight or running[0].done()):
                yield running.popleft().result()
    except TabiyaError as error:
        failure = error  # The batches drawn before it are sound, so they are handed over first.
    while running:
        yield running.popleft().result()
    if failure:
        raise failure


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
