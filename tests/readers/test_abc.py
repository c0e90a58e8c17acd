from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers.abc import read, read_book, read_fragment

BOOK = """X:1
T:Café près de la forêt
M:6/8
K:G
D|GAB c2d|
e3 d2:|
w:très é-lé-gant

X:2
T:Two
K:Dm
(3ABc [DF]2-[DF]>z|{g}"Am"B4 & D4|]
"""


def tune(body, header="M:4/4\nL:1/4\nK:C"):
    (song,) = read_book(f"X:1\n{header}\n{body}\n")
    assert isinstance(song, Song), song
    return song


def summary(songs):
    return [(song.title, song.lyrics, song.notes.pitches.tolist(), song.damage) for song in songs]


def test_real_books_read_whole(shared):
    essen = Path(find_spec("music21").origin).parent / "corpus" / "essenFolksong" / "han2.abc"
    for path in [essen, *shared.glob("data/abc-*/*.abc")]:
        songs = list(read(path))
        assert [song for song in songs if not isinstance(song, Song)] == []
        assert len(songs) == (b"\n" + path.read_bytes()).count(b"\nX:")


@pytest.mark.parametrize(
    ("text", "pitches"),
    [
        ("GAB c2d|", [67, 69, 71, 72, 74]),
        ("C, c' ^^C __E", [48, 84, 62, 62]),
        ("^F F f|F", [66, 66, 78, 65]),
        ("%%propagate-accidentals octave\n^F F f", [66, 66, 77]),
        ("%%propagate-accidentals not\n^F F", [66, 65]),
        ("^F-|F F", [66, 65]),
        ("^c-_d|c-d", [73, 72, 74]),
        ("_/e _3/4B ^22/100F =^c", [76, 70, 65, 73]),
        ("K:D dor=B\nF B", [65, 71]),
        ("{^f}g f F =f f", [79, 78, 65, 77, 77]),
        ("K:Ador\nF c", [66, 72]),
        ("K:D Phr ^f\nF E", [66, 63]),
        ("K:Dmix=c\nF c", [66, 72]),
        ("K:D exp _b\nF B", [65, 70]),
        ("K:Hp\nF c g", [66, 73, 79]),
        ("[K:D]F [K:clef=bass]F [K:none]F", [66, 66, 65]),
        ("K:C treble-8\nC", [48]),
        ("K:C clef=treble+8 transpose=-2\nC", [70]),
        ("K:C\n%%MIDI transpose -12\nC", [48]),
        ('"Am"!trill!~.A +fff+ uB +CE+ % c', [69, 71, 60, 64]),
        ("A|1 B:|2 c|[3 d|]", [69, 71, 72, 74]),
        ("A:|B", [69, 71]),
        ('A|["Coda" B|', [69, 71]),
        ("A!B|c!d", [69, 71, 72, 74]),
    ],
)
def test_pitches(text, pitches):
    assert read_fragment(text).notes.pitches.tolist() == pitches


@pytest.mark.parametrize(
    ("body", "onsets", "durations"),
    [
        ("A2 B/ c// d3/2", [0, 2, 2.5, 2.75], [2, 0.5, 0.25, 1.5]),
        ("A>B c<<d", [0, 1.5, 2, 2.25], [1.5, 0.5, 0.25, 1.75]),
        ("[CE]>z A", [0, 0, 2], [1.5, 1.5, 1]),
        ("(3ABz c", [0, 2 / 3, 2], [2 / 3, 2 / 3, 1]),
        ("(3::2A2B c", [0, 4 / 3, 2], [4 / 3, 2 / 3, 1]),
        ("(5zzzzz A [M:6/8] (5zzzzz A", [2, 6], [1, 1]),
        ("(3:2:4z(3zzz A", [2], [1]),
        ("[C2E2]2 A", [0, 0, 4], [4, 4, 1]),
        ("[C-E][CG]", [0, 0, 1], [2, 1, 1]),
        ("A-A-|A z- A", [0, 4], [3, 1]),
        ("(3(3zzz A", [2], [1]),
        ("[C\nE] G", [0, 0, 1], [1, 1, 1]),
        ("Z2|A", [8], [1]),
        ("c4 & E2F2|G", [0, 0, 2, 4], [2, 4, 2, 1]),
        ("c4- & E4-|c4 & E4|", [0, 0], [8, 8]),
        ("(&c4|d4 & E4|F4&)|G", [0, 0, 4, 4, 8], [4, 4, 4, 4, 1]),
        ("A[L:1/8]B\\\nc", [0, 1, 1.5], [1, 0.5, 0.5]),
    ],
)
def test_times(body, onsets, durations):
    (voice,) = tune(body).voices
    assert voice.onsets.tolist() == pytest.approx(onsets)
    assert voice.durations.tolist() == pytest.approx(durations)


