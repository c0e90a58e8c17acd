"""How a raga uses its swaras: counts of notes and movements, and the scale that they imply."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from modulo7.music.raga import Phrase
from modulo7.ragas.repertoire import Repertoire

Floats = NDArray[np.float64]

# Where no catalogue gives the scale, a swara rarer than this is taken for a slip or an ornament.
_LEAST_SHARE = 0.01


def without_repeats(swaras: Phrase | NDArray[np.int64]) -> NDArray[np.int64]:
    """Merge repeated notes, which follow the words of a song and not its raga."""
    notes = np.asarray(swaras, dtype=np.int64)
    return notes[np.flatnonzero(np.diff(notes, prepend=notes[:1] - 1))]


def count_runs(phrases: Iterable[Phrase], *offsets: int) -> Floats:
    """Count swaras, in any octave, at these offsets from each note: (0, 1) gives a 12 by 12 of steps."""
    shape = (12,) * len(offsets)
    counts = np.zeros(shape)
    for phrase in phrases:
        notes = without_repeats(phrase) % 12
        starts = max(0, len(notes) - offsets[-1])
        np.add.at(counts, tuple(notes[offset : offset + starts] for offset in offsets), 1)
    return counts


def shares(counts: Floats) -> Floats:
    """Scale counts to a sum of 1, unless there are none."""
    return counts / (float(counts.sum()) or 1.0)


def sources(repertoire: Repertoire) -> list[tuple[Phrase, ...]]:
    """Return the independent witnesses to a raga: its catalogue entry and each composition."""
    groups = [repertoire.raga.phrases, *((piece.swaras,) for piece in repertoire.compositions)]
    return [group for group in groups if any(group)]


@dataclass(frozen=True, eq=False)
class Usage:
    """What a raga's catalogue phrases and compositions hold.

    Attributes:
        scale: Whether each of the 12 swaras belongs to it.
        notes: How often each is sung.
        steps: How often each follows each.
        turns: How often each run of three is sung.
    """

    scale: NDArray[np.bool_]
    notes: Floats
    steps: Floats
    turns: Floats


@lru_cache(maxsize=1024)
def usage_of(repertoire: Repertoire) -> Usage:
    """Count a raga's notes and movements."""
    phrases = [*repertoire.raga.phrases, *(piece.swaras for piece in repertoire.compositions)]
    notes, turns = count_runs(phrases, 0), count_runs(phrases, 0, 1, 2)
    stated = count_runs(repertoire.raga.phrases, 0) > 0
    scale = stated if stated.any() else shares(notes) >= _LEAST_SHARE
    return Usage(scale, notes, count_runs(phrases, 0, 1), turns)
