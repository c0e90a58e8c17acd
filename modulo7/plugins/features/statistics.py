"""Statistics: single numbers about a song's notes (thesis 4.7)."""

from functools import lru_cache

import numpy as np

from modulo7.music import Song
from modulo7.plugins.features.declare import Features

FEATURES = Features()


@lru_cache(maxsize=1)
def interval_class_counts(song: Song) -> list[int]:
    """Count the song's melodic intervals by class: semitones, up or down, modulo 12."""
    counts: list[int] = np.bincount(np.abs(song.intervals) % 12, minlength=12).tolist()
    return counts


def _share(song: Song, *classes: int) -> float | None:
    counts = interval_class_counts(song)
    return sum(counts[size] for size in classes) / len(song.intervals) if len(song.intervals) else None


@FEATURES.of_notes("number")
def happiness_index(song: Song) -> float | None:
    """Share of intervals that are major seconds, thirds, sixths or sevenths."""
    return _share(song, 2, 4, 9, 11)


@FEATURES.of_notes("number")
def sadness_index(song: Song) -> float | None:
    """Share of intervals that are minor seconds, thirds, sixths or sevenths."""
    return _share(song, 1, 3, 8, 10)


@FEATURES.of_notes("number")
def power_index(song: Song) -> float | None:
    """Share of intervals that are perfect: unisons, fourths, fifths and octaves."""
    return _share(song, 0, 5, 7)


@FEATURES.of_notes("integer", aliases=("maxrangeofsong", "range"))
def max_range(song: Song) -> int:
    """Range of the widest single voice, in semitones."""
    return max(int(voice.pitches.max() - voice.pitches.min()) for voice in song.voices)


@FEATURES.of_notes("integer", aliases=("voices",))
def num_voices(song: Song) -> int:
    """Number of voices."""
    return len(song.voices)


@FEATURES.of_notes("integer")
def num_notes(song: Song) -> int:
    """Number of notes in all voices."""
    return song.note_count


@FEATURES.of_notes("number")
def duration(song: Song) -> float:
    """Quarter notes from the start of the song to the end of its last note."""
    return float((song.notes.onsets + song.notes.durations).max())
