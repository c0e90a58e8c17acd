"""Notes named from a movable tonic: scale degrees (`1 2 b3 5,`) and solfège (`do re me sol,`)."""

import re
from collections.abc import Mapping

from modulo7.matching.pattern import Pattern
from modulo7.music.pitch import ALTERATIONS, SEMITONES
from modulo7.plugins.notations.words import WORDS, pattern_of, read_words

_DEGREES = dict(zip("1234567", sorted(SEMITONES.values()), strict=True))
_CHROMATIC = "do/doh/ut di/ra re/ré/ray ri/me mi fa/fah fi/se so/sol/soh le la/lah li/te ti/si"
_SYLLABLES = {name: step for step, names in enumerate(_CHROMATIC.split()) for name in names.split("/")}
_SIGNS = "[#♯b♭♮]{0,2}"
_NOTE = re.compile(rf"({_SIGNS})([1-7]|[ac-zé]{{2,3}})({_SIGNS})(['’,]{{0,4}})")
_WORDS_WITH_COMMAS = re.compile(WORDS.pattern.replace(",", ""))
# Commas part the notes if one stands between two of them, or one follows every note but the last.
_COMMA_LIST = re.compile(r",[\w#♯♭?]|\A\s*+(?:[^\s,]++,\s++)++[^\s,]++\s*\Z")


def parse_degrees(text: str) -> Pattern:
    """Read the degrees of a major scale, with accidentals for other modes."""
    return _parse(text, _DEGREES, "a scale degree such as 1, b3, #4 or 1'")


def parse_solfege(text: str) -> Pattern:
    """Read movable do. Si is the seventh, unless ti is there too: then it is a raised sol."""
    names = _SYLLABLES | {"si": 8} if re.search(r"\bti\b", text, re.IGNORECASE) else _SYLLABLES
    return _parse(text, names, "a solfège syllable such as do, fi, sol or ti")


def _parse(text: str, names: Mapping[str, int], expected: str) -> Pattern:
    def pitch(word: str) -> list[int] | None:
        if not (found := _NOTE.fullmatch(word.lower())) or found[2] not in names:
            return None
        before, name, after, marks = found.groups()
        octave = len(marks) - 2 * marks.count(",")
        return [60 + 12 * octave + names[name] + sum(ALTERATIONS[sign] for sign in before + after)]

    is_list = bool(_COMMA_LIST.search(text))
    sounds, lengths = read_words(text, pitch, expected, WORDS if is_list else _WORDS_WITH_COMMAS)
    octaves = any(mark in text for mark in ("'’" if is_list else "'’,"))
    return pattern_of(text, sounds, lengths, octaves=octaves, keyed=False)
