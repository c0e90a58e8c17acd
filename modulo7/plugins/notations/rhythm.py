"""Lengths alone, in quarter notes (`1 1/2 1/2 2`) or by initial (`q e e h.`)."""

import re

from modulo7.matching.pattern import Pattern
from modulo7.plugins.notations.words import REST, WORDS, Sound, mistake, pattern_of, quarters

_INITIALS = {"w": 4.0, "h": 2.0, "q": 1.0, "e": 0.5, "s": 0.25, "t": 0.125}


def parse(text: str) -> Pattern:
    """Read a length for each note; `r:1` is a rest."""
    sounds: list[Sound] = []
    lengths = []
    for word in WORDS.finditer(text):
        written = word[0].lower().removeprefix("r:")
        dotted = _INITIALS.get(written.rstrip("."), 0) * (2 - 0.5 ** written.count("."))
        if not (length := dotted or quarters(written)):
            raise mistake(text, word, "a length such as 1, 1/2, 1.5, q or e.")
        sounds.append(REST if ":" in word[0] else None)
        lengths.append(length)
    return pattern_of(text, sounds, lengths, keyed=False)


def claims(text: str) -> bool:
    """Ask for three or more numbers with a fraction among them, which no other notation has."""
    words = WORDS.findall(text)
    return len(words) > 2 and all(map(quarters, words)) and bool(re.search("[/.]", text))
