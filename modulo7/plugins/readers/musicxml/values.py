"""What single MusicXML elements mean: pitches, signatures, transpositions and tempos."""

import math
import re
from functools import lru_cache

from modulo7.music.key import parse_mode
from modulo7.music.pitch import SEMITONES, nearest_spelling, spell
from modulo7.plugins.readers.xml_tree import Element

_TYPES = ("maxima", "long", "breve", "whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th")
_QUARTERS = {name: 32 / 2**place for place, name in enumerate(_TYPES)}
_LARGEST = 1e12


@lru_cache(maxsize=2**12)
def number(text: str | None) -> float | None:
    """Read a decimal number; None if the text is none."""
    try:
        value = float((text or "").replace(",", "."))
    except ValueError:
        return None
    return value if abs(value) < _LARGEST else None


@lru_cache(maxsize=2**12)
def sounding(
    step: str | None, alter: str | None, octave: str | None, transposition: tuple[int, int]
) -> tuple[int, int] | None:
    """Return a written note's pitch and spelling, microtones rounded; None if it is no MIDI pitch."""
    letter, register = (step or "").strip().upper(), number(octave)
    alteration = math.floor((number(alter) or 0) + 0.5)
    if letter not in SEMITONES or register is None or abs(alteration) > 4:
        return None
    pitch = 12 * (int(register) + 1) + SEMITONES[letter] + alteration + transposition[0]
    return (pitch, spell(letter, alteration) + transposition[1]) if 0 <= pitch <= 127 else None


def transposition(transpose: Element) -> tuple[int, int]:
    """Return the semitones and fifths from written to sounding pitch."""
    chromatic, diatonic, octaves = (
        round(number(transpose.findtext(tag)) or 0) for tag in ("chromatic", "diatonic", "octave-change")
    )
    fifths = 7 * chromatic - 12 * diatonic
    if abs(fifths) > 7:  # <diatonic> is optional
        fifths = nearest_spelling(chromatic, signature=-2)
    return chromatic + 12 * octaves, fifths


def signature(key: Element, fifths_up: int) -> tuple[int, str | None] | None:
    """Return the sounding sharps and any stated mode; None for a signature of arbitrary accidentals."""
    fifths = number(key.findtext("fifths"))
    if fifths is None or abs(fifths) > 14:
        return None
    sharps = int(fifths) + fifths_up
    if fifths_up and abs(sharps) > 7:
        sharps -= 12 if sharps > 0 else -12
    return sharps, parse_mode((key.findtext("mode") or "").strip())


def metre(time: Element) -> tuple[int, int] | None:
    """Return beats and unit, adding up signatures such as 3+2/8 and 2/4 + 3/8."""
    pairs = [
        (sum(map(int, re.findall(r"[0-9]{1,4}", beats.text or ""))), int(number(unit.text) or 0))
        for beats, unit in zip(time.findall("beats")[:16], time.findall("beat-type"), strict=False)
    ]
    if not pairs or not all(beats > 0 and 0 < unit <= 1024 for beats, unit in pairs):
        return None
    common = math.lcm(*(unit for _, unit in pairs))
    return sum(beats * common // unit for beats, unit in pairs), common


def metronome_tempo(metronome: Element) -> float | None:
    """Return the quarters per minute of a mark such as "dotted quarter = c. 60"."""
    rate = re.search(r"[0-9]{1,4}(\.[0-9]+)?", metronome.findtext("per-minute") or "")
    beat = _dotted(metronome, "beat-unit", "beat-unit-dot")
    return float(rate[0]) * beat if rate else None


def notated_length(note: Element) -> float:
    """Return the quarters that a note's shape shows; 0 if it has none."""
    actual, normal = (
        number(note.findtext(f"time-modification/{n}-notes")) or 1 for n in ("actual", "normal")
    )
    return _dotted(note, "type", "dot") * abs(normal / actual)


def _dotted(element: Element, type_tag: str, dot_tag: str) -> float:
    plain = _QUARTERS.get((element.findtext(type_tag) or "").strip(), 0)
    return float(plain * (2 - 0.5 ** len(element.findall(dot_tag))))
