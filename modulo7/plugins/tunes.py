"""Reading a typed tune in whichever notation it is in."""

from typing import NamedTuple

from modulo7.errors import QueryError
from modulo7.limits import MAX_QUERY_CHARACTERS
from modulo7.matching.pattern import Pattern
from modulo7.plugins.registry import installed

PREFERRED = "notes"


class Reading(NamedTuple):
    """A tune, and the notation that it was read in."""

    notation: str
    pattern: Pattern

    def __str__(self) -> str:
        return f"{self.notation}: {self.pattern}"


def read_tune(text: str, notation: str | None = None) -> Reading:
    """Read a tune. Note names win; other readings must agree with each other."""
    if len(text) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"The tune has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}.")
    registry = installed()
    chosen = registry.notation(notation or PREFERRED)
    try:
        return Reading(chosen.name, chosen.parse(text))
    except QueryError as error:
        if notation:
            raise
        mistake = error
    readings = []
    for other in registry.notations.values():
        try:
            readings.append(Reading(other.name, other.parse(text)))
        except QueryError:
            continue
    if not readings:
        raise mistake
    if len({reading.pattern for reading in readings}) > 1:
        listed = "".join(f"\n  {reading}" for reading in readings)
        raise QueryError(f"The tune can be read in more than one way. Choose with --notation:{listed}")
    return readings[0]
