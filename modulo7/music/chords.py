"""Compiled passes over the notes of a voice that holds chords."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Places = NDArray[np.intp]


@njit(cache=True, nogil=True)
def first_notes(onsets: Floats, durations: Floats, spread: float) -> Places:
    """Return the first note of each group that is struck within `spread`."""
    starts = np.empty(len(onsets), np.intp)
    count, struck, reach = 0, -np.inf, 0.0
    for note, onset in enumerate(onsets):
        if onset - struck > reach:
            starts[count] = note
            count, struck, reach = count + 1, onset, min(spread, durations[note] / 2)
    return starts[:count]


@njit(cache=True, nogil=True)
def top_notes(pitches: NDArray[np.int16], onsets: Floats, durations: Floats, starts: Places) -> Places:
    """Return the highest note of each chord, unless a higher one is held over most of it."""
    kept = np.empty(len(starts), np.intp)
    count, held_pitch, held_until = 0, -1, 0.0
    for chord, first in enumerate(starts):
        top = first
        for note in range(first, starts[chord + 1] if chord + 1 < len(starts) else len(pitches)):
            top = note if pitches[note] >= pitches[top] else top
        if pitches[top] >= held_pitch or onsets[top] + durations[top] / 2 >= held_until:
            kept[count] = top
            count, held_pitch, held_until = count + 1, pitches[top], onsets[top] + durations[top]
    return kept[:count]
