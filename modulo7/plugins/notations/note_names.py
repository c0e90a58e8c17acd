"""Note names, with octaves (`C4 F#4 Bb3`) or without (`c f# bb`)."""

import re

from modulo7.errors import QueryError
from modulo7.matching.pattern import Pattern
from modulo7.music.pitch import ALTERATIONS, SEMITONES

_NOTE = re.compile(r"([A-Ga-g])([#♯b♭♮x𝄪𝄫]{0,2})(\d?)")


def parse(text: str) -> Pattern:
    """Read note names separated by spaces, commas or bar lines."""
    pitches, octaves = [], []
    for word in re.finditer(r"[^\s,;|-]+", text):
        if not (note := _NOTE.fullmatch(word[0])):
            raise QueryError(f"'{word[0]}' is not a note name such as C, F#4 or Bb3.", text, word.span())
        letter, signs, octave = note.groups()
        pitches.append(
            12 * int(octave or 4) + 12 + SEMITONES[letter.upper()] + sum(ALTERATIONS[sign] for sign in signs)
        )
        octaves.append(bool(octave))
    return Pattern(tuple(pitches), all(octaves))
