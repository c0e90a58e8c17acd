"""Running a statement: SQL, or the search box."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from modulo7.cluster.database import Database
from modulo7.cluster.songs import SongIndex, hits_of
from modulo7.query_translator import fields_used, select_body
from modulo7.query_translator.tree import Select
from modulo7.schema import Field, installed_schema
from modulo7.search.conditions import Resolver
from modulo7.search.documents import BULKY, as_hit
from modulo7.search.readiness import require_filled
from modulo7.search.results import Hit, Stream

Json = dict[str, Any]

# Answers up to this long take one request. Longer ones are paged through a snapshot.
_ONE_REQUEST = 1_000
_KEEP = "hits.total.value,hits.hits._source,hits.hits._score"


def _songs(songs: SongIndex, body: Json, select: Select) -> tuple[int, Iterator[Json]]:
    body = {key: value for key, value in body.items() if key not in ("from", "size")}
    body["_source"] = {"excludes": BULKY}
    start, stop = select.offset, None if select.limit is None else select.offset + select.limit
    if start < _ONE_REQUEST and (stop is None or stop <= _ONE_REQUEST):
        answer = songs.search(
            body | {"from": start, "size": (_ONE_REQUEST if stop is None else stop) - start}, _KEEP
        )
        total = answer["hits"]["total"]["value"]
        if stop is not None or total <= _ONE_REQUEST:
            return total, iter(hits_of(answer))
    pages = songs.pages(body)
    first = next(pages)
    return first["hits"]["total"]["value"], islice(
        chain.from_iterable(map(hits_of, chain([first], pages))), start, stop
    )


def _groups(songs: SongIndex, body: Json, select: Select, field: Field) -> tuple[int, Iterator[Hit]]:
    buckets = songs.buckets(body["query"], body["aggs"]["groups"]["composite"]["sources"])
    rows = [{field.name: bucket["key"][field.name], "count": bucket["doc_count"]} for bucket in buckets]
    orders = [(order.field.name if order.field else "count", order.descending) for order in select.order_by]
    for name, descending in reversed([*(orders or [("count", True)]), (field.name, False)]):
        present = (row for row in rows if row[name] is not None)
        ordered = sorted(
            present,
            key=lambda r: r[name].casefold() if isinstance(r[name], str) else r[name],
            reverse=descending,
        )
        rows = ordered + [row for row in rows if row[name] is None]
    hits = (Hit("", "" if row[field.name] is None else str(row[field.name]), "", None, row) for row in rows)
    return len(rows), islice(
        hits, select.offset, None if select.limit is None else select.offset + select.limit
    )


def run_select(database: Database, select: Select, text: str) -> Stream:
    """Answer a statement, which was parsed from `text`."""
    fields = fields_used(select)
    require_filled(database, fields)
    body = select_body(select, installed_schema(), Resolver(database, text))
    if select.group_by:
        return Stream(
            *_groups(database.songs, body, select, select.group_by), "groups", (select.group_by.name, "count")
        )
    if select.count:
        return Stream(database.songs.search(body)["hits"]["total"]["value"], iter(()), "count")
    total, found = _songs(database.songs, body, select)
    hits = (as_hit(hit["_source"], hit.get("_score")) for hit in found)
    return Stream(total, hits, "songs", tuple(sorted(field.name for field in fields)))
