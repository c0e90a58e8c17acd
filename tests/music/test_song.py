import numpy as np
import pytest
from hypothesis import given

from modulo7 import read
from modulo7.errors import ReadError
from modulo7.music import Key, Voice
from modulo7.music.metre import beat_strengths
from modulo7.music.packing import pack, unpack
from modulo7.music.pitch import pitch_name
from modulo7.plugins.readers.abc import read_fragment
from modulo7.songs import describe
from tests.tunes import song_of, songs


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("CMajor", "C major"),
        ("F# minor", "F# minor"),
        ("Gbm", "Gb minor"),
        ("bm", "B minor"),
        ("bb", "Bb major"),
        ("CM", "C major"),
        ("E flat", "Eb major"),
        ("Ddor", "D dorian"),
        ("A aeolian", "A minor"),
        ("Hm", "None"),
        ("cat", "None"),
    ],
)
def test_key_names(text, name):
    assert str(Key.parse(text)) == name


def test_pitch_names_follow_the_spelling():
    assert [pitch_name(60), pitch_name(60, 12), pitch_name(70), pitch_name(59, -7)] == [
        "C4",
        "B#3",
        "Bb4",
        "Cb4",
    ]


@pytest.mark.parametrize(
    ("notes", "melody"),
    [
        pytest.param([(60, 0, 1), (64, 0, 1), (62, 1, 1), (65, 1, 1)], [64, 65], id="chords"),
        pytest.param(
            [(72, 0, 2), (60, 0, 1), (62, 1, 1), (71, 2, 1)], [72, 71], id="held over a moving part"
        ),
        pytest.param([(67, 0, 1.1), (65, 1, 1.1), (64, 2, 1)], [67, 65, 64], id="legato"),
        pytest.param([(48, 0, 1), (64, 0.02, 1), (50, 1, 1), (65, 1.03, 1)], [64, 65], id="spread chords"),
    ],
)
def test_the_melody_is_the_top_line(notes, melody):
    assert Voice.of("1", *zip(*notes, strict=True)).melody.pitches.tolist() == melody


def test_intervals_never_join_voices():
    assert song_of([60, 62], [48, 43]).intervals.tolist() == [2, -5]


@pytest.mark.parametrize("columns", [([128],), ([60], [-1], [1]), ([60], [1e9], [1]), ([60], [np.nan], [1])])
def test_impossible_notes_are_refused(columns):
    with pytest.raises(ReadError):
        Voice.of("1", *columns)


@pytest.mark.parametrize(
    ("abc", "strengths"),
    [
        ("M:4/4\nL:1/4\nK:C\nG|CD/E/FG|C4|", [2, 4, 2, 1, 3, 2, 4]),
        ("M:6/8\nL:1/8\nK:C\nCDE F/G/AB|", [4, 1, 1, 2, 0, 1, 1]),
    ],
)
def test_beat_strengths(abc, strengths):
    song = read_fragment(abc)
    assert beat_strengths(song, song.voices[0].onsets).tolist() == strengths


@given(songs)
def test_packing_keeps_every_note(song):
    assert describe(unpack(pack(song))) == describe(song)


def test_packing_keeps_everything_that_a_reader_gives(tunes_folder):
    for song in [*read(tunes_folder / "book.abc"), *read(tunes_folder / "more" / "bwv_999.krn")]:
        copy = unpack(pack(song), song.path)
        assert describe(copy) == describe(song)
        assert (copy.key_signatures, copy.metres, copy.tempos) == (
            song.key_signatures,
            song.metres,
            song.tempos,
        )
        assert copy.bars.numbers.tolist() == song.bars.numbers.tolist()
        assert copy.voices[0].spellings.tolist() == song.voices[0].spellings.tolist()


def test_a_newer_packing_is_refused():
    with pytest.raises(ReadError, match="newer Modulo7"):
        unpack(b"\x63" + pack(song_of([60]))[1:])
