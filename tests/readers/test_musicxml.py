import io
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers import musicxml
from modulo7.plugins.readers.zip_member import open_zip, read_member

START, STOP = '<tie type="start"/>', '<tie type="stop"/>'
TWO_FOUR = "<attributes><time><beats>2</beats><beat-type>4</beat-type></time></attributes>"
IN_B_FLAT = (
    "<attributes><key><fifths>2</fifths></key>"
    "<transpose><chromatic>-2</chromatic><octave-change>-1</octave-change></transpose></attributes>"
)


def note(step, duration=1, extra=""):
    pitch = "<rest/>" if step == "r" else f"<pitch><step>{step}</step><octave>4</octave></pitch>"
    return f"<note>{pitch}<duration>{duration}</duration>{extra}</note>"


def move(tag, duration):
    return f"<{tag}><duration>{duration}</duration></{tag}>"


def lyric(text, syllabic="single", number=1):
    return f'<lyric number="{number}"><syllabic>{syllabic}</syllabic><text>{text}</text></lyric>'


def score(*parts, head="", first=1):
    listed = "".join(
        f'<score-part id="P{n}"><part-name>N{n}</part-name></score-part>' for n in range(len(parts))
    )
    body = ""
    for place, part in enumerate(parts):
        bars = (f'<measure number="{n}">{bar}</measure>\n' for n, bar in enumerate(part.split("|"), first))
        body += f'<part id="P{place}">{"".join(bars)}</part>'
    return f"<score-partwise>{head}<part-list>{listed}</part-list>\n{body}</score-partwise>"


def parse(text):
    return musicxml.read_bytes(text.encode())


def notes(song):
    return [
        list(zip(v.pitches.tolist(), v.onsets.tolist(), v.durations.tolist(), strict=True))
        for v in song.voices
    ]


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in members.items():
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED)
    return data.getvalue()


SONG = score(
    TWO_FOUR
    + '<attributes><key><fifths>-1</fifths><mode>dorian</mode></key></attributes><sound tempo="80"/>'
    + note("C", 1, lyric("1. Schö", "begin") + lyric("Grüße", number=2))
    + "|<direction><metronome><beat-unit>quarter</beat-unit><beat-unit-dot/>"
    + "<per-minute>c. 60</per-minute></metronome></direction>"
    + note("D", 1, lyric("ne", "end") + "<notations><fermata/></notations>")
    + note("E"),
    TWO_FOUR + note("r", 2) + "|" + note("F", 2, lyric("Schöne")),
    head="<work><work-title>Grüße für Zoë</work-title></work><movement-title>Süß</movement-title>"
    '<identification><creator type="composer">A &amp; B</creator><creator type="poet">C</creator>'
    "</identification>",
    first=0,
)


def test_a_whole_score():
    song = parse(SONG)
    assert notes(song) == [[(60, 0, 1), (62, 1, 1), (64, 2, 1)], [(65, 1, 2)]]
    assert [voice.name for voice in song.voices] == ["N0", "N1"]
    assert song.voices[0].phrase_ends.tolist() == [False, True, False]
    assert (song.title, song.composer, song.lyrics) == ("Grüße für Zoë: Süß", "A & B", "Schöne\n\nGrüße")
    assert song.metadata == {"work": "Grüße für Zoë", "movement": "Süß", "lyricist": "C"}
    assert (song.bars.onsets.tolist(), song.bars.numbers.tolist()) == ([0, 1], [0, 1])
    assert song.key_signatures == ((0, -1, "dorian"),)
    assert (song.metres, song.tempos, song.damage) == (((0, 2, 4),), ((0, 80), (1, 90)), None)


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([note("C", 2) + note("E", 1, "<chord/>") + note("G")], [[(60, 0, 2), (64, 0, 1), (67, 2, 1)]]),
        ([note("C", 2) + move("backup", 2) + move("forward", 1) + note("E")], [[(60, 0, 2), (64, 1, 1)]]),
        (
            [note("C") + "<attributes><divisions>4</divisions></attributes>" + note("D")],
            [[(60, 0, 1), (62, 1, 0.25)]],
        ),
        ([f"{note('C', 1, START)}|{note('C', 1, STOP + START)}|{note('C', 1, STOP)}"], [[(60, 0, 3)]]),
        (
            [note("C", 2, START) + note("C") + move("backup", 1) + note("C", 2, STOP)],
            [[(60, 0, 4), (60, 2, 1)]],
        ),
        ([note("C", 1, "<grace/>") + note("D", 1, "<cue/>") + note("E")], [[(64, 1, 1)]]),
        ([note("C") + move("figured-bass", 9) + note("D")], [[(60, 0, 1), (62, 1, 1)]]),
        ([f"{TWO_FOUR}||{note('C')}"], [[(60, 4, 1)]]),
        (
            [f"{note('C', 2)}|{note('D')}", f"{note('r', 2) * 2}|{note('E')}"],
            [[(60, 0, 2), (62, 2, 1)], [(64, 2, 1)]],
        ),
        ([note("r")], []),
    ],
    ids=range(10),
)
def test_notes(parts, expected):
    assert notes(parse(score(*parts))) == expected


def test_a_transposing_part_sounds():
    song = parse(score(IN_B_FLAT + note("C")))
    assert (notes(song), song.voices[0].spellings.tolist()) == ([[(46, 0, 1)]], [-2])
    assert song.key_signatures == ((0, 0, None),)


