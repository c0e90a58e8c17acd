"""Note names, with octaves (`C4 F#4 Bb3`) or without (`c f# bb`), and with lengths (`C4:2 D4:1/2`)."""

import re

from modulo7.matching.pattern import WILDCARD, Pattern
from modulo7.music.pitch import ALTERATIONS, SEMITONES
from modulo7.plugins.notations.words import WORDS, pattern_of, read_words

_ALONE = re.compile(r"([A-Ha-h])((?:[#♯]{1,2}|♭{1,2}|(?<![a-h])bb|[b♮x𝄪𝄫])?)([0-9]?)")
# In a run, b is a flat after a capital or before an octave, and otherwise a note.
_RUNS = (
    re.compile(r"([A-G])([#♯b♭♮𝄪𝄫]{0,2})([0-9])|\?"),
    re.compile(r"([A-G])([#♯b♭♮𝄪𝄫]{0,2})()|\?"),
    re.compile(r"([a-g])([#♯b♭♮𝄪𝄫]{0,2})([0-9])|\?"),
    re.compile(r"([a-g])([#♯♭♮𝄪𝄫]{0,2})()|\?"),
)
_ENGLISH = frozenset(
    re.findall(
        r"\w+",
        """abba ace add added age aged babe bad badge bag baggage be bead bed bee beef beg begged cab
        cabbage cafe cage caged dad dead deaf decade deed ebb edge egg facade face faded fed fee feed""",
    )
)


def parse(text: str) -> Pattern:
    """Read note names. Octaves count if every note has one. Beside a German H, B is B flat."""
    names = {word[0].partition(":")[0] for word in WORDS.finditer(text)}
    notes = {name: _split(name) for name in names}
    spelled = [note for run in notes.values() for note in run if note]
    octaves = all(octave for _, _, octave in spelled)
    is_german = any(letter in "Hh" for letter, _, _ in spelled)

    def pitch(letter: str, signs: str, octave: str) -> int:
        flat = is_german and letter in "Bb" and not signs
        step = SEMITONES[letter.upper().replace("H", "B")] + sum(ALTERATIONS[sign] for sign in signs) - flat
        return step + (12 * int(octave) + 12 if octaves else 60)

    sounds, lengths = read_words(
        text,
        lambda name: [pitch(*note) if note else None for note in notes[name]],
        "a note name such as C, F#4 or Bb3",
    )
    return pattern_of(text, sounds, lengths, octaves=octaves)


def claims(text: str) -> bool:
    """Leave out words that happen to be spelled with the letters of notes, such as "bad egg"."""
    words = {word.rstrip(WILDCARD) for word in WORDS.findall(text)} - {"a"}
    return not (words and words <= _ENGLISH)


def _split(word: str) -> list[tuple[str, ...] | None]:
    """Return each note's letter, signs and octave, with None for a wildcard; nothing if it is not notes."""
    if alone := _ALONE.fullmatch(word):
        return [alone.groups()]
    for run in _RUNS:
        if not run.sub("", word):
            return [note.groups() if note[1] else None for note in run.finditer(word)]
    return []
