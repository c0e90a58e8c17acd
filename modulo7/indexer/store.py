"""Bringing the stored songs of each file into line with what the file now holds."""

from base64 import b64decode
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from modulo7.cluster.connection import Json
from modulo7.cluster.songs import SongIndex, Write
from modulo7.indexer.conversion import Converted
from modulo7.indexer.inheritance import Bequest
from modulo7.indexer.origin import SourceFile, Stamp
from modulo7.indexer.report import Failure, IndexReport
from modulo7.music.packing import unpack
from modulo7.schema import ORIGIN, SONG

_FLUSH_BYTES = 2 * 2**20


class _Stored(NamedTuple):
    digest: str
    stamp: str


class Store:
    """Compares files with their stored songs, writes the differences, and counts them once acknowledged."""

    def __init__(self, songs: SongIndex, report: IndexReport) -> None:
        self._songs, self._report = songs, report
        self._earlier: defaultdict[str, dict[str, _Stored]] = defaultdict(dict)
        self._pending: list[tuple[Write, str, SourceFile]] = []
        self._pending_bytes = 0
        self._joined: dict[str, SourceFile] = {}

    def _note_joined(self, file: SourceFile, stamp: Stamp) -> None:
        self._joined |= {c.key: c for place, c in enumerate(file.companions) if stamp.joined >> place & 1}

    def absorb_joined(self) -> set[str]:
        """Delete any song that a lyrics file was before it joined a score. Return the keys of those."""
        joined, self._joined = self._joined, {}
        if joined:
            for song_id, document in self._songs.get([file.song_id(0) for file in joined.values()]).items():
                self._pending.append((Write(song_id, None), "removed", joined[document[ORIGIN]["file"]]))
        return set(joined)

    def changed(self, files: Sequence[SourceFile]) -> list[SourceFile]:
        """Return the files that must be read, and count the songs of the others as unchanged."""
        stamps = {"terms": {"field": f"{ORIGIN}.stamp", "size": 8 * len(files), "execution_hint": "map"}}
        body = {
            "size": 0,
            "query": {"terms": {f"{ORIGIN}.file": [f.key for f in files]}},
            "aggs": {"stamps": stamps},
        }
        found = defaultdict(list)
        for bucket in self._songs.search(body)["aggregations"]["stamps"]["buckets"]:
            stamp = Stamp.parse(bucket["key"])
            found[stamp.file].append((stamp, bucket["doc_count"]))
        changed = []
        for file in files:
            match found.get(file.key):
                case [(stamp, count)] if stamp.seen == file.seen and stamp.songs == count:
                    self._report.unchanged += count
                    self._note_joined(file, stamp)
                case _:
                    changed.append(file)
        bequests = self._recall(known) if (known := [f.key for f in changed if f.key in found]) else {}
        return [
            replace(file, earlier=bequests[file.key]) if file.key in bequests else file for file in changed
        ]

    def _recall(self, keys: list[str]) -> dict[str, tuple[Bequest, ...]]:
        """Note the stored songs of some files, and return those of each file that has attachments."""
        sources: defaultdict[str, dict[str, tuple[Json, str]]] = defaultdict(dict)
        for hit in self._songs.scan(
            {"query": {"terms": {f"{ORIGIN}.file": keys}}, "_source": [ORIGIN, SONG]}
        ):
            origin = hit["_source"][ORIGIN]
            self._earlier[origin["file"]][hit["_id"]] = _Stored(origin["digest"], origin["stamp"])
            sources[origin["file"]][hit["_id"]] = origin.get("attached", {}), hit["_source"][SONG]
        return {
            key: tuple(
                Bequest(i, unpack(b64decode(song)).title, attached) for i, (attached, song) in songs.items()
            )
            for key, songs in sources.items()
            if any(attached for attached, _ in songs.values())
        }

    def put(self, file: SourceFile, converted: Converted) -> None:
        """Store a file's songs and delete those it has lost. What cannot be read keeps its earlier song."""
        earlier = self._earlier.pop(file.key, {})
        if converted.stamp is None:
            if converted.failure or earlier:
                self._report.failed.append(
                    Failure(file.shown, converted.failure or "it no longer holds music")
                )
            else:
                self._report.skipped += 1
            return
        self._report.failed += [Failure(file.shown, reason) for reason in converted.bad_songs.values()]
        for document in converted.documents:
            self._note_joined(file, converted.stamp)
            before = earlier.pop(document.id, None)
            if before == (document.digest, str(converted.stamp)):
                self._report.unchanged += 1
                continue
            outcome = (
                "added" if before is None else "unchanged" if before.digest == document.digest else "updated"
            )
            self._pending.append((Write(document.id, document.json), outcome, file))
            self._pending_bytes += len(document.json)
        gone = [song_id for song_id in earlier if song_id not in converted.bad_songs]
        self._pending += [(Write(song_id, None), "removed", file) for song_id in gone]
        if self._pending_bytes > _FLUSH_BYTES:
            self.flush()

    def flush(self) -> None:
        """Send the writes that are waiting."""
        pending, self._pending, self._pending_bytes = self._pending, [], 0
        rejected = self._songs.write([write for write, _, _ in pending])
        for outcome, count in Counter(what for write, what, _ in pending if write.id not in rejected).items():
            setattr(self._report, outcome, getattr(self._report, outcome) + count)
        self._report.failed += [
            Failure(file.shown, f"OpenSearch rejected it: {rejected[write.id]}")
            for write, _, file in pending
            if write.id in rejected
        ]
