"""Worker processes, in which a job that hangs or crashes costs only itself."""

import faulthandler
import gc
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future
from pathlib import Path
from threading import Thread
from typing import Any, Generic, Self, TypeVar

import psutil
from loky import ProcessPoolExecutor, cpu_count

from modulo7 import limits

Job = TypeVar("Job")
Result = TypeVar("Result")

# The processes already fill the cores, so numerical libraries need no threads of their own.
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_BATCHES_PER_WORKER = 8
_ALLOCATIONS_PER_COLLECTION = 50_000
_SECONDS_BETWEEN_CHECKS = 0.2


def _watch_memory(most_bytes: int) -> None:
    """End this process before it starves the others, or as soon as nobody waits for it."""
    process = psutil.Process()
    parent = process.ppid()
    while process.memory_info().rss <= most_bytes and process.ppid() == parent:
        time.sleep(_SECONDS_BETWEEN_CHECKS)
    os._exit(1)


def _prepare_worker(most_bytes: int) -> None:
    # The main process decides what Ctrl-C means.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    faulthandler.disable()
    # Songs hold few cycles, and collecting often would keep scanning the libraries' objects.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    Thread(target=_watch_memory, args=[most_bytes], daemon=True).start()


def guarded_pool(count: int) -> Any:
    """Start processes that end themselves if they take too much memory."""
    return ProcessPoolExecutor(
        count, initializer=_prepare_worker, initargs=[limits.MAX_WORKER_BYTES], env=_ONE_THREAD
    )


def run_in_time(work: Callable[[Job], Result], jobs: Sequence[Job], seconds: float) -> list[Result]:
    """Do some jobs in a worker, which ends if one of them takes too long."""
    results = []
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere:
        try:
            for job in jobs:
                # This watchdog ends the process even while compiled code holds the interpreter.
                faulthandler.dump_traceback_later(seconds, exit=True, file=nowhere)
                results.append(work(job))
        finally:
            faulthandler.cancel_dump_traceback_later()
    return results


class Workers(Generic[Job, Result]):
    """Runs `work` on batches of jobs, in order. `lost` makes the result of a job that killed its worker."""

    def __init__(
        self, work: Callable[[Job], Result], lost: Callable[[str], Result], count: int | None
    ) -> None:
        self._work, self._lost = work, lost
        self._count = count or cpu_count()
        self._pool: Any = None
        self._running: deque[tuple[Sequence[Job], Future[list[Result]]]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def _stop(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
        self._pool = None

    def _start(self, jobs: Sequence[Job]) -> Future[list[Result]]:
        self._pool = self._pool or guarded_pool(self._count)
        future: Future[list[Result]] = Future()
        try:
            future = self._pool.submit(run_in_time, self._work, jobs, limits.MAX_SECONDS_PER_FILE)
        except BrokenExecutor as error:
            future.set_exception(error)
        return future

    def submit(self, jobs: Sequence[Job]) -> Iterator[tuple[Job, Result]]:
        """Queue a batch, and yield earlier results until the queue is short again."""
        self._running.append((jobs, self._start(jobs)))
        while self._running and (
            self._running[0][1].done() or len(self._running) > self._count * _BATCHES_PER_WORKER
        ):
            yield from self._next_batch()

    def drain(self) -> Iterator[tuple[Job, Result]]:
        """Yield all the results still to come."""
        while self._running:
            yield from self._next_batch()

    def _next_batch(self) -> Iterator[tuple[Job, Result]]:
        jobs, future = self._running.popleft()
        if not isinstance(future.exception(), BrokenExecutor):
            yield from zip(jobs, future.result(), strict=True)
            return
        # Any unfinished job may be the culprit, so each runs again by itself.
        self._stop()
        for job in jobs:
            yield job, self._alone(job)

    def _alone(self, job: Job) -> Result:
        started = time.monotonic()
        try:
            return self._start([job]).result()[0]
        except BrokenExecutor:
            self._stop()
        if time.monotonic() - started >= limits.MAX_SECONDS_PER_FILE:
            return self._lost(
                f"reading it took longer than the limit of {limits.MAX_SECONDS_PER_FILE} seconds"
            )
        return self._lost("the process that read it crashed or ran out of memory")
