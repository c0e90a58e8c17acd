"""Bounds on work: how much runs at once, and a process of its own for what may crash or hang."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import contextmanager
from threading import Lock, Semaphore
from typing import Any, TypeVar

from modulo7.indexer.workers import guarded_pool, run_in_time
from modulo7.web.errors import UnavailableError

Job = TypeVar("Job")
Result = TypeVar("Result")

_BUSY = "The server is busy. Try again in a moment."
_LONGEST_WAIT = 60
_LONGEST_QUEUE = 48


class Turns:
    """Lets a few threads in at once. The queue is bounded, so that it never takes all the threads."""

    def __init__(self, at_once: int) -> None:
        self._running, self._admitted = Semaphore(at_once), Semaphore(at_once + _LONGEST_QUEUE)

    @contextmanager
    def taken(self) -> Iterator[None]:
        """Wait for a turn."""
        with _held(self._admitted, 0), _held(self._running, _LONGEST_WAIT):
            yield


@contextmanager
def _held(semaphore: Semaphore, seconds: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=seconds):
        raise UnavailableError(_BUSY)
    try:
        yield
    finally:
        semaphore.release()


class Contained:
    """A worker process that does one job at a time, and is replaced when it is lost."""

    def __init__(self, task: str, seconds: float) -> None:
        self._task, self._seconds = task, seconds
        self._turns, self._closing = Turns(1), Lock()
        self._pool: Any = None

    def run(self, work: Callable[[Job], Result], job: Job) -> Result:
        """Return `work(job)`, or raise what it raised."""
        with self._turns.taken():
            # A worker that died while idle is no fault of this job.
            for is_last in (self._pool is None, True):
                started = time.monotonic()
                self._pool = self._pool or guarded_pool(1)
                try:
                    result: Result = self._pool.submit(run_in_time, work, [job], self._seconds).result()[0]
                    return result
                except BrokenExecutor:
                    self.close()
                if time.monotonic() - started >= self._seconds:
                    raise UnavailableError(f"{self._task} took over the limit of {self._seconds:g} seconds.")
                if is_last:
                    break
        raise UnavailableError(f"{self._task} crashed or ran out of memory.")

    def close(self) -> None:
        """End the process. The next job starts another."""
        with self._closing:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)
