"""From a condition to its query, with the melodic leaves that the translator leaves to us."""

from dataclasses import dataclass
from typing import Any

from modulo7.cluster.database import Database
from modulo7.errors import QueryError
from modulo7.query_translator import fields_used, parse_condition, translate
from modulo7.query_translator.tree import MelodyContains, SimilarTo
from modulo7.schema import installed_schema
from modulo7.search.readiness import require_filled

Json = dict[str, Any]


@dataclass
class Resolver:
    """Gives the clauses for the melodic leaves of one query."""

    database: Database
    text: str

    def __call__(self, leaf: MelodyContains | SimilarTo) -> Json:
        """Return the clause for a leaf."""
        raise QueryError("Use the melody and similar commands for this.", self.text, leaf.span)


def filter_of(database: Database, where: str | None) -> Json:
    """Translate a SQL condition, if there is one."""
    schema = installed_schema()
    condition = parse_condition(where, schema) if where and where.strip() else None
    require_filled(database, fields_used(condition))
    return translate(condition, schema, Resolver(database, where or ""))
