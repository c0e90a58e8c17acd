"""Cutting sargam into swaras, kans, sustains and breaks, in one dialect."""

import re
from typing import Any, Literal, NamedTuple

from modulo7.errors import QueryError
from modulo7.matching.pattern import WILDCARD
from modulo7.plugins.notations.sargam.dialects import Dialect

# One character for one, so that places in the text stay put. Scans put Cyrillic and Greek for Latin.
_TIDY = str.maketrans(
    "’‘′´ʼ–—−।॥\r\u00a0\u200c\u200d\ufeff\u0420\u03a1\u0440\u03c1\u041c\u039c\u039d\u0405\u0455",
    "'''''---||\n    PPppMMNSs",
)
_BREAKS: dict[str, Literal["bar", "end"]] = {"|": "bar", ";": "end", "\n": "end"}


class Sign(NamedTuple):
    """Something written at `place` in the text. A `bar` divides a line, and an `end` ends one."""

    kind: Literal["note", "kan", "hold", "any", "bar", "end"]
    place: int
    swara: int = 0
    length: int = 1

    @property
    def sounds(self) -> bool:
        """Whether it is a swara."""
        return self.kind in ("note", "kan")


def tidy(text: str) -> str:
    """Straighten quotes and dashes, and replace letters that only look Latin."""
    return text.translate(_TIDY)


def scan(text: str, dialect: Dialect, scale: str = "", *, wildcards: bool = False) -> list[Sign]:
    """Read tidied text. `scale` is more text in the dialect, which may say which variants are meant."""
    spell = dialect.speller(f"{text}\n{scale}")
    opens, closes = dialect.kans
    has_long_notes = dialect.capitals_are_long and not text.isupper()
    signs: list[Sign] = []
    notes: dict[int, re.Match[str]] = {}
    place, kan_from = 0, None
    while place < len(text):
        character, end = text[place], place + 1
        if note := dialect.note.match(text, place):
            if (swara := spell(note)) is None:
                raise _mistake(text, place, note.end(), dialect)
            notes[len(signs)], end = note, note.end()
            length = 1 + (has_long_notes and note[0].isupper())
            signs.append(Sign("note" if kan_from is None else "kan", place, swara, length))
        elif kan_from is None and text.startswith(opens, place):
            kan_from, end = place, place + len(opens)
        elif kan_from is not None and text.startswith(closes, place):
            kan_from, end = None, place + len(closes)
        elif character in _BREAKS and character not in dialect.holds:
            signs.append(Sign(_BREAKS[character], place))
        elif character.isspace() or dialect.ignored.match(text, place, place + 2):
            pass
        elif character in dialect.holds:
            signs.append(Sign("hold", place, length=dialect.holds[character]))
        elif wildcards and character == WILDCARD:
            signs.append(Sign("any", place))
        else:
            raise _mistake(text, place, end, dialect)
        place = end
    if kan_from is not None:
        raise QueryError(f"A kan has no closing {closes!r}.", text, (len(text) - 1, len(text)))
    return _share_marks(signs, notes)


def without_hyphens(text: str, signs: list[Sign]) -> list[Sign]:
    """Drop each dash that only parts two swaras, as in `S-R-G`."""

    def is_hyphen(at: int) -> bool:
        around = text[signs[at].place - 1 : signs[at].place + 2]
        between = 0 < at < len(signs) - 1 and signs[at - 1].sounds and signs[at + 1].sounds
        return between and bool(re.fullmatch(r"\S-\S", around))

    return [sign for at, sign in enumerate(signs) if sign.kind != "hold" or not is_hyphen(at)]


def _mistake(text: str, start: int, end: int, dialect: Dialect) -> QueryError:
    word = re.split(r"\s", text[max(0, start - 20) : start])[-1] + text[start : end + 20].split()[0]
    reason = f"{word!r} is not a swara in the dialect {dialect.name}, which is written {dialect.example}"
    if dialect.capitals_are_long:
        reason += " (each of R G M D N needs its number at least once)"
    return QueryError(f"{reason}.", text, (start, end))


def _share_marks(signs: list[Sign], notes: dict[int, re.Match[str]]) -> list[Sign]:
    """Give a mark between two letters, as in `S'N`, to whichever makes the smoother line."""
    loose = {at: len(note["high"]) for at, note in notes.items() if _may_pass_mark(note, notes.get(at + 1))}
    if not loose:
        return signs
    # For each number of marks passed on: the cheapest leaps so far, and their swaras as a linked list.
    best: dict[int, tuple[int, Any]] = {0: (0, None)}
    for at, note in notes.items():
        marks = note.groupdict("")
        options: dict[int, tuple[int, Any]] = {}
        for taken, (cost, chain) in best.items():
            for passed in {0, loose.get(at, 0)}:
                swara = signs[at].swara - 12 * (taken + passed)
                both_ways = bool(taken or marks.get("low")) and len(marks.get("high", "")) > passed
                total = (
                    cost + 2 * abs(swara - (chain[0] if chain else swara)) + bool(passed) + 1000 * both_ways
                )
                if passed not in options or total < options[passed][0]:
                    options[passed] = total, (swara, chain)
        best = options
    chain = best[0][1]
    for at in reversed(notes):
        swara, chain = chain
        signs[at] = signs[at]._replace(swara=swara)
    return signs


def _may_pass_mark(note: re.Match[str], following: re.Match[str] | None) -> bool:
    mark = note.groupdict().get("high")
    if not mark or following is None or following.start() != note.end() or not note[0].endswith(mark):
        return False
    lowered = note.re.match(mark + following[0])
    return lowered is not None and lowered.groupdict().get("low") == mark
