"""Statistics: single numbers about a song's notes (thesis 4.7)."""

import numpy as np

from modulo7.music import Song
from modulo7.plugins.features.declare import Features
from modulo7.plugins.features.summary import commonest, summary

FEATURES = Features()


def _share(song: Song, *classes: int) -> float | None:
    tally = summary(song)
    return tally.per_interval(sum(tally.interval_class_counts[size] for size in classes))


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
    return max(voice.range for voice in summary(song).voices)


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
    return max(voice.end for voice in summary(song).voices)


@FEATURES.of_notes("number", aliases=("maxmelodicrepeatingfactor",))
def melodic_repeatability(song: Song) -> float:
    """Longest run of pitches that occurs twice, as a share of its melody; the highest of any voice."""
    return max(melody.longest_repeat / (melody.intervals + 1) for melody in summary(song).melodies)


@FEATURES.of_notes("integer")
def longest_chord_progression(song: Song) -> int:
    """Most chords in a row within one voice, where a chord is two or more notes struck together."""
    longest = 0
    for voice in song.voices:
        if not voice.is_single_line:
            sizes = np.diff(voice.chord_starts, append=len(voice))
            runs = np.diff(np.flatnonzero(sizes == 1), prepend=-1, append=len(sizes)) - 1
            longest = max(longest, int(runs.max()))
    return longest


@FEATURES.of_notes("integer", aliases=("most_common_pitch",))
def most_frequent_pitch(song: Song) -> int | None:
    """The commonest MIDI pitch, where middle C is 60; ties go to the lowest."""
    return commonest(summary(song).pitch_counts)


@FEATURES.of_notes("integer", aliases=("most_common_melodic_interval",))
def most_frequent_interval(song: Song) -> int | None:
    """The commonest interval, in semitones up or down; ties go to the smallest."""
    return commonest(summary(song).interval_counts)


@FEATURES.of_notes("number", aliases=("primary_register",))
def average_pitch(song: Song) -> float:
    """Mean MIDI pitch of all notes."""
    tally = summary(song)
    return round(sum(voice.mean_pitch * voice.size for voice in tally.voices)) / tally.notes


@FEATURES.of_notes("number", aliases=("average_note_duration",))
def average_pitch_duration(song: Song) -> float:
    """Mean duration of all notes, in quarter notes."""
    tally = summary(song)
    return sum(voice.sounding for voice in tally.voices) / tally.notes


@FEATURES.of_notes("number", aliases=("average_melodic_interval",))
def average_interval(song: Song) -> float | None:
    """Mean interval, in semitones up or down."""
    tally = summary(song)
    return tally.per_interval(sum(melody.distance for melody in tally.melodies))
