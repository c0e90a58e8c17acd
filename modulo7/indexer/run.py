"""One indexing run: walk, skip what is unchanged, read on all cores, store."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from modulo7 import progress
from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.indexer.collections import Collections
from modulo7.indexer.conversion import Converted, convert
from modulo7.indexer.origin import Collection, SourceFile
from modulo7.indexer.report import Failure, IndexReport
from modulo7.indexer.store import Store
from modulo7.indexer.walk import distinct_paths, walk
from modulo7.indexer.workers import Workers
from modulo7.plugins.reading import not_music, printable, readers_for

_FILES_PER_LOOKUP = 500
_FILES_PER_BATCH = 32
_BYTES_PER_BATCH = 100_000


def _batches(files: list[SourceFile]) -> Iterator[list[SourceFile]]:
    """Group small files, which would otherwise cost more to hand to a worker than to read."""
    batch, size = [], 0
    for file in files:
        batch.append(file)
        size += file.size
        if len(batch) == _FILES_PER_BATCH or size > _BYTES_PER_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _count_files(paths: list[Path]) -> int:
    listings = (
        names for path in paths for _, names in (walk(path) if path.is_dir() else [(path, [path.name])])
    )
    return sum(bool(readers_for(name)) for names in listings if isinstance(names, list) for name in names)


class _Run:
    def __init__(self, database: Database, paths: list[Path], collection: str | None) -> None:
        dialect = database.open_for_writing().dialect
        self.report = IndexReport()
        self._songs, self._paths, self._name = database.songs, paths, collection
        self._named_files = {path for path in paths if not path.is_dir()}
        # An interrupted run may have left songs that searches cannot see yet.
        self._songs.refresh()
        self._store = Store(self._songs, self.report)
        self._collections = Collections(self._songs, self._settle)
        self._waiting: list[SourceFile] = []
        self._workers: Workers[SourceFile, Converted] = Workers(
            partial(convert, dialect=dialect),
            lambda reason: Converted(failure=reason),
            database.connection.settings.workers,
        )
        self._bar = progress.bar("Indexing", _count_files(paths), " files")

    def finish(self) -> IndexReport:
        with self._workers, self._bar:
            for path in self._paths:
                if path in self._named_files:
                    self._offer(path, self._collection_of(path.parent, whole=False))
                else:
                    self._offer_folder(path)
            self._settle()
        return self.report

    def _collection_of(self, folder: Path, *, whole: bool) -> Collection:
        if self._name:
            return self._collections.named(self._name, folder, whole=whole)
        return self._collections.holding(folder, whole=whole)

    def _offer_folder(self, top: Path) -> None:
        self._collection_of(top, whole=True)
        for folder, names in walk(top):
            if isinstance(names, OSError):
                self.report.failed.append(Failure(printable(folder), str(names.strerror).lower()))
                continue
            collection = self._collections.holding(folder, whole=True)
            for name in names:
                self._offer(folder / name, collection)

    def _offer(self, path: Path, collection: Collection) -> None:
        if not readers_for(path.name):
            self._pass_over(path)
            return
        try:
            status = path.stat()
        except OSError as error:
            self.report.failed.append(Failure(printable(path), str(error.strerror).lower()))
            self._bar.update()
            return
        self._waiting.append(SourceFile(path, collection, status.st_size, status.st_mtime_ns))
        if len(self._waiting) == _FILES_PER_LOOKUP:
            self._dispatch()

    def _pass_over(self, path: Path) -> None:
        self.report.skipped += 1
        if self._named_files == {path}:
            self.report.failed.append(Failure(printable(path), str(not_music(path))))

    def _dispatch(self) -> None:
        waiting, self._waiting = self._waiting, []
        changed = self._store.changed(waiting) if waiting else []
        self._bar.update(len(waiting) - len(changed))
        for batch in _batches(changed):
            self._keep(self._workers.submit(batch))

    def _keep(self, results: Iterable[tuple[SourceFile, Converted]]) -> None:
        for file, converted in results:
            self._store.put(file, converted)
            self._bar.update()

    def _settle(self) -> None:
        self._dispatch()
        self._keep(self._workers.drain())
        self._store.flush()
        self._songs.refresh()


def index(database: Database, paths: Iterable[str | os.PathLike[str]], collection: str | None) -> IndexReport:
    """Index files and folders."""
    found = distinct_paths(paths)
    if not found:
        raise UsageError("Name at least one file or folder to index.")
    if collection and len({path if path.is_dir() else path.parent for path in found}) > 1:
        raise UsageError("A collection's name can be given to only one folder at a time.")
    return _Run(database, found, collection).finish()
