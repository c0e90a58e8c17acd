"""What the routes share: one library, the limits on what may be asked of it, and the workers."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from modulo7.cluster.database import Database
from modulo7.cluster.songs import MAX_WINDOW
from modulo7.errors import QueryError, UsageError
from modulo7.library import Library
from modulo7.query_translator import fields_used, parse_condition, parse_search, parse_sql
from modulo7.query_translator.ragas import parse_raga_sql, selects_ragas
from modulo7.query_translator.tree import And, Condition, Select
from modulo7.ragas.queries import select_ragas
from modulo7.schema import installed_schema
from modulo7.search.results import Hit, Results
from modulo7.search.select import run_select
from modulo7.web.contained import Contained, Turns
from modulo7.web.engraving import Engraver
from modulo7.web.errors import NotFoundError
from modulo7.web.uploads import READING_SECONDS, Inbox

Json = dict[str, Any]

_HEAVY_AT_ONCE = 4
_HIT_KINDS = {"ragas": "raga", "groups": "group"}


class Service:
    """A library as strangers may use it."""

    def __init__(self, library: Library, *, public: bool = False) -> None:
        self.library, self.database, self.public = library, library.database, public
        self.ragas = library.ragas
        self.heavy = Turns(_HEAVY_AT_ONCE)
        self.engraver = Engraver()
        self.inbox, self.reader = Inbox(), Contained("Reading the file", READING_SECONDS)

    def close(self) -> None:
        """End the workers."""
        self.engraver.worker.close()
        self.reader.close()

    def path(self, path: str) -> str:
        """Return as much of a song's path as may be shown."""
        return PurePath(path).name if self.public else path

    def check_fields(self, query: Select | Condition) -> None:
        """Refuse a query that could spell out the server's paths."""
        if self.public and any(field.name == "path" for field in fields_used(query)):
            raise UsageError("This server does not search by path. Use file_name.")

    def text(self, text: str) -> str:
        """Return the search box's text, if it is allowed."""
        if self.public:
            self.check_fields(parse_search(text, installed_schema()))
        return text

    def where(self, where: str | None) -> str | None:
        """Return a SQL condition, if it is allowed. Parsing it here keeps it to our own database."""
        if where and where.strip():
            self.check_fields(parse_condition(where, self.library.schema()))
        return where

    def statement(self, query: str) -> Select:
        """Parse SQL that keeps to our own database."""
        select = parse_raga_sql(query) if selects_ragas(query) else parse_sql(query, self.library.schema())
        if select.database is not None and select.database.lower() != self.database.name:
            reason = f"This server has only the database '{self.database.name}'."
            raise QueryError(reason, query, select.database_span)
        self.check_fields(select)
        return select

    def select(
        self, database: Database, query: str, limit: int, offset: int, filters: tuple[Condition, ...] = ()
    ) -> Results:
        """Return one page of a statement's rows. `total` counts only those within its own limit."""
        asked = self.statement(query)
        size = limit if asked.limit is None else max(0, min(limit, asked.limit - offset))
        select = replace(asked, limit=size, offset=asked.offset + offset)
        if select.offset + size > MAX_WINDOW:
            raise UsageError(f"The API reaches only the first {MAX_WINDOW:,} rows. `modulo7 sql` lists all.")
        if select.ragas:
            stream = select_ragas(self.ragas.store, select)
        else:
            where = And((*filters, *filter(None, [select.where]))) if filters else select.where
            with self.heavy.taken():
                stream = run_select(database, replace(select, where=where), query)
        total = stream.total
        if stream.kind != "count" and asked.limit is not None:
            total = min(max(total - asked.offset, 0), asked.limit)
        return Results(list(stream.hits), total, reading=stream.reading, kind=stream.kind)

    def document(self, song_id: str) -> Json:
        """Return a stored song's document."""
        self.database.state()
        if re.fullmatch(r"[0-9A-Za-z]{1,99}", song_id) and (found := self.database.songs.get([song_id])):
            return found[song_id]
        raise NotFoundError(f"There is no song with the id {song_id[:100]!r}.")

    def hits(self, hits: Iterable[Hit], kind: str) -> list[Json]:
        """Return hits as the API gives them."""
        usual = _HIT_KINDS.get(kind, "song")
        return [
            vars(hit) | {"kind": "raga" if hit.id.startswith("raga:") else usual, "path": self.path(hit.path)}
            for hit in hits
        ]

    def page(self, results: Results, start: int = 0, stop: int | None = None) -> Json:
        """Return some of the results as the API gives them."""
        return vars(results) | {"hits": self.hits(results.hits[start:stop], results.kind)}
