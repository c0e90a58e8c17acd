"""The three histogram vectors (thesis 4.3.2). Each has 12 bins that sum to 1."""

from collections.abc import Sequence

from modulo7.music import Song
from modulo7.plugins.features.declare import Features
from modulo7.plugins.features.summary import summary

FEATURES = Features()


def _shares(amounts: Sequence[float]) -> list[float] | None:
    total = sum(amounts)
    return [amount / total for amount in amounts] if total > 0 else None


@FEATURES.of_notes("vector", dimensions=12)
def tonal_histogram(song: Song) -> list[float] | None:
    """Interval classes, by count."""
    return _shares(summary(song).interval_class_counts)


@FEATURES.of_notes("vector", dimensions=12)
def tonal_duration_histogram(song: Song) -> list[float] | None:
    """Interval classes, by the duration of the interval's first note."""
    return _shares(summary(song).interval_class_time)


@FEATURES.of_notes("vector", dimensions=12)
def pitch_duration_histogram(song: Song) -> list[float] | None:
    """Pitch classes from C, by duration."""
    return _shares(summary(song).pitch_class_time)
