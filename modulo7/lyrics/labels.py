"""The fields whose values are learned from, or that say which songs are alike."""

from modulo7.cluster.connection import Json
from modulo7.errors import UsageError
from modulo7.schema import installed_schema


def label_field(name: str) -> str:
    """Return `genres` or `tags`, however it was written."""
    field = installed_schema().find(name)
    if field is None or field.name not in ("genres", "tags"):
        raise UsageError(f"The field must be genres or tags, not {name!r}.")
    return field.name


def having(*fields: str) -> Json:
    """Return a filter for the songs that have all these fields."""
    return {"bool": {"filter": [{"exists": {"field": field}} for field in fields]}}


def check_folds(folds: int, songs: int, seed: int) -> None:
    """Raise unless so many songs can be shuffled with this seed and dealt into so many folds."""
    if not 2 <= folds <= songs:
        raise UsageError(f"The folds must be from 2 to the {songs:,} labelled songs, not {folds}.")
    if seed < 0:
        raise UsageError(f"The seed must be 0 or more, not {seed}.")
