"""Changing what is attached to stored songs, and rebuilding their documents to match."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

from modulo7.cluster.connection import Json
from modulo7.cluster.database import Database
from modulo7.cluster.songs import Write
from modulo7.indexer.reindex import rebuild
from modulo7.indexer.report import Failure
from modulo7.indexer.workers import Workers
from modulo7.schema import ORIGIN

# A song's id, and its new attachments by kind. An empty one is removed, and other kinds stay.
Change = tuple[str, Mapping[str, Any]]

_SONGS_PER_FETCH = 256
_SONGS_PER_BATCH = 32


@dataclass
class Attached:
    """How many songs were rewritten, and those that could not be."""

    songs: int = 0
    failed: list[Failure] = field(default_factory=list)


def attachments(source: Json) -> dict[str, Any]:
    """Return what is attached to a stored song."""
    attached: dict[str, Any] = source.get(ORIGIN, {}).get("attached", {})
    return attached


def stored_songs(database: Database, parts: Iterable[str], query: Json | None = None) -> Iterator[Json]:
    """Yield the id and the named parts of every stored song, or of those that a query matches."""
    body = {"_source": ["id", *parts]} | ({"query": query} if query else {})
    return (hit["_source"] for hit in database.songs.scan(body))


def _changed(database: Database, changes: dict[str, Mapping[str, Any]]) -> Iterator[Json]:
    # Fetched only now, so that what was written since the changes were planned is kept.
    for song_id, source in database.songs.get(list(changes)).items():
        before = attachments(source)
        after = {kind: value for kind, value in {**before, **changes[song_id]}.items() if value}
        if after != before:
            yield source | {ORIGIN: source[ORIGIN] | {"attached": after}}


def _store(database: Database, results: list[tuple[Json, bytes | str]], done: Attached) -> None:
    writes = [Write(source["id"], outcome) for source, outcome in results if isinstance(outcome, bytes)]
    rejected = database.songs.write(writes)
    for source, outcome in results:
        if isinstance(outcome, str):
            done.failed.append(Failure(source["path"], outcome))
        elif reason := rejected.get(source["id"]):
            done.failed.append(Failure(source["path"], f"OpenSearch rejected it: {reason}"))
        else:
            done.songs += 1


def attach(database: Database, changes: Iterable[Change]) -> Attached:
    """Apply changes as they come, at most one to a song. Songs that would stay the same are not written."""
    database.state()
    work = partial(rebuild, dialect=database.open_for_writing().dialect)
    workers: Workers[Json, bytes | str] = Workers(work, str, database.connection.settings.workers)
    done, waiting = Attached(), iter(changes)
    with workers:
        while some := dict(islice(waiting, _SONGS_PER_FETCH)):
            sources = _changed(database, some)
            results: list[tuple[Json, bytes | str]] = []
            while batch := list(islice(sources, _SONGS_PER_BATCH)):
                results += workers.submit(batch)
            _store(database, results, done)
        _store(database, list(workers.drain()), done)
    database.songs.refresh()
    return done


def attach_few(database: Database, changes: Iterable[Change]) -> Attached:
    """Apply a handful of changes in this process, which is quicker than starting workers for them."""
    database.state()
    dialect, done = database.open_for_writing().dialect, Attached()
    _store(
        database, [(source, rebuild(source, dialect)) for source in _changed(database, dict(changes))], done
    )
    database.songs.refresh()
    return done
