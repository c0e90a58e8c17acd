"""Sargam, the notation of Indian music, in its many dialects."""

from modulo7.plugins.notations.sargam.dialects import DIALECTS, using_dialect
from modulo7.plugins.notations.sargam.reading import AmbiguousDialectError, Sargam, read_sargam

__all__ = ["DIALECTS", "AmbiguousDialectError", "Sargam", "read_sargam", "using_dialect"]
