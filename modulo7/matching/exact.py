"""Exact occurrences of a tune in the melodies of voices.

A tune becomes a table of checks. OpenSearch runs the table to choose the songs, and `occurrences`
runs it to say where.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modulo7.matching.lines import Lines, length_codes
from modulo7.matching.pattern import Pattern

PITCH, LENGTH = 0, 1
ABSOLUTE = -1
_ANY_SIZE = 128


class Check(NamedTuple):
    """On one column, the value of `note` less that of `reference` lies from `low` to `high`.

    Notes count from the start of the occurrence. The difference is taken modulo `modulus`, unless that is 0.
    """

    column: int
    note: int
    reference: int
    modulus: int
    low: int
    high: int


class ExactTune(NamedTuple):
    """So many successive notes of one voice that pass every check."""

    size: int
    at_start: bool
    checks: tuple[Check, ...]

    @classmethod
    def of(cls, pattern: Pattern, *, at_start: bool = False, in_key: bool = False) -> "ExactTune":
        """Demand a pattern's intervals, and its rhythm in any note values, but for the last note's."""
        modulus, known = 0 if pattern.octaves else 12, pattern.known
        # A tune an octave away is still in its key.
        checks = [Check(PITCH, note, ABSOLUTE, 12, p % 12, p % 12) for note, p in known[:1] if in_key]
        for (reference, before), (note, pitch) in pairwise(known):
            step = (pitch - before) % modulus if modulus else pitch - before
            if not pattern.contour:
                checks.append(Check(PITCH, note, reference, modulus, step, step))
            elif note == reference + 1:
                low, high = sorted((int(np.sign(step)), int(np.sign(step)) * _ANY_SIZE))
                checks.append(Check(PITCH, note, reference, 0, low, high))
        if pattern.durations:
            first, *others = length_codes(np.array(pattern.durations[:-1])).tolist()
            # Two roundings to the scale of lengths may differ by one.
            checks += [
                Check(LENGTH, n, 0, 0, code - first - 1, code - first + 1) for n, code in enumerate(others, 1)
            ]
        return cls(len(pattern.pitches), at_start, tuple(checks))

    def occurrences(self, lines: Lines) -> NDArray[np.int64]:
        """Return the first note of every occurrence."""
        firsts = lines.starts if self.at_start else np.arange(len(lines.notes))
        room = lines.spread(np.where(lines.is_strand, 0, lines.ends))
        firsts = firsts[firsts + self.size <= room[firsts]]
        for column, note, reference, modulus, low, high in self.checks:
            values = lines.pitches if column == PITCH else lines.lengths
            change = values[firsts + note] - (0 if reference == ABSOLUTE else values[firsts + reference])
            change = change % modulus if modulus else change
            firsts = firsts[(low <= change) & (change <= high)]
        return firsts
