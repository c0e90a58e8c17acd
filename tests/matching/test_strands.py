import numpy as np
from hypothesis import given

from modulo7 import read
from modulo7.matching.fragments import FragmentSearch
from modulo7.matching.lines import Lines
from modulo7.matching.pattern import Pattern
from modulo7.matching.strands import strands_of
from modulo7.music import Song, Voice
from modulo7.search.documents import as_match
from tests.tunes import ODE_TO_JOY, voices


def together(*parts):
    columns = ("pitches", "onsets", "durations")
    return Voice.of("Piano", *(np.concatenate([getattr(part, name) for part in parts]) for name in columns))


def test_a_theme_is_found_between_the_hands():
    top, bass = Voice.of("", [79, 77, 76, 74] * 2, durations=[2] * 8), Voice.of("", [36, 43, 41] * 5)
    song = Song((together(top, Voice.of("", ODE_TO_JOY), bass),))
    lines = Lines.of(song)
    found = FragmentSearch(Pattern(tuple(ODE_TO_JOY))).best_per_song(lines, 1)
    assert 0.95 < found.scores[0] < 1
    match = as_match(song, found.passages(lines)[0])
    assert (match.voice, match.notes) == ("Piano", tuple(enumerate(ODE_TO_JOY)))


def test_the_top_of_a_left_hand_in_chords_is_a_strand():
    tenor = [pitch - 12 for pitch in ODE_TO_JOY]
    below = Voice.of("", [pitch - 5 for pitch in tenor[::2]], onsets=range(0, 15, 2))
    piano = together(Voice.of("", [79, 81, 83] * 10, durations=[0.5] * 30), Voice.of("", tenor), below)
    assert tenor in [strand.pitches.tolist() for strand in strands_of(piano)]


def test_a_single_line_has_no_strands():
    assert strands_of(Voice.of("", ODE_TO_JOY)) == []


@given(voices(least=20))
def test_strands_are_the_voices_own_notes_one_at_a_time(voice):
    notes = set(zip(voice.onsets, voice.pitches, strict=True))
    for strand in strands_of(voice):
        assert set(zip(strand.onsets, strand.pitches, strict=True)) <= notes
        assert (np.diff(strand.onsets) > 0).all()


def test_the_parts_of_chorales_are_mostly_recovered(shared):
    def runs(line):
        return {line.pitches[n : n + 8].tobytes() for n in range(len(line) - 7)}

    shares = []
    for path in sorted((shared / "data" / "kern-bach-chorales").glob("*.krn"))[7::20]:
        parts = read(path)[0].voices
        piano = together(*parts)
        heard = runs(piano.melody).union(*map(runs, strands_of(piano)))
        shares += [len(runs(part) & heard) / len(runs(part)) for part in parts]
    assert np.mean(shares) > 0.65
