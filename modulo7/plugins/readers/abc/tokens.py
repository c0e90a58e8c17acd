"""Cutting a line of music into tokens, each paired with the method of `Part` that plays it."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from modulo7.errors import ReadError
from modulo7.music.pitch import SEMITONES, spell
from modulo7.plugins.readers.abc.fields import ACCIDENTALS
from modulo7.plugins.readers.abc.part import Note, Part

# With no method, the value is an inline field or text that is not ABC.
Token = tuple[Callable[[Part, Any], None] | None, Any]

PHRASE_DECORATIONS = {"fermata", "invertedfermata", "breath", "shortphrase", "mediumphrase", "longphrase"}

_LENGTH = r"[0-9]{0,4}/{0,6}[0-9]{0,4}"
_NOTE = re.compile(rf"(?:=?(\^\^|__|[_^=])([0-9/]{{0,7}}))?([A-Ga-g])([,']{{0,9}})({_LENGTH})")
_TOKEN = re.compile(
    rf"""[\s`)]*+(
      (?:[_^=]{{1,2}}[0-9/]{{0,7}})?[A-Ga-g][,']{{0,9}}{_LENGTH}
    | (?:\[\|\]?|:{{0,4}}\|[|\]]*+:*+|::++)(?:\[?[0-9](?:[,-]?[0-9])*+)?
    | [zxZXy]{_LENGTH} | "(?:[^"\\]|\\.)*+"? | >{{1,3}} | <{{1,3}}
    | \([0-9]{{1,2}}(?::[0-9]{{0,2}}){{0,2}} | \(& | &\)
    | \[[A-Za-z]:[^\[\]]*+\] | \[[0-9](?:[,-]?[0-9])*+ | \[[^\[\]|]{{1,400}}+\]{_LENGTH}
    | \["[^"\]]*+" | \{{[^{{}}|]*+\}} | ![^!\s|\[\]:]{{1,30}}! | !D\.[CS]\.[ a-zA-Z]{{1,12}}!
    | \+[^+|]{{1,40}}\+{_LENGTH} | [0-9]++ | \S | $
    )""",
    re.VERBOSE,
)
_NOTES_ONLY = re.compile(rf"(?!f+$)(?: ?(?>{_NOTE.pattern})-?)+")
_NOT_PROSE = re.compile(r'"[^"]*"|![^!\s]*!|\+[^+\s]*\+|\[[A-Za-z]:[^\[\]]*\]')
# Lower-case letters with no standard meaning in music.
_PROSE_LETTER = re.compile(r"[h-tw]")
_SILENT = frozenset("(.~\\!$*+:]y")
_TUPLET_TIMES = {2: 3, 3: 2, 4: 3, 6: 2, 8: 3}
_PLAIN: dict[str, Token] = {
    "-": (Part.tie, None),
    "&": (Part.overlay, None),
    "(&": (Part.open_overlay, None),
    "&)": (Part.close_overlay, None),
    **{">" * count: (Part.broken_rhythm, 2 - 0.5**count) for count in (1, 2, 3)},
    **{"<" * count: (Part.broken_rhythm, 0.5**count) for count in (1, 2, 3)},
}
_BATCH = 2_000


def tokenise(line: str) -> Iterator[Iterator[Token]]:
    """Yield the tokens that matter, in batches, so that limits can be checked within a long line."""
    if len(line) <= _BATCH:
        yield filter(None, map(_token, _TOKEN.findall(line)))
        return
    texts = (found[1] for found in _TOKEN.finditer(line))
    while batch := list(islice(texts, _BATCH)):
        yield filter(None, map(_token, batch))


def is_prose(line: str) -> bool:
    """Tell whether a line is words rather than music."""
    if "|" in line or not _PROSE_LETTER.search(line):
        return False
    words = _NOT_PROSE.sub("", line[:_BATCH])
    return len(_PROSE_LETTER.findall(words)) * 8 > len(words)


def is_music(line: str, needs_bar_line: bool = True) -> bool:
    """Tell whether a line is plainly music, in a place where free text may stand too."""
    if needs_bar_line and "|" not in line:
        return False
    words = _NOT_PROSE.sub("", line[:_BATCH])
    has_sound = _NOTE.search(words) or "z" in words.lower()
    return bool(has_sound) and len(_PROSE_LETTER.findall(words)) * 16 <= len(words)


@lru_cache(maxsize=8192)
def _token(text: str) -> Token | None:
    """Give a token its meaning; None if it changes no note."""
    if note := _NOTE.fullmatch(text):
        return Part.note, _note(note)
    if text in _PLAIN:
        return _PLAIN[text]
    if not text or text in _SILENT:
        return None
    match text[0]:
        case "|" | ":":
            return Part.bar_line, text.rstrip("[0123456789,-") != "|"
        case "[":
            return _bracket(text)
        case "z" | "x":
            return Part.rest, _length(text[1:])
        case "Z" | "X":
            return Part.rest_bars, int(_length(text[1:]))
        case "(":
            return _tuplet(text)
        case "!" | "+":
            return _decoration(text)
        case '"' if len(text) > 1 and text.endswith('"'):
            return None
        case "y":
            return None
        case "{" if len(text) > 1:
            return Part.grace, tuple(map(_note, _NOTE.finditer(text)))
        case letter if "H" <= letter <= "W" or "h" <= letter <= "w":
            return Part.symbol, letter
    return None, text


def _bracket(text: str) -> Token | None:
    if text.startswith("[|"):
        return Part.bar_line, True
    if len(text) > 1 and "]" not in text:  # A numbered or named ending.
        return None
    return (None, text) if text == "[" or text[2] == ":" else _chord(text, *text[1:].split("]"))


def _decoration(text: str) -> Token | None:
    name, length = text[1:].split(text[0])
    if text[0] == "+" and _NOTES_ONLY.fullmatch(name):
        return _chord(text, name, length)
    return (Part.phrase_mark, None) if name.lower() in PHRASE_DECORATIONS else None


def _chord(text: str, inside: str, length: str) -> Token:
    notes: list[tuple[Note, bool]] = []
    for piece in _TOKEN.findall(inside):
        if found := _NOTE.fullmatch(piece):
            note = _note(found)
            notes.append((note._replace(length=note.length * _length(length)), False))
        elif piece == "-" and notes:
            notes[-1] = (notes[-1][0], True)
    return (Part.chord, tuple(notes)) if notes else (None, text)


def _tuplet(text: str) -> Token:
    notes, time, count = (int(number or 0) for number in [*text[1:].split(":"), "", ""][:3])
    if notes < 2:
        return None, text
    return Part.tuplet, (notes, time or _TUPLET_TIMES.get(notes, 0), count or notes)


def _note(found: re.Match[str]) -> Note:
    sign, microtone, written, marks, length = found.groups("")
    accidental = ACCIDENTALS.get(sign)
    if accidental and "/" in microtone:
        # The nearest semitone; a quarter tone goes to the natural.
        accidental = round(accidental * min(_length(microtone), 2))
    letter = written.upper()
    octave = 5 + written.islower() + marks.count("'") - marks.count(",")
    return Note(letter, 12 * octave + SEMITONES[letter], spell(letter), accidental, _length(length))


def _length(text: str) -> float:
    """Read "3", "3/2", "/" or "//" as a number of unit lengths."""
    top, slash, rest = text.partition("/")
    bottom = int(rest.lstrip("/") or 2) << rest.count("/") if slash else 1
    if not bottom or not int(top or 1):
        raise ReadError(f"{text} is not a note length")
    return int(top or 1) / bottom
