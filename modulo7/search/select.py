"""Running a statement: SQL, or the search box."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from modulo7.cluster.database import Database
from modulo7.cluster.songs import MAX_WINDOW, SongIndex, hits_of
from modulo7.query_translator import fields_used, select_body
from modulo7.query_translator.tree import Select
from modulo7.schema import UNORDERED, Field, installed_schema
from modulo7.search.conditions import Resolver
from modulo7.search.documents import BULKY, as_hit
from modulo7.search.highlights import highlight_request, highlights_of, sought_in_lyrics
from modulo7.search.readiness import require_filled
from modulo7.search.results import Hit, Stream

Json = dict[str, Any]

# Most answers fit here, and so need no snapshot.
_FIRST_PAGE = 2_000
_KEEP = "hits.total.value,hits.hits._source,hits.hits._score,hits.hits.highlight"


def _total(answer: Json) -> int:
    return int(answer["hits"]["total"]["value"])


def _paged(songs: SongIndex, body: Json) -> tuple[int, Iterator[Json]]:
    pages = songs.pages(body)
    first = next(pages)
    return _total(first), chain.from_iterable(map(hits_of, chain([first], pages)))


def _songs(songs: SongIndex, body: Json, select: Select) -> tuple[int, Iterator[Json]]:
    body = {key: value for key, value in body.items() if key not in ("from", "size")}
    body["_source"] = {"excludes": [part for part in BULKY if part != UNORDERED]}
    start, stop = select.offset, None if select.limit is None else select.offset + select.limit
    if stop is not None and stop <= MAX_WINDOW:
        answer = songs.search(body | {"from": start, "size": select.limit}, _KEEP)
        return _total(answer), iter(hits_of(answer))
    answer = songs.search(body | {"size": _FIRST_PAGE}, f"{_KEEP},hits.hits.sort")
    total, first = _total(answer), hits_of(answer)
    if total <= _FIRST_PAGE or start >= total:
        return total, iter(first[start:stop])
    # In a snapshot Elasticsearch adds a sort key of its own, so there the first page cannot be carried on.
    if not songs.connection.is_elasticsearch:
        now, rest = _paged(songs, body | {"search_after": first[-1]["sort"]})
        # Otherwise songs came or went before the snapshot was taken.
        if now == total:
            return total, islice(chain(first, rest), start, stop)
    total, rest = _paged(songs, body)
    return total, islice(rest, start, stop)


def _sortable(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", value.casefold()))


def _groups(songs: SongIndex, body: Json, select: Select, field: Field) -> tuple[int, Iterator[Hit]]:
    buckets = songs.buckets(body["query"], body["aggs"]["groups"]["composite"]["sources"])
    rows = [{field.name: bucket["key"][field.name], "count": bucket["doc_count"]} for bucket in buckets]
    orders = [(order.field.name if order.field else "count", order.descending) for order in select.order_by]
    for name, descending in reversed([*(orders or [("count", True)]), (field.name, False)]):
        present = (row for row in rows if row[name] is not None)
        ordered = sorted(
            present,
            key=lambda row: _sortable(row[name]),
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
    resolver = Resolver(database, text, select)
    body = select_body(select, installed_schema(), resolver)
    stream = answer_select(database.songs, body, select, as_hit)._replace(reading=resolver.reading)
    if stream.kind != "songs":
        return stream
    named = tuple(sorted(field.name for field in fields))
    return stream._replace(columns=named, catalogue_columns=database.columns)


def answer_select(
    index: SongIndex, body: Json, select: Select, describe: Callable[[Json, float | None], Hit]
) -> Stream:
    """Send a statement's request to an index, and describe each document that it finds."""
    if select.group_by:
        groups = _groups(index, body, select, select.group_by)
        return Stream(*groups, "groups", (select.group_by.name, "count"))
    if select.count:
        return Stream(_total(index.search(body)), iter(()), "count")
    if sought := [] if select.ragas else list(sought_in_lyrics(select.where)):
        body = body | {"highlight": highlight_request(sought, index.connection.is_elasticsearch)}

    def described(found: Json) -> Hit:
        hit = describe(found["_source"], found.get("_score"))
        return replace(hit, highlights=lines) if (lines := highlights_of(found, sought)) else hit

    total, found = _songs(index, body, select)
    return Stream(total, (described(one) for one in found))
