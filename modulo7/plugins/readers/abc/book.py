"""Splitting a tune book into tunes, and tunes into fields and lines of music."""

import re
from collections.abc import Iterator
from io import StringIO
from typing import NamedTuple

from modulo7.plugins.readers.abc.tokens import is_music

# "A:|" is a note before a repeat sign, not a field.
_FIELD = re.compile(r"(?![A-Ga-gxz]:[|:])([A-Za-z+]):|([XTKMLQV]) +:")
_COMMENT = re.compile(r"(?<!\\)%")
_SINGLE_LINE_END = re.compile(r"[^\n]\n[^\n]")
_FILE_HEADER_FIELDS = frozenset("ABCDFGHILMNORSUZ")
# Every tune reads the file header again, so it must stay small.
_FILE_HEADER_LINES = 200
_OPEN_CHORD = re.compile(r"\[(?![0-9])[-_^=A-Ga-g,'0-9/]*+$")
_BLANK = "blank"


class Line(NamedTuple):
    """A field and its value or, where `field` is empty, a line of music or free text."""

    number: int
    field: str
    text: str


def split_fragment(text: str) -> list[Line]:
    """Return the lines of text that is known to be one tune."""
    return [line for line in _lines(text) if line.field != _BLANK]


def split_tunes(text: str) -> Iterator[tuple[list[Line], list[Line]]]:
    """Yield the file header and the lines of each tune.

    After a blank line comes free text, but plain music there still belongs to the tune before it,
    unless a title and a key come first and so open a tune that lacks its X:.
    """
    header: list[Line] = []
    tune: list[Line] = []
    loose: list[Line] = []
    names: set[str] = set()
    inside = has_music = False
    for line in _lines(text):
        field = line.field
        if field == "X":
            if tune:
                yield header, tune
            else:
                header = [old for old in loose if old.field in _FILE_HEADER_FIELDS][-_FILE_HEADER_LINES:]
            tune = [line, *(old for old in loose if old.field == "T")]
            loose, names, inside, has_music = [], set(), True, False
        elif field == _BLANK:
            inside = inside and not has_music
        elif inside:
            tune.append(line)
            has_music = has_music or not field
        elif field in ("w", "W") and tune and "T" not in names:
            tune.append(line)
        elif field:
            loose.append(line)
            names.add(field)
        elif (tune or "K" in names) and is_music(line.text, needs_bar_line="K" not in names):
            if tune and names >= {"T", "K"}:
                yield header, tune
                tune = []
            tune += [*loose, line]
            loose, names, inside, has_music = [], set(), True, True
    if tune:
        yield header, tune


def join_continued(lines: list[Line]) -> Iterator[Line]:
    """Join each +: line to the field before it, and mend chords that line wrapping has cut."""
    start = 0
    for end in range(1, len(lines) + 1):
        if end < len(lines) and _continues(lines[end - 1], lines[end]):
            continue
        line = lines[start]
        if end > start + 1:
            pieces = (piece.text.removesuffix("\\") for piece in lines[start:end])
            line = line._replace(text=(" " if line.field else "").join(pieces))
        yield line
        start = end


def _continues(before: Line, line: Line) -> bool:
    if before.field:
        return line.field == "+"
    return not line.field and bool(_OPEN_CHORD.search(before.text))


def _lines(text: str) -> Iterator[Line]:
    """Classify lines, without comments and typeset text. A directive becomes an I: field."""
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    blanks_in_a_gap = 1 if _SINGLE_LINE_END.search(text) else 2
    blanks, typeset = 0, False
    for number, raw in enumerate(StringIO(text), 1):
        line = raw.replace("\xa0", " ").strip().strip("\ufeff\x1a\0")
        if not line:
            blanks += 1
            if blanks == blanks_in_a_gap:
                yield Line(number, _BLANK, "")
            continue
        blanks = 0
        if typeset and not line.startswith("X:"):
            typeset = not line.startswith("%%end")
            continue
        typeset = False
        if "%" in line:
            typeset = line.startswith("%%begin")
            line = _COMMENT.split("I:" + line[2:] if line.startswith("%%") else line, 1)[0].rstrip()
        if found := _FIELD.match(line):
            yield Line(number, found[1] or found[2], line[found.end() :].lstrip())
        elif line:
            yield Line(number, "", line)
