"""The values of the fields that change how music is read: K:, M:, L:, Q: and V:."""

import re
from functools import lru_cache
from typing import NamedTuple

from modulo7.errors import ReadError
from modulo7.music import Key
from modulo7.music.key import MODES, parse_mode
from modulo7.music.pitch import ALTERATIONS, signature_alterations, spell

ACCIDENTALS = {"^^": 2, "^": 1, "=": 0, "_": -1, "__": -2}

_PROPERTY = re.compile(r'(?<![\w-])([A-Za-z]+)=\s*("[^"]*"|\S+)')
_SPACED_PROPERTY = re.compile(r"\b(clef|octave|transpose|name|middle)\s+=")
_CLEF = re.compile(r"(?<![A-Za-z])(treble|alto|tenor|baritone|bass|perc)\d?([+-](?:8|15))?(?![A-Za-z])", re.I)
_CLEF_SHIFTS = {"+8": 12, "-8": -12, "+15": 24, "-15": -24}
_TONIC = re.compile(r"([A-Ga-g])([#b♯♭]?)(\s*)([A-Za-z]*)")
_KEY_ACCIDENTAL = re.compile(r"(\^\^|__|[_=^])([A-Ga-g])")
_NAMED_KEYS = {"HP": "Amix", "Hp": "Amix", "H": "B", "Hm": "Bm", "Es": "Eb", "As": "Ab", "Des": "Db"}
_SIGNATURES = {tuple(sorted(signature_alterations(sharps).items())): sharps for sharps in range(-7, 8)}
_METRE = re.compile(r"(?<![\d+])(\d{1,3}(?: ?\+ ?\d{1,3}){0,15})\)?\s*/\s*(\d{1,3})(?!\d)")
_METRE_SIGNS = {"C": (4, 4), "C|": (2, 2)}
_UNIT = re.compile(r"([1-9]\d{0,2})(?:\s*/\s*([1-9]\d{0,3}))?(?![\d/])")
_FRACTION = re.compile(r"(\d{1,3})/([1-9]\d{0,2})")
_QUOTED = re.compile(r'"[^"]*"')
_RATE = re.compile(r"\s*(\d{1,4}(?:\.\d+)?)(?![\d/])")
_UNIT_BEAT = re.compile(r"\s*[CL](\d?)\s*")
_INTEGER = re.compile(r"[+-]?\d{1,3}")


class Scale(NamedTuple):
    """What a K: field states: the key if any, each letter's alteration, and what was not understood."""

    key: Key | None
    alterations: dict[str, int]
    doubt: str | None = None


NO_SCALE = Scale(None, signature_alterations(0))


@lru_cache(maxsize=512)
def parse_key(text: str) -> Scale | None:
    """Read the key of a K: field; None if the field only sets a clef or a transposition."""
    rest = _CLEF.sub("", _without_properties(text)).strip()
    first, _, others = rest.partition(" ")
    rest = f"{_NAMED_KEYS.get(first, first)} {others}"
    accidentals = {letter.upper(): ACCIDENTALS[sign] for sign, letter in _KEY_ACCIDENTAL.findall(rest)}
    if not text or first.lower() == "none" or first.startswith(tuple(ACCIDENTALS)):
        return Scale(None, NO_SCALE.alterations | accidentals)
    if not first:
        return None
    if not (found := _TONIC.match(rest)):
        raise ReadError(f"K:{text[:40]} is not a key such as G, F#m or Ddor")
    letter, sign, gap, word = found.groups()
    mode = "minor" if word.lower() in ("m", "mi") else parse_mode(word[:3])
    is_explicit = "exp" in rest.lower()
    doubt = f"unknown mode in K:{text[:40]}" if word and not (mode or gap or is_explicit) else None
    key = Key(spell(letter.upper(), ALTERATIONS.get(sign, 0)), mode or "major")
    alterations = signature_alterations(0 if is_explicit else key.signature) | accidentals
    return Scale(_key_with(key.tonic, alterations) or key, alterations, doubt)


def _key_with(tonic: int, alterations: dict[str, int]) -> Key | None:
    """Find the mode that has these accidentals, so that "K:D =c" is D mixolydian."""
    sharps = _SIGNATURES.get(tuple(sorted(alterations.items())))
    return next((Key(tonic, mode) for mode, fifths in MODES.items() if tonic - fifths == sharps), None)


def _without_properties(text: str) -> str:
    """Drop name=value pairs, but not the natural in "Dmix=c"."""
    text = _SPACED_PROPERTY.sub(r"\1=", text)
    return _PROPERTY.sub(lambda found: found[0] if Key.parse(found[1]) or parse_mode(found[1]) else "", text)


def _properties(text: str) -> dict[str, str]:
    pairs = _PROPERTY.findall(_SPACED_PROPERTY.sub(r"\1=", text))
    return {name.lower(): value.strip('"') for name, value in pairs}


@lru_cache(maxsize=512)
def parse_staff(text: str) -> dict[str, int]:
    """Read what a K: or V: field sets: `drum`, and the semitones of `clef`, `octave` and `transpose`."""
    properties = _properties(text)
    staff = {}
    if clef := _CLEF.search(properties.get("clef") or _without_properties(text)):
        staff = {"clef": _CLEF_SHIFTS.get(clef[2], 0), "drum": int(clef[1].lower() == "perc")}
    elif "clef" in properties:
        staff["clef"] = _CLEF_SHIFTS.get(properties["clef"][-2:], 0)
    for name, semitones in (("octave", 12), ("transpose", 1)):
        if name in properties:
            staff[name] = semitones * parse_integer(name, properties[name])
    return staff


def parse_integer(name: str, text: str) -> int:
    """Read the small whole number that a setting needs."""
    if not (found := _INTEGER.match(text)):
        raise ReadError(f"{name} needs a whole number, not {text[:40]!r}")
    return int(found[0])


def parse_voice_name(text: str) -> str | None:
    """Read the name that a V: field gives its voice."""
    properties = _properties(text)
    return properties.get("name") or properties.get("nm")


@lru_cache(maxsize=512)
def parse_metre(text: str) -> tuple[int, int] | None:
    """Read "6/8", "C|" or "(2+3)/8" as beats and unit; None for free metre."""
    if not (found := _METRE.search(text)):
        return _METRE_SIGNS.get(text.upper().replace(" ", ""))
    beats, unit = sum(map(int, found[1].split("+"))), int(found[2])
    if not (beats and unit):
        raise ReadError(f"M:{text[:40]} is not a metre such as 6/8")
    return beats, unit


def parse_unit(text: str) -> float:
    """Read an L: field as quarter notes."""
    if not (found := _UNIT.match(text)):
        raise ReadError(f"L:{text[:40]} is not a note length such as 1/8")
    return 4 * int(found[1]) / int(found[2] or 1)


def default_unit(metre: tuple[int, int] | None) -> float:
    """Return the unit length where L: is missing: a sixteenth in metres under 3/4, else an eighth."""
    return 0.25 if metre and metre[0] / metre[1] < 0.75 else 0.5


def parse_tempo(text: str, unit: float) -> float | None:
    """Read a Q: field as quarters per minute. The old forms "120" and "C2=60" count unit lengths."""
    beat, _, rate = _QUOTED.sub("", text).rpartition("=")
    if not (found := _RATE.match(rate)):
        return None
    quarters = sum(4 * int(top) / int(bottom) for top, bottom in _FRACTION.findall(beat))
    if units := _UNIT_BEAT.fullmatch(beat):
        quarters = unit * int(units[1] or 1)
    return float(found[1]) * (quarters or unit) or None
