"""One indexing run: walk, skip what is unchanged, read on all cores, store."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from modulo7 import progress
from modulo7.cluster.database import Database
from modulo7.errors import UsageError
from modulo7.exporting.files import is_archive
from modulo7.indexer.collections import Collections
from modulo7.indexer.conversion import Converted, convert
from modulo7.indexer.origin import Collection, SourceFile
from modulo7.indexer.parts import Part
from modulo7.indexer.pruning import prune_folder, site_of
from modulo7.indexer.report import Failure, IndexReport
from modulo7.indexer.restore import restore
from modulo7.indexer.store import Store
from modulo7.indexer.tracks import Join
from modulo7.indexer.walk import distinct_paths, walk
from modulo7.indexer.workers import Workers
from modulo7.plugins.companions import namesakes
from modulo7.plugins.notations.sargam.dialects import dialect_named
from modulo7.plugins.reading import (
    may_hold_sargam,
    may_hold_songs,
    missing_extra,
    not_music,
    printable,
    readers_for,
)

_FILES_PER_LOOKUP = 500
_MOST_HELD_BACK = 5_000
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
    def __init__(
        self,
        database: Database,
        paths: list[Path],
        collection: str | None,
        sargam_dialect: str | None,
        part: Part,
    ) -> None:
        dialect = database.open_for_writing().dialect
        self.report, self._sargam_dialect, self._part = IndexReport(), sargam_dialect, part
        self._songs, self._paths, self._name = database.songs, paths, collection
        self._named_files = {path for path in paths if not path.is_dir()}
        # An interrupted run may have left songs that searches cannot see yet.
        self._songs.refresh()
        self._store = Store(self._songs, self.report)
        self._collections = Collections(self._songs, self._settle, part)
        self._waiting: list[SourceFile] = []
        self._held_back: dict[str, SourceFile] = {}
        self.walked: list[tuple[Path, Collection]] = []
        self._workers: Workers[SourceFile, Converted] = Workers(
            partial(convert, dialect=dialect),
            lambda reason: Converted(failure=reason),
            database.connection.settings.workers,
        )
        self._bar = progress.bar("Indexing", _count_files(paths), " files")
        self._join = Join(database, dialect, self.report, self._pass_over, self._bar.update)

    def finish(self) -> IndexReport:
        with self._workers, self._join, self._bar:
            named: defaultdict[Path, list[str]] = defaultdict(list)
            for path in self._paths:
                if path in self._named_files:
                    named[path.parent].append(path.name)
                else:
                    self._offer_folder(path)
            for folder, names in named.items():
                _, beside = next(walk(folder))
                collection = self._collection_of(folder, whole=False)
                self._offer(folder, names, collection, beside if isinstance(beside, list) else names)
            self._settle()
        return self.report

    def _collection_of(self, folder: Path, *, whole: bool) -> Collection:
        if self._name:
            return self._collections.named(self._name, folder, whole=whole)
        return self._collections.holding(folder, whole=whole)

    def _offer_folder(self, top: Path) -> None:
        self.walked.append((top, self._collection_of(top, whole=True)))
        for folder, names in walk(top):
            if isinstance(names, OSError):
                self.report.failed.append(Failure(printable(folder), str(names.strerror).lower()))
            else:
                self._offer(folder, names, self._collections.holding(folder, whole=True), names)

    def _offer(self, folder: Path, names: list[str], collection: Collection, beside: list[str]) -> None:
        """Queue some files of a folder. Lyrics named like a score wait until it is known if they join it."""
        others = {name for name in names if not self._part.reads(folder / name, collection.root)}
        self._bar.update(sum(bool(readers_for(name)) for name in others))
        names = [name for name in names if name not in others]
        site, texts = site_of(folder), namesakes(beside)
        held_back = {text for name in names for text in texts.get(name, ())}
        for name in names:
            if name in held_back or not (file := self._found(folder / name, collection, site)):
                continue
            if name in texts:
                found = (self._found(folder / text, collection, site) for text in texts[name])
                file = replace(file, companions=tuple(filter(None, found)))
                self._held_back |= {companion.key: companion for companion in file.companions}
            self._queue(file)
        if len(self._held_back) > _MOST_HELD_BACK:
            self._settle()

    def _found(self, path: Path, collection: Collection, site: str) -> SourceFile | None:
        if not readers_for(path.name):
            self._pass_over(path)
            return None
        try:
            status = path.stat()
        except OSError as error:
            self.report.failed.append(Failure(printable(path), str(error.strerror).lower()))
            self._bar.update()
            return None
        dialect = self._sargam_dialect if self._sargam_dialect and may_hold_sargam(path.name) else None
        return SourceFile(path, collection, status.st_size, status.st_mtime_ns, site, dialect=dialect)

    def _queue(self, file: SourceFile) -> None:
        if not may_hold_songs(file.path.name):
            self._join.offer(file)
            return
        self._waiting.append(file)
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
            if converted.has_tracks:
                if self._part.joins_tracks:
                    self._join.offer(file)
                continue
            self._store.put(file, converted)
            if converted == Converted() and self._paths == [file.path]:
                self.report.failed.append(Failure(file.shown, str(not_music(file.path))))
            elif converted == Converted() and (advice := missing_extra(file.path.name)):
                note = f"Some files were skipped unseen. {advice}"
                self.report.notes += [] if note in self.report.notes else [note]
            self._bar.update()

    def _settle(self) -> None:
        self._dispatch()
        self._keep(self._workers.drain())
        held_back, self._held_back, joined = self._held_back, {}, self._store.absorb_joined()
        self._bar.update(len(joined))
        for key in held_back.keys() - joined:
            self._queue(held_back[key])
        self._dispatch()
        self._keep(self._workers.drain())
        self._store.flush()
        self._join.settle()
        self._songs.refresh()


def index(
    database: Database,
    paths: Iterable[str | os.PathLike[str]],
    collection: str | None,
    prune: bool,
    dialect: str | None = None,
    part: str | tuple[int, int] | None = None,
) -> IndexReport:
    """Index files and folders, or one part of them."""
    named, share = list(paths), Part.parse(part)
    archives = distinct_paths(filter(is_archive, named))
    found = distinct_paths(path for path in named if not is_archive(path))
    if archives:
        if found or collection or prune or part:
            raise UsageError(
                "Restore archives by themselves: without other paths, --collection, --part or --prune."
            )
        return restore(database, archives)
    if not found:
        raise UsageError("Name at least one file or folder to index.")
    if collection and len({path if path.is_dir() else path.parent for path in found}) > 1:
        raise UsageError("A collection's name can be given to only one folder at a time.")
    run = _Run(database, found, collection, dialect_named(dialect).name if dialect else None, share)
    report = run.finish()
    for top, walked in run.walked if prune else ():
        prune_folder(database.songs, top, walked, share, report)
    return report
