"""Every built-in feature, on an example whose answer is worked out from the definition."""

from dataclasses import replace
from math import sqrt

import pytest

from modulo7.music import KeySignature, Metre, Song, Tempo, Voice
from modulo7.plugins.features import PLUGINS
from modulo7.plugins.features.values import compute
from modulo7.schema import installed_schema

# Intervals: +4 +3 -3 -4 +4 +10 above, and +7 0 -12 +6 below. The lower voice is listed first on purpose.
DUET = Song(
    voices=(
        Voice.of("low", [48, 55, 55, 43, 49], durations=[2, 2, 1, 1, 3]),
        Voice.of("high", [72, 76, 79, 76, 72, 76, 86], durations=[1, 1, 0.5, 0.5, 1, 2, 2]),
    ),
    composer="Anon",
    metadata={"artist": "The Two"},
    metres=(Metre(0, 6, 8),),
    tempos=(Tempo(0, 60), Tempo(4, 120), Tempo(20, 30)),
    source="abc",
)


def tune(*pitches, **columns):
    return Song(voices=(Voice.of("1", pitches, **columns),))


def choir(*ranges):
    return Song(voices=tuple(Voice.of("", ends) for ends in ranges))


SCALE = tune(60, 62, 64, 65, 67, 69, 71, 72)
IN_C = replace(
    tune(60, 64, 67, 72, 71, 69, 67, 65, 64, 62, 67, 59, 60), key_signatures=(KeySignature(0, 0, "major"),)
)
# A chord, a single note, then two chords.
CHORDS = tune(60, 64, 62, 60, 64, 67, 59, 62, onsets=[0, 0, 1, 2, 2, 2, 3, 3])

