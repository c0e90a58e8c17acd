import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers import kern

DUET = """!!!COM: F&uuml;rst, Zoë
!!!OTL@EN: Evening
!!!OTL@@DE: Schöne Grüße am Abend
**kern	**text	**kern	**text
*Ibass	*	*I"First Voice	*
*k[b-]	*	*k[b-]	*
*g:dor	*	*g:dor	*
*M3/4	*	*M3/4	*
*MM90	*	*MM90	*
4G	Schö-	{4g	Schö-
=1	=1	=1	=1
2.D	-ne	2b- 2dd}	-ne
.	.	[4a	Grüße
=2	=2	=2	=2
*M2/4	*	*M2/4	*
2G	Grüße	2a]	.
==	==	==	==
*-	*-	*-	*-
!!!AGN: song
"""


def parse(text):
    (song,) = kern.read_text(text)
    return song


def table(rows):
    return parse(rows.replace(" / ", "\n").replace(" | ", "\t"))


def notes(song):
    return [
        list(zip(v.pitches.tolist(), v.onsets.tolist(), v.durations.tolist(), strict=True))
        for v in song.voices
    ]


def test_a_whole_piece():
    song = parse(DUET)
    assert notes(song) == [
        [(67, 0, 1), (70, 1, 2), (74, 1, 2), (69, 3, 3)],
        [(55, 0, 1), (50, 1, 3), (55, 4, 2)],
    ]
    assert [voice.name for voice in song.voices] == ["First Voice", "Bass"]
    assert song.voices[0].spellings.tolist() == [1, -2, 2, 3]
    assert (song.title, song.composer) == ("Schöne Grüße am Abend", "Fürst, Zoë")
    assert song.metadata == {"translated title": "Evening", "genre": "song"}
    assert song.lyrics == "Schöne\nGrüße"
    assert (song.bars.onsets.tolist(), song.bars.numbers.tolist()) == ([0, 1, 4], [0, 1, 2])
    assert song.key_signatures == ((0, -1, "dorian"),)
    assert (song.metres, song.tempos, song.damage) == (((0, 3, 4), (4, 2, 4)), ((0, 90),), None)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("4c 8d 8e 2f", [(60, 0, 1), (62, 1, 0.5), (64, 1.5, 0.5), (65, 2, 2)]),
        ("8CC# b-- | 4rcc ccn", [(37, 0, 0.5), (69, 0.5, 0.5), (72, 2, 1)]),
        ("0c 00c 4..c 3%2c", [(60, 0, 8), (60, 8, 16), (60, 24, 1.75), (60, 25.75, 8 / 3)]),
        ("[4c 4c_ 4c] 4c", [(60, 0, 3), (60, 3, 1)]),
        ("[4c 4r 4c]", [(60, 0, 1), (60, 2, 1)]),
        ("8qd 4c 16eQ 4c", [(60, 0, 1), (60, 1, 1)]),
    ],
)
def test_fragments(typed, expected):
    assert notes(kern.read_fragment(typed)) == [expected]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("**kern | **kern / 4C | 4c / *x | *x / 4d | 4D / *- | *-", [[60, 62], [48, 50]]),
        ("**kern / 4C / *+ / * | **kern / 4D | 4d / *- | * / 4e / *-", [[62, 64], [48, 50]]),
        ("**kern / *^ / 2c | 4e / . | 4f / *v | *v / 4g / *-", [[60, 64, 65, 67]]),
        ("**kern | **dynam | **kern / *clefX | * | * / 4e | f | 4c / *- | *- | *-", [[60]]),
        ("**kern / 1r / *-", []),
    ],
)
def test_spine_paths(rows, expected):
    song = table(rows)
    assert ([voice.pitches.tolist() for voice in song.voices], song.damage) == (expected, None)


@pytest.mark.parametrize(
    ("typed", "ends"),
    [("{4c; 4d} {4e 4r}", [False, True, True]), ("4c; 4d 4e", [True, False, False])],
)
def test_phrase_ends(typed, ends):
    assert kern.read_fragment(typed).voices[0].phrase_ends.tolist() == ends


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("*k[f#] 4c", [(0, 1, None)]),
        ("*k[b-] *g: 4c *k[b-] 4c *k[] 4c", [(0, -2, "minor"), (2, 0, None)]),
        ("*A:aeo 4c *B-: 4c", [(0, 0, "minor"), (1, -2, "major")]),
        ("*?: 4c", []),
    ],
)
def test_keys(typed, expected):
    assert list(kern.read_fragment(typed).key_signatures) == expected


