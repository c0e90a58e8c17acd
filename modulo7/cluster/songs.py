"""Reading and writing the documents of one index. No answer is ever partial."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from modulo7.cluster.connection import Connection, Json, RefusedError
from modulo7.errors import ClusterError

MAX_WINDOW = 10_000
_PAGE = 2_000
_KEEP_ALIVE = "10m"
# Small managed clusters cap a request at 10 MiB.
_BULK_BYTES = 5 * 2**20
_RETRY_PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)


class Write(NamedTuple):
    """A document to store under an id, as JSON, or None to delete it."""

    id: str
    document: bytes | None

    def as_lines(self) -> bytes:
        """Return this item of a bulk request."""
        if self.document is None:
            return orjson.dumps({"delete": {"_id": self.id}}) + b"\n"
        return b"%b\n%b\n" % (orjson.dumps({"index": {"_id": self.id}}), self.document)


def _batches(writes: Sequence[Write]) -> Iterator[Sequence[Write]]:
    start = size = 0
    for end, write in enumerate(writes):
        size += len(write.document or b"") + 64
        if size > _BULK_BYTES and end > start:
            yield writes[start:end]
            start, size = end, len(write.document or b"")
    if writes:
        yield writes[start:]


def _is_passing(refusal: RefusedError) -> bool:
    if refusal.disk_is_full:
        raise refusal
    return refusal.status in (429, 502, 503, 504)


def hits_of(answer: Json) -> list[Json]:
    """Return a search's hits. A filtered answer leaves the list out when it is empty."""
    hits: list[Json] = answer.get("hits", {}).get("hits", [])
    return hits


@dataclass(frozen=True)
class SongIndex:
    """An index, or an alias of one."""

    connection: Connection
    name: str

    def _search(self, path: str, body: Json, keep: str) -> Json:
        answer: Json = self.connection.request(
            "POST",
            path,
            body,
            allow_partial_search_results="false",
            filter_path=f"timed_out,_shards.failed,error,pit_id,{keep}",
        )
        if answer["timed_out"] or answer["_shards"]["failed"]:
            raise ClusterError("OpenSearch could search only part of the database. Try again.")
        return answer

    def search(self, body: Json, keep: str = "hits,aggregations") -> Json:
        """Run one search. `keep` names the parts of the answer to send."""
        return self._search(f"/{self.name}/_search", body, keep)

    @contextmanager
    def _snapshot(self) -> Iterator[Json]:
        elastic = self.connection.is_elasticsearch
        endpoint = "_pit" if elastic else "_search/point_in_time"
        whole = {} if elastic else {"allow_partial_pit_creation": "false"}
        opened = self.connection.request(
            "POST", f"/{self.name}/{endpoint}", None, keep_alive=_KEEP_ALIVE, **whole
        )
        pit = {"id": opened["id" if elastic else "pit_id"], "keep_alive": _KEEP_ALIVE}
        try:
            yield pit
        finally:
            # It expires by itself, so failing to close it must not hide the real outcome.
            with suppress(ClusterError):
                body = {"id": pit["id"]} if elastic else {"pit_id": [pit["id"]]}
                self.connection.request("DELETE", f"/{endpoint}", body)

    def pages(self, body: Json, size: int = _PAGE) -> Iterator[Json]:
        """Yield every page of a search from one snapshot. Its sort must end in a unique field."""
        with self._snapshot() as pit:
            request = {"sort": ["id"], "track_total_hits": False} | body | {"size": size, "pit": pit}
            while True:
                answer = self._search("/_search", request, "hits")
                pit["id"] = answer.get("pit_id", pit["id"])
                yield answer
                if len(hits := hits_of(answer)) < size:
                    return
                request |= {"search_after": hits[-1]["sort"], "track_total_hits": False}

    def scan(self, body: Json, size: int = _PAGE) -> Iterator[Json]:
        """Yield every hit of a search."""
        for page in self.pages(body, size):
            yield from hits_of(page)

    def buckets(self, query: Json, sources: list[Json]) -> Iterator[Json]:
        """Yield every bucket of a composite aggregation."""
        composite: Json = {"sources": sources, "size": _PAGE}
        body = {
            "size": 0,
            "track_total_hits": False,
            "query": query,
            "aggs": {"groups": {"composite": composite}},
        }
        while True:
            groups = self.search(body)["aggregations"]["groups"]
            yield from groups["buckets"]
            if len(groups["buckets"]) < _PAGE:
                return
            composite["after"] = groups["after_key"]

    def get(self, ids: Sequence[str]) -> dict[str, Json]:
        """Return the documents that exist, by id."""
        found = {}
        for start in range(0, len(ids), _PAGE):
            for item in self.connection.request(
                "POST", f"/{self.name}/_mget", {"ids": ids[start : start + _PAGE]}
            )["docs"]:
                if "error" in item:
                    raise RefusedError(500, item["error"])
                if item["found"]:
                    found[item["_id"]] = item["_source"]
        return found

    def _bulk(self, writes: Sequence[Write], rejected: dict[str, str]) -> list[Write]:
        """Send one request, note the lasting rejections, and return the writes worth trying again."""
        body = b"".join(write.as_lines() for write in writes)
        # Otherwise a write to a dropped database would create a bare index under the alias's name.
        is_alias = str("." not in self.name).lower()
        try:
            answer = self.connection.request(
                "POST",
                f"/{self.name}/_bulk",
                body,
                require_alias=is_alias,
                filter_path="error,items.*.status,items.*.error",
            )
        except RefusedError as refusal:
            if _is_passing(refusal):
                return list(writes)
            raise
        again = []
        for write, item in zip(writes, answer["items"], strict=True):
            (outcome,) = item.values()
            if "error" in outcome:
                problem = RefusedError(outcome["status"], outcome["error"])
                if _is_passing(problem):
                    again.append(write)
                elif problem.status == 400:
                    rejected[write.id] = problem.reason
                else:
                    raise problem
        return again

    def write(self, writes: Sequence[Write]) -> dict[str, str]:
        """Store and delete documents, waiting out a busy cluster. Return why any were rejected, by id."""
        rejected: dict[str, str] = {}
        for batch in _batches(writes):
            pauses = iter(_RETRY_PAUSES)
            while batch := self._bulk(batch, rejected):
                if (pause := next(pauses, None)) is None:
                    raise ClusterError(
                        "OpenSearch stayed too busy to store the songs. Run this again to go on."
                    )
                time.sleep(pause)
        return rejected

    def refresh(self) -> None:
        """Make all writes so far visible to searches."""
        self.connection.request("POST", f"/{self.name}/_refresh")