@pytest.mark.parametrize(("metre", "length"), [("2/4", 0.25), ("3/4", 0.5), ("C|", 0.5), ("none", 0.5)])
def test_default_unit(metre, length):
    assert tune("A", f"M:{metre}\nK:C").notes.durations.tolist() == [length]


@pytest.mark.parametrize(
    ("body", "bars"),
    [
        ("|:A4|B4|]", {0: 1, 4: 2}),
        ("A|B4|c3:|\n|:d|e4|", {0: 0, 1: 1, 5: 2, 9: 3}),
        ("Z3|A4", {0: 1, 4: 2, 8: 3, 12: 4}),
        ("A4|B4\nc4|d2\ne2|f4", {0: 1, 4: 2, 8: 3, 12: 4, 16: 5}),
    ],
)
def test_bars(body, bars):
    found = tune(body).bars
    assert dict(zip(found.onsets.tolist(), found.numbers.tolist(), strict=True)) == bars


@pytest.mark.parametrize(
    ("field", "signatures"),
    [
        ("G", [(0, 1, "major")]),
        ("f# Minor", [(0, 3, "minor")]),
        ("D =c", [(0, 1, "mixolydian")]),
        ("D transpose=-2", [(0, 0, "major")]),
        ("B transpose=2", [(0, -5, "major")]),
        ("G bass", [(0, 1, "major")]),
        ("Es", [(0, -3, "major")]),
        ("none", []),
    ],
)
def test_key_signatures(field, signatures):
    assert list(tune("A", f"K:{field}").key_signatures) == signatures


def test_changes_and_spellings():
    song = tune("^F_BC2|[K:F][M:(2+3)/8][Q:3/8=40]B", 'M:C\nL:1/4\nQ:"Lively" 1/2=60\nK:C')
    assert song.notes.spellings.tolist() == [6, -2, 0, -2]
    assert song.key_signatures == ((0, 0, "major"), (4, -1, "major"))
    assert song.metres == ((0, 4, 4), (4, 5, 8))
    assert song.tempos == ((0, 120), (4, 60))


def test_voices():
    header = 'V:S name="Soprano 1"\nV:T clef=treble-8\nV:D clef=perc\nK:G'
    song = tune("[V:T]F[K:F]B\n[V:S]B\n[V:D]A\nV:4\n%%MIDI channel 10\nA\nV:S\nF", header)
    assert {voice.name: voice.pitches.tolist() for voice in song.voices} == {
        "Soprano 1": [71, 66],
        "T": [54, 58],
    }


def test_phrase_ends():
    assert tune("A HB c !breath!d e!fermata!|f").notes.phrase_ends.tolist() == [0, 1, 0, 1, 1, 0]
    assert tune("(AB)|c||").notes.phrase_ends is None


@pytest.mark.parametrize(
    ("body", "lyrics"),
    [
        ("AB\nw:1.~one a\nw:2.~two b\ncd\nw:c\nw:d\nW:last", "one a\nc\ntwo b\nd\nlast"),
        ("AB\nw:glo- - ri -a_ * | of~the well\\-known ri-\ncd\nw:-ver", "gloria of the well-known river"),
        ("AB\nw:one\n+:two", "one two"),
        ("V:1\nA\nw:same\nV:2\nC\nw:same", "same"),
        ("A\nW:\\'e \\\"u \\ss \\cc &ntilde; \\u00e5 100\\%", "é ü ß ç ñ å 100%"),
    ],
)
def test_lyrics(body, lyrics):
    assert tune(body).lyrics == lyrics


