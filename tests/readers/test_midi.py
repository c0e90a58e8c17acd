import contextlib
import struct

import mido
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.midi_agreement import SETS, midi_files, verdict
from modulo7.errors import ReadError
from modulo7.limits import MAX_NOTES
from modulo7.music import Song
from modulo7.plugins.readers.midi import read

END = b"\0\xff\x2f\0"
# C and D, a quarter note each at 96 ticks.
TUNE = bytes.fromhex("00 903c40 60 803c00 00 903e40 60 803e00")
NOTES = [(60, 0, 1), (62, 1, 1)]
TEXT, COPYRIGHT, NAME, LYRIC, TEMPO, METRE, KEY = 1, 2, 3, 5, 0x51, 0x58, 0x59


def meta(kind, *values, delta=0):
    return b"".join(bytes([delta, 0xFF, kind, len(value)]) + value for value in values)


def track(body, error=0, end=END):
    return b"MTrk" + struct.pack(">I", len(body + end) + error) + body + end


def header(count=1, form=1, division=96):
    return b"MThd" + struct.pack(">IHHH", 6, form, count, division)


def smf(*bodies, **options):
    return header(len(bodies), **options) + b"".join(map(track, bodies))


def notes(voice):
    return list(zip(voice.pitches.tolist(), voice.onsets.tolist(), voice.durations.tolist(), strict=True))


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("midi") / "song.mid"

    def songs(data):
        path.write_bytes(data)
        return list(read(path))

    return songs


EVENTS = {
    "running status": ("00 903c40 60 3c00 00 3e40 60 3e00", NOTES),
    "running status over meta and sysex": ("00 903c40 00 ff0100 60 3c00 00 f00201f7 00 3e40 60 3e00", NOTES),
    "live messages": ("00 903c40 00 f8 00 f20101 60 3c00", [(60, 0, 1)]),
    "one-byte messages": ("00 c005 00 d010 00 903c40 60 3c00", [(60, 0, 1)]),
    "data over 127": ("00 b007ff 00 903cff 60 803cff", [(60, 0, 1)]),
    "drums": ("00 992440 00 903c40 60 892400 00 803c00", [(60, 0, 1)]),
    "overlap": ("00 903c40 60 3c40 60 3c00 60 3c00", [(60, 0, 2), (60, 1, 2)]),
    "struck before release": ("00 903c40 60 3c40 00 3c00 60 3c00", [(60, 0, 1), (60, 1, 1)]),
    "one lost note-off": (
        "00 903c40 60 3c40 30 3c00 30 3c40 30 3c00",
        [(60, 0, 1), (60, 1, 0.5), (60, 2, 0.5)],
    ),
    "never ended": ("00 903c40 60 3e40 60 3e00", [(60, 0, 2), (62, 1, 1)]),
    "all notes off": ("00 903c40 60 b07b00 60 0700", [(60, 0, 1)]),
    "stray note-off": ("00 803c00 00 903c40 60 3c00", [(60, 0, 1)]),
    "early end of track": ("00 903c40 60 3c00 00 ff2f00 00 903e40 60 3e00", NOTES),
}


@pytest.mark.parametrize("case", EVENTS)
def test_events_become_notes(load, case):
    body, expected = EVENTS[case]
    [song] = load(smf(bytes.fromhex(body)))
    assert ([notes(voice) for voice in song.voices], song.damage) == ([expected], None)


HARMLESS = {
    "junk first": b"MThd junk" * 15 + smf(TUNE, TUNE),
    "junk last": smf(TUNE, TUNE) + b"\x1a" * 50,
    "count too low": header(1) + track(TUNE) * 2,
    "padding": header(2) + track(TUNE) + b"\0\0\0" + track(TUNE),
    "foreign chunk": header(2) + track(TUNE) + b"XFIH\0\0\0\x0aMTrk\0\0\0\x02ab" + track(TUNE),
    "MTrk in text": smf(meta(TEXT, b"MTrk") + TUNE, TUNE),
    "no end of track": header(2) + track(TUNE, end=b"") + b"\0" + track(TUNE, end=b""),
    "last byte lost": smf(TUNE, TUNE)[:-1],
    **{f"length off by {n}": header(2) + track(TUNE, n) * 2 for n in (-20, -8, -4, -1, 1, 5, 28, 2**31)},
}


@pytest.mark.parametrize("case", HARMLESS)
def test_harmless_faults_cost_nothing(load, case):
    [song] = load(HARMLESS[case])
    assert ([notes(voice) for voice in song.voices], song.damage) == ([NOTES, NOTES], None)


