from dataclasses import replace

import pytest
from hypothesis import given

from modulo7 import compare, read
from tests.tunes import ODE_TO_JOY, song_of, songs, write_midi

TUNE = [*ODE_TO_JOY, 62, 64, 60, 62, 64, 65, 64, 60, 62, 64, 65, 64, 62, 60, 62, 55]
STRANGER = [67, 72, 76, 74, 69, 71, 79, 77, 72, 67, 64, 72, 71, 74, 81, 79, 76, 69, 74, 72, 65, 67, 76, 72]


@pytest.fixture(scope="module")
def book(tunes_folder):
    return read(tunes_folder / "book.abc")


def test_a_variant_is_far_nearer_than_a_stranger(book):
    twinkle, jacques, jakob, *_ = book
    assert compare(jacques, jakob) > 0.7 > 0.35 > compare(jacques, twinkle)


def test_it_does_without_beats_and_in_other_note_values(book):
    _, jacques, jakob, *_ = book
    (voice,) = jakob.voices
    slow = replace(voice, onsets=voice.onsets * 2, durations=voice.durations * 2)
    assert compare(jacques, replace(jakob, voices=(slow,), bars=None, metres=())) > 0.6


def test_rhythm_counts():
    dotted = song_of(TUNE, durations=[1.5, 0.5] * 15 + [2])
    assert compare(song_of(TUNE), song_of(STRANGER)) < compare(song_of(TUNE), dotted) < 0.95


@pytest.mark.parametrize(
    "shared", [[36] * 60, [36, 43, 40, 43] * 15, [48, 50, 52]], ids=["drone", "figure", "short"]
)
def test_a_shared_accompaniment_is_no_likeness(shared):
    alone = compare(song_of(TUNE), song_of(STRANGER))
    assert compare(song_of(TUNE, shared), song_of(STRANGER, shared)) < alone + 0.1


def test_a_tune_is_like_its_setting():
    assert compare(song_of(TUNE), song_of([pitch + 12 for pitch in STRANGER], TUNE)) > 0.6


@given(songs, songs)
def test_it_is_symmetric(one, other):
    assert compare(one, other) == pytest.approx(compare(other, one), abs=0.02)


def test_plain_midi_finds_the_written_tune(tunes, book, tmp_path):
    hits = tunes.similar(write_midi(tmp_path / "plain.mid", (book[0].voices[0].pitches + 3).tolist()))
    assert hits[0].title == "Twinkle, Twinkle"
    assert hits[0].match.bars == (1, 12)
