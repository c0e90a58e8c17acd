"""Refusing a query that the database could answer only in part."""

from collections.abc import Iterable

from modulo7.cluster.database import Database, feature_versions
from modulo7.errors import Modulo7Error
from modulo7.schema import Field


def require_filled(database: Database, fields: Iterable[Field]) -> None:
    """Raise unless the database exists and all its songs have today's version of these features."""
    versions, filled = feature_versions(), database.state().features
    for field in fields:
        if field.name in versions and filled.get(field.name) != versions[field.name]:
            raise Modulo7Error(
                f"The feature '{field.name}' is not yet filled in for every song of '{database.name}'. "
                f"Run `modulo7 reindex --db {database.name}`."
            )
