"""The three histogram vectors (thesis 4.3.2). Each has 12 bins that sum to 1."""

import numpy as np
from numpy.typing import ArrayLike

from modulo7.music import Song
from modulo7.plugins.features.declare import Features
from modulo7.plugins.features.statistics import interval_class_counts

FEATURES = Features()


def _shares(amounts: ArrayLike) -> list[float] | None:
    bins = np.asarray(amounts)
    return (bins / total).tolist() if (total := bins.sum()) > 0 else None


@FEATURES.of_notes("vector", dimensions=12)
def tonal_histogram(song: Song) -> list[float] | None:
    """Interval classes, by count."""
    return _shares(interval_class_counts(song))


@FEATURES.of_notes("vector", dimensions=12)
def tonal_duration_histogram(song: Song) -> list[float] | None:
    """Interval classes, by the duration of the interval's first note."""
    durations = np.concatenate([voice.melody.durations[:-1] for voice in song.voices])
    return _shares(np.bincount(np.abs(song.intervals) % 12, durations, minlength=12))


@FEATURES.of_notes("vector", dimensions=12)
def pitch_duration_histogram(song: Song) -> list[float] | None:
    """Pitch classes from C, by duration."""
    return _shares(np.bincount(song.notes.pitches % 12, song.notes.durations, minlength=12))