def test_file_header_and_facts():
    first, second = read_book(
        "O:Wales\nL:1/4\n\nX:7\nT:A\nT:B\nC:Trad.\nR:air\nK:C\nA\n\nX:7\nO:Fife\nK:C\nA"
    )
    assert (first.title, first.composer, first.notes.durations[0]) == ("A", "Trad.", 1)
    assert first.metadata == {"origin": "Wales", "number": "7", "rhythm": "air", "other_titles": "B"}
    assert (second.title, second.metadata["origin"]) == ("", "Fife")


SAVED = {
    "utf-16": BOOK.encode("utf-16"),
    "bom": BOOK.encode("utf-8-sig"),
    "windows": BOOK.replace("\n", "\r\n").encode("cp1252"),
    "cr": BOOK.replace("\n", "\r").encode(),
    "cr cr lf": BOOK.replace("\n", "\r\r\n").encode(),
    "doubled": BOOK.replace("\n", "\n\n").encode(),
    "heading": f"\n\nMy tunes\n{BOOK}".encode(),
    "no numbers": BOOK.replace("X:1\n", "").replace("X:2\n", "").encode(),
    "no gap": BOOK.replace("\n\n", "\n").encode(),
    "gaps inside": BOOK.replace("|\n", "|\n\n").replace("K:", "\nK:").encode(),
    "no-break spaces": BOOK.replace(" ", "\xa0").encode(),
    "indented": BOOK.replace("\n", " \n  ").encode(),
    "title first": BOOK.replace("X:2\nT:Two", "T:Two\nX:2").encode(),
    "free text": BOOK.replace("X:2", "Add a bad egg | then dance.\n\nX:2").encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(form, tmp_path):
    path = tmp_path / "book.abc"
    path.write_bytes(SAVED[form])
    assert summary(read(path)) == summary(read_book(BOOK))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("K:Q\nA", "line 3: K:Q is not a key"),
        ("L:1/0\nK:C\nA", "line 3: L:1/0 is not a note length"),
        ("K:C\nA/0", "line 4: /0 is not a note length"),
        ("ABc|", "no K: line"),
        ("K:C", "no notes"),
        ("K:C\nc''''''", "outside MIDI's range"),
        ("K:C\n" + "Z9999" * 30, "limit of 200,000 bars"),
        ("K:C\n" + "".join(f"(3::{count}" for count in range(30, 3, -1)), "nested"),
        ("K:C\n" + "".join(f"[V:{number}]" for number in range(1001)), "limit of 1,000 voices"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_tune_keeps_its_place(lines, message):
    error, song = read_book(f"X:5\nT:Bad\n{lines}\n\nX:6\nK:C\nA")
    assert str(error).startswith("tune X:5 'Bad', line ")
    assert message in str(error)
    assert song.note_count == 1


@pytest.mark.parametrize("body", ['A "Am B c', "A [ce", "A # B", "A\nnow play it slowly"])
def test_partly_read_music_is_damage(body):
    assert tune(body).damage.startswith("line ")


@pytest.mark.parametrize("text", ["", "A letter about a bad cabbage.\n"])
def test_no_tune(text):
    with pytest.raises(ReadError, match="no ABC tune"):
        list(read_book(text))


@pytest.mark.parametrize("text", ["", "z4", "hello", "C# D", "[CE"])
def test_bad_fragment(text):
    with pytest.raises(ReadError):
        read_fragment(text)


EDITS = st.tuples(st.integers(0, len(BOOK)), st.integers(0, 4), st.text('[]|:(){}"!+&<>-^_/\\%\n 039AzZKV=é'))


@given(st.lists(EDITS, max_size=6), st.integers(5, len(BOOK) + 60))
def test_mutations_give_songs_or_read_errors(edits, cut):
    text = BOOK
    for place, removed, added in edits:
        text = text[:place] + added + text[place + removed :]
    assert all(isinstance(song, Song | ReadError) for song in read_book("X:0\n" + text[:cut]))
