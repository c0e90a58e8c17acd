"""Note names and spellings.

A spelling is a place on the line of fifths: C is 0, G is 1, F is -1, F# is 6 and Bb is -2.
Transposing by an interval adds the same number to every spelling.
"""

import numpy as np

LETTERS_BY_FIFTHS = "FCGDAEB"
SEMITONES = {"C": 0, "D": 2, "E": 4, "F": 5, "G": 7, "A": 9, "B": 11}
# The steps of a scale that each number of semitones within the octave most often spans.
SCALE_STEPS = np.array([0, 1, 1, 2, 2, 3, 3, 4, 5, 5, 6, 6], dtype=np.int16)
ALTERATIONS = {"#": 1, "♯": 1, "x": 2, "𝄪": 2, "b": -1, "♭": -1, "𝄫": -2, "♮": 0}


def spell(letter: str, alteration: int = 0) -> int:
    """Return the spelling of a capital letter raised by some semitones: `spell("B", -1)` is -2."""
    return LETTERS_BY_FIFTHS.index(letter) - 1 + 7 * alteration


def letter_and_alteration(spelling: int) -> tuple[str, int]:
    """Undo `spell`."""
    alteration, place = divmod(spelling + 1, 7)
    return LETTERS_BY_FIFTHS[place], alteration


def spelling_name(spelling: int) -> str:
    """Name a spelling: -2 is "Bb"."""
    letter, alteration = letter_and_alteration(spelling)
    return letter + "#" * alteration + "b" * -alteration


def pitch_class(spelling: int) -> int:
    """Return the semitones above C, from 0 to 11."""
    return spelling * 7 % 12


def nearest_spelling(pitch: int, signature: int = 0) -> int:
    """Spell a pitch as a key signature of so many sharps (flats are negative) suggests."""
    flattest = signature - 3
    return (pitch * 7 - flattest) % 12 + flattest


def pitch_name(pitch: int, spelling: int | None = None) -> str:
    """Name a MIDI pitch with its octave: 60 is "C4", or "B#3" if spelled so."""
    spelling = nearest_spelling(pitch) if spelling is None else spelling
    _, alteration = letter_and_alteration(spelling)
    return f"{spelling_name(spelling)}{(pitch - alteration) // 12 - 1}"


def signature_alterations(signature: int) -> dict[str, int]:
    """Map each letter to its alteration under a key signature: for 2, F and C are 1 and the rest 0."""
    return dict(letter_and_alteration(spelling) for spelling in range(signature - 1, signature + 6))
