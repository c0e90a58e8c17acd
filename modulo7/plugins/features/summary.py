"""The tallies that features share. One pass makes them all, as a numpy call for each would be too slow."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from modulo7.music import Song


class Notes(NamedTuple):
    """All the notes of one voice. `sounding` is the sum of their durations."""

    size: int
    low: int
    high: int
    mean_pitch: float
    shortest: float
    longest: float
    sounding: float
    end: float

    @property
    def range(self) -> int:
        """Semitones from the lowest note to the highest."""
        return self.high - self.low


class Melody(NamedTuple):
    """One voice's top line. It travels `distance` semitones, and `moves` leaves out repeated notes."""

    intervals: int
    distance: int
    moves: int
    turns: int
    longest_repeat: int

    @property
    def mean_interval(self) -> float | None:
        """Semitones, up or down."""
        return self.distance / self.intervals if self.intervals else None


class Summary(NamedTuple):
    """A song with notes. Voices run from the highest mean pitch down, and intervals have no sign."""

    voices: tuple[Notes, ...]
    melodies: tuple[Melody, ...]
    notes: int
    intervals: int
    pitch_counts: list[int]
    interval_counts: list[int]
    interval_class_counts: list[int]
    pitch_class_time: list[float]
    interval_class_time: list[float]

    def per_interval(self, amount: int) -> float | None:
        """Divide by the number of intervals, if there are any."""
        return amount / self.intervals if self.intervals else None


def by_class(counts: list[int]) -> list[int]:
    """Fold counts of pitches or intervals into one octave."""
    return [sum(counts[start::12]) for start in range(12)]


def commonest(counts: list[int]) -> int | None:
    """Return the place of the highest count; of equals, the lowest place."""
    return counts.index(most) if (most := max(counts)) else None


@lru_cache(maxsize=1)
def summary(song: Song) -> Summary:
    """Tally a song that has notes."""
    from modulo7.plugins.features.kernels import tally_melody, tally_notes

    pitch_counts, interval_counts = np.zeros(128, np.int64), np.zeros(128, np.int64)
    pitch_time, interval_time = np.zeros(12), np.zeros(12)
    tallies = [
        (
            Notes(*tally_notes(voice.pitches, voice.onsets, voice.durations, pitch_counts, pitch_time)),
            Melody(
                *tally_melody(voice.melody.pitches, voice.melody.durations, interval_counts, interval_time)
            ),
        )
        for voice in song.voices
    ]
    voices, melodies = zip(*sorted(tallies, key=lambda tally: -tally[0].mean_pitch), strict=True)
    sizes = interval_counts.tolist()
    return Summary(
        voices,
        melodies,
        song.note_count,
        sum(melody.intervals for melody in melodies),
        pitch_counts.tolist(),
        sizes,
        by_class(sizes),
        pitch_time.tolist(),
        interval_time.tolist(),
    )
