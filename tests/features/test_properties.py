import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.music import Song, Voice
from modulo7.plugins.features import PLUGINS
from modulo7.plugins.features.statistics import melodic_repeatability
from modulo7.plugins.features.values import compute

SHARES = ("happiness_index", "sadness_index", "power_index", "melodic_repeatability")
SHARES += ("melodic_thirds", "melodic_fifths", "melodic_octaves")
OF_KEYS = {f.name for f in PLUGINS if "key" in f.name or f.name == "scale"}

times = st.one_of(st.integers(0, 64).map(lambda n: n / 4), st.floats(0, 300))
voices = st.lists(st.tuples(st.integers(12, 115), times, times), min_size=1, max_size=30).map(
    lambda notes: Voice.of("", *zip(*notes, strict=True))
)
songs = st.builds(Song, voices=st.lists(voices, min_size=1, max_size=4), performed=st.booleans())


@pytest.mark.filterwarnings("error::RuntimeWarning")
@given(songs)
def test_values_are_in_range_and_never_nan(song):
    for feature in PLUGINS:
        if (value := feature.compute(song)) is None:
            continue
        if feature.type == "vector":
            assert (len(value), sum(value)) == (feature.dimensions, pytest.approx(1))
            assert min(value) >= 0
        elif feature.type in ("number", "integer"):
            assert math.isfinite(value), feature.name
            assert 0 <= value <= (1 if feature.name in SHARES else math.inf), feature.name
        elif feature.values:
            assert value in feature.values


@given(songs, st.integers(-12, 12))
def test_transposition_moves_only_what_names_a_pitch(song, shift):
    before, after = compute(song, PLUGINS), compute(song.transposed(shift), PLUGINS)
    for name in ("most_frequent_pitch", "average_pitch"):
        before[name] += shift
    if bins := before.get("pitch_duration_histogram"):
        before["pitch_duration_histogram"] = [bins[(place - shift) % 12] for place in range(12)]
    for name in (before.keys() | after.keys()) - OF_KEYS - {"satb", "most_common_pitch_class"}:
        assert after[name] == pytest.approx(before[name]), name


def test_a_song_without_notes_has_only_its_facts():
    assert compute(Song(lyrics="la", source="lyrics"), PLUGINS) == {"source": "lyrics", "damaged": False}


@given(st.integers(1, 4).flatmap(lambda kinds: st.lists(st.integers(0, kinds), min_size=1, max_size=80)))
def test_repeatability_agrees_with_a_plain_search(pitches):
    text = bytes(pitches)
    runs = [(start, end) for end in range(len(text) + 1) for start in range(end + 1)]
    longest = max(end - start for start, end in runs if text[start:end] in text[start + 1 :])
    assert melodic_repeatability(Song(voices=(Voice.of("", pitches),))) == longest / len(text)


def test_repeatability_of_the_longest_song_allowed():
    assert melodic_repeatability(Song(voices=(Voice.of("", [60] * 500_000),))) == 499_999 / 500_000
