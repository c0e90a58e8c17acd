import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modulo7.music import Bars, Key, KeySignature, Song, Voice
from modulo7.music.tonality import find_key, krumhansl_key
from modulo7.plugins.features import keys

MAJOR = [6.35, 2.23, 3.48, 2.33, 4.38, 4.09, 2.52, 5.19, 2.39, 3.66, 2.29, 2.88]
MINOR = [6.33, 2.68, 3.52, 5.38, 2.60, 3.53, 2.54, 4.75, 3.98, 2.69, 3.34, 3.17]
SCALES = {
    "major": [0, 2, 4, 5, 7, 9, 11],
    "minor": [0, 2, 3, 5, 7, 8, 10],
    "dorian": [0, 2, 3, 5, 7, 9, 10],
    "mixolydian": [0, 2, 4, 5, 7, 9, 10],
    "phrygian": [0, 1, 3, 5, 7, 8, 10],
    "lydian": [0, 2, 4, 6, 7, 9, 11],
}
DEGREES = [0, 2, 4, 4, 5, 6, 7, 4, 5, 4, 3, 2, 3, 2, 1, 0, 0, 2, 4, 7, 6, 5, 4, 3, 2, 3, 4, 2, 1, -1, 0, 0]
NOTES = st.lists(st.tuples(st.integers(40, 90), st.sampled_from([0, 0.5, 1, 3])), min_size=1, max_size=40)
seeded = settings(derandomize=True, deadline=None, max_examples=60)


def line(pitches, durations=None, **facts):
    return Song((Voice.of("1", pitches, durations=durations),), **facts)


def tune(tonic, mode, **facts):
    pitches = [tonic + SCALES[mode][degree % 7] + 12 * (degree // 7) for degree in DEGREES]
    return line(pitches, [2 if degree == 0 else 1 for degree in DEGREES], **facts)


def signed(sharps, mode=None):
    return (KeySignature(0, sharps, mode),)


@pytest.mark.parametrize(("profile", "mode"), [(MAJOR, "major"), (MINOR, "minor")])
def test_krumhansl_finds_its_own_profile_on_any_tonic(profile, mode):
    for tonic in range(12):
        assert krumhansl_key(line(np.arange(60, 72) + tonic, profile)) == Key.on_pitch(tonic, mode)


@seeded
@given(NOTES)
def test_krumhansl_has_the_best_pearson_correlation(notes):
    times = [sum(length for pitch, length in notes if pitch % 12 == tone) for tone in range(12)]
    key = krumhansl_key(line(*zip(*notes, strict=True)))
    if len(set(times)) == 1:
        assert key == Key(0, "major")
        return
    correlations = {
        Key.on_pitch(tonic, mode): np.corrcoef(times, np.roll(profile, tonic))[0, 1]
        for mode, profile in (("major", MAJOR), ("minor", MINOR))
        for tonic in range(12)
    }
    assert correlations[key] == pytest.approx(max(correlations.values()))


def test_the_krumhansl_feature_ignores_the_stated_key():
    (feature,) = keys.FEATURES
    assert feature.compute(line([57, 60, 64, 57], key_signatures=signed(2, "major"))) == "A minor"
    assert feature.compute(Song()) is None


@pytest.mark.parametrize(
    ("pitches", "key"),
    [
        ([60], "C major"),
        ([60, 67], "C major"),
        ([67, 72], "C major"),
        ([60, 62, 64], "C major"),
        ([64, 62, 60], "C major"),
        ([60, 64, 67], "C major"),
        ([57, 60, 64], "A minor"),
        ([60, 62, 64, 65], "C major"),
        ([67, 69, 66, 67], "G major"),
        ([65, 69, 70, 69], "F major"),
        ([60, 62, 64, 65, 67], "C major"),
        ([60, 60, 67, 67, 69, 69, 67], "C major"),
        ([60, 62, 64, 65, 67, 69, 71], "C major"),
        ([57, 59, 60, 62, 64, 65, 68, 69], "A minor"),
        ([57, 59, 60, 62, 64, 66, 68, 69], "A minor"),
        ([60, 62, 64, 65, 67, 69, 71, 72] * 4, "C major"),
    ],
)
def test_plain_figures(pitches, key):
    assert find_key(line(pitches)) == (Key.parse(key), "estimated", Key.parse(key))


@pytest.mark.parametrize("mode", SCALES)
def test_every_mode_from_a_scale_and_from_a_tune(mode):
    key = Key(2, mode)
    assert line([62 + step for step in [*SCALES[mode], 12]]).key == key
    assert tune(62, mode).key == key


@pytest.mark.parametrize("mode", SCALES)
def test_a_bare_signature_is_resolved_from_the_notes(mode):
    key = Key(2, mode)
    assert find_key(tune(62, mode, key_signatures=signed(key.signature))) == (key, "estimated", key)


@seeded
@given(NOTES, st.integers(-12, 12), st.booleans())
def test_the_estimate_follows_a_transposition_and_ignores_the_signature(notes, shift, barred):
    song = line(*zip(*notes, strict=True), bars=Bars.of(np.arange(0, 60, 3)) if barred else None)
    before = find_key(song).estimated
    after = find_key(replace(song.transposed(shift), key_signatures=signed(3, "minor"))).estimated
    assert (after.pitch_class, after.mode) == ((before.pitch_class + shift) % 12, before.mode)


@pytest.mark.parametrize(
    ("tonic", "mode", "signature", "performed", "key", "source"),
    [
        (64, "major", signed(-1, "minor"), False, "D minor", "stated"),
        (64, "major", signed(0), True, "E major", "estimated"),
        (67, "major", signed(0), True, "G major", "estimated"),
        (64, "major", signed(0), False, "E major", "estimated"),
        (64, "major", signed(-3, "minor"), True, "E major", "estimated"),
        (64, "major", signed(-2), True, "E major", "estimated"),
        (60, "minor", signed(-3, "minor"), True, "C minor", "stated"),
        (64, "minor", signed(1), True, "E minor", "estimated"),
        (67, "minor", signed(-1), False, "G minor", "estimated"),
        (66, "major", signed(-6), False, "Gb major", "estimated"),
        (61, "major", signed(7), True, "C# major", "estimated"),
    ],
)
def test_signatures(tonic, mode, signature, performed, key, source):
    found = find_key(tune(tonic, mode, key_signatures=signature, performed=performed))
    assert (str(found.key), found.source) == (key, source)


def test_the_opening_key_is_judged_before_the_signature_changes():
    opening, rest = tune(64, "minor").notes, tune(67, "major").notes
    song = line(
        [*opening.pitches, *np.tile(rest.pitches, 4)],
        np.tile(opening.durations, 5),
        key_signatures=(KeySignature(0, 1), KeySignature(opening.durations.sum(), 2)),
    )
    assert find_key(song) == (Key.parse("Em"), "estimated", Key.parse("G"))


@pytest.mark.parametrize(("spellings", "key"), [([6, 10, 7], "F# major"), ([-6, -2, -5], "Gb major")])
def test_the_tonic_is_spelled_as_written(spellings, key):
    assert str(Song((Voice.of("1", [66, 70, 73], spellings=spellings),)).key) == key


def test_a_song_without_notes_has_only_a_stated_key():
    assert find_key(Song()) == find_key(Song(key_signatures=signed(1))) == (None, None, None)
    assert find_key(Song(key_signatures=signed(1, "major"))) == (Key(1), "stated", None)


def test_the_song_model_loads_without_numba():
    check = "import sys, modulo7.music; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
