"""What single MEI attributes mean: durations, accidentals, signatures and tempos."""

import re

from modulo7.music.pitch import nearest_spelling
from modulo7.plugins.readers.musicxml.values import number
from modulo7.plugins.readers.xml_tree import Element

_QUARTERS = {"maxima": 32.0, "long": 16.0, "breve": 8.0} | {
    str(2**power): 4 / 2**power for power in range(12)
}
# Quarter tones round up, as in MusicXML.
_ALTERATIONS = {
    **dict.fromkeys(("n", "nd", "1qf", "fu"), 0),
    **dict.fromkeys(("s", "ns", "sd", "nu", "1qs"), 1),
    **dict.fromkeys(("f", "nf", "fd", "3qf"), -1),
    **dict.fromkeys(("ss", "x", "su", "3qs"), 2),
    **dict.fromkeys(("xs", "sx", "ts"), 3),
    "ff": -2,
    "tf": -3,
}
_SYMBOLS = {"common": (4, 4), "cut": (2, 2)}


def integer(text: str | None) -> int:
    """Read a whole number; 0 if the text is none."""
    return int(number(text) or 0)


def length(value: str | None, dots: int) -> float | None:
    """Return the quarters of a note value; None if it is none."""
    plain = _QUARTERS.get((value or "").strip())
    return plain and plain * (2 - 0.5 ** max(dots, 0))


def ratio(tuplet: Element) -> float:
    """Return the factor by which a tuplet scales its notes."""
    if (count := integer(tuplet.get("num")) or 3) < 2:
        return 1.0
    usual = 3 if count in (2, 4) else 1 << (count.bit_length() - 1)
    return (abs(integer(tuplet.get("numbase"))) or usual) / count


def alteration(note: Element, attribute: str) -> int | None:
    """Return the semitones of `accid` or `accid.ges`, on a note or in it; None if there is none."""
    signs = (each.get(attribute) for each in (note, *note.iterchildren("accid")))
    return next((_ALTERATIONS[sign] for sign in signs if sign in _ALTERATIONS), None)


def sharps(text: str | None) -> int | None:
    """Read a key signature such as "3f"; None if it is not one of the usual ones."""
    found = re.fullmatch(r"0|([0-9]|1[0-2])([sf])", (text or "").strip())
    return int(found[1] or 0) * (-1 if found[2] == "f" else 1) if found else None


def metre(element: Element, prefix: str) -> tuple[int, int] | None:
    """Return beats and unit, adding up counts such as 3+2."""
    beats = sum(map(int, re.findall(r"[0-9]{1,4}", element.get(f"{prefix}count", "")[:64])))
    unit = integer(element.get(f"{prefix}unit"))
    return (beats, unit) if beats and 0 < unit <= 1024 else _SYMBOLS.get(element.get(f"{prefix}sym", ""))


def transposition(definition: Element) -> tuple[int, int]:
    """Return the semitones and fifths from written to sounding pitch."""
    semitones = integer(definition.get("trans.semi"))
    fifths = 7 * semitones - 12 * integer(definition.get("trans.diat"))
    return semitones, fifths if abs(fifths) <= 7 else nearest_spelling(semitones, signature=-2)


def tempo(element: Element, unit: int) -> float | None:
    """Return the quarters per minute that an element sets, in a metre of this unit."""
    beat = length(element.get("mm.unit"), integer(element.get("mm.dots"))) or 4 / unit
    bpm = number(element.get("midi.bpm")) or (number(element.get("mm")) or 0) * beat
    return bpm if bpm > 0 else None
