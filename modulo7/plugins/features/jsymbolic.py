"""The jSymbolic features of thesis 6.4 that are not aliases of others. Durations are in quarter notes."""

from collections.abc import Sequence
from math import sqrt

from modulo7.music import Song
from modulo7.plugins.features.declare import Features
from modulo7.plugins.features.summary import by_class, commonest, summary

FEATURES = Features()


def _share(song: Song, *sizes: int) -> float | None:
    tally = summary(song)
    return tally.per_interval(sum(tally.interval_counts[size] for size in sizes))


def _deviation(values: Sequence[float]) -> float | None:
    """Return the sample standard deviation, many times faster than `statistics.stdev`."""
    if len(values) < 2:
        return None
    mean = sum(values) / len(values)
    return sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1))


@FEATURES.of_notes("number")
def duration_of_melodic_arcs(song: Song) -> float | None:
    """Intervals other than repeated notes, per change of direction."""
    melodies = summary(song).melodies
    turns = sum(melody.turns for melody in melodies)
    return sum(melody.moves for melody in melodies) / turns if turns else None


@FEATURES.of_notes("number")
def melodic_thirds(song: Song) -> float | None:
    """Share of intervals of 3 or 4 semitones."""
    return _share(song, 3, 4)


@FEATURES.of_notes("number")
def melodic_fifths(song: Song) -> float | None:
    """Share of intervals of 7 semitones."""
    return _share(song, 7)


@FEATURES.of_notes("number")
def melodic_octaves(song: Song) -> float | None:
    """Share of intervals of 12 semitones."""
    return _share(song, 12)


@FEATURES.of_notes("number")
def melodic_intervals_in_lowest_line(song: Song) -> float | None:
    """Mean interval of the voice with the lowest mean pitch, in semitones."""
    return summary(song).melodies[-1].mean_interval


@FEATURES.of_notes("number")
def maximum_note_duration(song: Song) -> float:
    """The longest note, in quarter notes."""
    return max(voice.longest for voice in summary(song).voices)


@FEATURES.of_notes("number")
def minimum_note_duration(song: Song) -> float:
    """The shortest note, in quarter notes."""
    return min(voice.shortest for voice in summary(song).voices)


@FEATURES.of_notes("integer", aliases=("most_frequent_pitch_class",))
def most_common_pitch_class(song: Song) -> int | None:
    """The commonest pitch class, from 0 for C to 11 for B; ties go to the lowest."""
    return commonest(by_class(summary(song).pitch_counts))


@FEATURES.of_notes("integer")
def range_of_highest_line(song: Song) -> int:
    """Range of the voice with the highest mean pitch, in semitones."""
    return summary(song).voices[0].range


@FEATURES.of_notes("integer")
def range_of_lowest_line(song: Song) -> int:
    """Range of the voice with the lowest mean pitch, in semitones."""
    return summary(song).voices[-1].range


@FEATURES.of_notes("number")
def voice_equality_melodic_leaps(song: Song) -> float | None:
    """Standard deviation of the voices' mean intervals, in semitones."""
    return _deviation([mean for line in summary(song).melodies if (mean := line.mean_interval) is not None])


@FEATURES.of_notes("number")
def voice_equality_note_duration(song: Song) -> float | None:
    """Standard deviation of the voices' summed note durations, in quarter notes."""
    return _deviation([voice.sounding for voice in summary(song).voices])


@FEATURES.of_notes("number")
def voice_equality_number_of_notes(song: Song) -> float | None:
    """Standard deviation of the voices' numbers of notes."""
    return _deviation([voice.size for voice in summary(song).voices])


@FEATURES.of_notes("number")
def voice_equality_range(song: Song) -> float | None:
    """Standard deviation of the voices' ranges, in semitones."""
    return _deviation([voice.range for voice in summary(song).voices])
