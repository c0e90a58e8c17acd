"""Reading a typed tune in whichever notation it is in."""

from collections.abc import Hashable
from typing import NamedTuple

from modulo7.errors import QueryError, UsageError
from modulo7.limits import MAX_QUERY_CHARACTERS
from modulo7.matching.pattern import Pattern
from modulo7.plugins.notations.guarded import GuardedNotation
from modulo7.plugins.notations.sargam import tune as sargam
from modulo7.plugins.notations.sargam import using_dialect
from modulo7.plugins.registry import installed

PREFERRED = "notes"


class Reading(NamedTuple):
    """A tune, and the notation that it was read in."""

    notation: str
    pattern: Pattern
    shown: str = ""

    def __str__(self) -> str:
        return self.shown or f"{self.notation}: {self.pattern}"


def read_tune(text: str, notation: str | None = None, dialect: str | None = None) -> Reading:
    """Read a tune. Note names win, and then sargam; other readings must agree with each other."""
    if len(text) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"The tune has {len(text):,} characters; the limit is {MAX_QUERY_CHARACTERS:,}.")
    text = text.removeprefix("\ufeff")
    registry = installed()
    if notation or dialect:
        chosen = registry.notation(notation or sargam.NAME)
        if chosen.name == sargam.NAME:
            return _as_sargam(text, dialect)
        if dialect:
            raise UsageError(f"Only sargam has dialects, not the notation {chosen.name}.")
        return Reading(chosen.name, chosen.parse(text))
    readings, mistakes = [], []
    for other in sorted(registry.notations.values(), key=lambda other: other.name != PREFERRED):
        if isinstance(other, GuardedNotation) and not other.claims(text):
            if other.name == PREFERRED:
                raise QueryError(f"This looks like words. If it is notes, add --notation {PREFERRED}.")
            continue
        try:
            readings.append(Reading(other.name, other.parse(text)))
        except QueryError as error:
            mistakes.append(error)
        if other.name == PREFERRED and (readings or mistakes[0].span is None):
            break
        if other.name == PREFERRED and sargam.is_certain(text):
            return _as_sargam(text)
    if not readings:
        raise max(mistakes, key=_progress)
    if len({_search(reading.pattern) for reading in readings}) > 1:
        listed = "".join(f"\n  {reading}" for reading in readings)
        raise QueryError(f"The tune can be read in more than one way. Choose with --notation:{listed}")
    return readings[0]


def _as_sargam(text: str, dialect: str | None = None) -> Reading:
    with using_dialect(dialect):
        return Reading(sargam.NAME, sargam.parse(text), sargam.describe(text))


def _progress(error: QueryError) -> int:
    """Count the characters that a notation understood before it gave up."""
    return error.span[0] if error.span else len(error.query)


def _search(pattern: Pattern) -> Hashable:
    """Reduce a pattern to what a search in any key and at any speed asks for."""
    first = pattern.known[0][1] if pattern.known else 0
    heights = [None if pitch is None else pitch - first for pitch in pattern.pitches]
    shape = tuple(height if pattern.octaves or height is None else height % 12 for height in heights)
    lengths = pattern.durations or ()
    return shape, pattern.octaves, pattern.contour, tuple(round(length / lengths[0], 6) for length in lengths)