def test_timewise():
    bars = (
        f'<measure><part id="a">{note(a)}</part><part id="b">{note(b)}</part></measure>'
        for a, b in ("EC", "FD")
    )
    song = parse(f'<score-timewise xmlns="urn:x">{"".join(bars)}</score-timewise>')
    assert notes(song) == [[(64, 0, 1), (65, 1, 1)], [(60, 0, 1), (62, 1, 1)]]


@pytest.mark.parametrize(
    ("head", "title"),
    [
        ("", ""),
        ("<work><work-title>Untitled score</work-title></work>", ""),
        ("<work><work-title>Air</work-title></work><movement-title>Air</movement-title>", "Air"),
        ("<credit><credit-type>title</credit-type><credit-words>Air</credit-words></credit>", "Air"),
        ('<credit><credit-words font-size="20" justify="center">Air</credit-words></credit>', "Air"),
        ("<movement-title>Salt & caf&eacute;</movement-title>", "Salt & café"),
    ],
)
def test_titles(head, title):
    assert parse(score(note("C"), head=head)).title == title


@pytest.mark.parametrize(
    ("opening", "encoding"),
    [
        ('<?xml version="1.0" encoding="UTF-8"?>', "utf-16"),
        ('<?xml version="1.0" encoding="UTF-8"?>', "cp1252"),
        ('<?xml version="1.0" encoding="UTF-16"?>', "utf-8-sig"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "utf-8"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>', "latin-1"),
        ('\r\n\r\n<?xml version="1.0"?><!-- <html> -->', "utf-8"),
    ],
)
def test_files_as_people_save_them(tmp_path, opening, encoding):
    (path := tmp_path / "a.xml").write_bytes((opening + SONG).encode(encoding))
    (song,) = musicxml.read(path)
    assert musicxml.claims(path)
    assert (notes(song), song.title, song.damage) == (notes(parse(SONG)), "Grüße für Zoë: Süß", None)


@pytest.mark.parametrize(
    ("text", "claimed"),
    [
        (SONG[:40], True),
        ("<!DOCTYPE score-partwise PUBLIC", True),
        ("<a><score-partwise/></a>", False),
        ("", False),
    ],
)
def test_claims(tmp_path, text, claimed):
    (tmp_path / "a.xml").write_bytes(text.encode())
    assert musicxml.claims(tmp_path / "a.xml") is claimed


def test_a_truncated_score_keeps_its_whole_notes():
    text = score(note("C") + note("D", 12))
    song = parse(text[: text.index("2</duration>")])
    assert notes(song) == [[(60, 0, 1)]]
    assert "cut short" in song.damage


def test_an_external_entity_is_refused(tmp_path):
    (text := tmp_path / "a.txt").write_bytes(b"private")
    doctype = f'<!DOCTYPE score-partwise [<!ENTITY x SYSTEM "{text.as_uri()}">]>'
    with pytest.raises(ReadError, match="Entity 'x'"):
        parse(doctype + score(note("C"), head="<movement-title>&x;</movement-title>"))


@pytest.mark.parametrize("declared", ['SYSTEM "{dtd}"', '[<!ENTITY % p SYSTEM "{dtd}">%p;]'])
def test_a_dtd_in_another_file_is_not_read(tmp_path, declared):
    (dtd := tmp_path / "a.dtd").write_bytes(b'<!ENTITY x "private">')
    doctype = f"<!DOCTYPE score-partwise {declared.format(dtd=dtd.as_uri())}>"
    assert parse(doctype + score(note("C"), head="<movement-title>Air&x;</movement-title>")).title == "Air"


LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not XML"),
        (b"<html/>", "root element is <html>"),
        (score(note("C") + "<a>" * 5000).encode(), "past the limit"),
        (
            f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]>{score(note("C"), head="&e9;")}'.encode(),
            "past the limit",
        ),
        (score(*[""] * 1001).encode(), "limit of 1,000 voices"),
        (zipped({"a.txt": ""}), "no MusicXML score"),
        (zipped({"a.xml": SONG})[:99], "cut short"),
    ],
    ids=range(8),
)
def test_refusals(data, cause):
    with pytest.raises(ReadError, match=cause):
        musicxml.read_bytes(data)


def test_a_container_names_only_members(tmp_path):
    (outside := tmp_path / "a.xml").write_bytes(SONG.encode())
    container = f'<container><rootfile full-path="{outside}"/></container>'
    with pytest.raises(ReadError, match="no MusicXML score"):
        musicxml.read_bytes(zipped({"META-INF/container.xml": container}))


def test_unzipped_size_is_limited():
    archive = open_zip(zipped({"a": " " * 1001}))
    with pytest.raises(ReadError, match="limit of 1,000 bytes"):
        read_member(archive, archive.infolist()[0], 1000)


@pytest.mark.parametrize("whole", [SONG.encode(), zipped({"a.xml": SONG})], ids=["plain", "zipped"])
@given(data=st.data())
def test_mutations_give_songs_or_read_errors(whole, data):
    places = st.integers(0, len(whole))
    for place, inserted in data.draw(st.lists(st.tuples(places, st.binary(max_size=2)), max_size=4)):
        whole = whole[:place] + inserted + whole[place + 1 :]
    try:
        result = musicxml.read_bytes(whole[: data.draw(st.none() | places)])
    except ReadError as error:
        result = error
    assert isinstance(result, Song | ReadError)


def test_the_test_suite_reads_whole_but_for_its_one_malformed_file(shared):
    paths = [path for path in (shared / "data/musicxml-testsuite").iterdir() if path.suffix != ".md"]
    assert all(map(musicxml.claims, paths))
    assert [path.stem for path in paths if next(musicxml.read(path)).damage] == ["32ad-Notations5"]
