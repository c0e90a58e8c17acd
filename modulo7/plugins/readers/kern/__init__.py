"""Humdrum kern. A voice is a **kern spine with all that splits from it, the rightmost first."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from modulo7.errors import ReadError
from modulo7.music import Song
from modulo7.plugins.readers.kern.piece import Piece
from modulo7.plugins.readers.kern.records import describe, header_start
from modulo7.plugins.readers.note_list import check_song_count
from modulo7.plugins.readers.text import decode_score

_DURATION = re.compile(r"\d+(?:%\d+)?\.*")
_SIGNS = r"[\[\]_(){}&;LJKkqQ/\\'~^`XxyTtMmWwS$:]*"
_TYPED_NOTE = re.compile(rf"{_SIGNS}(?:[\d%.]+{_SIGNS})?(?:r*([a-gA-G])\1*[#n-]*|r+){_SIGNS}")


def read(path: Path) -> Iterator[Song | ReadError]:
    """Yield each piece in a kern file."""
    return read_text(decode_score(path.read_bytes()))


def read_text(text: str) -> Iterator[Song | ReadError]:
    """Yield each piece in Humdrum text."""
    text = text.replace("\ufeff", "").replace("\0", "")
    # Not splitlines(), which also breaks at characters that occur in lyrics and comments.
    lines = [line.strip() for line in text.replace("\r\n", "\n").replace("\r", "\n").split("\n")]
    starts = [number for number, line in enumerate(lines) if line.startswith("**") and line[2:3].isalpha()]
    if not starts:
        raise ReadError("the file is not Humdrum: no line starts with **kern")
    check_song_count(len(starts))
    first = 0
    for start, following in pairwise([*starts, len(lines)]):
        last = header_start(lines, first, start, following) if following < len(lines) else following
        try:
            song = Piece(tabbed="\t" in lines[start]).read(lines[start:last], start + 1)
            yield replace(song, **describe(lines[first:last]))
        except ReadError as error:
            if len(starts) == 1:
                raise
            # The traceback would keep the whole piece in memory.
            yield error.with_traceback(None)
        first = last


def read_fragment(text: str) -> Song:
    """Read typed kern such as "4c 8d e = 2f", or a whole piece if it has a **kern line.

    Spaces part successive notes, not those of a chord. A note without a duration takes the one before.
    """
    if "**kern" not in text:
        text = "\n".join(["**kern", *_typed_tokens(text), "*-"])
    song = next(read_text(text))
    if isinstance(song, ReadError):
        raise song
    return song


def _typed_tokens(text: str) -> Iterator[str]:
    duration = "4"
    for token in text.replace("|", " = ").split():
        if token[0] in "*=":
            yield token
        elif not _TYPED_NOTE.fullmatch(token):
            raise ReadError(f"{token[:40]!r} is not a kern note, such as 4c, 8.ee- or 2r")
        elif found := _DURATION.search(token):
            duration = found[0]
            yield token
        else:
            yield duration + token
