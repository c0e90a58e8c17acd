"""Joining the files of the Million Song Dataset into one song for each track."""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self, TypeVar

import orjson

from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database
from modulo7.cluster.songs import MAX_WINDOW, Write, hits_of
from modulo7.errors import ReadError
from modulo7.indexer.origin import SourceFile
from modulo7.indexer.report import Failure, IndexReport
from modulo7.indexer.track_work import Row, Track, build, listed_rows, rows_of, song_id
from modulo7.indexer.workers import Workers
from modulo7.plugins.readers.msd.parts import SUBSTANCE
from modulo7.schema import ORIGIN, VectorDialect

_FILES_PER_LOOKUP = 500
_ROWS_PER_MERGE = 2_000
_JOBS_PER_BATCH = 32
# A larger file is read a row at a time by the main process, and has no limit on its seconds.
_SMALL_FILE_BYTES = 2 * 2**20
_MOST_FAILURES_PER_FILE = 100
_Item = TypeVar("_Item")
_Result = TypeVar("_Result")


class _Outcome(IntEnum):
    """A track that several files name is counted once, by the highest of these."""

    waiting = 0
    unchanged = 1
    updated = 2
    removed = 3
    added = 4


def _chunks(items: Iterable[_Item], size: int) -> Iterator[list[_Item]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def _run(workers: Workers[_Item, _Result], jobs: Iterable[_Item]) -> Iterator[tuple[_Item, _Result]]:
    for batch in _chunks(jobs, _JOBS_PER_BATCH):
        yield from workers.submit(batch)
    yield from workers.drain()


class Join:
    """Records what files say of tracks, and keeps the tracks' songs in line with that.

    `pass_over` is called with each file that turns out not to be about tracks.
    """

    def __init__(
        self,
        database: Database,
        dialect: VectorDialect,
        report: IndexReport,
        pass_over: Callable[[Path], object],
        advance: Callable[[int], object],
    ) -> None:
        self._songs, self._tracks, self._report = database.songs, database.tracks, report
        self._pass_over, self._advance, count = pass_over, advance, database.connection.settings.workers
        self._readers: Workers[SourceFile, list[Row | ReadError]] = Workers(
            listed_rows, lambda reason: [ReadError(reason)], count
        )
        self._builders: Workers[Track, tuple[bytes, str] | str | None] = Workers(
            partial(build, dialect=dialect), str, count
        )
        self._files: list[SourceFile] = []
        self._rows: list[Row] = []
        self._finished: dict[str, Json] = {}
        self._unfinished: set[str] = set()
        # A nameless database lies on disk, so a million tracks take no memory.
        self._tally = sqlite3.connect("")
        self._tally.execute("create table tally (track text primary key, outcome int) without rowid")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._readers.__exit__()
        self._builders.__exit__()
        for outcome, count in self._tally.execute("select outcome, count(*) from tally group by outcome"):
            name = _Outcome(outcome).name
            setattr(self._report, name, getattr(self._report, name) + count)
        self._tally.close()

    def _count(self, outcomes: Iterable[tuple[str, _Outcome]]) -> None:
        self._tally.executemany(
            "insert into tally values (?, ?) "
            "on conflict (track) do update set outcome = max(outcome, excluded.outcome)",
            ((track, int(outcome)) for track, outcome in outcomes),
        )

    def offer(self, file: SourceFile) -> None:
        """Queue a file."""
        self._files.append(file)
        if len(self._files) == _FILES_PER_LOOKUP:
            self.settle()

    def settle(self) -> None:
        """Read and store the queued files that have changed."""
        files, self._files = self._files, []
        records = self._tracks.get([file.key for file in files])
        changed = self._changed(files, records)
        self._advance(len(files) - len(changed))
        for file, rows in _run(self._readers, (file for file in changed if file.size <= _SMALL_FILE_BYTES)):
            self._take(file, rows, records.get(file.key))
        for file in changed:
            if file.size > _SMALL_FILE_BYTES:
                self._take(file, rows_of(file), records.get(file.key))
        self._merge()

    def _changed(self, files: Sequence[SourceFile], records: dict[str, Json]) -> list[SourceFile]:
        same = {f.key: records[f.key] for f in files if records.get(f.key, {}).get("seen") == f.seen}
        named = ((key, track) for key, record in same.items() for track in record["tracks"])
        bereft = set()
        for chunk in _chunks(named, MAX_WINDOW):
            ids = [song_id(track) for _, track in chunk]
            body = {"query": {"ids": {"values": ids}}, "size": len(ids), "sort": ["id"]}
            hits = hits_of(self._songs.search(body | {"stored_fields": "_none_"}, "hits.hits.sort"))
            found = {hit["sort"][0] for hit in hits}
            exist = [name in found for name in ids]
            pairs = list(zip(chunk, exist, strict=True))
            self._count(
                (track, _Outcome.unchanged if is_song else _Outcome.waiting) for (_, track), is_song in pairs
            )
            bereft |= {key for (key, _), is_song in pairs if not is_song and same[key]["kind"] in SUBSTANCE}
        changed = []
        for file in files:
            if file.key in same and file.key not in bereft:
                self._report.failed += [Failure(file.shown, reason) for reason in same[file.key]["failures"]]
            else:
                changed.append(file)
        return changed

    def _add(self, row: Row) -> None:
        self._rows.append(row)
        if len(self._rows) == _ROWS_PER_MERGE:
            self._merge()

    def _take(self, file: SourceFile, rows: Iterable[Row | ReadError], before: Json | None) -> None:
        tracks: dict[str, None] = {}
        failures, bad, kind = [], 0, ""
        for row in rows:
            if isinstance(row, Row):
                tracks[row.track], kind = None, row.kind
                self._add(row)
            elif (bad := bad + 1) <= _MOST_FAILURES_PER_FILE:
                failures.append(str(row))
        if bad > len(failures):
            failures.append(f"{bad - len(failures):,} more of its rows are bad")
        if not (tracks or failures):
            if before:
                failures.append("it no longer holds music")
            else:
                self._pass_over(file.path)
        self._report.failed += [Failure(file.shown, reason) for reason in failures]
        if tracks:
            lost = [track for track in before["tracks"] if track not in tracks] if before else []
            # A track that is missing from a damaged file may be one of the bad rows, so it stays.
            for track in () if failures else lost:
                self._add(Row(track, file.key, kind, None))
            kept = [*tracks, *(lost if failures else ())]
            self._finished[file.key] = {"seen": file.seen, "kind": kind, "tracks": kept, "failures": failures}
        self._advance(1)

    def _merge(self) -> None:
        """Store the rows, then their songs, and only then that their files are done."""
        rows, self._rows = self._rows, []
        changed = defaultdict(set)
        for row in rows:
            changed[row.track].add(row.kind)
        parts = defaultdict(dict, self._tracks.get(list(changed)))
        for row in rows:
            parts[row.track].pop(row.file, None)
            parts[row.track] |= {row.file: row.part} if row.part else {}
        self._tracks.put(parts)
        stored = self._songs.get([song_id(track) for track in changed])
        tracks = [
            Track(name, parts[name], kinds, stored.get(song_id(name))) for name, kinds in changed.items()
        ]
        self._count((track.id, _Outcome.waiting) for track in tracks if track.parts and not track.stored)
        self._store([track for track in tracks if track.stored or track.changed & {*SUBSTANCE}])
        finished, self._finished = self._finished, {}
        self._tracks.put({key: record for key, record in finished.items() if key not in self._unfinished})

    def _store(self, tracks: list[Track]) -> None:
        pending = []
        for track, made in _run(self._builders, tracks):
            name, origin = song_id(track.id), track.stored[ORIGIN] if track.stored else None
            if isinstance(made, str):
                self._fail(track, made)
            elif made is None:
                pending += [(track, Write(name, None), _Outcome.removed)] if origin else []
            elif origin and origin["digest"] == made[1] and origin == orjson.loads(made[0])[ORIGIN]:
                self._count([(track.id, _Outcome.unchanged)])
            else:
                is_same = origin and origin["digest"] == made[1]
                outcome = _Outcome.unchanged if is_same else _Outcome.updated if origin else _Outcome.added
                pending.append((track, Write(name, made[0]), outcome))
        rejected = self._songs.write([write for _, write, _ in pending])
        self._count((track.id, outcome) for track, write, outcome in pending if write.id not in rejected)
        for track, write, _ in pending:
            if write.id in rejected:
                self._fail(track, f"OpenSearch rejected it: {rejected[write.id]}")

    def _fail(self, track: Track, reason: str) -> None:
        self._unfinished |= track.parts.keys()
        self._report.failed.append(Failure(track.id, reason))
