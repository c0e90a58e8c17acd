"""A database into an archive, and back."""

import os
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from modulo7 import progress
from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database
from modulo7.cluster.ragas import Embedding
from modulo7.cluster.songs import SongIndex, Write, hits_of
from modulo7.errors import ReadError
from modulo7.exporting.archive import SONG_KIND, Record, read_archive, write_archive
from modulo7.exporting.files import new_file
from modulo7.indexer.documents import Provenance, build_document
from modulo7.indexer.report import Failure, IndexReport
from modulo7.indexer.stored import ingredients
from modulo7.indexer.workers import Workers
from modulo7.music.packing import pack
from modulo7.plugins.reading import as_read_error, printable
from modulo7.schema import GRAMS, LINES, VECTORS, VectorDialect

_EMBEDDING_KIND = "raga embedding"
_SONGS_PER_FETCH = 256
_SONGS_PER_BATCH = 32
_STORED = {"excludes": [GRAMS, LINES, VECTORS]}


def _batched(items: Iterable[Record], size: int) -> Iterator[list[Record]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


def matching(songs: SongIndex, query: Json) -> Iterator[Json]:
    """Yield the stored songs that match a query, all as they were at one moment."""
    return (hit["_source"] for hit in songs.scan({"query": query, "_source": _STORED}, _SONGS_PER_FETCH))


def with_ids(songs: SongIndex, ids: Iterator[str]) -> Iterator[Json]:
    """Yield stored songs in the order of their ids."""
    while wanted := list(islice(ids, _SONGS_PER_FETCH)):
        body = {"query": {"ids": {"values": wanted}}, "_source": _STORED, "size": len(wanted)}
        found = {hit["_id"]: hit["_source"] for hit in hits_of(songs.search(body))}
        yield from (found[song_id] for song_id in wanted if song_id in found)


def archive(
    sources: Iterable[Json], path: str | os.PathLike[str], *, force: bool, trained: Sequence[Embedding] = ()
) -> int:
    """Write stored songs and trained ragas to an archive, and return how many songs there were."""
    with new_file(path, force=force) as file, progress.bar("Exporting", None, " songs") as bar:

        def records() -> Iterator[Record]:
            for song, provenance in map(ingredients, sources):
                yield Record.of_song(song, provenance.model_dump(mode="json"))
                bar.update()
            for one in trained:
                facts = one._asdict()
                yield Record(_EMBEDDING_KIND, facts, facts.pop("vector").astype("<f4").tobytes())

        return write_archive(file, records()) - len(trained)


class _Job(NamedTuple):
    record: Record
    stored: Json | None


def _rebuild(job: _Job, dialect: VectorDialect) -> bytes | str | None:
    """Return the document to store, or why there is none, or None if the stored one needs no change."""
    try:
        with as_read_error():
            song, facts = job.record.song(), job.record.facts["provenance"]
            if unknown := sorted(facts.keys() - Provenance.model_fields.keys()):
                return f"its '{unknown[0]}' needs a newer Modulo7"
            provenance = Provenance.model_validate(facts, strict=False)
            if job.stored:
                kept, origin = ingredients(job.stored)
                if pack(kept) != pack(song):
                    return (
                        f"the database has another version of “{kept.title}”, which was kept; "
                        f"remove {origin.id} first to restore the archive's"
                    )
                if (attached := provenance.attached | origin.attached) == origin.attached:
                    return None
                song, provenance = kept, origin.model_copy(update={"attached": attached})
            return build_document(song, provenance, dialect)[0]
    except ReadError as error:
        return str(error)


def _id(record: Record) -> str:
    return str(record.facts["provenance"]["id"])


def _songs_of(
    path: str | os.PathLike[str], report: IndexReport, trained: list[Embedding]
) -> Iterator[Record]:
    """Yield the songs that can be read, collect the trained ragas, and report whatever else there is."""
    unknown = set()
    try:
        with as_read_error():
            for record in read_archive(path):
                if record.kind == _EMBEDDING_KIND:
                    trained.append(Embedding(**record.facts, vector=np.frombuffer(record.data, "<f4")))
                elif record.kind != SONG_KIND:
                    unknown.add(record.kind)
                elif _id(record):
                    yield record
    except ReadError as error:
        report.failed.append(Failure(printable(path), str(error)))
    report.failed += [
        Failure(printable(path), f"its records of the kind '{kind}' need a newer Modulo7")
        for kind in sorted(unknown)
    ]


def _store(songs: SongIndex, results: list[tuple[_Job, bytes | str | None]], report: IndexReport) -> None:
    rejected = songs.write([Write(_id(job.record), made) for job, made in results if isinstance(made, bytes)])
    for job, made in results:
        if reason := made if isinstance(made, str) else rejected.get(_id(job.record)):
            report.failed.append(Failure(str(job.record.facts.get("path")), f"not restored: {reason}"))
        elif made is None:
            report.unchanged += 1
        elif job.stored:
            report.updated += 1
        else:
            report.added += 1


def _restore(database: Database, path: str | os.PathLike[str], report: IndexReport) -> None:
    trained: list[Embedding] = []
    records = _songs_of(path, report, trained)
    # A file that is no archive must not leave an empty database behind.
    if (first := next(records, None)) is None:
        return
    work, songs = partial(_rebuild, dialect=database.open_for_writing().dialect), database.songs
    workers: Workers[_Job, bytes | str | None] = Workers(work, str, database.connection.settings.workers)
    with workers, progress.bar("Restoring", None, " songs") as bar:
        for batch in _batched(chain([first], records), _SONGS_PER_FETCH):
            stored = songs.get([_id(record) for record in batch])
            results: list[tuple[_Job, bytes | str | None]] = []
            for few in _batched(batch, _SONGS_PER_BATCH):
                results += workers.submit([_Job(record, stored.get(_id(record))) for record in few])
            _store(songs, results, report)
            bar.update(len(batch))
        _store(songs, list(workers.drain()), report)
    songs.refresh()
    kept = {(one.key, one.method) for one in database.trained.all()}
    database.trained.put([one for one in trained if (one.key, one.method) not in kept])


def restore(database: Database, paths: Iterable[str | os.PathLike[str]]) -> IndexReport:
    """Add the songs of archives to a database. No stored song is replaced."""
    report = IndexReport()
    for path in paths:
        _restore(database, path, report)
    return report
