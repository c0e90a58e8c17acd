from dataclasses import replace

import numpy as np
import pytest

from modulo7 import read
from modulo7.music import Bars, Metre, Song, Tempo, Voice
from modulo7.music.pulse import find_timing

RHYTHMS = {
    "3/4": [2, 0.5, 0.5, 1, 1, 1],
    "4/4": [2, 1, 1, 1, 0.5, 0.5, 2],
    "6/8": [1, 0.5, 0.5, 0.5, 0.5, 1, 0.5, 1.5],
}


def score(rhythm):
    durations = rhythm * 12
    pitches = np.random.default_rng(0).integers(60, 72, len(durations))
    return Song(voices=(Voice.of("", pitches, durations=durations),))


def played(rhythm, bpm):
    notes = score(rhythm).notes
    onsets = 1.3 + notes.onsets * 120 / bpm + np.random.default_rng(1).normal(0, 0.02, len(notes))
    return Song(voices=(Voice.of("", notes.pitches, onsets, notes.durations * 108 / bpm),), performed=True)


@pytest.mark.parametrize("metre", RHYTHMS)
def test_metre_from_note_values(metre):
    assert str(find_timing(score(RHYTHMS[metre])).metre) == metre


@pytest.mark.parametrize(("bar", "metre"), [(2, "2/4"), (5, "5/4"), (3.5, "7/8"), (6, "3/2")])
def test_metre_from_bar_lines_after_a_pickup(bar, metre):
    song = replace(score([1, 1]), bars=Bars.of([0, *(1 + bar * np.arange(4))]))
    assert str(find_timing(song).metre) == metre


def test_irregular_bars_have_no_metre():
    assert find_timing(replace(score([1, 1]), bars=Bars.of([0, 5, 8, 15, 21]))).metre is None


@pytest.mark.parametrize(("metre", "bpm"), [("3/4", 132), ("4/4", 96), ("6/8", 165)])
def test_a_performance_gives_its_real_pulse(metre, bpm):
    found = find_timing(played(RHYTHMS[metre], bpm))
    assert (str(found.metre), found.tempo) == (metre, pytest.approx(bpm, rel=0.02))


@pytest.mark.parametrize("bpm", [66, 90, 120, 150])
def test_even_notes_are_the_beat(bpm):
    assert find_timing(played([1, 1], bpm)).tempo == pytest.approx(bpm, rel=0.02)


def test_random_onsets_have_no_pulse():
    onsets = np.random.default_rng(0).uniform(0, 120, 200)
    song = Song(voices=(Voice.of("", np.arange(200) % 37 + 50, onsets),), performed=True)
    assert find_timing(song) == (None, None)


def test_a_sequenced_file_without_a_tempo_plays_at_midis_default():
    song = replace(score(RHYTHMS["3/4"]), metres=(Metre(0, 3, 4),), bars=Bars.of(range(0, 72, 3)))
    assert find_timing(replace(song, performed=True)).tempo == 120


def test_what_is_stated_is_kept():
    assert find_timing(replace(played(RHYTHMS["3/4"], 132), tempos=(Tempo(0, 120),))) == ((0, 3, 4), 120)


@pytest.mark.parametrize("performed", [False, True])
def test_too_few_notes_give_nothing(performed):
    assert find_timing(Song(voices=(Voice.of("", [60] * 11),), performed=performed)) == (None, None)


def test_free_metre_stays_free(tmp_path):
    (tmp_path / "chant.abc").write_text("X:1\nM:none\nL:1/4\nK:C\n" + "C2DE|" * 8)
    assert find_timing(read(tmp_path / "chant.abc")[0]).metre is None


def test_abc_without_a_metre_gets_an_estimate(tmp_path):
    (tmp_path / "jig.abc").write_text("X:1\nL:1/8\nK:G\n" + "G2A B2c|d3 B3|" * 4)
    assert str(find_timing(read(tmp_path / "jig.abc")[0]).metre) == "6/8"
