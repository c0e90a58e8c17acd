"""What notations share: cutting text into words, lengths after a colon, and building the pattern."""

import re
from collections.abc import Callable, Iterable, Sequence

from modulo7.errors import QueryError
from modulo7.matching.pattern import WILDCARD, Pattern

REST = "rest"
# A MIDI number, None for the wildcard, or REST.
Sound = int | str | None

# A hyphen parts notes only in `C-D` and `C - D`: on one side alone it is a minus, a flat or a tie.
WORDS = re.compile(r"(?:(?<![^\s,;|])-)?[^\s,;|–-]+(?:-(?!\S))?")
_LENGTH = re.compile(r"([0-9]{1,4}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})(?:/([1-9][0-9]{0,3}))?")


def mistake(text: str, word: re.Match[str], expected: str) -> QueryError:
    """Return the error that underlines a word."""
    return QueryError(f"{word[0][:40]!r} is not {expected}.", text, word.span())


def quarters(length: str) -> float:
    """Read "2", "1.5" or "1/2"; anything else is 0."""
    found = _LENGTH.fullmatch(length)
    return float(found[1]) / int(found[2] or 1) if found else 0.0


def read_words(
    text: str,
    read: Callable[[str], Sequence[int | None] | None],
    expected: str,
    words: re.Pattern[str] = WORDS,
) -> tuple[list[Sound], list[float] | None]:
    """Return the sounds, and their lengths if any is given. `read` gives a word's pitches, or None."""
    sounds: list[Sound] = []
    lengths: list[float] = []
    for word in words.finditer(text):
        name, colon, written = word[0].partition(":")
        found = [None] if name == WILDCARD else [REST] if colon and name in ("r", "R") else read(name)
        if not found:
            raise mistake(text, word, expected)
        if not (length := quarters(written) if colon else 1.0):
            raise mistake(text, word, "a note with a length above zero, such as :2, :1.5 or :1/2")
        sounds += found
        lengths += [length] * len(found)
    return sounds, lengths if ":" in text else None


def pattern_of(text: str, sounds: Iterable[Sound], lengths: Sequence[float] | None, **kind: bool) -> Pattern:
    """Build the pattern, in which a rest lengthens the note before it."""
    pitches: list[int | None] = []
    durations: list[float] = []
    for place, sound in enumerate(sounds):
        length = lengths[place] if lengths else 1.0
        if not isinstance(sound, str):
            pitches.append(sound)
            durations.append(length)
        elif durations:
            durations[-1] += length
    try:
        return Pattern(tuple(pitches), durations=tuple(durations) if lengths else None, **kind)
    except QueryError as error:
        # With the text but no place in it, the error says that all of the text was understood.
        raise QueryError(error.reason, text) from None
