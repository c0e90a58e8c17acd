"""Rebuilding every document from its stored song, while the database stays in use."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from heapq import merge
from itertools import groupby, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

from modulo7 import progress
from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database, State
from modulo7.cluster.generations import filling_alias, marks
from modulo7.cluster.songs import SongIndex, Write
from modulo7.errors import ClusterError, Modulo7Error, ReadError
from modulo7.indexer.documents import build_document
from modulo7.indexer.report import ReindexReport
from modulo7.indexer.stored import ingredients
from modulo7.indexer.workers import Workers
from modulo7.plugins.reading import as_read_error
from modulo7.schema import VectorDialect

_SONGS_PER_FETCH = 256
_SONGS_PER_BATCH = 32
# Writers are blocked only once a pass finds this few changes, or after this many passes.
_FEW_CHANGES, _OPEN_PASSES = 1_000, 4
_UNHARMED = "The database is as it was."


def rebuild(source: Json, dialect: VectorDialect) -> bytes | str:
    """Return the new document, or else why there is none."""
    try:
        with as_read_error():
            return build_document(*ingredients(source), dialect)[0]
    except ReadError as error:
        return str(error)


def _differing(before: Iterable[str], now: Iterable[str]) -> Iterator[str]:
    """Yield the ids that are added, changed or gone, given two sorted listings of "id version"."""
    for song_id, group in groupby(merge(before, now), key=lambda line: line.partition(" ")[0]):
        lines = list(group)
        if len(lines) == 1 or lines[0] != lines[1]:
            yield song_id


class _Copy:
    """Brings the new index into line with the old. What has been copied is listed on disk, not in memory."""

    def __init__(
        self, old: SongIndex, new: SongIndex, workers: Workers[Json, bytes | str], folder: Path
    ) -> None:
        self._old, self._new, self._workers = old, new, workers
        self._copied, self._listing = folder / "copied", folder / "listing"
        self._copied.touch()
        self.songs = 0

    def _list(self, listing: TextIO) -> None:
        self._old.refresh()
        self.songs = 0
        for hit in self._old.scan({"_source": False, "seq_no_primary_term": True}):
            listing.write(f"{hit['_id']} {hit['_primary_term']} {hit['_seq_no']}\n")
            self.songs += 1

    def catch_up(self) -> int:
        """Copy what has changed since the last pass, which at first is everything. Return how much."""
        with self._listing.open("w", encoding="utf-8") as listing:
            self._list(listing)
        changes, total = 0, None if self._copied.stat().st_size else self.songs
        with (
            self._copied.open(encoding="utf-8") as before,
            self._listing.open(encoding="utf-8") as now,
            progress.bar("Reindexing" if total else "Catching up", total, " songs") as bar,
        ):
            differing = _differing(before, now)
            while ids := list(islice(differing, _SONGS_PER_FETCH)):
                self._copy(ids)
                changes += len(ids)
                bar.update(len(ids))
            self._store(self._documents(self._workers.drain()))
        self._listing.replace(self._copied)
        return changes

    def _copy(self, ids: list[str]) -> None:
        found = self._old.get(ids)
        writes, sources = [Write(song_id, None) for song_id in ids if song_id not in found], [*found.values()]
        for start in range(0, len(sources), _SONGS_PER_BATCH):
            writes += self._documents(self._workers.submit(sources[start : start + _SONGS_PER_BATCH]))
        self._store(writes)

    @staticmethod
    def _documents(results: Iterable[tuple[Json, bytes | str]]) -> list[Write]:
        writes = []
        for source, outcome in results:
            if isinstance(outcome, str):
                song = f"“{source['title']}” (id {source['id']}, from {source['path']})"
                raise Modulo7Error(f"Cannot rebuild {song}: {outcome}. {_UNHARMED}")
            writes.append(Write(source["id"], outcome))
        return writes

    def _store(self, writes: list[Write]) -> None:
        for song_id, reason in self._new.write(writes).items():
            raise ClusterError(f"OpenSearch rejected the song with the id {song_id}: {reason}. {_UNHARMED}")

    def verify(self) -> None:
        """Make the copy searchable, and check that it has as many songs as the original."""
        self._new.refresh()
        if (count := self._new.count()) != self.songs:
            raise ClusterError(f"The new index holds {count:,} of {self.songs:,} songs. {_UNHARMED}")


def _replace(database: Database, old: State, new: State) -> int:
    connection = database.connection
    workers: Workers[Json, bytes | str] = Workers(
        partial(rebuild, dialect=new.dialect), str, connection.settings.workers
    )
    with workers, TemporaryDirectory(prefix="modulo7-") as folder:
        target = SongIndex(connection, filling_alias(new.index))
        copy = _Copy(SongIndex(connection, old.index), target, workers, Path(folder))
        for _ in range(_OPEN_PASSES):
            if copy.catch_up() <= _FEW_CHANGES:
                break
        with database.generations.writes_blocked(old.index, new.index):
            copy.catch_up()
            copy.verify()
        database.generations.swap(old.index, new.index)
    return copy.songs


def reindex(database: Database) -> ReindexReport:
    """Rebuild a database for the installed plugins. It takes over from any reindex that began earlier."""
    database.state()
    database.generations.abandon()
    old = database.find() or database.state()
    new = database.create_successor()
    try:
        songs = _replace(database, old, new)
    except ClusterError as error:
        if len(marks(database.connection, f"{old.index},{new.index}")) == 2:
            raise
        raise ClusterError(
            f"Another process took over '{database.name}' during this reindex. No song was lost by it. "
            "Unless that was another reindex, run this again."
        ) from error
    finally:
        # What cannot be cleared away now is cleared by the next writer or reindex.
        with suppress(ClusterError):
            database.generations.abandon(new.index)
            database.find()
    return ReindexReport(songs, sorted(name for name, _ in new.features.items() - old.features.items()))
