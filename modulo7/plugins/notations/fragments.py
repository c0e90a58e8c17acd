"""Typed ABC and kern, read by the readers of those formats."""

import re
from collections.abc import Callable

from modulo7.errors import QueryError, ReadError
from modulo7.matching.pattern import WILDCARD, Pattern
from modulo7.music import Song
from modulo7.plugins.contracts import deferred
from modulo7.plugins.notations.words import pattern_of

# The readers know no wildcard, so it passes through them as a D far below any music.
_ABC_WILDCARD, _KERN_WILDCARD, _HIGHEST_WILDCARD = "D,,,,,", "DDDDD", 4

_ABC_FIELD = re.compile(r"^[ \t]*[H-Zw]:.*|\[[A-Za-z]:[^\[\]]*\]", re.MULTILINE)
_ABC_TEXT = re.compile(r'"[^"]*"|![^!\s]*!|%.*|^[A-G]:.*', re.MULTILINE)
_ABC_LENGTH = re.compile(r"[A-Ga-gzx?,'\]][0-9/]|[<>]|\([0-9]")
# Legal ABC, but far more often a slip of the finger or another notation.
_UNLIKELY_ABC = re.compile(
    r"[$*+]|[H-Yh-y.](?![A-Ga-g^_=(\[])|(?!12|16)[0-9]{2}|(?<![|:])(?<![(:][0-9]):(?![|:])"
)
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]*[,.!?]*")
_NOTE_WITH_OCTAVE = re.compile(r"[A-Ga-g][#b]?[3-6],?")
_KERN_LENGTH = re.compile(r"(?:^|[\s|])[\[({]*+[0-9]")


def parse_abc(text: str) -> Pattern:
    """Read the top line of some ABC. It has a rhythm if it writes any length."""
    song = _read(deferred("modulo7.plugins.readers.abc:read_fragment"), text, _ABC_WILDCARD, "ABC")
    return _top_line(text, song, bool(_ABC_LENGTH.search(_abc_music(text))))


def parse_kern(text: str) -> Pattern:
    """Read the top line of some kern. It has a rhythm if it writes any length."""
    song = _read(deferred("modulo7.plugins.readers.kern:read_fragment"), text, _KERN_WILDCARD, "kern")
    return _top_line(text, song, bool(_KERN_LENGTH.search(text)))


def claims_abc(text: str) -> bool:
    """Leave out plain words and mistyped note names, much of which is legal ABC."""
    if _ABC_FIELD.search(text):
        return True
    music = _abc_music(text)
    words = music.replace("|", " ").split()
    is_prose = "|" not in music and (all(map(_PLAIN_WORD.fullmatch, words)) or re.search("[H-Yh-y]", music))
    named = sum(bool(_NOTE_WITH_OCTAVE.fullmatch(word)) for word in words)
    return not (is_prose or named >= max(2, len(words) - 1) or _UNLIKELY_ABC.search(music))


def claims_kern(text: str) -> bool:
    """Ask for a length before a note, a flat, or the format's name."""
    return bool(re.search(r"\*\*kern|(?<![\w#/])[0-9]++\.*+[a-gA-Gr?]|(?<!\w)[a-g]++-(?!\S)", text))


def _abc_music(text: str) -> str:
    return _ABC_TEXT.sub("", _ABC_FIELD.sub("", text))


def _read(read: Callable[[str], Song], text: str, wildcard: str, name: str) -> Song:
    try:
        return read(text.replace(WILDCARD, wildcard))
    except ReadError as error:
        cause = str(error).removeprefix("line 1: ").replace(wildcard, WILDCARD)
        reason = f"The tune cannot be read as {name}: {cause}."
        quoted = re.search(r"'(.+?)'", cause)
        if not quoted or text.count(quoted[1]) != 1:
            raise QueryError(reason) from None
        start = text.index(quoted[1])
        raise QueryError(reason, text, (start, start + len(quoted[1]))) from None


def _top_line(text: str, song: Song, has_rhythm: bool) -> Pattern:
    if not song.voices:
        raise QueryError("The tune has no notes.")
    line = song.voices[0].melody
    pitches = [None if WILDCARD in text and p <= _HIGHEST_WILDCARD else p for p in line.pitches.tolist()]
    lengths = [*(line.onsets[1:] - line.onsets[:-1]).tolist(), float(line.durations[-1])]
    return pattern_of(text, pitches, lengths if has_rhythm else None)
