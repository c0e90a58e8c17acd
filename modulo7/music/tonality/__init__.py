"""Finding a song's key."""

from modulo7.music.tonality.finding import KeyFinding, find_key
from modulo7.music.tonality.krumhansl import krumhansl_key

__all__ = ["KeyFinding", "find_key", "krumhansl_key"]
