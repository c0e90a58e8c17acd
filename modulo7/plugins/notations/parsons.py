"""Parsons code: `*` for the first note, then U, D or R as each goes up, goes down or repeats."""

import re

from modulo7.errors import QueryError
from modulo7.matching.pattern import WILDCARD, Pattern
from modulo7.plugins.notations.words import mistake, pattern_of

_STEPS = {"U": 1, "D": -1, "R": 0, "S": 0}
_LONE_WILDCARD = re.compile(r"[UDRS][\s,|-]*+(\?)[\s,|-]*+[UDRS]", re.IGNORECASE)


def parse(text: str) -> Pattern:
    """Read a contour. The star may be left out, and S (same) stands for R."""
    pitches: list[int | None] = [None]
    pitch = 60
    for place, sign in enumerate(re.finditer(r"[^\s,|-]", text)):
        if (letter := sign[0].upper()) in _STEPS:
            pitches[-1] = pitch
            pitches.append(pitch := pitch + _STEPS[letter])
        elif letter == WILDCARD:
            pitches.append(None)
        elif place or letter != "*":
            raise mistake(text, sign, "U (up), D (down) or R (repeat)")
    if lone := _LONE_WILDCARD.search(text):
        reason = "An unknown note hides the step to it and the step from it: write ?? for it."
        raise QueryError(reason, text, lone.span(1))
    return pattern_of(text, pitches, None, keyed=False, contour=True)


def claims(text: str) -> bool:
    """Ask for the star, or for capitals that cannot be a short word."""
    return bool(re.match(r"\s*+(?:\*(?!\*)|[UDR?\s]{4,}\Z)", text))