EXAMPLES = [
    ("source", DUET, "abc"),
    ("composer", DUET, "Anon"),
    ("artist", DUET, "The Two"),
    ("transcribed", DUET, False),
    ("transcribed", replace(DUET, confidence=0.0), True),
    ("confidence", replace(DUET, confidence=0.7), 0.7),
    ("track_id", replace(DUET, metadata={"track_id": "TRAAABD128F429CF47"}), "TRAAABD128F429CF47"),
    ("language", Song(lyrics="The river runs down to the sea, and my love comes home to me"), "en"),
    ("damaged", DUET, False),
    ("damaged", replace(DUET, damage="cut short"), True),
    ("key", IN_C, "C major"),
    ("scale", IN_C, "major"),
    ("key_source", IN_C, "stated"),
    ("estimated_key", IN_C, "C major"),
    ("krumhansl_key", IN_C, "C major"),
    ("time_signature", DUET, "6/8"),
    ("time_signature", SCALE, None),
    ("time_signature_source", DUET, "stated"),
    ("time_signature_source", IN_C, "estimated"),
    ("time_signature_source", SCALE, None),
    ("compound_or_simple_meter", DUET, "compound"),
    ("compound_or_simple_meter", replace(DUET, metres=(Metre(0, 3, 8),)), "simple"),
    ("tempo", DUET, 60),
    ("tempo", replace(IN_C, metres=(Metre(0, 4, 4),)), round(sqrt(110 * 220))),
    ("tempo_source", DUET, "stated"),
    ("tempo_source", IN_C, "estimated"),
    ("tempo_source", SCALE, None),
    ("duration_in_seconds", DUET, 4 + 5 / 2),
    ("duration_in_seconds", replace(SCALE, performed=True), 4),
    ("duration_in_seconds", IN_C, None),
    ("polyphonic", DUET, True),
    ("polyphonic", CHORDS, True),
    ("polyphonic", tune(60, 62, 64, 67, 65, onsets=[0, 1, 2, 2, 3]), False),
    ("satb", choir((36, 65), (57, 83), (47, 71), (52, 76)), True),
    ("satb", choir((57, 84), (52, 76), (47, 71), (36, 65)), False),
    ("satb", choir((57, 83), (52, 76), (47, 71)), False),
    ("happiness_index", SCALE, 5 / 7),
    ("happiness_index", tune(60), None),
    ("sadness_index", SCALE, 2 / 7),
    ("power_index", DUET, 3 / 10),
    ("max_range", DUET, 14),
    ("num_voices", DUET, 2),
    ("num_notes", DUET, 12),
    ("duration", DUET, 9),
    ("melodic_repeatability", DUET, 2 / 7),
    ("melodic_repeatability", SCALE, 0),
    ("melodic_repeatability", tune(60, 62, 60, 62, 60), 3 / 5),
    ("longest_chord_progression", CHORDS, 2),
    ("longest_chord_progression", DUET, 0),
    ("most_frequent_pitch", DUET, 76),
    ("most_frequent_pitch", tune(64, 60, 62), 60),
    ("most_frequent_interval", DUET, 4),
    ("most_frequent_interval", tune(60, 67, 65), 2),
    ("average_pitch", DUET, (250 + 537) / 12),
    ("average_pitch_duration", DUET, 17 / 12),
    ("average_interval", DUET, (25 + 28) / 10),
    ("duration_of_melodic_arcs", DUET, (3 + 6) / (2 + 2)),
    ("duration_of_melodic_arcs", SCALE, None),
    ("melodic_thirds", DUET, 5 / 10),
    ("melodic_fifths", tune(60, 67, 60, 79), 2 / 3),
    ("melodic_octaves", DUET, 1 / 10),
    ("melodic_intervals_in_lowest_line", DUET, 25 / 4),
    ("maximum_note_duration", DUET, 3),
    ("minimum_note_duration", DUET, 0.5),
    ("most_common_pitch_class", DUET, 7),
    ("range_of_highest_line", DUET, 14),
    ("range_of_lowest_line", DUET, 12),
    # The sample deviation of two numbers is their difference over the root of 2.
    ("voice_equality_melodic_leaps", DUET, (25 / 4 - 28 / 6) / sqrt(2)),
    ("voice_equality_note_duration", DUET, (9 - 8) / sqrt(2)),
    ("voice_equality_number_of_notes", DUET, (7 - 5) / sqrt(2)),
    ("voice_equality_range", choir((60, 61), (60, 64), (60, 67)), 3),
    ("voice_equality_range", SCALE, None),
    ("tonal_histogram", DUET, [n / 10 for n in (2, 0, 0, 2, 3, 0, 1, 1, 0, 0, 1, 0)]),
    ("tonal_duration_histogram", DUET, [n / 12 for n in (3, 0, 0, 1.5, 2.5, 0, 1, 2, 0, 0, 2, 0)]),
    ("pitch_duration_histogram", DUET, [n / 17 for n in (4, 3, 2, 0, 3.5, 0, 0, 4.5, 0, 0, 0, 0)]),
]


@pytest.mark.parametrize(("name", "song", "expected"), EXAMPLES, ids=[row[0] for row in EXAMPLES])
def test_example(name, song, expected):
    assert compute(song, PLUGINS).get(name) == pytest.approx(expected)


@pytest.mark.parametrize("name", [feature.name for feature in PLUGINS])
def test_every_feature_has_an_example(name):
    assert name in {name for name, _, expected in EXAMPLES if expected is not None}


@pytest.mark.parametrize(
    ("alias", "name"),
    [
        ("maxrangeofsong", "max_range"),
        ("maxmelodicrepeatingfactor", "melodic_repeatability"),
        ("longestchordprogression", "longest_chord_progression"),
        ("Average Melodic Interval", "average_interval"),
        ("Average Note Duration", "average_pitch_duration"),
        ("Initial Tempo", "tempo"),
        ("Initial Time Signature", "time_signature"),
        ("Most Common Pitch", "most_frequent_pitch"),
        ("Most Common Melodic Interval", "most_frequent_interval"),
        ("Primary Register", "average_pitch"),
    ],
)
def test_names_from_the_original_program_and_jsymbolic(alias, name):
    assert installed_schema().find(alias).name == name
