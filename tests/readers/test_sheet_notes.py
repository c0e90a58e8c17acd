import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modulo7.errors import ReadError
from modulo7.plugins.readers.sheet.notes import build_song
from modulo7.plugins.readers.sheet.tokens import ALTERATIONS, HEADS, REACH, Kind, Token

TREBLE, BASS, BAR = Token(Kind.TREBLE), Token(Kind.BASS), Token(Kind.BAR)
WALTZ = Token(Kind.METRE, beats=3, unit=2)
SHARP, NATURAL = ALTERATIONS.index(1), ALTERATIONS.index(0)


def note(step, **fields):
    return Token(Kind.NOTE, REACH + step, **fields)


def sharps(*steps):
    return [Token(Kind.KEY_SHARP, REACH + step) for step in steps]


F = note(4)
F_SHARP = note(4, accidental=SHARP)


@pytest.mark.parametrize(
    ("staves", "pitches"),
    [
        ([[TREBLE, note(0), note(-6)]], [71, 60]),
        ([[BASS, note(0)], [note(6)]], [50, 60]),
        ([[TREBLE, *sharps(4), F, note(-3)], [F]], [78, 66, 78]),
        ([[BASS, Token(Kind.KEY_FLAT, REACH - 2), note(5)]], [58]),
        ([[TREBLE, F_SHARP, F, note(-3), BAR, F]], [78, 78, 65, 77]),
        ([[TREBLE, *sharps(4), note(4, accidental=NATURAL), F, BAR, F]], [77, 77, 78]),
        ([[TREBLE, *sharps(4), F, BAR, Token(Kind.KEY_NATURAL), F]], [78, 77]),
        ([[TREBLE, F_SHARP._replace(tie_out=1), BAR], [TREBLE, F, F]], [78, 77]),
        ([[TREBLE, note(4, tie_out=1), note(3, tie_in=1)]], [77, 76]),
    ],
)
def test_pitches_follow_the_rules_of_notation(staves, pitches):
    assert build_song(staves).notes.pitches.tolist() == pitches


def test_lengths_of_dots_triplets_ties_and_a_silent_bar():
    triplet = [note(step, value=4, triplet=1) for step in range(3)]
    silence = Token(Kind.REST, value=1)
    staff = [WALTZ, F, BAR, note(0, dots=1), note(1, value=4), *triplet, BAR, silence, BAR]
    song = build_song([[*staff, note(0, value=2, tie_out=1), note(0), BAR]])
    assert song.notes.durations == pytest.approx([1, 1.5, 0.5, 1 / 3, 1 / 3, 1 / 3, 3], abs=1e-4)
    assert song.notes.onsets[-1] == 7
    assert (song.bars.onsets.tolist(), song.bars.numbers.tolist()) == ([0, 1, 4, 7], [0, 1, 2, 3])
    assert song.time_signature == "3/4"


def test_two_equal_notes_are_no_triplet():
    assert build_song([[note(0, triplet=1), note(1, triplet=1)]]).notes.durations.tolist() == [1, 1]


def test_a_bar_split_by_a_repeat_sign_is_one_bar():
    song = build_song([[WALTZ, F, F, F, BAR, F, F, BAR], [BAR, F, BAR, F, F, F, BAR]])
    assert song.bars.onsets.tolist() == [0, 3, 6]


@pytest.mark.parametrize(
    ("staves", "keys"),
    [
        ([[TREBLE, *sharps(4, 5, 2), F]], [4]),
        ([[TREBLE, *sharps(*steps), F] for steps in ((4, 1), (4,), (4, 1))], [2]),
        ([[TREBLE, F, BAR, *sharps(4)], [TREBLE, *sharps(4), F], [TREBLE, F]], [0, 1, 0]),
    ],
    ids=["a missed sharp", "one staff misread", "an announced change"],
)
def test_key_signatures(staves, keys):
    assert [key.sharps for key in build_song(staves).key_signatures] == keys


def test_confidence_is_the_mean_of_the_symbols():
    assert build_song([[TREBLE, note(0, confidence=0.5)]]).confidence == 0.75


ANY_TOKEN = st.tuples(*(st.integers(0, at.stop - at.start - 1) for at in HEADS.values())).map(
    lambda fields: Token(*fields)
)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.lists(ANY_TOKEN, max_size=12), max_size=4))
def test_whatever_the_network_says_gives_one_line_or_a_refusal(staves):
    count = sum(token.kind == Kind.NOTE for staff in staves for token in staff)
    if count:
        song = build_song(staves)
        assert 0 < song.note_count <= count
        assert song.notes.is_single_line
    else:
        with pytest.raises(ReadError, match="no notes"):
            build_song(staves)
