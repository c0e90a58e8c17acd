"""MIDI note numbers: `60 62 64`."""

import re

from modulo7.matching.pattern import Pattern
from modulo7.plugins.notations.words import pattern_of, read_words

LOWEST_PIANO_KEY = 21


def parse(text: str) -> Pattern:
    """Read numbers from 0 to 127."""
    return pattern_of(text, *read_words(text, _pitch, "a MIDI number from 0 to 127"))


def claims(text: str) -> bool:
    """Leave small numbers to degrees and intervals."""
    first = re.search(r"[0-9]{1,3}", text)
    return bool(first and int(first[0]) >= LOWEST_PIANO_KEY)


def _pitch(word: str) -> list[int] | None:
    return [int(word)] if re.fullmatch(r"[0-9]{1,3}", word) and int(word) <= 127 else None
