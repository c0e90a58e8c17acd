"""What plugin authors import. The registry and the built-in plugins are in the modules below."""

from modulo7.errors import QueryError, ReadError
from modulo7.matching.lines import Lines, Passage
from modulo7.matching.pattern import Pattern
from modulo7.music import Song, Voice
from modulo7.plugins.contracts import ByGrams, ByVector, Feature, Measure, Notation, Plugin, Reader, deferred
from modulo7.plugins.registry import installed

__all__ = [
    "ByGrams",
    "ByVector",
    "Feature",
    "Lines",
    "Measure",
    "Notation",
    "Passage",
    "Pattern",
    "Plugin",
    "QueryError",
    "ReadError",
    "Reader",
    "Song",
    "Voice",
    "deferred",
    "installed",
]