@pytest.mark.parametrize(
    ("typed", "onsets", "numbers"),
    [
        ("*M2/4 4c = 2c = 2c ==", [0, 1, 3], [0, 1, 2]),
        ("*M2/4 2c =2 4c =:!! 4c =3 2c", [0, 2, 4], [1, 2, 3]),
        ("=7- 2c =8 2c", [0, 2], [7, 8]),
    ],
)
def test_bars(typed, onsets, numbers):
    bars = kern.read_fragment(typed).bars
    assert (bars.onsets.tolist(), bars.numbers.tolist()) == (onsets, numbers)


def test_a_bad_piece_keeps_its_place_among_several():
    text = "!!!OTL: A\n**kern\n4c\n*-\n!!!AGN: air\n!!!OTL: B\n**text\nla\n*-\n!!!OTL: C\n**kern\n4d\n*-"
    first, second, third = kern.read_text(text)
    assert (first.title, first.metadata, third.title) == ("A", {"genre": "air"}, "C")
    assert "no **kern spine" in str(second)


@pytest.mark.parametrize(
    "data",
    [
        *(DUET.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")),
        *(DUET.replace("\n", end).encode() for end in ("\r\n", "\r", "\n\n", "\t\n")),
        *(DUET.replace("\t", gap).encode() for gap in ("\t\t", "    ", " \t")),
        b"My songs\n\n" + DUET.encode(),
    ],
    ids=range(11),
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "a.krn").write_bytes(data)
    (song,), clean = kern.read(tmp_path / "a.krn"), parse(DUET)
    assert (notes(song), song.title, song.lyrics) == (notes(clean), clean.title, clean.lyrics)
    assert ([voice.name for voice in song.voices], song.damage) == (["First Voice", "Bass"], None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "not Humdrum"),
        (DUET.replace("\t", " "), "line 12 has spaces"),
        ("**kern\n" + "4c 4d 4e 4f 4g 4a 4b 4cc\n" * 63_000, "limit of 500,000 notes"),
        ("**kern\n" + "".join("\t".join(["*^"] * 2**n) + "\n" for n in range(13)), "limit of 4,000 spines"),
        ("**kern\n1%9999999c\n*-", "longer than the limit"),
    ],
    ids=range(5),
)
def test_refusals(text, cause):
    with pytest.raises(ReadError, match=cause):
        parse(text)


def test_a_fragment_names_what_is_not_a_note():
    with pytest.raises(ReadError, match="'hello' is not a kern note"):
        kern.read_fragment("4c hello")


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("**kern / 4c", "cut short"),
        ("**kern / 4c / ??? / *-", "line 3: '???' is not a kern note"),
        ("**kern | **kern / 4c | 4d / 4e / *- | *-", "line 3: the line does not have one field"),
    ],
)
def test_damage_is_stated(rows, cause):
    assert cause in table(rows).damage


@given(
    st.lists(
        st.tuples(
            st.integers(0, len(DUET)),
            st.integers(0, 8),
            st.sampled_from([*"\t\n *=.0%[]#c9", "*^", "*v", "*x", "*+", "*-", "**kern", "%0", "\n**kern\n"]),
        ),
        max_size=6,
    ),
    st.integers(0, 2 * len(DUET)),
)
def test_mutations_give_songs_or_read_errors(edits, length):
    text = DUET
    for place, removed, inserted in edits:
        text = text[:place] + inserted + text[place + removed :]
    try:
        results = list(kern.read_text(text[:length]))
    except ReadError as error:
        results = [error]
    assert {type(result) for result in results} in ({Song}, {ReadError}, {Song, ReadError})


def test_real_collections_read_whole(shared):
    songs = [song for path in sorted(shared.glob("data/kern-*/*.krn"))[::4] for song in kern.read(path)]
    with zipfile.ZipFile(shared / "data/meertens/ann.zip") as archive:
        names = [name for name in archive.namelist() if name.endswith(".krn")][::4]
        songs += [parse(archive.read(name).decode(errors="replace")) for name in names]
    assert len(songs) > 150
    assert [song for song in songs if song.damage or not song.voices] == []
