"""One command at a time. The system frees a lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from modulo7.progress import say


@contextmanager
def locked(path: Path, job: str) -> Iterator[None]:
    """Hold the lock at `path`, telling the user if another command is doing `job`."""
    lock = FileLock(path)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        say(f"Waiting for another command to {job}...")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
