"""Reading and writing the documents of one index. No answer is ever partial."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import orjson

from modulo7.cluster.connection import Connection, Json, RefusedError
from modulo7.errors import ClusterError
from modulo7.schema import GRAMS

MAX_WINDOW = 10_000
_PAGE = 2_000
_KEEP_ALIVE = "10m"
# Small managed clusters cap a request at 10 MiB.
_BULK_BYTES = 5 * 2**20
_RETRY_PAUSES = (0.2, 0.5, 1, 2, 4, 8, 15, 30)
# A node deletes the old index a moment before it points the alias to the new one.
_SWAP_PAUSES = (0.05, 0.25, 1)
_WRITE_BLOCK = "FORBIDDEN/8/"
_Answer = TypeVar("_Answer")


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
    # A write that finds the alias but not its index has crossed with the end of a reindex.
    replaced = refusal.index_is_gone and "require_alias" not in refusal.reason
    return replaced or _WRITE_BLOCK in refusal.reason or refusal.status in (429, 502, 503, 504)


def _may_be_replaced(refusal: RefusedError) -> bool:
    """Tell whether a read failed as those do whose index a reindex deletes under them."""
    return refusal.status in (404, 500, 503) or refusal.kind == "search_phase_execution_exception"


def _across_swap(read: Callable[[], _Answer]) -> _Answer:
    for pause in _SWAP_PAUSES:
        try:
            return read()
        except RefusedError as refusal:
            if not _may_be_replaced(refusal):
                raise
        time.sleep(pause)
    return read()


def hits_of(answer: Json) -> list[Json]:
    """Return a search's hits. A filtered answer leaves the list out when it is empty."""
    hits: list[Json] = answer.get("hits", {}).get("hits", [])
    return hits


@dataclass(frozen=True)
class SongIndex:
    """An alias, or for reading only an index.

    Attributes:
        connection: The cluster.
        name: The alias or index.
        wait_out_block: Called when writes are blocked, before they are sent again.
        after_write: Called when writes have been stored.
    """

    connection: Connection
    name: str
    wait_out_block: Callable[[], object] = lambda: None
    after_write: Callable[[], object] = lambda: None

    def _search(self, path: str, body: Json, keep: str) -> Json:
        answer: Json = self.connection.request(
            "POST",
            path,
            body,
            allow_partial_search_results="false",
            # Otherwise each shard weighs words by its own songs. An index of one shard skips the extra step.
            search_type="query_then_fetch" if body.get("size") == 0 else "dfs_query_then_fetch",
            filter_path=f"timed_out,_shards.failed,_shards.total,_shards.successful,error,pit_id,{keep}",
        )
        shards = answer["_shards"]
        # A shard that no node holds is not counted as failed.
        if answer["timed_out"] or shards["failed"] or shards.get("successful") != shards.get("total"):
            raise ClusterError("OpenSearch could search only part of the database. Try again.")
        return answer

    def search(self, body: Json, keep: str = "hits,aggregations") -> Json:
        """Run one search. `keep` names the parts of the answer to send."""
        return _across_swap(lambda: self._search(f"/{self.name}/_search", body, keep))

    def gram_shares(self, grams: Mapping[str, Sequence[str]]) -> dict[tuple[str, str], float]:
        """Return, by view and n-gram, the share of one shard's songs that have it, where any does."""
        body = {
            "doc": {GRAMS: {view: " ".join(terms) for view, terms in grams.items()}},
            "fields": [f"{GRAMS}.{view}" for view in grams],
            **{"term_statistics": True, "positions": False, "offsets": False, "payloads": False},
        }
        keep = "error,term_vectors.*.field_statistics.doc_count,term_vectors.*.terms.*.doc_freq"
        path = f"/{self.name}/_termvectors"
        answer = _across_swap(lambda: self.connection.request("POST", path, body, filter_path=keep))
        return {
            (field.rpartition(".")[2], gram): counts["doc_freq"] / found["field_statistics"]["doc_count"]
            for field, found in answer.get("term_vectors", {}).items()
            for gram, counts in found.get("terms", {}).items()
            if counts["doc_freq"]
        }

    def count(self) -> int:
        """Return how many documents a search can see."""
        return int(self.search({"size": 0, "track_total_hits": True})["hits"]["total"]["value"])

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
        """Yield every page of a search from one snapshot. Its sort must end in a unique field.

        If a reindex deletes the snapshot, the search goes on from the same place in the new index.
        """
        request = {"sort": ["id"], "track_total_hits": False} | body | {"size": size}
        for pause in _SWAP_PAUSES:
            try:
                yield from self._pages(request)
                return
            except RefusedError as refusal:
                if not _may_be_replaced(refusal):
                    raise
                # Scores differ between indexes, so they cannot mark a place.
                if "search_after" in request and b'"_score"' in orjson.dumps(request["sort"]):
                    raise ClusterError(
                        "The results are incomplete: their snapshot expired or was reindexed. Run this again."
                    ) from refusal
            time.sleep(pause)
        yield from self._pages(request)

    def _pages(self, request: Json) -> Iterator[Json]:
        """Yield the pages of one snapshot, keeping the place in `request`."""
        with self._snapshot() as pit:
            while True:
                answer = self._search("/_search", request | {"pit": pit}, "hits")
                pit["id"] = answer.get("pit_id", pit["id"])
                yield answer
                if len(hits := hits_of(answer)) < request["size"]:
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
        return _across_swap(lambda: self._get(ids))

    def _get(self, ids: Sequence[str]) -> dict[str, Json]:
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
        try:
            answer = self.connection.request(
                "POST",
                f"/{self.name}/_bulk",
                body,
                # Otherwise a write to a dropped database would create a bare index under the alias's name.
                require_alias="true",
                filter_path="error,items.*.status,items.*.error",
            )
        except RefusedError as refusal:
            if _is_passing(refusal):
                return list(writes)
            raise
        again, blocked = [], False
        for write, item in zip(writes, answer["items"], strict=True):
            (outcome,) = item.values()
            if "error" in outcome:
                problem = RefusedError(outcome["status"], outcome["error"])
                if _is_passing(problem):
                    again.append(write)
                    blocked |= _WRITE_BLOCK in problem.reason
                elif problem.status == 400:
                    rejected[write.id] = problem.reason
                else:
                    raise problem
        if blocked:
            self.wait_out_block()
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
            self.after_write()
        return rejected

    def refresh(self) -> None:
        """Make all writes so far visible to searches."""
        _across_swap(lambda: self.connection.request("POST", f"/{self.name}/_refresh"))
