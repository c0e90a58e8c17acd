"""Steps from each note to the next, in semitones (`+2 +2 -4`) or by name (`+M2 -m3`)."""

import re

from modulo7.errors import QueryError
from modulo7.matching.pattern import WILDCARD, Pattern
from modulo7.music.pitch import SEMITONES
from modulo7.plugins.notations.midi import LOWEST_PIANO_KEY
from modulo7.plugins.notations.words import mistake, pattern_of

_WORDS = re.compile(r"[+−–-]?[^\s,;|+]+|\+")
_STEP = re.compile(r"([+−–-]?)(?:([0-9]{1,3})|([PMmAd])([1-9][0-9]?)|TT)")
_PERFECT = {"d": -1, "P": 0, "A": 1}
_IMPERFECT = {"d": -2, "m": -1, "M": 0, "A": 1}
_MAJOR_SCALE = sorted(SEMITONES.values())


def parse(text: str) -> Pattern:
    """Read steps, which rise unless they have a minus. Wildcards may stand at either end."""
    pitches: list[int | None] = []
    pitch, gap = None, None
    for word in _WORDS.finditer(text):
        if word[0] == WILDCARD:
            pitches.append(None)
            gap = None if pitch is None else word
            continue
        if (step := _semitones(word[0])) is None:
            raise mistake(text, word, "an interval such as +2, -5, +M2 or -m3")
        if gap:
            reason = (
                "An unknown step would leave every later note unknown. Use ? among note names or degrees."
            )
            raise QueryError(reason, text, gap.span())
        if pitch is None:
            pitches.append(pitch := 60)
        pitches.append(pitch := pitch + step)
    return pattern_of(text, pitches, None, keyed=False)


def claims(text: str) -> bool:
    """Ask for a sign, or else for several steps too small to be MIDI numbers."""
    words = _WORDS.findall(text)
    if any(word[0] in "+−–-" and word[1:] for word in words):
        return True
    return len(words) > 1 and all((_semitones(word) or 0) < LOWEST_PIANO_KEY for word in words)


def _semitones(word: str) -> int | None:
    if not (found := _STEP.fullmatch(word)):
        return None
    sign, number, quality, size = found.groups()
    semitones = int(number or 6)
    if quality:
        octaves, step = divmod(int(size) - 1, 7)
        qualities = _PERFECT if step in (0, 3, 4) else _IMPERFECT
        if quality not in qualities:
            return None
        semitones = 12 * octaves + _MAJOR_SCALE[step] + qualities[quality]
    return semitones if sign in ("", "+") else -semitones
