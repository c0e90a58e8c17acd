"""Reduced views of a melody (thesis 4.2 and 4.3.1).

The raw pitch vector is `voice.melody.pitches`, the pitch vector adds `voice.melody.onsets`, and the
interval vector is `voice.intervals`.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from modulo7.music.key import Key
from modulo7.music.song import Song
from modulo7.music.voice import Voice

Numbers = NDArray[np.number[Any]]

# How strongly a note at each distance above another speaks for that one as the chord's root.
_ROOT_SUPPORT = np.array([0, 0, 1, 4, 5, 0, 2, 10, 0, 0, 3, 2])


def in_key(song: Song, key: Key) -> Song:
    """Move a song, up or down by at most a tritone, so that its tonic is the key's. Its mode stays."""
    if song.key is None:
        return song
    return song.transposed((key.pitch_class - song.key.pitch_class + 5) % 12 - 5)


def chord_roots(voice: Voice) -> Voice:
    """Replace each chord by its root: E3 G3 C4 gives C4. Where roots tie, the lowest wins."""
    roots = []
    for first, end in zip(voice.chord_starts, [*voice.chord_starts[1:], len(voice)], strict=False):
        pitches = voice.pitches[first:end]
        support = _ROOT_SUPPORT[(np.unique(pitches % 12) - pitches[:, None]) % 12].sum(axis=1)
        roots.append(first + np.lexsort((pitches, -support))[0])
    return replace(voice.take(np.array(roots, dtype=np.intp)), phrase_ends=None)


def gross_contour(voice: Voice) -> NDArray[np.int16]:
    """Return 1 for each step up, -1 for each step down and 0 for a repeated note (4.4)."""
    return np.sign(voice.intervals)


def straighten(pitches: Numbers, times: Numbers, edges: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Return how far each note moves to lie on the straight line between the turning points around it.

    `edges` marks each melody's first and last note, so that many melodies can go end to end.
    """
    changed = np.append(True, pitches[1:] != pitches[:-1]) | edges
    # A plateau turns as a whole.
    rises = np.sign(np.diff(pitches[changed]))
    turns = np.ones(changed.sum(), dtype=np.bool_)
    turns[1:-1] = rises[:-1] * rises[1:] <= 0
    anchored = turns[changed.cumsum() - 1] | edges
    anchors, passed = np.flatnonzero(anchored), anchored.cumsum()
    before, after = anchors[passed - 1], anchors[passed - anchored]
    span = np.where(anchored, 1, times[after] - times[before])
    climb = (pitches[after] - pitches[before]) * (times - times[before]) / span
    return np.asarray(climb + (pitches[before] - pitches), np.float64)


def natural_contour(voice: Voice) -> NDArray[np.float64]:
    """Return the melody's pitches with each run between two turning points made a straight line (4.6)."""
    melody = voice.melody
    edges = np.isin(np.arange(len(melody)), [0, len(melody) - 1])
    return melody.pitches + straighten(melody.pitches, melody.onsets, edges)


def rhythmic_intervals(voice: Voice) -> NDArray[np.float64]:
    """Return each interval times the quarter notes between its two onsets (4.10)."""
    return voice.intervals * np.diff(voice.melody.onsets)
