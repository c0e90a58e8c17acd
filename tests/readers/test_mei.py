import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modulo7.errors import ReadError
from modulo7.plugins.reading import read_file

HEAD = """<meiHead><fileDesc><titleStmt><title>Größe<titlePart>A study</titlePart></title>
<respStmt><persName role="creator">Ann Other</persName></respStmt></titleStmt></fileDesc></meiHead>"""


def expand(text):
    """Turn [c4 8 more] into a note."""
    return re.sub(r"\[(\w)(\d) (\w+)([^]]*)]", r'<note pname="\1" oct="\2" dur="\3"\4/>', text)


def movement(*bars, staff="", label=""):
    """A bar is its layer's content, then after "|" the signs outside the staff."""
    measures = "".join(
        f'<measure><staff n="1"><layer>{notes}</layer></staff>{signs}</measure>'
        for notes, _, signs in (expand(bar).partition("|") for bar in bars)
    )
    return f"""<mdiv label="{label}"><score><scoreDef meter.count="2" meter.unit="4"><staffGrp>
    <staffDef n="1" {staff}/></staffGrp></scoreDef><section>{measures}</section></score></mdiv>"""


def document(*movements):
    body = "".join(movements)
    return f'<mei xmlns="http://www.music-encoding.org/ns/mei">{HEAD}<music><body>{body}</body></music></mei>'


@pytest.fixture(scope="module")
def songs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mei")

    def read(text, name="a.mei", encoding="utf-8"):
        (folder / name).write_text(text, encoding=encoding)
        return read_file(folder / name)[0]

    return read


PITCHES = {
    "signature": (["[f4 4][c5 4]"], 'keysig="1s"', [66, 72]),
    "MEI 3 signature": (["[b4 4][b4 4 accid='n']"], 'key.sig="1f"', [70, 71]),
    "carry": (["[g4 8 accid='s'][g4 8][g5 4]", "[g4 2]"], "", [68, 68, 79, 67]),
    "carry across layers": (["[c5 4][g4 4]</layer><layer>[g4 2 accid='f']"], "", [66, 72, 66]),
    "gesture wins": (["[f4 2 accid.ges='n']"], 'keysig="1s"', [65]),
    "grace": (["[f4 8 grace='acc' accid='s'][f4 2]"], "", [66]),
    "clarinet": (["[c5 2]"], 'trans.semi="-2" trans.diat="-1"', [70]),
    "variants": (["<app><rdg>[c4 4]</rdg><lem>[d4 4]</lem></app><del>[a4 4]</del>"], "", [62]),
    "correction": (["<choice><sic>[c4 4]</sic><corr>[e4 4]</corr></choice>"], "", [64]),
    "octave line": (["[c4 4][c4 4]|<octave staff='1' dis='8' tstamp='2' tstamp2='0m+2'/>"], "", [60, 72]),
    "shared": (["[c4 2 xml:id='a']</layer><layer><note sameas='#a'/>"], "", [60]),
}


@pytest.mark.parametrize("case", PITCHES)
def test_pitches(songs, case):
    bars, staff, expected = PITCHES[case]
    assert songs(document(movement(*bars, staff=staff)))[0].voices[0].pitches.tolist() == expected


TRIPLET = "[c4 4 xml:id='a'][d4 4][e4 4 xml:id='b']"
SPAN = "|<tupletSpan num='3' numbase='2' startid='#a' endid='#b'/>"
THIRDS = [(0, 0.667), (0.667, 0.667), (1.333, 0.667)]
TIMES = {
    "tie": (["[f4 2 accid='s' tie='i']", "[f4 4 tie='t'][f4 4]"], [(0, 3), (3, 1)]),
    "tie element": (["[c4 2 xml:id='a']|<tie startid='#a' endid='#b'/>", "[c4 2 xml:id='b']"], [(0, 4)]),
    "tie by time": (["[c4 4][c4 4]|<tie staff='1' tstamp='2' tstamp2='1m+1'/>", "[c4 2]"], [(0, 1), (1, 3)]),
    "tuplet": ([f"<tuplet num='3' numbase='2'>{TRIPLET}</tuplet>"], THIRDS),
    "span": ([TRIPLET + SPAN, "[c4 2]"], [*THIRDS, (2, 2)]),
    "both": ([f"<tuplet num='3' numbase='2'>{TRIPLET}</tuplet>{SPAN}"], THIRDS),
    "chord": (
        ["<chord dur='4' dots='1'><note pname='c' oct='4'/><note pname='e' oct='4'/></chord>"],
        [(0, 1.5)] * 2,
    ),
    "silence": (["<mRest/>", "<multiRest num='3'/>", "<space dur='4'/>[c4 4]"], [(9, 1)]),
    "space without a length": (["[c4 2]</layer><layer><space/>[e4 8]"], [(0, 2), (1.5, 0.5)]),
    "value left out": (["[c4 8]<note pname='d'/>"], [(0, 0.5), (0.5, 0.5)]),
    "spread chord": (
        ["[c4 8 xml:id='a'][e4 8][c4 4 xml:id='b']|<tie startid='#a' endid='#b'/>"],
        [(0, 2), (0.5, 0.5)],
    ),
    "pickup": (["[c4 8]</layer><layer><mRest/>", "[c4 2]"], [(0, 0.5), (0.5, 2)]),
    "copy": (["<beam xml:id='a'>[c4 8][d4 8]</beam><beam copyof='#a'/>"], [(n / 2, 0.5) for n in range(4)]),
    "repeat sign": (["[c4 4]<beatRpt/>", "<mRpt/>"], [(n, 1) for n in range(4)]),
}


