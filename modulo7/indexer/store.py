"""Bringing the stored songs of each file into line with what the file now holds."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from modulo7.cluster.songs import SongIndex, Write
from modulo7.indexer.conversion import Converted
from modulo7.indexer.origin import SourceFile, Stamp
from modulo7.indexer.report import Failure, IndexReport
from modulo7.schema import ORIGIN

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
                case _:
                    changed.append(file)
        if known := [file.key for file in changed if file.key in found]:
            self._recall(known)
        return changed

    def _recall(self, keys: list[str]) -> None:
        columns = [f"{ORIGIN}.{name}" for name in ("file", "digest", "stamp")]
        body = {"query": {"terms": {f"{ORIGIN}.file": keys}}, "_source": False, "docvalue_fields": columns}
        for hit in self._songs.scan(body):
            file, digest, stamp = (hit["fields"][column][0] for column in columns)
            self._earlier[file][hit["_id"]] = _Stored(digest, stamp)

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
