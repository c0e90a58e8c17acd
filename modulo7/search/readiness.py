"""Refusing a query that the database could answer only in part."""

from collections.abc import Collection, Iterable

from modulo7.cluster.database import Database, feature_versions
from modulo7.errors import Modulo7Error
from modulo7.schema import LYRICS_MODEL, LYRICS_VECTOR, SENTIMENT, Field

HAS_LYRICS = {"exists": {"field": "lyrics"}}


def _require_indexed(database: Database, fields: Iterable[Field]) -> None:
    versions, filled = feature_versions(), database.state().features
    for field in fields:
        if field.name in versions and filled.get(field.name) != versions[field.name]:
            raise Modulo7Error(
                f"The feature '{field.name}' is not yet filled in for every song of '{database.name}'. "
                f"Run `modulo7 reindex --db {database.name}`."
            )


def lyrics_models(database: Database) -> tuple[dict[str, int], int]:
    """Return how many lyrics each model has analysed, and how many none has."""
    _require_indexed(database, [SENTIMENT, LYRICS_VECTOR, LYRICS_MODEL])
    source = {"model": {"terms": {"field": LYRICS_MODEL.path, "missing_bucket": True}}}
    counts = {b["key"]["model"]: b["doc_count"] for b in database.songs.buckets(HAS_LYRICS, [source])}
    return counts, counts.pop(None, 0)


def only_model(database: Database, models: Collection[str]) -> str | None:
    """Return the one model in use, if any. Several are left by an interrupted change, or by an archive."""
    if len(models) > 1:
        raise Modulo7Error(
            f"The lyrics of '{database.name}' were analysed by different models: {', '.join(models)}. "
            f"Run `modulo7 lyrics analyze --db {database.name} --model NAME` with the one to keep."
        )
    return next(iter(models), None)


def require_analysed(database: Database) -> str | None:
    """Raise unless one model has analysed all lyrics. Return it, or None if no song has lyrics."""
    counts, missing = lyrics_models(database)
    model = only_model(database, counts)
    if missing:
        raise Modulo7Error(
            f"The lyrics of {missing:,} of {missing + sum(counts.values()):,} songs in '{database.name}' "
            f"have not been analysed. Run `modulo7 lyrics analyze --db {database.name}`."
        )
    return model


def require_filled(database: Database, fields: Collection[Field]) -> None:
    """Raise unless the database exists and all its songs have today's version of these features."""
    _require_indexed(database, fields)
    if SENTIMENT in fields or LYRICS_VECTOR in fields:
        require_analysed(database)