@pytest.mark.parametrize("case", TIMES)
def test_times(songs, case):
    bars, expected = TIMES[case]
    (voice,) = songs(document(movement(*bars)))[0].voices
    assert list(zip(voice.onsets.round(3), voice.durations.round(3), strict=True)) == expected


@pytest.mark.parametrize(("name", "encoding"), [("a.mei", "utf-16"), ("a.xml", "utf-8")])
def test_movements_and_header(songs, name, encoding):
    text = document(
        movement("[c4 2]", label="Slow"), movement("[d4 2]", staff='keysig="2s" key.mode="major"')
    )
    first, second = songs(text, name, encoding)
    assert (first.title, second.title, first.composer) == ("Größe: Slow", "Größe: No. 2", "Ann Other")
    assert (first.source, str(second.key), second.time_signature) == ("mei", "D major", "2/4")


def test_a_transposing_staff_keeps_its_own_signature(songs):
    text = document(movement("[c5 2]", "[c5 2]", staff='keysig="0" trans.semi="-3" trans.diat="-2"'))
    text = text.replace("<scoreDef", "<scoreDef keysig='3s'").replace(
        "<measure", "<scoreDef keysig='3s'/><measure"
    )
    assert songs(text)[0].voices[0].pitches.tolist() == [69, 69]


def test_all_verses(songs):
    note = "<note pname='c' oct='4' dur='4'><verse n='1'>{}</verse><verse n='2'><syl>{}</syl></verse></note>"
    bar = note.format("<syl wordpos='i'>Mor</syl>", "Good") + note.format("<syl>ning</syl>", "night")
    assert songs(document(movement(bar)))[0].lyrics == "Morning\n\nGood night"


def test_a_file_cut_short_is_marked(songs):
    (song,) = songs(document(movement("[c4 2]", "[d4 2]")).rpartition("</layer>")[0])
    assert song.note_count == 2
    assert "cut short" in song.damage


COPIES = "".join(f"<beam xml:id='b{n + 1}'>" + f"<beam copyof='#b{n}'/>" * 10 + "</beam>" for n in range(9))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (document(movement("[c4 brevis]")), "mensural"),
        (document(movement("<syllable><neume/></syllable>")), "neumes"),
        (document(), "no score"),
        (document(movement("<mRest/>")), "no notes"),
        (document(movement("<beam xml:id='b0'>[c4 4]</beam>" + COPIES)), "limit"),
        ("<html/>", "not an MEI score"),
    ],
    ids=range(6),
)
def test_refusals(songs, text, cause):
    with pytest.raises(ReadError, match=cause):
        songs(text)


EVERYTHING = document(movement(*(bar for bars, *_ in [*PITCHES.values(), *TIMES.values()] for bar in bars)))
VALUES = list(re.finditer(r"""(?<==['"])[^'"]*""", EVERYTHING))


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(VALUES), st.sampled_from(["", "0", "-1", "x", "#a", "99999999999", "nan", "1e-300"]))
def test_any_attribute_value_gives_a_song_or_a_cause(songs, place, value):
    try:
        outcome = str(songs(EVERYTHING[: place.start()] + value + EVERYTHING[place.end() :]))
    except ReadError as error:
        outcome = str(error)
    assert "unexpectedly" not in outcome