DAMAGED = {
    "track 1 is cut short": smf(TUNE)[:-6],
    "track 2 is cut short": smf(TUNE, TUNE)[:-12],
    "only 1 of 3 tracks": header(3) + track(TUNE),
    "track 2 is unreadable": smf(TUNE, b"\0\x3c\x40"),
    "pitch over 127": smf(TUNE + b"\0\x90\xc0\x40"),
    "second MIDI file": smf(TUNE) * 2,
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_lost_notes_are_reported(load, cause):
    [song] = load(DAMAGED[cause])
    assert cause in song.damage
    assert song.voices[0].pitches.tolist() == [60, 62]


REFUSED = {
    "empty": b"",
    "not a MIDI file": b"<html>Not found</html>",
    "before its first track": header(),
    "no notes could be recovered": smf(TUNE)[:24],
    "division is zero": smf(TUNE, division=0),
    "quarter notes": smf(b"\xff\xff\xff\x7f" + TUNE[1:]),
    "bars": smf(meta(METRE, b"\1\7\0\0") + b"\xa0\x80\x80\0" + TUNE[1:]),
    "voices": smf(*[TUNE] * 1001),
    "notes or meta events": smf(TUNE + b"\0\x90\x3c\x40" * MAX_NOTES),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_the_cause(load, cause):
    with pytest.raises(ReadError, match=cause):
        load(REFUSED[cause])


def test_a_file_without_notes_is_a_song_without_voices(load):
    [song] = load(smf(b""))
    assert (song.voices, song.damage, song.performed) == ((), None, True)


def test_each_pattern_is_a_song_and_a_bad_one_keeps_its_place(load):
    first, bad, last = load(
        smf(meta(NAME, b"Dawn") + TUNE, b"\0\x3c\x40", meta(NAME, b"Dusk") + TUNE, form=2)
    )
    assert (first.title, type(bad), last.title, notes(last.voices[0])) == ("Dawn", ReadError, "Dusk", NOTES)


def test_a_voice_is_a_track_and_channel(load):
    [song] = load(smf(b"", TUNE, meta(NAME, b"Oboe") + TUNE, meta(NAME, b"Duo") + TUNE + b"\0\x92\x30\x40"))
    assert [voice.name for voice in song.voices] == ["1", "Oboe", "Duo (channel 1)", "Duo (channel 3)"]


def test_smpte_time_follows_the_tempo(load):
    # 24 frames of 4 ticks make each note a second long: at the default 120 bpm, then at 60.
    body = TUNE[:8] + meta(TEMPO, (10**6).to_bytes(3, "big")) + TUNE[8:]
    [song] = load(smf(body, division=0xE804))
    assert (notes(song.voices[0]), song.tempos) == ([(60, 0, 2), (62, 2, 1)], ((2, 60),))


@pytest.mark.parametrize(
    ("event", "field", "expected"),
    [
        (meta(KEY, b"\xfd\1"), "key_signatures", ((0, -3, "minor"),)),
        (meta(KEY, b"\0\0", b"\2\0"), "key_signatures", ((0, 2, None),)),
        (meta(KEY, b"\x09\0", b"\0\xff", b""), "key_signatures", ()),
        (meta(TEMPO, b"\x07\xa1\x20") + meta(TEMPO, b"\x07\xa1\x20", delta=9), "tempos", ((0, 120),)),
        (meta(TEMPO, b"\0\0\0", b"\1"), "tempos", ()),
        (meta(METRE, b"\6\3\0\0"), "metres", ((0, 6, 8),)),
        (meta(METRE, b"\0\2\0\0", b"\4\xff\0\0"), "metres", ()),
    ],
)
def test_only_valid_changes_are_kept(load, event, field, expected):
    assert getattr(load(smf(event, TUNE))[0], field) == expected


@pytest.mark.parametrize(
    ("metres", "onsets", "first"),
    [
        (b"", [0, 4], 1),
        (meta(METRE, b"\3\2"), [0, 3, 6], 1),
        (meta(METRE, b"\1\2") + meta(METRE, b"\3\2", delta=96), [0, 1, 4, 7], 0),
        (meta(TEXT, *[b""] * 5, delta=96) + meta(METRE, b"\2\2"), [0, 4, 5, 7], 1),
    ],
)
def test_bars_follow_the_metres(load, metres, onsets, first):
    [song] = load(smf(metres, TUNE * 4))
    assert (song.bars.onsets.tolist(), song.bars.numbers[0]) == (onsets, first)


@pytest.mark.parametrize("name", ["Piano Sonata No. 8", "Yesterday", "My Time", "1999", "荒城の月"])
def test_a_sequence_name_is_the_title(load, name):
    assert load(smf(meta(NAME, name.encode() + b" \0"), TUNE))[0].title == name


@pytest.mark.parametrize(
    "name",
    ["Track 1", "untitled", "Piano", "Acoustic Grand Piano", "Tempo Track", "Right Hand", "1", "a.MID"],
)
def test_a_placeholder_is_no_title(load, name):
    assert load(smf(meta(NAME, name.encode()), TUNE))[0].title == ""


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("茉莉花", "gbk"), ("望春風", "big5"), ("Катюша", "cp1251"), ("Prélude", "latin-1")],
)
def test_other_text_does_not_sway_the_encoding_of_a_title(load, title, encoding):
    first = meta(NAME, title.encode(encoding)) + meta(COPYRIGHT, b"Copyright \xa9 1998 by Some Body")
    assert load(smf(first, *[meta(NAME, b"Acoustic Bass") + TUNE] * 9))[0].title == title


