"""Refusing a query that the database could answer only in part."""

from collections.abc import Iterable

from modulo7.cluster.database import Database
from modulo7.errors import Modulo7Error
from modulo7.plugins.registry import installed
from modulo7.schema import Field


def require_filled(database: Database, fields: Iterable[Field]) -> None:
    """Raise unless the database exists and all its songs have today's version of these features."""
    features, filled = installed().features, database.state().features
    for field in fields:
        if (feature := features.get(field.name)) and filled.get(field.name) != feature.version:
            raise Modulo7Error(
                f"The feature '{field.name}' is not yet filled in for every song of '{database.name}'. "
                f"Run `modulo7 reindex --db {database.name}`."
            )
