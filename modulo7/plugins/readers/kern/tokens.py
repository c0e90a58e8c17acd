"""What one kern token means: a note, chord or rest, or a signature, tempo or instrument."""

import html
import re
from functools import lru_cache

from modulo7.music import Key
from modulo7.music.key import parse_mode
from modulo7.music.pitch import SEMITONES, spell
from modulo7.plugins.readers.note_list import PAUSE, PHRASE_END, REST, TIE_START, TIE_STOP

# Pitch, marks, duration, spelling.
Note = tuple[int, int, float, int]

_MAX_TOKEN_CHARACTERS = 400
_RECIPROCAL = re.compile(r"([0-9]+)(?:%([0-9]+))?")
_PITCH = re.compile(r"([a-gA-G])\1*")
_MARKS = {"[": TIE_START, "_": TIE_START | TIE_STOP, "]": TIE_STOP, "}": PHRASE_END, ";": PAUSE}
_KEY = re.compile(r"\*([a-gA-G])(#{0,2}|-{1,2}):([a-zA-Z]*)")
_METRE = re.compile(r"\*M(\d{1,4}(?:\+\d{1,4}){0,9})/(\d{1,4})(?:%(\d{1,2}))?")
_TEMPO = re.compile(r"\*MM(\d{1,4}(?:\.\d+)?)")
_INSTRUMENTS = {
    "soprn": "Soprano",
    "cant": "Cantus",
    "mezzo": "Mezzo-soprano",
    "calto": "Contralto",
    "barit": "Baritone",
    "vox": "Voice",
    "violn": "Violin",
    "cbass": "Contrabass",
    "flt": "Flute",
    "clar": "Clarinet",
    "fagot": "Bassoon",
    "cor": "Horn",
    "tromp": "Trumpet",
    "tromb": "Trombone",
    "cemba": "Harpsichord",
    "guitr": "Guitar",
}


@lru_cache(maxsize=2**14)
def parse_event(token: str) -> tuple[float, tuple[Note, ...]]:
    """Return how long a data token lasts, and its notes. Raises ValueError if it is not kern."""
    if len(token) > _MAX_TOKEN_CHARACTERS:
        raise ValueError(token)
    members = [member for member in token.split() if "q" not in member.lower() and member != "."]
    # The first duration in a chord moves time on, and stands for any that are left out.
    length = next(filter(None, map(_duration, members)), 1.0 if members else 0.0)
    notes = (_note(member, _duration(member) or length) for member in members)
    return length, tuple(note for note in notes if note[0] != REST or note[1])


def _duration(member: str) -> float | None:
    if not (found := _RECIPROCAL.search(member)):
        return None
    digits, numerator = found.groups("1")
    if len(found[0]) > 20:
        raise ValueError(member)
    # 0 is a breve, 00 a long and 000 a maxima.
    plain = 4 * int(numerator) / int(digits) if int(digits) else 4.0 * 2 ** len(digits)
    return plain * (2 - 0.5 ** member.count("."))


def _note(member: str, duration: float) -> Note:
    marks = 0
    for sign, mark in _MARKS.items():
        if sign in member:
            marks |= mark
    found = _PITCH.search(member)
    if not found and "r" not in member and not _RECIPROCAL.search(member):
        raise ValueError(member)
    # Letters on a rest only place it on the staff.
    if not found or "r" in member:
        return REST, marks & (PHRASE_END | PAUSE), duration, 0
    letters = found[0]
    letter, alteration = letters[0].upper(), member.count("#") - member.count("-")
    octave = 4 + len(letters) if letters.islower() else 5 - len(letters)
    pitch = 12 * octave + SEMITONES[letter] + alteration
    if not 0 <= pitch <= 127 or abs(alteration) > 4:
        raise ValueError(member)
    return pitch, marks, duration, spell(letter, alteration)


def parse_key(token: str) -> Key | None:
    """Read a key designation such as *B-: or *g:dor."""
    if not (found := _KEY.fullmatch(token)):
        return None
    letter, signs, word = found.groups()
    mode = parse_mode(word) or ("major" if letter.isupper() else "minor")
    return Key(spell(letter.upper(), signs.count("#") - signs.count("-")), mode)


def parse_metre(token: str) -> tuple[int, int] | None:
    """Read the beats and unit of *M6/8, *M3+2/8 or *M3/0 (three breves)."""
    if not (found := _METRE.match(token)):
        return None
    top, bottom, factor = found.groups("1")
    beats, unit = sum(map(int, top.split("+"))) * int(factor), int(bottom)
    if not beats:
        return None
    return (beats, unit) if unit else (beats * 2 ** len(bottom), 1)


def parse_tempo(token: str) -> float | None:
    """Read *MM96."""
    return float(found[1]) if (found := _TEMPO.match(token)) else None


def parse_instrument(token: str) -> tuple[str, bool]:
    """Return the name in an *I token, or "", and whether it is the printed name rather than a code."""
    name = token[2:]
    if name.startswith(('"', ":")):
        return " ".join(html.unescape(name[1:]).replace("\\n", " ").strip("[]").split()), True
    # Classes, groups and transpositions start with a capital.
    return (_INSTRUMENTS.get(name, name.capitalize()) if name[:1].islower() else ""), False