def test_the_name_of_one_part_among_several_is_no_title(load):
    assert load(smf(meta(NAME, b"Papageno") + TUNE, TUNE))[0].title == ""


def test_karaoke_tags_and_other_text_become_metadata(load):
    words = meta(TEXT, b"@TMorning", b"@TThe Larks", b"@Iin 1990", b"\\Up", b" ear", b"ly", b"/to", b"day")
    [song] = load(smf(meta(COPYRIGHT, b"\xa9 1996 Foo") + meta(TEXT, b"Take two"), words + TUNE))
    assert (song.title, song.lyrics) == ("Morning", "Up early\ntoday")
    assert song.metadata == {"artist": "The Larks", "copyright": "© 1996 Foo", "comment": "in 1990\nTake two"}


@pytest.mark.parametrize(
    ("syllables", "encoding", "expected"),
    [
        ("Twin|kle |star\r|\n|How |I", "ascii", "Twinkle star\nHow I"),
        ("Twin-|kle |lit- |tle ", "ascii", "Twinkle little"),
        ("Twin-|kle|lit-|tle|star", "ascii", "Twinkle little star"),
        ("{@LATIN}|Der| Höl|le|/Ra|che", "utf-8", "Der Hölle\nRache"),
        ("ソ|ラ|の|表|に|/さ|く|ら|が|咲|く", "shift_jis", "ソラの表に\nさくらが咲く"),
    ],
)
def test_syllables_join_into_words_once(load, syllables, encoding, expected):
    part = meta(LYRIC, *(syllable.encode(encoding) for syllable in syllables.split("|"))) + TUNE
    assert load(smf(part, part))[0].lyrics == expected


def test_comments_are_not_lyrics(load):
    assert load(smf(meta(TEXT, b"Made", b"by", b"me", b"// at home") + TUNE))[0].lyrics is None


RICH = smf(
    meta(TEMPO, b"\7\0\0") + meta(METRE, b"\3\2\0\0") + meta(KEY, b"\1\1") + meta(NAME, b"R\xeave"),
    meta(TEXT, b"@TA", b"/la") + meta(LYRIC, b"la-") + b"\0\xf0\1\xf7" + TUNE * 2,
)


def test_a_file_cut_anywhere_never_looks_complete(load):
    for size in range(len(RICH) - len(END)):
        with contextlib.suppress(ReadError):
            assert load(RICH[:size])[0].damage


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, len(RICH)), st.integers(0, 2), st.binary(max_size=3)), max_size=6))
def test_mutations_give_only_songs_or_read_errors(load, edits):
    data = bytearray(RICH)
    for place, removed, added in edits:
        data[place : place + removed] = added
    with contextlib.suppress(ReadError):
        assert {type(song) for song in load(data)} <= {Song, ReadError}


@pytest.mark.parametrize("folder", SETS)
def test_real_files_read_whole_and_agree_with_mido(shared, folder):
    invalid = ("test-empty-file.mid", "test-not-a-midi-file.mid")
    paths = [path for path in midi_files(shared / "data" / folder) if path.name not in invalid]
    assert [path.name for path in paths for song in read(path) if song.damage] == []
    assert verdict(list(read(paths[0])), mido.MidiFile(paths[0])) == "identical"
