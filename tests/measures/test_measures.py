from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7 import align, compare, smith_waterman
from modulo7.music import Key, Song, Voice
from modulo7.music import representations as views
from modulo7.plugins.registry import installed
from tests.tunes import song_of, songs

# Intervals 2 2 1 2 2 1, and 2 2 1 2 -3.
ONE, OTHER = song_of([60, 62, 64, 65, 67, 69, 70]), song_of([50, 52, 54, 55, 57, 54])

WORKED = {
    # Four intervals match in a row: 8 of a possible 12.
    "smith_waterman": 8 / 12,
    # One substitution and one deletion in six.
    "edit_distance": 4 / 6,
    # Trigrams 221 212 122 221, and 221 212 12-3.
    "count_distance": 2 / 3,
    "sum_common": (3 + 2) / 7,
    "ukkonen": 1 - (1 + 0 + 1 + 1) / 7,
    # UUUUUU and UUUUD.
    "gross_contour": 4 / 6,
    # Straightened and rounded: 0 2 3 5 7 8 10, and 0 2 4 5 7 4. Steps 2 1 2 2 1 2, and 2 2 1 2 -3.
    "natural_contour": 3 / 6,
    "rhythmic_intervals": 4 / 6,
    # Classes 1, 2 and 3 occur (2, 4, 0) and (1, 3, 1) times.
    "tonal_histogram": 14 / (20 * 11) ** 0.5,
    "tonal_duration_histogram": 14 / (20 * 11) ** 0.5,
    # Seven classes once each, against four once and one twice, all among the seven after transposing.
    "pitch_duration_histogram": 6 / (7 * 8) ** 0.5,
}


@pytest.mark.parametrize("name", WORKED)
def test_worked_by_hand(name):
    assert compare(ONE, OTHER, by=name) == pytest.approx(WORKED[name])
    assert compare(OTHER, ONE, by=name) == pytest.approx(WORKED[name])


def test_rhythm_weighs_intervals():
    # 2x1 2x2 1x1 against 2x1 2x1 1x1.
    dotted = song_of([60, 62, 64, 65], durations=[1, 2, 1, 4])
    assert compare(dotted, song_of([60, 62, 64, 65]), by="rhythmic_intervals") == pytest.approx(2 / 3)


def test_the_best_pair_of_voices_counts():
    duet = song_of([72, 60, 72, 60, 72], [40, 42, 44, 45, 47, 49, 50])
    assert compare(duet, ONE, by="ukkonen") == compare(ONE, duet, by="edit_distance") == 1


def test_a_shared_single_note_is_no_likeness():
    assert compare(song_of([60, 67, 60, 67], [40]), song_of([60, 61, 62, 63], [40]), by="edit_distance") == 0


def _levenshtein(one, other):
    row = list(range(len(other) + 1))
    for i, a in enumerate(one, 1):
        before, row = row, [i]
        for j, b in enumerate(other, 1):
            row.append(min(before[j] + 1, row[-1] + 1, before[j - 1] + (a != b)))
    return row[-1]


tunes = st.lists(st.integers(60, 63), min_size=4, max_size=30)


@given(tunes, tunes)
def test_agrees_with_the_formulas(one, other):
    first, second = song_of(one), song_of(other)
    s, t = first.intervals.tolist(), second.intervals.tolist()
    f, g = (Counter(zip(row, row[1:], row[2:], strict=False)) for row in (s, t))
    size = len(s) + len(t) - 4
    expected = {
        "edit_distance": 1 - _levenshtein(s, t) / max(len(s), len(t)),
        "count_distance": len(f & g) / max(len(f), len(g)),
        "sum_common": sum(f[gram] + g[gram] for gram in f & g) / size,
        "ukkonen": 1 - sum(abs(f[gram] - g[gram]) for gram in f | g) / size,
        "smith_waterman": align(first, second).score,
    }
    assert {name: compare(first, second, by=name) for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize("name", [name for name in installed().measures if not name.startswith("lyric")])
@given(one=songs, other=songs, semitones=st.integers(-11, 11))
def test_range_identity_and_transposition(name, one, other, semitones):
    score = compare(one, other, by=name)
    assert 0 <= score <= 1
    assert compare(one, other.transposed(semitones), by=name) == pytest.approx(score)
    if len(one.intervals):
        assert compare(one, one.transposed(semitones), by=name) == pytest.approx(1)


def test_lyrics_by_their_words():
    one, other = Song(lyrics="Row, row, row your boat"), Song(lyrics="Your BOAT")
    assert compare(one, other, by="lyric_words") == pytest.approx(2 / 10**0.5)
    assert compare(one, ONE, by="lyric_words") == 0


def test_the_similarity_of_instants_can_be_replaced():
    def same_direction(one, other):
        return -2 if other is None else 1 if (one > 0) == (other > 0) else -1

    assert compare(ONE, song_of([60, 65, 70, 71]), by=smith_waterman(same_direction)) == pytest.approx(3 / 6)


def test_alignment_names_the_notes_in_one_key():
    aligned = align(song_of([60, 62, 64, 64, 65, 67, 72]), song_of([40, 62, 64, 66, 67, 69, 74, 30]))
    assert aligned.transposition == -2
    assert str(aligned).splitlines() == [
        "1 = C4   D4   E4   E4   F4   G4   C5",
        "    |    |    |         |    |    |",
        "2 = C4   D4   E4   -    F4   G4   C5",
    ]


def test_representations():
    voice = Voice.of("v", [60, 61, 66, 66, 62], durations=[1, 2, 1, 1, 1])
    assert views.gross_contour(voice).tolist() == [1, 1, 0, -1]
    assert views.natural_contour(voice).tolist() == [60, 62, 66, 66, 62]
    assert views.rhythmic_intervals(voice).tolist() == [1, 10, 0, -4]


@pytest.mark.parametrize(
    ("chord", "root"),
    [
        ([52, 55, 60], 60),
        ([60, 64, 69], 69),
        ([59, 62, 65, 67], 67),
        ([55, 60], 60),
        ([62, 65, 71], 71),
        ([50], 50),
    ],
)
def test_chord_roots(chord, root):
    assert views.chord_roots(Voice.of("v", chord, onsets=[0] * len(chord))).pitches.tolist() == [root]


def test_key_transposition_goes_the_shorter_way():
    scale = song_of([67, 69, 71, 72, 74, 76, 78, 79, 67])
    assert views.in_key(scale, Key.parse("F")).voices[0].pitches[0] == 65
    assert views.in_key(scale, Key.parse("A")).voices[0].pitches[0] == 69
