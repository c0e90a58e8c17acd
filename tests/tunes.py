"""Small songs for the tests."""

import random

import mido
from hypothesis import strategies as st

from modulo7.music import Song, Voice

BOOK = """\
X:1
T:Twinkle, Twinkle
M:4/4
L:1/4
K:C
CCGG|AAG2|FFEE|DDC2|GGFF|EED2|GGFF|EED2|CCGG|AAG2|FFEE|DDC2|]
w:Twin-kle twin-kle lit-tle star, how I won-der what you are

X:2
T:Frère Jacques
M:4/4
L:1/4
K:G
GABG|GABG|Bcd2|Bcd2|d/e/d/c/BG|d/e/d/c/BG|GDG2|GDG2|]
w:Frè-re Jac-ques, Frè-re Jac-ques, dor-mez vous? Dor-mez vous?

X:3
T:Bruder Jakob
M:4/4
L:1/4
K:F
FGAF|FGAF|ABc2|ABc2|c3/4d/4c/B/AF|c3/4d/4c/B/AF|FCF2|FCF2|]

X:4
T:O'Neill's Lament
C:Antonín Dvořák
M:6/8
L:1/8
Q:3/8=60
K:F#m
F|A2c f2e|d2c B2A|G2B e2d|c2B A2G|F3-F2|]

X:5
T:=SUM(1) <b>Psalm 23</b> [red]
M:3/4
L:1/4
K:Ddor
D2E|F2G|A2B|c2A|G2E|D3|]
"""

CHORALE = """\
!!!COM: Bach, Johann Sebastian
!!!OTL: Evening Chorale
**kern\t**kern\t**kern\t**kern
*I"Bass\t*I"Tenor\t*I"Alto\t*I"Soprano
*k[b-e-]\t*k[b-e-]\t*k[b-e-]\t*k[b-e-]
*g:\t*g:\t*g:\t*g:
*M2/4\t*M2/4\t*M2/4\t*M2/4
=1\t=1\t=1\t=1
4GG\t4B-\t4d\t4g
4D\t4A\t4d\t4f#
=2\t=2\t=2\t=2
4E-\t4G\t4B-\t4g
4C\t4e-\t4g\t4cc
=3\t=3\t=3\t=3
4D\t4A\t4f#\t4dd
4GG\t4d\t4g\t4b-
=4\t=4\t=4\t=4
4D\t4c\t4f#\t4a
4GG\t4B-\t4d\t4g
==\t==\t==\t==
*-\t*-\t*-\t*-
"""

ODE_TO_JOY = [64, 64, 65, 67, 67, 65, 64, 62, 60, 60, 62, 64, 64, 62, 62]


def song_of(*voices, durations=None, **facts):
    """A song whose voices are these lists of pitches."""
    return Song(
        tuple(Voice.of(str(n + 1), pitches, durations=durations) for n, pitches in enumerate(voices)), **facts
    )


def write_midi(path, *voices):
    file = mido.MidiFile(ticks_per_beat=480)
    for pitches in voices:
        track = file.add_track()
        for pitch in pitches:
            track.append(mido.Message("note_on", note=pitch, velocity=80))
            track.append(mido.Message("note_off", note=pitch, time=480))
    file.save(path)
    return path


def abc_tune(title, notes="CDEF|GABc|", key="C"):
    return f"X:1\nT:{title}\nM:4/4\nL:1/4\nK:{key}\n{notes}\n\n"


def random_book(count, seed=0):
    chance = random.Random(seed)
    tunes = []
    for number in range(count):
        degree, notes = 7, []
        for _ in range(chance.randint(24, 60)):
            degree = min(13, max(0, degree + chance.choice([-4, -3, -2, -1, -1, 0, 1, 1, 2, 3, 4])))
            notes.append("CDEFGABcdefgab"[degree] + chance.choice(["", "", "", "2", "/"]))
        tunes.append(
            abc_tune(f"Walk {number}", "".join(notes), chance.choice(["C", "G", "Dm", "Bb", "Edor"]))
        )
    return "".join(tunes)


def write_collection(folder):
    """67 songs: a book of 5, a chorale, a MIDI file and 60 random walks."""
    (folder / "more").mkdir(parents=True)
    (folder / "book.abc").write_text(BOOK, encoding="utf-8")
    (folder / "more" / "bwv_999.krn").write_text(CHORALE)
    (folder / "more" / "walks.abc").write_text(random_book(60))
    write_midi(folder / "Ode to Joy.MID", ODE_TO_JOY)
    return folder


@st.composite
def voices(draw, least=1):
    notes = st.tuples(
        st.integers(40, 90), st.sampled_from([0, 0.25, 1 / 3, 0.5, 1, 1, 2]), st.sampled_from([0.25, 1, 1.5])
    )
    pitches, waits, durations = zip(*draw(st.lists(notes, min_size=least, max_size=40)), strict=True)
    return Voice.of("v", pitches, [sum(waits[:n]) for n in range(len(waits))], durations)


songs = st.builds(Song, st.lists(voices(), min_size=1, max_size=3).map(tuple))
