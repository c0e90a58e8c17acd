"""Sargam as a tune to search for."""

import re

from modulo7.errors import QueryError
from modulo7.matching.pattern import Pattern
from modulo7.music.raga import MIDDLE_SA, swara_name
from modulo7.plugins.notations.sargam.dialects import QUALIFIERS
from modulo7.plugins.notations.sargam.reading import AmbiguousDialectError, read_sargam
from modulo7.plugins.notations.words import pattern_of

NAME = "sargam"
# Small letters, or one capital and then small ones, run together as in "drum", "sun" and "Sara".
_PLAIN_WORD = re.compile(r"(?<![^\s,])[A-Za-z][a-z]{2,}(?![^\s,.?])")
_SARGAM_WORD = re.compile(rf"(?i)dha+|[sgmpd]aa|[rn]ee|{QUALIFIERS}|sarega\w*")
# Solfège has re and ri, and ABC has g and d.
_OWN_LETTER = re.compile("[smpnSRMPN\u0900-\u097f\u0420\u03a1]|[gdGD]h?[aA]|r(?![eiaé])")


def parse(text: str) -> Pattern:
    """Read sargam with Sa on C. Octaves count if any swara has a mark, and rhythm if any is sustained."""
    pitches: list[int | None] = []
    lengths: list[float] = []
    signs = read_sargam(text, wildcards=True).signs
    for sign in signs:
        if sign.sounds or sign.kind == "any":
            pitches.append(MIDDLE_SA + sign.swara if sign.sounds else None)
            lengths.append(sign.length)
        elif sign.kind == "hold" and lengths:
            lengths[-1] += sign.length
    has_rhythm = len(set(lengths)) > 1 and not any(sign.kind == "kan" for sign in signs)
    octaves = any(sign.swara // 12 for sign in signs)
    return pattern_of(text, pitches, lengths if has_rhythm else None, octaves=octaves, keyed=False)


def describe(text: str) -> str:
    """Show the dialect, and the swaras in the paper's notation."""
    reading = read_sargam(text, wildcards=True)
    names = (swara_name(s.swara) if s.sounds else "?" for s in reading.signs if s.sounds or s.kind == "any")
    return f"{NAME} ({reading.dialect}): {' '.join(names)}"


def claims(text: str) -> bool:
    """Leave out ordinary words, and text that has no swara but those of other notations."""
    words = _PLAIN_WORD.findall(text)
    is_prose = not all(map(_SARGAM_WORD.fullmatch, words)) and 2 * len(words) >= len(text.split())
    return not is_prose and bool(_OWN_LETTER.search(text))


def is_certain(text: str) -> bool:
    """Whether text is sargam in some dialect. ABC could read `SRG` too, but as ornaments on a G."""
    try:
        return claims(text) and len(read_sargam(text, wildcards=True).swaras) > 1
    except QueryError as error:
        return isinstance(error, AmbiguousDialectError)
