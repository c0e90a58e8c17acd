"""Filling a database: first the real music at hand, then tunes from a Markov model of it."""

import os
import random
import shutil
from functools import cached_property

import platformdirs

from benchmarks.data import real_files, real_songs
from benchmarks.indexing import timed_index
from benchmarks.markov import Markov
from modulo7 import Library

FOLDER = platformdirs.user_cache_path("modulo7-benchmarks") / "markov"
TUNES_PER_BOOK = 1_000


class Growing:
    """A database that is kept between runs."""

    def __init__(self, library: Library) -> None:
        self._library = library

    @cached_property
    def _model(self) -> Markov:
        return Markov(real_songs())

    def _size(self) -> int:
        return self._library.databases().get(self._library.settings.db, 0)

    def to(self, size: int) -> None:
        """Index until there are about so many songs."""
        files = real_files()
        random.Random(1).shuffle(files)
        if self._size() < 0.9 * size and size < 20_000:
            self._index("real songs", files[: len(files) * size // 16_500])
        elif self._size() < 0.9 * size:
            self._library.index(files)
            first, last = self._size() // TUNES_PER_BOOK, size // TUNES_PER_BOOK
            (folder := FOLDER / str(size)).mkdir(parents=True, exist_ok=True)
            for book in range(first, last):
                self._model.write_book(folder / f"{book}.abc", TUNES_PER_BOOK, seed=book)
            self._index("generated tunes", folder)
            shutil.rmtree(folder)

    def _cpu_seconds(self) -> float:
        nodes = self._library._connection.request("GET", "/_nodes/stats/process")["nodes"].values()
        return sum(os.times()[:4]) + sum(node["process"]["cpu"]["total_in_millis"] for node in nodes) / 1000

    def _index(self, what: str, paths) -> None:
        before = self._size()
        cpu_before = self._cpu_seconds()
        seconds, peak = timed_index(self._library, paths)
        cpu = self._cpu_seconds() - cpu_before
        added = self._size() - before
        print(
            f"Indexed {added:,} {what} at {1000 * seconds / added:.2f} ms each "
            f"({1000 * cpu / added:.2f} ms of CPU, with OpenSearch's), in {peak:.0f} MB",
            flush=True,
        )
