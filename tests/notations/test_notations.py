import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modulo7.errors import QueryError
from modulo7.music.pitch import pitch_name
from modulo7.plugins.notations import PLUGINS
from modulo7.plugins.tunes import read_tune

seeded = settings(derandomize=True, deadline=None, max_examples=200)

READINGS = {
    "C4 F♯4 Bb3": "notes: C4 F#4 Bb3",
    "CDEC": "notes: C D E C in any octave",
    "C-D - E": "notes: C D E in any octave",
    "gabc bb": "notes: G A B C Bb in any octave",
    "\ufeffC4\xa0D4\r\nE4\n": "notes: C4 D4 E4",
    "C4 D E5": "notes: C D E in any octave",
    "B A C H": "notes: Bb A C B in any octave",
    "C2 D2 | E4": "notes: C2 D2 E4",
    "C4:2 r:1 ? D4:1/2": "notes: C4 ? D4, lasting 3 1 0.5",
    "60, 62, ? 64": "midi: C4 D4 ? E4",
    "+2 +2 -4": "intervals: C4 D4 E4 C4",
    "? +M2 -m3 +P8 ?": "intervals: ? C4 D4 B3 B4 ?",
    "GABc dedB": "abc: G4 A4 B4 C5 D5 E5 D5 B4",
    "[K:D] F2 z ? [Ac]": "abc: F#4 ? C#5, lasting 1.5 0.5 0.5",
    "M:3/4\nK:G\nFGA": "abc: F#4 G4 A4",
    "4c 4r 8? 8b-": "kern: C4 ? Bb4, lasting 2 0.5 0.5",
    "4C 4D 8E": "kern: C3 D3 E3, lasting 1 1 0.5",
    "'4CDE/": "pae: C4 D4 E4, lasting 1 1 1",
    "'CD?''C": "pae: C4 D4 ? C5",
    "%G-2 $bB @3/4 '4BxFF/=/F": "pae: Bb4 F#4 F#4 F4, lasting 1 1 4 1",
    "'8.6{CDEF}": "pae: C4 D4 E4 F4, lasting 0.75 0.25 0.75 0.25",
    "'2xF+/4F-gA(G)": "pae: F#4 G4, lasting 4 1",
    "'(8CDE)4(6CDEFG;5)": "pae: C4 D4 E4 C4 D4 E4 F4 G4, lasting 0.333 0.333 0.333 0.2 0.2 0.2 0.2 0.2",
    "'C^E^,GqqABr'D": "pae: E4 D4",
    "'!CD!f/i/": "pae: C4 D4 C4 D4 C4 D4 C4 D4",
    "1 b3 5, 1'": "degrees: C4 Eb4 G3 C5",
    "1-2-3": "degrees: C D E in any octave",
    "Do, re, mi, si": "solfege: C D E B in any octave",
    "la si ti fa# do'": "solfege: A4 G#4 B4 F#4 C5",
    "*UUD": "parsons: * up up down",
    "*DDD": "parsons: * down down down",
    "*u??r": "parsons: * up ? ? same",
    "1 1/2 1.5": "rhythm: ? ? ?, lasting 1 0.5 1.5",
}


@pytest.mark.parametrize(("text", "reading"), READINGS.items())
def test_reading(text, reading):
    assert str(read_tune(text)) == reading


@pytest.mark.parametrize("notation", PLUGINS, ids=lambda notation: notation.name)
def test_each_example_needs_no_option(notation):
    assert read_tune(notation.example).notation == notation.name


@pytest.mark.parametrize(
    ("text", "notation", "pitches"),
    [("face", "notes", (65, 69, 60, 64)), ("C2 D2", "abc", (60, 62)), ("2 q.", "rhythm", (None, None))],
)
def test_a_named_notation_is_obeyed(text, notation, pitches):
    assert read_tune(text, notation).pattern.pitches == pitches


def test_readings_that_differ_are_all_shown():
    with pytest.raises(QueryError, match=r"--notation:\n  intervals: .*\n  degrees: C D E C"):
        read_tune("1 2 3 1")


@pytest.mark.parametrize(
    ("text", "wrong", "cause"),
    [
        *((f"C4 D4 {slip}", slip, "note name") for slip in ("Q4", "X4", "E44", "E$", "Ee4", "z4")),
        ("CDSE", "CDSE", "note name"),
        ("C D S E", "S", "note name"),
        ("C4 D4:0", "D4:0", "length"),
        ("60 62 640", "640", "MIDI"),
        ("+2 +P3", "+P3", "interval"),
        ("+2 ? -1", "?", "unknown step"),
        ("do re mu", "mu", "solfège"),
        ("*UUX", "X", "up"),
        ("*U?D", "?", "unknown note"),
        ("4c 4d 8j", "8j", "kern"),
        ("'4CD(EF", "(", "never closed"),
    ],
)
def test_the_mistake_is_underlined(text, wrong, cause):
    with pytest.raises(QueryError, match=cause) as caught:
        read_tune(text)
    assert text[slice(*caught.value.span)] == wrong


@pytest.mark.parametrize(
    "text",
    [
        "bach chorale",
        "amazing grace",
        "bach",
        "BACH",
        "Cage",
        "Sad face",
        "a bad egg",
        "Ave",
        "1723",
        "6/8",
        "",
    ],
)
def test_words_are_not_tunes(text):
    with pytest.raises(QueryError):
        read_tune(text)


@pytest.mark.parametrize("text", ["C " * 501, "C" * 20_001, "'CD/" + "ii/" * 99, "*" + "U" * 9_000], ids=len)
def test_long_tunes_are_refused(text):
    with pytest.raises(QueryError, match=r"at most|limit"):
        read_tune(text)


@seeded
@given(st.lists(st.integers(24, 108), min_size=2, max_size=30))
def test_round_trips(pitches):
    for words in (map(pitch_name, pitches), map(str, pitches)):
        pattern = read_tune(" ".join(words)).pattern
        assert list(pattern.pitches) == pitches
    assert read_tune(" ".join(f"{step:+}" for step in pattern.steps)).pattern.steps == pattern.steps


@seeded
@given(st.text("ABCGHabcdgqrxzifUR01248 \n?*+-#,'.:;/|()[]{}!^_=$@%K", max_size=14) | st.text(max_size=8))
def test_any_text_gives_a_pattern_or_a_message(text):
    for notation in (None, *(plugin.name for plugin in PLUGINS)):
        try:
            pitches = read_tune(text, notation).pattern.pitches
        except QueryError as error:
            message = str(error)
        else:
            message = None
        assert message or len(pitches) > 1


def test_note_names_need_no_numba():
    code = "import sys, modulo7.plugins.tunes as t; t.read_tune('C D'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
