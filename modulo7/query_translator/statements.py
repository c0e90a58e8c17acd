"""Checks the clauses of a statement against each other, and builds the `Select`."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from modulo7.errors import QueryError, UsageError, did_you_mean
from modulo7.query_translator.conditions import Named
from modulo7.query_translator.lexemes import Lexeme, unexpected
from modulo7.query_translator.tree import Order, Select
from modulo7.query_translator.values import find_name, shown
from modulo7.schema import Field, Schema
from modulo7.settings import database_name

MAX_ROWS = 10**9
# The clauses in their order, and the words that can carry each one on.
_CLAUSES = {
    "select": (),
    "from": (),
    "where": ("and", "or"),
    "group by": (),
    "order by": ("asc", "desc"),
    "limit": ("offset",),
}


@dataclass(frozen=True)
class SortKey:
    """One key of `order by` as typed: a field, or the lexeme `count(*)`."""

    by: Named | Lexeme
    direction: Lexeme | None = None


@dataclass(frozen=True)
class StatementChecker:
    """Turns the pieces of each clause into a `Select`, or into an error that points into `query`."""

    query: str
    schema: Schema

    def select(self, clauses: Mapping[str, Sequence[Any]], end: int) -> Select:
        """Check a statement, given its clauses by keyword and where the last one ends."""
        self._check_end(list(clauses)[-1], end)
        database = clauses["from"][0] if "from" in clauses else None
        group_by = self._sortable(clauses["group by"][0], "grouped") if "group by" in clauses else None
        sources, count = self._selection(clauses["select"], group_by)
        rows = [self._rows(number) for number in clauses.get("limit", ())]
        return Select(
            sources=sources,
            count=count,
            database=self._database(database) if database else None,
            database_span=database.span if database else None,
            where=clauses["where"][0] if "where" in clauses else None,
            group_by=group_by,
            order_by=self._orders(clauses.get("order by", ()), group_by),
            limit=rows[0] if rows else None,
            offset=sum(rows[1:]),
        )

    def _database(self, name: Lexeme) -> str:
        try:
            database_name(name.text)
        except UsageError as error:
            raise QueryError(str(error), self.query, name.span) from None
        return name.text

    def _check_end(self, last: str, end: int) -> None:
        rest = self.query[end:].lstrip()
        if not rest.replace(";", "").strip():
            return
        if rest.startswith(";"):
            raise unexpected(self.query, self.query.index(";", end) + 1, "only one statement")
        names = list(_CLAUSES)
        words = [*_CLAUSES[last], *names[names.index(last) + 1 :]]
        expected = ", ".join(f"'{word}'" for word in words)
        raise unexpected(self.query, end, f"{expected} or the end of the query", words)

    def _selection(self, items: Sequence[Lexeme], group_by: Field | None) -> tuple[tuple[str, ...], bool]:
        sources: list[str] = []
        count = everything = False
        for item in items:
            name = "".join(item.text.lower().split())
            if name == "*":
                everything = True
            elif name == "count(*)":
                count = True
            elif group_by and self.schema.find(name) == group_by:
                continue
            elif source := find_name(name, self.schema.sources):
                sources += (source, "mp3") if source == "audio" else (source,)
            else:
                raise self._unknown_source(item)
        return () if everything else tuple(dict.fromkeys(sources)), count

    def _unknown_source(self, item: Lexeme) -> QueryError:
        first, *others = item.text.split() or [""]
        if others and not item.quoted and find_name(first, self.schema.sources):
            return unexpected(self.query, item.span[0] + len(first), "',', 'from' or 'where'", _CLAUSES)
        if field := self.schema.find(item.text):
            hint = (
                f" Every song comes with all its fields; to count by this one, add 'group by {field.name}'."
            )
        else:
            hint = did_you_mean(item.text, (*self.schema.sources, "ragas", "count(*)"))
        expected = f"*, count(*) or a source ({', '.join(self.schema.sources)})"
        return QueryError(f"Expected {expected}, but found {shown(item.text)}.{hint}", self.query, item.span)

    def _orders(self, keys: Sequence[SortKey], group_by: Field | None) -> tuple[Order, ...]:
        orders: dict[Field | None, Order] = {}
        for key in keys:
            field = self._sortable(key.by, "sorted") if isinstance(key.by, Named) else None
            if field is None and group_by is None:
                raise QueryError(
                    "Only groups have a count to sort by. Add 'group by'.", self.query, key.by.span
                )
            if group_by and field not in (None, group_by):
                reason = f"Expected {group_by.name} or count(*), since groups have nothing else to sort by."
                raise QueryError(reason, self.query, key.by.span)
            descending = key.direction is not None and key.direction.words == ["desc"]
            orders.setdefault(field, Order(field, descending))
        return tuple(orders.values())

    def _sortable(self, name: Named, action: str) -> Field:
        field = name.field
        if field.long or field.type == "vector":
            kind = "long text" if field.long else "a vector"
            raise QueryError(f"{field.name} is {kind}, which cannot be {action}.", self.query, name.span)
        return field

    def _rows(self, number: Lexeme) -> int:
        if not re.fullmatch("[0-9]{1,10}", number.text) or int(number.text) > MAX_ROWS:
            raise unexpected(self.query, number.span[0], f"a whole number from 0 to {MAX_ROWS:,}")
        return int(number.text)
