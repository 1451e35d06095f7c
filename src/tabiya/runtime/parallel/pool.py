"""Parallel work: a picklable batch goes in, and a picklable result comes out."""

from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from itertools import islice
from typing import TypeVar

from tabiya.runtime.errors import CancelledError, TabiyaError
from tabiya.runtime.hardware import hardware
from tabiya.runtime.progress import stop_if_cancelled

BatchT = TypeVar("BatchT")
ResultT = TypeVar("ResultT")

# A wait ends this often, to notice cancelling, workers that have joined, and Ctrl-C on Windows.
POLL_S = 0.5


class Pool:
    """Running workers of any kind. Batches are drawn as needed, so memory does not grow."""

    def __init__(self, executor: Executor, size: int) -> None:
        self._executor, self._size = executor, size

    @property
    def size(self) -> int:
        return self._size

    @property
    def hardware(self) -> str:
        return hardware()

    def submit(self, work: Callable[[BatchT], ResultT], batch: BatchT) -> Future[ResultT]:
        return self._executor.submit(work, batch)

    def as_finished(
        self, work: Callable[[BatchT], ResultT], batches: Iterable[BatchT], per_worker: int = 2
    ) -> Iterator[list[ResultT]]:
        """Yield results as they finish, those that are ready together in one list."""
        waiting, running = iter(batches), set[Future[ResultT]]()
        while True:
            room = max(per_worker * self.size - len(running), 0)
            running |= {self.submit(work, batch) for batch in islice(waiting, room)}
            if not running:
                return
            done = _wait_for_any(running)
            running -= done
            # What succeeded is handed over first, so that a failure beside it cannot lose it.
            if succeeded := [future.result() for future in done if future.exception() is None]:
                yield succeeded
            for future in done:
                future.result()

    def in_order(
        self, work: Callable[[BatchT], ResultT], batches: Iterable[BatchT]
    ) -> Generator[ResultT]:
        """Yield results in the order of their batches."""
        waiting, running = iter(batches), deque[Future[ResultT]]()
        while True:
            try:
                running.append(self.submit(work, next(waiting)))
            except CancelledError:
                raise
            except (StopIteration, TabiyaError) as end:
                # If drawing a batch fails, those before it are sound, and are handed over first.
                while running:
                    yield _result_of(running.popleft())
                if isinstance(end, StopIteration):
                    return
                raise
            while running and (len(running) > self.size + 1 or running[0].done()):
                yield _result_of(running.popleft())


def _wait_for_any(futures: Collection[Future[ResultT]]) -> set[Future[ResultT]]:
    """Return the futures that are done, which may be none after `POLL_S`."""
    stop_if_cancelled()
    return wait(futures, POLL_S, FIRST_COMPLETED).done


def _result_of(future: Future[ResultT]) -> ResultT:
    while not _wait_for_any([future]):
        pass
    return future.result()
